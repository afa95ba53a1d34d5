"""Keeps two windows of one person, such as two browser tabs, from overwriting each other's work."""

from atlabel.model.annotation import Judgement
from atlabel.model.errors import AtlabelError

ANSWER_CHANGED = (
    "You changed this answer in another tab or window, and that is what is shown now. "
    "Answer again to replace it."
)
_SINGLE_VALUES = ("flagged", "confidence")


class ChangedElsewhereError(AtlabelError):
    """The person has worked on the same thing in another window, so this action was not done."""


def answer_in(label: Judgement | None) -> object:
    """Return what a label says, for comparison. One that only flags, or none, says nothing."""
    if label is None or label.status == "flag_only":
        return None
    return (label.status, label.verdict, label.labels, label.secondary, label.no_fit)


def merged(base: Judgement, ours: Judgement, theirs: Judgement) -> Judgement:
    """Return our draft with the notes, marks, flag and confidence that another window added.

    Both windows started from `base`. If both changed the note, it keeps both texts.
    """
    update: dict[str, object] = {
        name: getattr(theirs, name)
        for name in _SINGLE_VALUES
        if getattr(ours, name) == getattr(base, name)
    }
    kept = [mark for mark in theirs.marks if mark in ours.marks or mark not in base.marks]
    added = [mark for mark in ours.marks if mark not in base.marks and mark not in kept]
    if theirs.marks != base.marks:
        update["marks"] = kept + added
    update["note"] = _merged_note(base.note, ours.note, theirs.note)
    return ours.model_copy(update=update)


def _merged_note(base: str, ours: str, theirs: str) -> str:
    if ours == base:
        return theirs
    if theirs == base or theirs in ours:
        return ours
    return f"{theirs}\n{ours}".strip()
