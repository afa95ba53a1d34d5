"""Takes back a saved label. The log is append-only, so an undo is one more event."""

from atlabel.model.annotation import Annotation
from atlabel.model.label_history import is_rereading
from atlabel.model.trajectory import reading_hash
from atlabel.model.views.step_alignment import StepAlignment
from atlabel.review.labelling.drafts import draft_edits
from atlabel.review.taxonomy.carry_over import carry_forward
from atlabel.store.corpus import readings, trajectories
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.labels.moved_labels import ReadingChange


def undo_latest(db: Database, annotator: str, round_name: str | None) -> Annotation | None:
    """Restore what was there before a person's latest label, and return the label taken back."""
    undone = latest_undoable(db, annotator, round_name)
    if undone is None:
        return None
    restored = annotations.get(db, undone.supersedes or "")
    if restored is None or restored.status == "withdrawn":
        # Marks and notes stay, for the label that is about to be made afresh.
        moved = _on_current_reading(db, undone)
        cleared = dict(draft_edits.without_answer(moved.judgement()))
        restored = undone.model_copy(update=cleared | {"status": "withdrawn", "flagged": False})
    else:
        restored = _on_current_reading(db, restored)
    # What was seen cannot be unseen, so it is carried over to the restored label.
    annotations.record(db, restored.model_copy(update={"undoes": undone.id, "saw": undone.saw}))
    # The restored label may be older than the project's last taxonomy update.
    carry_forward(db, [undone.trajectory])
    return undone


def latest_undoable(db: Database, annotator: str, round_name: str | None) -> Annotation | None:
    """Return the label that `undo_latest` would take back."""
    already_undone = set()
    for event in annotations.latest_by(db, annotator, round_name):
        if is_rereading(event):
            continue
        if event.carried_from:
            # Everything before this event was labelled under an older taxonomy.
            return None
        if event.undoes:
            already_undone.add(event.undoes)
        elif event.id not in already_undone:
            in_force = annotations.in_force(db, event)
            while in_force is not None and is_rereading(in_force):
                in_force = annotations.get(db, in_force.supersedes or "")
            # A label that a merge has overtaken is no longer this person's last word.
            if in_force is not None and (in_force.id == event.id or in_force.undoes):
                return event
    return None


def _on_current_reading(db: Database, event: Annotation) -> Annotation:
    """Return an earlier event with its marks moved, if the log has been read again since."""
    later = [
        other
        for other in annotations.slot_history(db, event)
        if is_rereading(other) and other.revision > event.revision
    ]
    if not later:
        return event
    first = min(later, key=lambda other: other.revision).reread
    assert first is not None
    current = trajectories.load(db, event.trajectory)
    # The steps of a log that merely grew are not kept, since they are all still there.
    old_steps = readings.earlier_steps(db, current.id, first.before) or current.steps
    alignment = StepAlignment(old_steps, current.steps)
    change = ReadingChange(current.id, first.before, reading_hash(current), alignment)
    return change.carried(event)
