"""Names the people in a release or on a shared page without saying who they are."""

from collections.abc import Iterable


def pseudonyms_of(people: Iterable[str]) -> dict[str, str]:
    """Map each name to `rater-N`, numbering people in the order in which they first appear."""
    return {name: f"rater-{number}" for number, name in enumerate(dict.fromkeys(people), 1)}
