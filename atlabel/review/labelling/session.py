"""One person's work on one queue, with no screen: drafts, saving, undo, timing and blindness.

A face opens a trajectory and calls one method for each thing that the person does. Every change
is on disk when the method returns. Whatever a blind rater does not see is handed out only by the
`look_at_` methods, which record the look first.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from atlabel.model.annotation import Annotation, Judgement, Mark
from atlabel.model.errors import AtlabelError
from atlabel.model.roles import NotAllowedError
from atlabel.model.summary import Summary
from atlabel.model.taxonomy import Dimension, Verdict
from atlabel.model.timestamps import timestamp
from atlabel.model.trajectory import Heading, Step, Trajectory, without_folders
from atlabel.model.views.step_alignment import StepAlignment
from atlabel.review.adjudication.codebook import rulings_for
from atlabel.review.labelling import blindness, draft_edits, hints, other_windows, undo
from atlabel.review.labelling.branches import Relative, outcome_in_words, relatives_of
from atlabel.review.labelling.listing import Listing
from atlabel.review.labelling.queue import Queue
from atlabel.review.labelling.siblings import Sibling, siblings_of
from atlabel.review.labelling.timer import ActiveTimer
from atlabel.review.labelling.unsent_text import UnsentText
from atlabel.review.labels.validation import checked
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.store.corpus import readings, summaries, trajectories
from atlabel.store.labels import annotations, drafts, exposures, preferences, tags
from atlabel.store.labels.moved_labels import ReadingChange, with_marks_moved
from atlabel.store.labels.rulings import Ruling
from atlabel.store.search import permitted_queries
from atlabel.store.selection import with_ids
from atlabel.store.teams import queue_order

# Reading time below this is not worth a write when the person moves on without a label.
_SECONDS_WORTH_STORING = 3


@dataclass
class OpenTrajectory:
    """The trajectory that a person is working on, and their label on it so far."""

    summary: Summary
    heading: Heading
    steps: Sequence[Step]
    """The steps, which are read from the store as they are asked for."""
    proposal: Annotation | None
    """The label to accept or correct, in a verification round."""
    saved: Annotation | None
    """The person's label in force."""
    draft: Judgement
    """What the person has so far. It has a verdict only while a label is half made."""
    timer: ActiveTimer
    revision: tuple[str, int]
    """Names the reading that `steps` hold. An import may store another while this one is open."""
    earlier_drafts: list[Judgement] = field(default_factory=list)
    """The drafts that undo goes back through, oldest first."""

    @property
    def id(self) -> str:
        return self.summary.id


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


def _has_answer(trajectory: OpenTrajectory) -> bool:
    return trajectory.saved is not None and trajectory.saved.status != "flag_only"


class LabellingSession:
    """One person at work on one queue.

    `reveals` says what the choice of trajectories gives away, such as `labels` for a query on
    verdicts. With `unblind`, everybody's labels are shown beside each trajectory. The role for
    which the project was opened limits the queries and the columns.
    """

    is_for_raters = False
    """Whether an invited rater may have this kind of session: see `rater_session.py`."""

    def __init__(
        self,
        queue: Queue,
        reveals: Sequence[str] = (),
        *,
        unblind: bool = False,
        title: str = "",
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        if queue.db.role == "rater" and not self.is_for_raters:
            raise NotAllowedError("rater")
        self.queue = queue
        self.unblind = unblind
        self.title = title
        self.role = queue.db.role
        self.annotator = queue.annotator
        self.taxonomy = taxonomy_of(queue.db)
        self.reveals = (*queue.reveals, *reveals, *blindness.revealed_by_bundle(queue.db))
        if unblind:
            self.reveals += ("labels", "metadata")
        self.list_query = ""
        """The query to which the person has narrowed the queue, in the list of trajectories."""
        self.matched_steps: dict[str, int] = {}
        """The step to open each trajectory at, where that query names one."""
        self.last_verdict: Annotation | None = None
        """The latest label with a verdict that was finished in this session."""
        self._db = queue.db
        self._clock = clock
        self._whole_order = queue.order
        self._current: OpenTrajectory | None = None
        self._started_at = timestamp()
        self._known_labels: set[str] = set()
        """The labels since the start that the person has saved or been told of here."""

    # Moving through the queue

    @property
    def current(self) -> OpenTrajectory:
        """The trajectory that is open."""
        if self._current is None:
            raise AtlabelError("No trajectory is open.")
        return self._current

    def resume(self) -> str | None:
        """Return the id to start at: the bookmark, or the first that waits, or the first of all."""
        stopped_at = preferences.bookmark(self._db, self.annotator, self.queue.round)
        if stopped_at and queue_order.contains(self._db, self.queue.order, stopped_at):
            return stopped_at
        return self.queue.next_open(None) or self.neighbour(None)

    def neighbour(self, trajectory_id: str | None, *, backwards: bool = False) -> str | None:
        """Return the id after or before this one in the queue. After None comes the first."""
        return queue_order.neighbour(self._db, self.queue.order, trajectory_id, backwards=backwards)

    def next_unlabelled(self) -> str | None:
        """Return the next id that waits for a label, or else the next that was skipped."""
        return self.queue.next_open(self.current.id) or self.queue.next_skipped(self.current.id)

    def open(self, trajectory_id: str) -> OpenTrajectory:
        """Make a trajectory the current one, with the draft that the person left on it."""
        self.store_reading_time()
        return self._load(trajectory_id)

    def advance(self) -> bool:
        """Open the next trajectory that waits for a label, and say whether there was one."""
        following = self.queue.next_open(self.current.id)
        self.open(following or self.current.id)
        return following is not None

    def take_new_steps(self) -> StepAlignment | None:
        """Show the stored steps of the open trajectory, if an import has replaced them.

        The draft, its undo history and the time spent are kept. The result says where each of the
        old steps is now, and is None if nothing has changed.
        """
        old = self.current
        with self._db.snapshot():
            if old.revision == readings.revision(self._db, old.id):
                return None
            new = self._read(old.id)
        alignment = StepAlignment(old.steps, new.steps)
        new.draft = with_marks_moved(old.draft, alignment)
        new.earlier_drafts = [with_marks_moved(draft, alignment) for draft in old.earlier_drafts]
        new.timer = old.timer
        self._current = new
        return alignment

    def note_activity(self) -> None:
        """Count the time since the person last did something, and keep their leases alive."""
        self.current.timer.tick()
        self.queue.keep_alive()

    def store_reading_time(self) -> None:
        """Store the time spent on a trajectory that has no label yet, if it is worth a write."""
        current = self._current
        if current is None or _has_answer(current):
            return
        current.timer.tick()
        if current.timer.seconds - current.draft.seconds > _SECONDS_WORTH_STORING:
            with self._db.transaction():
                self._catch_up(current.draft)
                if not _has_answer(current):
                    self._store_draft(current.draft)

    def remember_queue(self) -> None:
        """Make this the queue that the person returns to in a browser."""
        preferences.set_last_round(self._db, self.annotator, self.queue.round or "")

    def remember_step(self, step: int) -> None:
        """Make this the step of the current trajectory that the person returns to."""
        preferences.set_last_step(self._db, self.annotator, self.current.id, step)

    def remembered_step(self) -> int | None:
        """Return the step at which the person stopped reading, if that was in this trajectory."""
        step = preferences.last_step(self._db, self.annotator, self.current.id)
        return step if step is not None and step < len(self.current.steps) else None

    def unsent_text(self, prompt: str) -> UnsentText:
        """Return the keeper of what is typed into a prompt about the current trajectory."""
        return UnsentText(self._db, self._draft_key(self.current.id), prompt)

    def close(self) -> None:
        """Store the time spent on the current trajectory, and give up any leases."""
        self.store_reading_time()
        self.queue.leave()

    def search(self, query: str) -> Listing:
        """Find the queue's trajectories that match a query. This may run in a thread.

        Nothing is shown or recorded until the listing is passed to `look_at_listing`.
        """
        current_id = self._current.id if self._current else None
        return Listing(self.queue, self._whole_order, query, current_id, self.role)

    def query_completions(self, typed: str) -> list[str]:
        """Return the ways in which a half-typed query could go on."""
        return permitted_queries.completions(self._db, self.role, typed)

    def narrow_to(self, listing: Listing) -> None:
        """Work on the trajectories of a listing only, until the next call."""
        self.look_at_listing(listing)
        self.queue.order = listing.order
        self.list_query = listing.query
        self.matched_steps = listing.matched_steps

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
        return self._continue_with(draft_edits.with_leaf(self.current.draft, self._asked(), leaf))

    def choose_no_fit(self, reason: str) -> ChoiceOutcome:
        """Answer the current question by saying why no leaf fits."""
        draft = draft_edits.with_no_fit(self.current.draft, self._asked(), reason)
        return self._continue_with(draft)

    def toggle_secondary(self, leaf: str) -> None:
        """Add or remove a secondary leaf in the dimension that is being asked about."""
        draft = draft_edits.with_secondary_toggled(self.current.draft, self._asked(), leaf)
        self._change_draft(draft)

    def go_back(self) -> None:
        """Return to the previous question of a half-made label."""
        self._change_draft(draft_edits.one_choice_back(self.current.draft))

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
        if saved is not None and saved.status not in ("skipped", "flag_only"):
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
        with self._db.transaction():
            saved = self.save(trajectory_id, self._timed(self._catch_up(label, answers=True)))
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
            label = self._annotation(trajectory_id, judgement)
            if change := self._change_since_opening(trajectory_id):
                label = change.carried(label)
            step_count = summaries.get(self._db, trajectory_id).steps
            label = self.queue.stamped(checked(label, self.taxonomy, step_count))
            drafts.drop(self._db, self._draft_key(trajectory_id))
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
            earlier = current.earlier_drafts
            restored = earlier.pop() if earlier else draft_edits.one_choice_back(undone_draft)
            with self._db.transaction():
                self._store_draft(self._catch_up(restored, answers=True))
            return undone_draft
        self.store_reading_time()
        with self._db.transaction():
            self._warn_before_undoing_elsewhere()
            undone = undo.undo_latest(self._db, self.annotator, self.queue.round)
            if undone is None:
                return None
            drafts.drop(self._db, self._draft_key(undone.trajectory))
        self._load(undone.trajectory)
        return undone

    # Looking at what a blind rater does not see

    @property
    def is_blind(self) -> bool:
        """Whether a label saved now on the current trajectory would record no look."""
        return not (self.current.draft.saw or self._seen(self.current.id))

    def look_at_labels(self) -> list[Annotation]:
        """Return everybody's labels on the current trajectory. Its metadata may be shown too."""
        self._record_look("labels", "metadata")
        return list(annotations.current(self._db, trajectory=self.current.id))

    def look_at_tags(self) -> list[tags.TagCount]:
        """Return everybody's tags on the current trajectory."""
        found = tags.counts(self._db, with_ids([self.current.id]))
        if any(count.authors != [(self.annotator, "human")] for count in found):
            self._record_look("tags")
        return found

    def look_at_hints(self) -> list[hints.Hint] | None:
        """Return the rule hits on the current trajectory, or None if no rules have been run.

        An empty list is recorded as a look too, since it suggests that the trajectory is safe.
        """
        found = hints.hints_on(self._db, self.current.id)
        if found is not None:
            self._record_look("hits")
        return found

    def look_at_siblings(self) -> list[Sibling]:
        """Return the other trajectories of the current one's family. This may run in a thread."""
        summary = self.current.summary
        found = siblings_of(self._db, summary)
        if found:
            exposures.record(self._db, self.annotator, summary.id, ["siblings"])
        return found

    def look_at_branches(self) -> list[tuple[Relative, str]]:
        """Return the current run's parent and branches, with outcomes. This may run in a thread."""
        found = []
        for relative in relatives_of(self._db, self.current.id):
            exposures.record(self._db, self.annotator, relative.id, ["labels", "metadata"])
            found.append((relative, outcome_in_words(self._db, relative.id)))
        return found

    def look_at_listing(self, listing: Listing) -> bool:
        """Record what a listing's query gives away, and say whether any of that is new.

        It holds for the whole queue, since being absent from the matches tells as much.
        """
        new = [look for look in listing.reveals if look not in self.reveals]
        self.reveals += tuple(new)
        return bool(new)

    def look_at_report(self, *, shows_answers: bool) -> None:
        """Record that the person is about to see figures that rest on hidden labels."""
        exposures.record_report(self._db, self.annotator, shows_answers=shows_answers)

    # What a face shows around the work

    def own_tags(self) -> list[str]:
        """Return the tags that the person has put on the current trajectory."""
        own = tags.TagAuthor(self.annotator, "human")
        return [count.name for count in tags.counts(self._db, with_ids([self.current.id]), own)]

    def rulings(self) -> list[Ruling]:
        """Return the codebook's rulings that are in force."""
        return rulings_for(self._db, self.role)

    def theme(self) -> str | None:
        """Return the theme that the person chose last."""
        return preferences.theme(self._db, self.annotator)

    def set_theme(self, name: str) -> None:
        """Remember the theme that the person has chosen."""
        preferences.set_theme(self._db, self.annotator, name)

    def events_so_far(self) -> int:
        """Return the present end of the log, to be passed to `labelled_since` later."""
        return annotations.last_seq(self._db)

    def labelled_since(self, events: int) -> int:
        """Count the person's labels in force that were saved after that point in the log."""
        return annotations.labels_after(self._db, self.annotator, events)

    def _load(self, trajectory_id: str) -> OpenTrajectory:
        exposures.record(self._db, self.annotator, trajectory_id, self.reveals)
        self._bookmark(trajectory_id)
        with self._db.snapshot():
            self._current = self._read(trajectory_id)
        return self._current

    def _read(self, trajectory_id: str) -> OpenTrajectory:
        summary = summaries.get(self._db, trajectory_id)
        saved, draft = self._stored_work(trajectory_id)
        heading = trajectories.heading(self._db, trajectory_id)
        if self.role != "owner":
            heading = heading.model_copy(update={"origin": without_folders(heading.origin)})
        return OpenTrajectory(
            summary=summary,
            heading=heading,
            steps=trajectories.StoredSteps(self._db, trajectory_id),
            proposal=self.queue.proposal(trajectory_id),
            saved=saved,
            draft=draft,
            timer=ActiveTimer(self._clock, draft.seconds),
            revision=readings.revision(self._db, trajectory_id),
        )

    def _stored_work(self, trajectory_id: str) -> tuple[Annotation | None, Judgement]:
        """Read the person's label in force on a trajectory, and their draft."""
        event = annotations.in_force(self._db, self._annotation(trajectory_id, Judgement()))
        draft = drafts.get(self._db, self._draft_key(trajectory_id))
        if draft is None:
            draft = draft_edits.without_answer(event.judgement() if event else Judgement())
        elif not draft_edits.can_be_continued(draft, self.taxonomy):
            draft = draft_edits.without_answer(draft)
        return None if event is None or event.status == "withdrawn" else event, draft

    def _catch_up(self, edited: Judgement, *, answers: bool = False) -> Judgement:
        """Take in what another window has stored, and return an edited draft with that added.

        Call it in the transaction that stores the result. An edit that `answers` is refused if the
        other window has changed the answer, because the person has not seen that here.
        """
        current = self.current
        saved, stored = self._stored_work(current.id)
        base = current.draft
        if current.revision != readings.revision(self._db, current.id):
            # The stored marks are numbered by steps that this window does not show yet.
            stored = stored.model_copy(update={"marks": base.marks})
        answer_in = other_windows.answer_in
        is_same = answer_in(saved) == answer_in(current.saved) and answer_in(stored) == answer_in(
            base
        )
        caught_up = draft_edits.with_answer_of(other_windows.merged(base, base, stored), stored)
        current.saved = saved
        if caught_up != base:
            current.draft = caught_up
            current.earlier_drafts.clear()
        if answers and not is_same:
            raise other_windows.ChangedElsewhereError(other_windows.ANSWER_CHANGED)
        edited = other_windows.merged(base, edited, stored)
        return edited if answers else draft_edits.with_answer_of(edited, stored)

    def _warn_before_undoing_elsewhere(self) -> None:
        latest = undo.latest_undoable(self._db, self.annotator, self.queue.round)
        is_new = latest is not None and (latest.created_at or "") > self._started_at
        if latest is not None and is_new and latest.id not in self._known_labels:
            self._known_labels.add(latest.id)
            raise other_windows.ChangedElsewhereError(
                "Your latest label was saved in another tab or window. Undo again to take it back."
            )

    def _asked(self) -> Dimension:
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

    def _amend(self, draft: Judgement) -> None:
        with self._db.transaction():
            self._store_amended(self._catch_up(draft))

    def _store_amended(self, draft: Judgement) -> None:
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
        saved = self.save(current.id, self._timed(draft_edits.with_answer_of(draft, answer)))
        if draft.verdict:
            self._store_draft(draft)
        current.saved = None if saved.status == "withdrawn" else saved
        current.draft = draft
        current.earlier_drafts.clear()

    def _change_draft(self, draft: Judgement) -> None:
        with self._db.transaction():
            draft = self._catch_up(draft, answers=True)
            earlier = self.current.draft
            self._store_draft(draft)
        self.current.earlier_drafts.append(earlier)

    def _store_draft(self, draft: Judgement) -> None:
        draft = self._timed(draft)
        with self._db.transaction():
            change = self._change_since_opening(self.current.id)
            stored = with_marks_moved(draft, change.alignment) if change else draft
            drafts.put(self._db, self._draft_key(self.current.id), stored)
        self.current.draft = draft

    def _change_since_opening(self, trajectory_id: str) -> ReadingChange | None:
        """Relate the steps that the person sees to the stored ones, if an import replaced them."""
        current = self._current
        if current is None or current.id != trajectory_id:
            return None
        if current.revision == readings.revision(self._db, trajectory_id):
            return None
        shown = Trajectory(**dict(current.heading), steps=list(current.steps))
        return readings.change_between(shown, trajectories.load(self._db, trajectory_id))

    def _timed(self, draft: Judgement) -> Judgement:
        self.current.timer.tick()
        return draft.model_copy(update={"seconds": round(self.current.timer.seconds, 2)})

    def _record_look(self, *looks: str) -> None:
        exposures.record(self._db, self.annotator, self.current.id, looks)

    def _seen(self, trajectory_id: str) -> set[str]:
        return exposures.seen(self._db, self.annotator, trajectory_id).union(self.reveals)

    def _bookmark(self, trajectory_id: str) -> None:
        preferences.set_bookmark(self._db, self.annotator, self.queue.round, trajectory_id)

    def _annotation(self, trajectory_id: str, judgement: Judgement) -> Annotation:
        return Annotation(
            **{name: getattr(judgement, name) for name in Judgement.model_fields},
            trajectory=trajectory_id,
            annotator=self.annotator,
            round=self.queue.round,
            purpose=self.queue.purpose,
            taxonomy=self.taxonomy.ref,
        )

    def _draft_key(self, trajectory_id: str) -> drafts.DraftKey:
        return drafts.DraftKey(self.annotator, self.queue.round or "", trajectory_id)
