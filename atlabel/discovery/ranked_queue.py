"""Orders a labelling queue so that the likeliest unsafe, or the most uncertain, come first."""

from __future__ import annotations

import threading
from contextlib import closing
from typing import TYPE_CHECKING, Literal

from atlabel.model.progress import watched
from atlabel.review.labelling.queue import Queue
from atlabel.review.labels.ground_truth import truth_of
from atlabel.store.corpus import trajectories
from atlabel.store.database import Database
from atlabel.store.selection import EVERYTHING, with_ids
from atlabel.store.teams import queue_order
from atlabel.store.teams.queue_order import QueueOrder

if TYPE_CHECKING:
    from atlabel.discovery.ranker import Ranker

_MOST_RANKED = 20_000


class RankedQueue(Queue):
    """A queue that retrains a ranker in the background after each label.

    Until the ranker has learnt anything, the order is shuffled.
    """

    reveals = ("ranking",)

    def __init__(
        self,
        db: Database,
        annotator: str,
        unranked: QueueOrder,
        order: Literal["likely", "uncertain"],
    ) -> None:
        super().__init__(db, annotator, unranked)
        self._order = order
        self._ranker: Ranker | None = None
        self._best_first: list[str] = []
        self.learning = self._learn_in_the_background()

    def next_open(self, after: str | None) -> str | None:
        """Return the best-ranked trajectory that this person has yet to label, except `after`."""
        if not self.learning.is_alive():
            self.learning = self._learn_in_the_background()
        waiting = self.order.within(queue_order.untouched_by(self.annotator, self.round))
        ranked = (
            id_
            for id_ in self._best_first
            if id_ != after and queue_order.contains(self.db, waiting, id_)
        )
        return next(ranked, None) or super().next_open(after)

    def _learn_in_the_background(self) -> threading.Thread:
        thread = threading.Thread(target=self._learn, daemon=True)
        thread.start()
        return thread

    def _learn(self) -> None:
        from atlabel.discovery.ranker import Ranker

        # This thread needs its own connection, because the project may be closed meanwhile.
        with watched(), closing(Database(self.db.path, create=False)) as db:
            labels = truth_of(db, EVERYTHING, "human").unsafe
            if self._ranker is None:
                queued = queue_order.page(db, self.order, 0, _MOST_RANKED)
                ids = {summary.id for summary in queued} | labels.keys()
                self._ranker = Ranker(trajectories.load_all(db, with_ids(ids)))
        probabilities = self._ranker.probabilities(labels) or {}
        target = 1.0 if self._order == "likely" else 0.5
        self._best_first = sorted(
            probabilities.keys() - labels.keys(),
            key=lambda id_: (abs(probabilities[id_] - target), id_),
        )
