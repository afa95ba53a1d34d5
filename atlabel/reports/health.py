"""What is sound and what is not."""

from collections.abc import Mapping


def health_lines(problems: Mapping[str, str | None]) -> list[str]:
    return [
        f"{'✗' if problem else '✓'} {name}: {problem or 'sound'}"
        for name, problem in problems.items()
    ]
