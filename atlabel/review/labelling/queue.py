"""Decides which trajectories one person has to label, and in what order."""

from atlabel.model.annotation import Annotation, Purpose
from atlabel.model.summary import Progress
from atlabel.store.database import Database
from atlabel.store.selection import Selection
from atlabel.store.teams import queue_order
from atlabel.store.teams.queue_order import QueueOrder

_PACE_WINDOW = 30
_PACE_MINIMUM = 3


class Queue:
    """The queue for labelling outside any round. Subclasses override what they do differently.

    The order is that of the ids: shuffled, yet the same for everyone, so that two people who
    simply start labelling have items in common.
    """

    round: str | None = None
    purpose: Purpose = "rating"
    reveals: tuple[str, ...] = ()
    """What the queue itself gives away. It is recorded on each annotation."""

    def __init__(self, db: Database, annotator: str, order: QueueOrder) -> None:
        self.db = db
        self.annotator = annotator
        self.order = order

    def next_open(self, after: str | None) -> str | None:
        """Return the next id that waits for this person, going round to the start if need be."""
        return self._next_among(queue_order.untouched_by(self.annotator, self.round), after)

    def next_skipped(self, after: str | None) -> str | None:
        """Return the next id that this person skipped, going round to the start if need be."""
        return self._next_among(queue_order.skipped_by(self.annotator, self.round), after)

    def progress(self) -> Progress:
        """Count the queue's trajectories, and those that the person has labelled or skipped."""

        def count(among: Selection) -> int:
            return queue_order.size(self.db, self.order.within(among))

        touched = count(queue_order.touched_by(self.annotator, self.round))
        skipped = count(queue_order.skipped_by(self.annotator, self.round))
        return Progress(
            queue_order.size(self.db, self.order), touched - skipped, skipped, self.pace()
        )

    def pace(self) -> float | None:
        """Return the mean seconds that the latest labels took, once there are enough."""
        recent = queue_order.recent_seconds(self.db, self.annotator, self.round, _PACE_WINDOW)
        return self.pace_of(recent)

    @staticmethod
    def pace_of(seconds: list[float]) -> float | None:
        """Return the mean of the last of these times, once there are enough."""
        recent = seconds[-_PACE_WINDOW:]
        return sum(recent) / len(recent) if len(recent) >= _PACE_MINIMUM else None

    def proposal(self, trajectory_id: str) -> Annotation | None:
        """Return the label to accept or correct, in a verification round."""
        return None

    def answer(self, trajectory_id: str) -> Annotation | None:
        """Return the label to show once the person has given theirs, in a practice round."""
        return None

    def with_queue_fields(self, label: Annotation) -> Annotation:
        """Return the label as it is to be saved, with whatever this queue adds to it."""
        return label

    def keep_alive(self) -> None:
        """Say that the person is still at work. This matters only to an open queue."""

    def leave(self) -> None:
        """Say that the person has stopped. This matters only to an open queue."""

    def _next_among(self, among: Selection, after: str | None) -> str | None:
        following = queue_order.neighbour(self.db, self.order, after, among=among)
        return following or queue_order.neighbour(self.db, self.order, None, among=among)
