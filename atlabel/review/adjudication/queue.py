"""Gives an adjudicator what is disputed, flagged or reopened, worst first."""

from collections.abc import Sequence

from atlabel.model.annotation import Annotation
from atlabel.model.rounds import ADJUDICATION
from atlabel.model.summary import Progress
from atlabel.review.labelling.queue import Queue
from atlabel.review.labels.final_labels import votes
from atlabel.store.database import Database
from atlabel.store.labels import annotations, disputes
from atlabel.store.selection import Selection
from atlabel.store.teams import gold, queue_order


def votes_and_flags(events: Sequence[Annotation]) -> list[Annotation]:
    """Return the votes and the flags among people's labels on one trajectory."""
    counted = votes(events)
    flags = [e for e in events if e.flagged and e.purpose != "decision" and e not in counted]
    return [*counted, *flags]


class AdjudicationQueue(Queue):
    """A queue whose labels are decisions. The ratings stay, and agreement is measured on them."""

    round = ADJUDICATION
    purpose = "decision"
    reveals = ("labels",)

    def __init__(self, db: Database, annotator: str, selection: Selection) -> None:
        super().__init__(db, annotator, disputes.worst_first(db, selection))
        self._shown: dict[str, list[str]] = {}
        self._skipped: set[str] = set()

    def next_open(self, after: str | None) -> str | None:
        """Return the next dispute, or after the last one the first that was not skipped."""
        following = queue_order.neighbour(self.db, self.order, after, among=disputes.STILL_WAITING)
        if following:
            return following
        waiting = self.order.within(disputes.STILL_WAITING)
        first = queue_order.page(self.db, waiting, 0, len(self._skipped) + 1)
        return next((summary.id for summary in first if summary.id not in self._skipped), None)

    def progress(self) -> Progress:
        total = queue_order.size(self.db, self.order)
        waiting = queue_order.size(self.db, self.order.within(disputes.STILL_WAITING))
        return Progress(total, total - waiting, len(self._skipped), self.pace())

    def ratings(self, trajectory_id: str) -> list[Annotation]:
        """Return people's votes and flags. A decision settles those that were last returned here."""
        events = list(annotations.current(self.db, trajectory=trajectory_id, kind="human"))
        weighed = votes_and_flags(events)
        self._shown[trajectory_id] = [event.id for event in weighed]
        return weighed

    def gold_answers(self, trajectory_id: str) -> dict[str, Annotation]:
        """Map each round in which a trajectory is a gold item to the answer known there."""
        found = gold.answers(self.db, trajectory_id)
        return {name: Annotation.model_validate_json(answer) for name, answer in found.items()}

    def with_queue_fields(self, label: Annotation) -> Annotation:
        if label.status == "skipped":
            self._skipped.add(label.trajectory)
            return label
        if label.trajectory not in self._shown:
            self.ratings(label.trajectory)
        return label.model_copy(update={"settles": self._shown[label.trajectory], "flagged": False})
