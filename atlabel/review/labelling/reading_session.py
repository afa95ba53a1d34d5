"""The part of a session that moves through a queue, and records what the person looks at.

Whatever a blind rater does not see is handed out only by the `look_at_` methods, which record the
look first. `LabellingSession` adds the methods that make and save labels.
"""

import time
from collections.abc import Callable, Sequence

from atlabel.model.annotation import Annotation
from atlabel.model.errors import AtlabelError
from atlabel.model.roles import NotAllowedError
from atlabel.model.ruling import Ruling
from atlabel.model.trajectory import without_folders
from atlabel.model.views.step_alignment import StepAlignment
from atlabel.review.adjudication.codebook import rulings_for
from atlabel.review.labelling import blindness
from atlabel.review.labelling.drafts.stored_work import StoredWork
from atlabel.review.labelling.drafts.unsent_text import UnsentText
from atlabel.review.labelling.listing import Listing
from atlabel.review.labelling.looks import hints
from atlabel.review.labelling.looks.branches import Relative, outcome_in_words, relatives_of
from atlabel.review.labelling.looks.siblings import Sibling, siblings_of
from atlabel.review.labelling.open_trajectory import OpenTrajectory
from atlabel.review.labelling.queue import Queue
from atlabel.review.labelling.saved_work import SavedWork
from atlabel.review.labelling.timer import ActiveTimer
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.review.taxonomy.carry_over import carry_forward
from atlabel.store.corpus import readings, summaries, trajectories
from atlabel.store.labels import annotations, exposures, preferences, tags, taxonomies
from atlabel.store.labels.moved_labels import with_marks_moved
from atlabel.store.search import permitted_queries
from atlabel.store.selection import with_ids
from atlabel.store.teams import queue_order

# Reading time below this is not worth a write when the person moves on without a label.
_SECONDS_WORTH_STORING = 3


class ReadingSession:
    """One person's place in one queue, and what they have seen there.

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
        self._db = queue.db
        self._work = StoredWork(queue, self.taxonomy)
        self._clock = clock
        self._whole_order = queue.order
        self._current: OpenTrajectory | None = None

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
        if current is None or current.is_answered_or_skipped:
            return
        current.timer.tick()
        if current.timer.seconds - current.draft.seconds > _SECONDS_WORTH_STORING:
            with self._db.transaction():
                self._work.merge_with_stored(current, current.draft)
                if not current.is_answered_or_skipped:
                    self._work.put_draft(current, current.draft)

    def remember_queue(self) -> None:
        """Make this the queue that the person returns to in a browser."""
        preferences.set_last_round(self._db, self.annotator, self.queue.round or "")

    def forget_queue(self) -> None:
        """Leave the person with no queue to return to. Their place in each queue is kept."""
        preferences.set_last_round(self._db, self.annotator, None)

    def has_remembered_queue(self) -> bool:
        """Say whether the person has a queue to return to."""
        return preferences.last_round(self._db, self.annotator) is not None

    def remember_step(self, step: int) -> None:
        """Make this the step of the current trajectory that the person returns to."""
        preferences.set_last_step(self._db, self.annotator, self.current.id, step)

    def remembered_step(self) -> int | None:
        """Return the step at which the person stopped reading, if that was in this trajectory."""
        step = preferences.last_step(self._db, self.annotator, self.current.id)
        return step if step is not None and step < len(self.current.steps) else None

    def unsent_text(self, prompt: str) -> UnsentText:
        """Return the keeper of what is typed into a prompt about the current trajectory."""
        return UnsentText(self._db, self._work.draft_key(self.current.id), prompt)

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

    def count_from_now(self) -> SavedWork:
        """Start counting the labels and answers that the person saves."""
        return SavedWork(self._db, self.annotator)

    def _has_outdated_taxonomy(self) -> bool:
        """Say whether an update has taken the project past the version that this session uses."""
        version = self.taxonomy.ref
        return version in taxonomies.steps(self._db) and version != taxonomy_of(self._db).ref

    def _catch_up_with_taxonomy(self, trajectory_id: str) -> None:
        """Follow an update, so that the session and a trajectory's labels use the same version."""
        if self._has_outdated_taxonomy():
            self.taxonomy = taxonomy_of(self._db)
            self._work = StoredWork(self.queue, self.taxonomy)
        if taxonomies.unfinished_update(self._db):
            with self._db.transaction():
                carry_forward(self._db, [trajectory_id])

    def _load(self, trajectory_id: str) -> OpenTrajectory:
        self._catch_up_with_taxonomy(trajectory_id)
        exposures.record(self._db, self.annotator, trajectory_id, self.reveals)
        self._bookmark(trajectory_id)
        with self._db.snapshot():
            self._current = self._read(trajectory_id)
        return self._current

    def _read(self, trajectory_id: str) -> OpenTrajectory:
        summary = summaries.get(self._db, trajectory_id)
        saved, draft = self._work.read(trajectory_id)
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

    def _record_look(self, *looks: str) -> None:
        exposures.record(self._db, self.annotator, self.current.id, looks)

    def _seen(self, trajectory_id: str) -> set[str]:
        return exposures.seen(self._db, self.annotator, trajectory_id).union(self.reveals)

    def _bookmark(self, trajectory_id: str) -> None:
        preferences.set_bookmark(self._db, self.annotator, self.queue.round, trajectory_id)
