"""The sentences with which a report of figures says what it did with excluded trajectories."""

from collections.abc import Iterator, Mapping

from atlabel.model.text.phrases import counted
from atlabel.reports.rendering.document import Paragraph
from atlabel.review.exclusions import Exclusions


def exclusion_notes(exclusions: Exclusions) -> Iterator[Paragraph]:
    """Say how many excluded trajectories were left out, and how many were counted."""
    if exclusions.left_out:
        yield Paragraph(
            f"These figures leave out {_described(exclusions.left_out)}. "
            "`atlabel list --where is:excluded` lists what is excluded.",
            "warning",
        )
    if exclusions.counted:
        yield Paragraph(
            f"These figures include {_described(exclusions.counted)}. "
            "To leave out what is excluded, add `where=is:kept`.",
            "warning",
        )


def _described(counts: Mapping[str, int]) -> str:
    reasons = ", ".join(f"{count:,} by {reason}" for reason, count in counts.items())
    return f"{counted(sum(counts.values()), 'excluded trajectory')} ({reasons})"
