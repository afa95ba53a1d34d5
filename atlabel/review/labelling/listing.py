"""Lists the trajectories of a queue that match a query, a page at a time."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from atlabel.model.annotation import Annotation
from atlabel.model.roles import NotAllowedError, Role
from atlabel.model.summary import Summary
from atlabel.query.permissions import may_use
from atlabel.query.tree import Node
from atlabel.review.labelling import blindness
from atlabel.review.labelling.queue import Queue
from atlabel.review.listing import columns, counts
from atlabel.review.listing.columns import OWN_LABEL, ListColumn, ListSort
from atlabel.store.corpus import summaries
from atlabel.store.labels import annotations, exposures
from atlabel.store.search import compiler, list_values, permitted_queries
from atlabel.store.selection import with_ids
from atlabel.store.teams import queue_order
from atlabel.store.teams.queue_order import QueueOrder


class ListedTrajectory(NamedTuple):
    """One row of a listing."""

    id: str
    own_label: Annotation | None
    values: dict[str, list_values.Value]
    """The value in each of the other columns that were asked for."""


class Listing:
    """The result of a search in a queue. Making one runs the query, which can take a while.

    `sort` and `count_by` are slow too. They add to `reveals`, so they come before the listing is
    passed to `LabellingSession.look_at_listing`.
    """

    def __init__(
        self, queue: Queue, order: QueueOrder, query: str, current_id: str | None, role: Role
    ) -> None:
        permitted_queries.check(queue.db, role, query)
        self._role = role
        self._db = queue.db
        self._queue = queue
        self._current_id = current_id or ""
        self._sorted_keys: Sequence[int] | None = None
        self.query = query.strip()
        self.parsed_query: Node | None = None
        self.reveals = blindness.revealed_by_query(self._db, query)
        if self.query:
            self.parsed_query = compiler.parse_with_views(self._db, query)
            order = order.within(compiler.select(self._db, query, queue.annotator))
        self.order = order
        """The queue that a session gets by narrowing itself to this listing."""
        self.size = queue_order.size(self._db, order)
        self.start_at = queue_order.position(self._db, order, self._current_id) or 0
        """The row to start at: that of the trajectory that was open, or else the first."""
        self.counts: dict[str, list[counts.ValueCount]] = {}
        nearest = compiler.ranking(self._db, query)
        self.matched_steps = {found.id: found.step for found in nearest if found.step is not None}
        """For a query with `similar:ID@STEP`, the step that is alike in each trajectory."""
        if nearest:
            listed = {summary.id for summary in queue_order.page(self._db, order, 0, self.size)}
            self._put_in_order([found.key for found in nearest if found.id in listed])

    def sort(self, by: ListSort, *, from_the_top: bool) -> None:
        """Sort the rows. A short queue outside any round is then worked through in that order."""
        self._require_columns([by.column])
        queue = self._queue
        keys = list_values.sorted_keys(
            self._db, self.order, by.column.name, by.descending, queue.annotator, queue.round
        )
        self._put_in_order(keys)
        self._add_reveals(columns.revealed_by([by.column]))
        if not from_the_top:
            with suppress(KeyError, ValueError):
                current = summaries.keys_of(self._db, [self._current_id])[self._current_id]
                self.start_at = keys.index(current)

    def count_by(self, field: str) -> None:
        """Count the rows by a field, and put the result in `counts`."""
        if not may_use(self._role, field):
            raise NotAllowedError(self._role, f"count by {field}")
        annotator = self._queue.annotator
        self.counts[field] = counts.count_by(self._db, self.order, field, self.query, annotator)
        self._add_reveals([counts.revealed_by_counts(field)])

    def keep_only(self, ids: Collection[str]) -> None:
        """Leave only these trajectories in the queue that this listing stands for."""
        self.order = self.order.within(with_ids(ids))

    def first_id(self) -> str | None:
        """Return the id that comes first in the queue that this listing stands for."""
        return queue_order.neighbour(self._db, self.order, None)

    def with_term(self, term: str) -> str:
        """Return the listing's query, narrowed by one more term."""
        return counts.with_term(self._db, self.query, term)

    def ids(self, start: int, count: int) -> list[str]:
        """Return the ids in some rows."""
        return [summary.id for summary in self._summaries(start, count)]

    def rows(self, start: int, count: int, shown: Sequence[ListColumn]) -> list[ListedTrajectory]:
        """Return some rows, and record on each what the listing and the columns give away.

        The record outlasts the session, so quitting before labelling does not erase the look.
        """
        self._require_columns(shown)
        ids = self.ids(start, count)
        if looks := {*self.reveals, *columns.revealed_by(shown)}:
            with self._db.transaction():
                for id_ in ids:
                    exposures.record(self._db, self._queue.annotator, id_, looks)
        fields = [column.name for column in shown if column.name != OWN_LABEL]
        values = list_values.values(self._db, ids, fields)
        return [ListedTrajectory(id_, self._own_label(id_), values[id_]) for id_ in ids]

    def _put_in_order(self, keys: Sequence[int]) -> None:
        self._sorted_keys = keys
        self.size = len(keys)
        self.start_at = 0
        if self._queue.round is None and len(keys) <= queue_order.LONGEST_SORTED_QUEUE:
            self.order = queue_order.in_this_order(keys)

    def _summaries(self, start: int, count: int) -> list[Summary]:
        if self._sorted_keys is None:
            return queue_order.page(self._db, self.order, start, count)
        on_page = queue_order.in_this_order(self._sorted_keys[start : start + count])
        return queue_order.page(self._db, on_page, 0, count)

    def _require_columns(self, wanted: Sequence[ListColumn]) -> None:
        for column in wanted:
            if not column.is_open_to(self._role):
                raise NotAllowedError(self._role, f'see the column "{column.title}"')

    def _add_reveals(self, looks: Collection[str]) -> None:
        self.reveals = sorted({*self.reveals, *looks})

    def _own_label(self, trajectory_id: str) -> Annotation | None:
        annotator = self._queue.annotator
        for event in annotations.current(self._db, trajectory=trajectory_id, annotator=annotator):
            if event.kind == "human" and event.round == self._queue.round:
                return event
        return None
