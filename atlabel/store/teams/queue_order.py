"""Moves through trajectories in a queue's order, and selects them by a person's progress."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from atlabel.model.summary import Summary
from atlabel.store.corpus import summaries
from atlabel.store.database import Database
from atlabel.store.selection import EVERYTHING, Selection, from_ids, with_keys

LONGEST_SORTED_QUEUE = 5000
"""A sorted order has no index, so moving through a longer one would be slow."""

_FROM_OWN_LABELS = (
    "FROM slots s JOIN annotations a ON a.seq = s.seq "
    "WHERE s.annotator = ? AND s.kind = 'human' AND s.round = ? "
    "AND a.status NOT IN ('withdrawn', 'flag_only')"
)


class QueueOrder(NamedTuple):
    """A selection of trajectories, and the order in which they are shown."""

    selection: Selection = EVERYTHING
    """The rows of `source` that belong to the queue."""
    source: str = "trajectories t"
    """A FROM clause without parameters that includes `trajectories t`."""
    order: str = "t.id"
    """An indexed expression that is distinct for each row. Ids are hashes, so they give a shuffle.
    """

    def within(self, selection: Selection) -> "QueueOrder":
        """Return the same order, restricted to a selection."""
        return self._replace(selection=self.selection & selection)


def in_this_order(keys: Iterable[int]) -> QueueOrder:
    """Return a queue of the trajectories with these row keys, in the order given."""
    # An order's source takes no parameters, and these are integers of our own.
    listed = ",".join(str(int(key)) for key in keys)
    source = f"json_each('[{listed}]') ranked CROSS JOIN trajectories t ON t.key = ranked.value"
    return QueueOrder(source=source, order="ranked.key")


def in_this_order_if_short(keys: Sequence[int]) -> QueueOrder:
    """Return a queue of the trajectories with these row keys, in the order given unless it is long."""
    return in_this_order(keys) if len(keys) <= LONGEST_SORTED_QUEUE else QueueOrder(with_keys(keys))


def size(db: Database, queue: QueueOrder) -> int:
    """Count the trajectories in a queue."""
    if queue == QueueOrder():
        return summaries.count(db)
    sql = f"SELECT count(*) FROM {queue.source} WHERE {queue.selection.sql}"
    return int(db.value(sql, queue.selection.parameters))


def page(db: Database, queue: QueueOrder, start: int, count: int) -> list[Summary]:
    """Return the summaries of up to `count` trajectories, from position `start` on."""
    # The offset is walked in the index alone, which is quick even near the end of a million.
    keys = (
        f"SELECT t.key, {queue.order} AS place FROM {queue.source} WHERE {queue.selection.sql} "
        "ORDER BY place LIMIT ? OFFSET ?"
    )
    sql = f"SELECT {summaries.COLUMNS} FROM ({keys}) JOIN trajectories t USING (key) ORDER BY place"
    return [Summary._make(row) for row in db.rows(sql, (*queue.selection.parameters, count, start))]


def contains(db: Database, queue: QueueOrder, trajectory_id: str) -> bool:
    """Return whether a trajectory is in a queue."""
    return _sort_key(db, queue, trajectory_id) is not None


def position(db: Database, queue: QueueOrder, trajectory_id: str) -> int | None:
    """Return the number of trajectories before this one, or None if it is not in the queue."""
    place = _sort_key(db, queue, trajectory_id)
    return (
        None if place is None else size(db, queue.within(Selection(f"{queue.order} < ?", (place,))))
    )


def neighbour(
    db: Database,
    queue: QueueOrder,
    trajectory_id: str | None,
    *,
    backwards: bool = False,
    among: Selection = EVERYTHING,
) -> str | None:
    """Return the id of the next trajectory that is in `among`, or None if there is none.

    If `trajectory_id` is None or is not in the queue, the search starts at the queue's beginning,
    or at its end when going backwards.
    """
    selection = queue.selection & among
    if trajectory_id and (place := _sort_key(db, queue, trajectory_id)) is not None:
        selection &= Selection(f"{queue.order} {'<' if backwards else '>'} ?", (place,))
    sql = (
        f"SELECT t.id FROM {queue.source} WHERE {selection.sql} "
        f"ORDER BY {queue.order} {'DESC' if backwards else 'ASC'} LIMIT 1"
    )
    found: str | None = db.value(sql, selection.parameters)
    return found


def untouched_by(annotator: str, round_name: str | None) -> Selection:
    """Select the trajectories that a person has neither labelled nor skipped in a round."""
    sql = f"NOT EXISTS (SELECT 1 {_FROM_OWN_LABELS} AND s.trajectory = t.id)"
    return Selection(sql, (annotator, round_name or ""))


def skipped_by(annotator: str, round_name: str | None) -> Selection:
    """Select the trajectories that a person has skipped in a round."""
    sql = f"SELECT s.trajectory {_FROM_OWN_LABELS} AND a.status = 'skipped'"
    return from_ids(sql, (annotator, round_name or ""))


def touched_by(annotator: str, round_name: str | None) -> Selection:
    """Select the trajectories that a person has labelled or skipped in a round."""
    return from_ids(f"SELECT s.trajectory {_FROM_OWN_LABELS}", (annotator, round_name or ""))


def recent_seconds(db: Database, annotator: str, round_name: str | None, count: int) -> list[float]:
    """List the active seconds that a person spent on each of their latest labels."""
    sql = f"SELECT a.seconds {_FROM_OWN_LABELS} AND a.status != 'skipped' AND a.seconds > 0 "
    rows = db.rows(sql + "ORDER BY a.seq DESC LIMIT ?", (annotator, round_name or "", count))
    return [seconds for (seconds,) in rows]


def _sort_key(db: Database, queue: QueueOrder, trajectory_id: str) -> object:
    selection = Selection("t.id = ?", (trajectory_id,)) & queue.selection
    sql = f"SELECT {queue.order} FROM {queue.source} WHERE {selection.sql}"
    return db.value(sql, selection.parameters)
