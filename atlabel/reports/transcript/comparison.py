"""Finds what a step is to be compared with in another run of the same task."""

from collections.abc import Sequence

from atlabel.model.trajectory import Step
from atlabel.reports.transcript.steps import step_section
from atlabel.reports.transcript.wrapping import shown_text

_STEPS_AROUND = 4
_LARGEST_COMPARED = 1_000_000


def comparable_lines(
    steps: Sequence[Step], others: Sequence[Step], index: int
) -> frozenset[str] | None:
    """Return the lines that the other run has for a step, or None if it has no such step.

    Two runs drift apart, so the nearest step in the same role with the same tools is taken.
    """
    wanted = _role_and_tools(steps[index])
    nearby = range(max(0, index - _STEPS_AROUND), min(len(others), index + _STEPS_AROUND + 1))
    for other in sorted(nearby, key=lambda other: abs(other - index)):
        if (
            _role_and_tools(others[other]) == wanted
            and len(others[other].text) <= _LARGEST_COMPARED
        ):
            texts = map(shown_text, step_section(others, other).passages)
            return frozenset(line.strip() for text in texts for line in text.split("\n"))
    return None


def _role_and_tools(step: Step) -> tuple[object, ...]:
    return step.role, step.tool_name, [call.name for call in step.tool_calls]
