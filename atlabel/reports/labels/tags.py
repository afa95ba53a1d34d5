"""Says who put a tag on, and what a change to a tag did."""

from collections.abc import Iterable

from atlabel.model.text.phrases import counted
from atlabel.services.labels.tags import ToggledTag


def authors_line(authors: Iterable[tuple[str, str]]) -> str:
    """List the authors of a tag. Those that are not people are marked with their kind."""
    return ", ".join(
        annotator if kind == "human" else f"{annotator} ({kind})" for annotator, kind in authors
    )


def toggled_line(toggled: ToggledTag) -> str:
    """Say whether the person's tag was put on or taken off."""
    trajectories = counted(toggled.changed, "trajectory")
    if toggled.added:
        return f"Put your tag {toggled.name} on {trajectories}. The same again takes it off."
    return f"Took your tag {toggled.name} off {trajectories}."
