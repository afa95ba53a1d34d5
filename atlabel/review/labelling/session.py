"""One person's work on one queue, with no screen: making labels, saving them and undoing them.

A face opens a trajectory and calls one method for each thing that the person does. Every change
is on disk when the method returns. Moving through the queue is in `reading_session.py`.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from atlabel.model.annotation import Annotation, Judgement, Mark
from atlabel.model.errors import AtlabelError
from atlabel.model.taxonomy import Dimension, Verdict
from atlabel.model.timestamps import timestamp
from atlabel.review.labelling.drafts import draft_edits, other_windows, undo
from atlabel.review.labelling.queue import Queue
from atlabel.review.labelling.reading_session import ReadingSession
from atlabel.review.labels.validation import checked
from atlabel.store.corpus import summaries
from atlabel.store.labels import annotations


class LabelSaved(NamedTuple):
    """A label was saved, and the next waiting trajectory is open unless this was the last."""

    label: Annotation
    was_last: bool


class PracticeFeedback(NamedTuple):
    """A practice label was saved. The trajectory stays open so that the answer can be shown."""

    answer: Annotation
    is_right: bool


class ReasonNeeded(NamedTuple):
    """An adjudicator's own label is complete. `finish` saves it once they have said why."""

    label: Judgement


ChoiceOutcome = LabelSaved | PracticeFeedback | ReasonNeeded | None
"""What followed from a choice. None means that the label is not finished yet."""


class LabellingSession(ReadingSession):
    """One person at work on one queue. It takes the arguments of `ReadingSession`."""

    def __init__(
        self,
        queue: Queue,
        reveals: Sequence[str] = (),
        *,
        unblind: bool = False,
        title: str = "",
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        super().__init__(queue, reveals, unblind=unblind, title=title, clock=clock)
        self.last_verdict: Annotation | None = None
        """The latest label with a verdict that was finished in this session."""
        self._started_at = timestamp()
        self._known_labels: set[str] = set()
        """The labels since the start that the person has saved or been told of here."""

    # Answering

    @property
    def dimension(self) -> Dimension | None:
        """The dimension to ask about next, or None if the verdict is being asked for."""
        return draft_edits.next_dimension(self.current.draft, self.taxonomy)

    @property
    def verdict_with_optional_leaves(self) -> Verdict | None:
        """The verdict that needs no leaves but may have some, such as safe with a risk source."""
        for verdict in self.taxonomy.verdicts:
            if verdict.allows and not self.taxonomy.asked(verdict):
                return verdict
        return None

    def choose_verdict(self, verdict: Verdict, *, ask_optional: bool = False) -> ChoiceOutcome:
        """Start a label with this verdict. It is saved at once if it needs no leaves."""
        draft = draft_edits.with_verdict(self.current.draft, verdict)
        if ask_optional:
            self._change_draft(draft)
            return None
        return self._continue_with(draft)

    def choose_leaf(self, leaf: str) -> ChoiceOutcome:
        """Answer the current question with a primary leaf."""
        return self._continue_with(
            draft_edits.with_leaf(self.current.draft, self._asked_dimension(), leaf)
        )

    def choose_no_fit(self, reason: str) -> ChoiceOutcome:
        """Answer the current question by saying why no leaf fits."""
        draft = draft_edits.with_no_fit(self.current.draft, self._asked_dimension(), reason)
        return self._continue_with(draft)

    def toggle_secondary(self, leaf: str) -> None:
        """Add or remove a secondary leaf in the dimension that is being asked about."""
        draft = draft_edits.with_secondary_toggled(
            self.current.draft, self._asked_dimension(), leaf
        )
        self._change_draft(draft)

    def go_back(self) -> None:
        """Return to the previous question of a half-made label."""
        self._change_draft(draft_edits.one_choice_back(self.current.draft, self.taxonomy))

    def adopt(self, other: Judgement) -> ChoiceOutcome:
        """Save somebody else's verdict and leaves as the person's own."""
        return self.finish(draft_edits.adopting(self.current.draft, other))

    def cannot_judge(self, reason: str) -> ChoiceOutcome:
        """Save that the trajectory cannot be judged. For an adjudicator, this excludes it."""
        if self.queue.purpose == "decision":
            answer = Judgement(status="excluded", reason=reason)
        else:
            answer = Judgement(status="cannot_judge", reason=reason)
        return self.finish(draft_edits.with_answer_of(self.current.draft, answer))

    def skip(self) -> ChoiceOutcome:
        """Put the trajectory off, and move on. An answer that is saved already stays as it is."""
        saved = self.current.saved
        if saved is not None and self.current.is_answered:
            return LabelSaved(saved, was_last=not self.advance())
        skipped = Judgement(status="skipped")
        return self.finish(draft_edits.with_answer_of(self.current.draft, skipped))

    def finish(self, label: Judgement, reason: str = "") -> LabelSaved | PracticeFeedback:
        """Save a finished label on the current trajectory, and move on."""
        if reason:
            label = label.model_copy(update={"reason": reason})
        trajectory_id = self.current.id
        answer = None if label.status == "skipped" else self.queue.answer(trajectory_id)
        # One transaction, and so one write to disk, saves the label and moves the bookmark.
        with self._saving():
            label = self._work.merge_with_stored(self.current, label, changes_answer=True)
            saved = self.save(trajectory_id, self.current.timed(label))
            if answer is None:
                following = self.queue.next_open(trajectory_id)
            else:
                following = None
                self._record_look("labels")
            self._bookmark(following or trajectory_id)
        if saved.verdict:
            self.last_verdict = saved
        self._load(following or trajectory_id)
        if answer is None:
            return LabelSaved(saved, was_last=following is None)
        has_its_leaves = answer.labels.items() <= saved.labels.items()
        return PracticeFeedback(answer, saved.verdict == answer.verdict and has_its_leaves)

    def save(self, trajectory_id: str, judgement: Judgement) -> Annotation:
        """Append a label on any trajectory, with all that the person has seen, and drop its draft."""
        judgement = draft_edits.having_seen(judgement, *self._seen(trajectory_id))
        with self._db.transaction():
            label = self._work.as_annotation(trajectory_id, judgement)
            is_open = self._current is not None and self._current.id == trajectory_id
            if is_open and (change := self._work.change_since_opening(self.current)):
                label = change.carried(label)
            step_count = summaries.get(self._db, trajectory_id).steps
            label = self.queue.with_queue_fields(checked(label, self.taxonomy, step_count))
            self._work.drop_draft(trajectory_id)
            saved = annotations.record(self._db, label)
        self._known_labels.add(saved.id)
        return saved

    # Notes, flags and marks, which change a saved label as well as a draft

    def set_note(self, note: str) -> None:
        """Replace the note."""
        self._amend(self.current.draft.model_copy(update={"note": note}))

    def cycle_confidence(self) -> None:
        """Move the confidence on to its next level."""
        self._amend(draft_edits.with_next_confidence(self.current.draft))

    def toggle_flag(self) -> None:
        """Put the trajectory up for discussion, or take that back. Others see it at once."""
        if self.queue.purpose == "decision":
            raise AtlabelError("It is up for discussion already. Decide it, or skip it for now.")
        draft = self.current.draft
        self._amend(draft.model_copy(update={"flagged": not draft.flagged}))

    def replace_mark(self, old: Mark | None, new: Mark | None) -> None:
        """Remove the mark `old` and add the mark `new`. Either may be None."""
        self._amend(draft_edits.with_mark_replaced(self.current.draft, old, new))

    def undo(self) -> Judgement | None:
        """Take back the last change to the draft, or else the last saved label, and return it.

        After taking back a saved label, its trajectory is the current one.
        """
        current = self._current
        if current is not None and (current.earlier_drafts or current.draft.verdict):
            undone_draft = current.draft
            if current.earlier_drafts:
                restored = current.earlier_drafts.pop()
            else:
                restored = draft_edits.one_choice_back(undone_draft, self.taxonomy)
            with self._db.transaction():
                restored = self._work.merge_with_stored(current, restored, changes_answer=True)
                self._work.put_draft(current, restored)
            return undone_draft
        self.store_reading_time()
        with self._db.transaction():
            self._warn_before_undoing_elsewhere()
            undone = undo.undo_latest(self._db, self.annotator, self.queue.round)
            if undone is None:
                return None
            self._work.drop_draft(undone.trajectory)
        self._load(undone.trajectory)
        return undone

    def _warn_before_undoing_elsewhere(self) -> None:
        latest = undo.latest_undoable(self._db, self.annotator, self.queue.round)
        is_new = latest is not None and (latest.created_at or "") > self._started_at
        if latest is not None and is_new and latest.id not in self._known_labels:
            self._known_labels.add(latest.id)
            raise other_windows.ChangedElsewhereError(
                "Your latest label was saved in another tab or window. Undo again to take it back."
            )

    def _asked_dimension(self) -> Dimension:
        if self.dimension is None:
            raise AtlabelError("Give the verdict first.")
        return self.dimension

    def _continue_with(self, draft: Judgement) -> ChoiceOutcome:
        if not draft_edits.is_complete(draft, self.taxonomy):
            self._change_draft(draft)
            return None
        if self.queue.purpose == "decision":
            return ReasonNeeded(draft)
        return self.finish(draft)

    @contextmanager
    def _saving(self) -> Iterator[None]:
        """Open the transaction for a label, unless the taxonomy that it was made with is outdated."""
        with self._db.transaction():
            if not self._has_outdated_taxonomy():
                yield
                return
        self._load(self.current.id)
        raise other_windows.ChangedElsewhereError(
            f"The taxonomy has just been updated to {self.taxonomy.ref}, so this was not saved. "
            "Do it once more."
        )

    def _amend(self, draft: Judgement) -> None:
        with self._saving():
            self._store_amended(self._work.merge_with_stored(self.current, draft))

    def _store_amended(self, draft: Judgement) -> None:
        """Store a changed note, flag or mark: in the saved label if there is one, or as a draft."""
        current = self.current
        if current.saved is not None and current.saved.status != "flag_only":
            answer: Judgement = current.saved
        elif draft.flagged:
            # A flag must reach the others even if no label follows.
            answer = Judgement(status="flag_only")
        elif current.saved is not None:
            answer = Judgement(status="withdrawn")
        else:
            self._change_draft(draft)
            return
        saved = self.save(current.id, current.timed(draft_edits.with_answer_of(draft, answer)))
        if draft.verdict:
            self._work.put_draft(current, draft)
        current.saved = None if saved.status == "withdrawn" else saved
        current.draft = draft
        current.earlier_drafts.clear()

    def _change_draft(self, draft: Judgement) -> None:
        with self._db.transaction():
            draft = self._work.merge_with_stored(self.current, draft, changes_answer=True)
            earlier = self.current.draft
            self._work.put_draft(self.current, draft)
        self.current.earlier_drafts.append(earlier)
