"""Reads and writes one person's drafts, which another window or an import may have overtaken."""

from atlabel.model.annotation import Annotation, Judgement
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.trajectory import Trajectory
from atlabel.review.labelling.drafts import draft_edits, other_windows
from atlabel.review.labelling.open_trajectory import OpenTrajectory
from atlabel.review.labelling.queue import Queue
from atlabel.store.corpus import readings, trajectories
from atlabel.store.labels import annotations, drafts
from atlabel.store.labels.moved_labels import ReadingChange, with_marks_moved


class StoredWork:
    """One person's stored drafts and labels in one queue."""

    def __init__(self, queue: Queue, taxonomy: Taxonomy) -> None:
        self._queue = queue
        self._taxonomy = taxonomy
        self._db = queue.db

    def read(self, trajectory_id: str) -> tuple[Annotation | None, Judgement]:
        """Return the person's label in force on a trajectory, and their draft."""
        event = annotations.in_force(self._db, self.as_annotation(trajectory_id, Judgement()))
        draft = drafts.get(self._db, self.draft_key(trajectory_id))
        if draft is None:
            draft = draft_edits.without_answer(event.judgement() if event else Judgement())
        elif not draft_edits.can_be_continued(draft, self._taxonomy):
            draft = draft_edits.without_answer(draft)
        if event is None or event.status == "withdrawn":
            return None, draft
        return event, draft

    def merge_with_stored(
        self, current: OpenTrajectory, edited: Judgement, *, changes_answer: bool = False
    ) -> Judgement:
        """Bring `current` up to date with other windows, and add their work to an edited draft.

        Call it in the transaction that stores the result. An edit that changes the answer is
        refused if another window has changed it too, because the person has not seen that here.
        """
        saved, stored = self.read(current.id)
        base = current.draft
        if current.revision != readings.revision(self._db, current.id):
            # The stored marks are numbered by steps that this window does not show yet.
            stored = stored.model_copy(update={"marks": base.marks})
        label_differs = other_windows.answer_in(saved) != other_windows.answer_in(current.saved)
        draft_differs = other_windows.answer_in(stored) != other_windows.answer_in(base)
        up_to_date = draft_edits.with_answer_of(other_windows.merged(base, base, stored), stored)
        current.saved = saved
        if up_to_date != base:
            current.draft = up_to_date
            current.earlier_drafts.clear()
        if changes_answer and (label_differs or draft_differs):
            raise other_windows.ChangedElsewhereError(other_windows.ANSWER_CHANGED)
        edited = other_windows.merged(base, edited, stored)
        return edited if changes_answer else draft_edits.with_answer_of(edited, stored)

    def put_draft(self, current: OpenTrajectory, draft: Judgement) -> None:
        """Store a draft with the time spent so far, and make it that of the open trajectory."""
        draft = current.timed(draft)
        with self._db.transaction():
            change = self.change_since_opening(current)
            stored = with_marks_moved(draft, change.alignment) if change else draft
            drafts.put(self._db, self.draft_key(current.id), stored)
        current.draft = draft

    def drop_draft(self, trajectory_id: str) -> None:
        """Delete the person's draft on a trajectory."""
        drafts.drop(self._db, self.draft_key(trajectory_id))

    def change_since_opening(self, current: OpenTrajectory) -> ReadingChange | None:
        """Relate the steps that the person sees to the stored ones, if an import replaced them."""
        if current.revision == readings.revision(self._db, current.id):
            return None
        shown = Trajectory(**dict(current.heading), steps=list(current.steps))
        return readings.change_between(shown, trajectories.load(self._db, current.id))

    def as_annotation(self, trajectory_id: str, judgement: Judgement) -> Annotation:
        """Return a judgement as this person's label on a trajectory, in the queue's round."""
        return Annotation(
            **{name: getattr(judgement, name) for name in Judgement.model_fields},
            trajectory=trajectory_id,
            annotator=self._queue.annotator,
            round=self._queue.round,
            purpose=self._queue.purpose,
            taxonomy=self._taxonomy.ref,
        )

    def draft_key(self, trajectory_id: str) -> drafts.DraftKey:
        """Return the key under which the person's draft on a trajectory is stored."""
        return drafts.DraftKey(self._queue.annotator, self._queue.round or "", trajectory_id)
