"""Stores and loads whole trajectories."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import overload

from atlabel.model.progress import tracked
from atlabel.model.trajectory import Heading, Step, Trajectory
from atlabel.store.corpus import running_counts, summaries
from atlabel.store.corpus.packing import Packed, pack, unpack_heading, unpack_steps
from atlabel.store.corpus.stored_batches import read_batches, selected_keys
from atlabel.store.database import Database
from atlabel.store.search import facets, indexed_text, word_index
from atlabel.store.selection import EVERYTHING, Selection

_CHUNKS_KEPT = 8


def add(db: Database, batch: Iterable[Packed]) -> list[str]:
    """Store the trajectories that are new, in one transaction, and return their ids."""
    packs: dict[str, Packed] = {}
    for packed in batch:
        packs.setdefault(packed.summary.id, packed)
    with db.transaction():
        known = summaries.datasets_of(db, list(packs))
        new = list(enumerate((p for id_, p in packs.items() if id_ not in known), next_key(db)))
        # Tables are filled one at a time, with plain executemany for speed. Any other statement
        # between two documents would make FTS5 write a new segment.
        db.execute_many(
            "INSERT INTO trajectories (key, id, source_id, dataset, model, family, steps, "
            "tool_calls, request, previous, steps_hash) VALUES (?,?,?,?,?,?,?,?,?,?,?)",
            [(key, *p.summary, p.previous, p.steps_hash) for key, p in new],
        )
        running_counts.add_to_datasets(db, (p.summary.dataset for _, p in new))
        _add_contents(db, new)
        word_index.add(db.connection, [(key, p.words) for key, p in new])
    return [p.summary.id for _, p in new]


def next_key(db: Database) -> int:
    """Return the row key that the next new trajectory will get. Keys only ever rise."""
    return int(db.value("SELECT coalesce(max(key), 0) + 1 FROM trajectories"))


def overwrite(db: Database, old: Trajectory, new: Trajectory) -> None:
    """Store `new` in the place of `old`, and bring the indexes and counts up to date.

    Labels are not touched. Use `readings.replace` if the steps may differ.
    """
    packed = pack(new)
    with db.transaction():
        key = db.value("SELECT key FROM trajectories WHERE id = ?", (old.id,))
        db.execute(
            "UPDATE trajectories SET (source_id, dataset, model, family, steps, tool_calls, "
            "request, previous, steps_hash) = (?,?,?,?,?,?,?,?,?) WHERE key = ?",
            (*packed.summary[1:], packed.previous, packed.steps_hash, key),
        )
        running_counts.add_to_datasets(db, [old.dataset], -1)
        running_counts.add_to_datasets(db, [new.dataset])
        for table in ("headings", "chunks", "usage"):
            db.execute(f"DELETE FROM {table} WHERE key = ?", (key,))
        facets.remove(db, key, facets.extract(old))
        _add_contents(db, [(key, packed)])
        old_words = indexed_text.text_of(old.steps, old.tools)
        if old_words != packed.words:
            word_index.remove(db.connection, key, old_words)
            word_index.add(db.connection, [(key, packed.words)])


def _add_contents(db: Database, packs: Sequence[tuple[int, Packed]]) -> None:
    db.execute_many("INSERT INTO headings VALUES (?,?)", [(key, p.heading) for key, p in packs])
    db.execute_many(
        "INSERT INTO chunks VALUES (?,?,?)",
        [(key, *chunk) for key, p in packs for chunk in p.chunks],
    )
    db.execute_many(
        "INSERT INTO usage VALUES (?,?,?,?,?)", [(key, *p.usage) for key, p in packs if p.usage]
    )
    facets.add(db, [(key, p.values) for key, p in packs])


def packed_chunks(db: Database, trajectory_id: str) -> list[tuple[int, bytes]]:
    """Return a trajectory's steps as they are stored. Equal chunks mean equal steps."""
    sql = "SELECT first_step, c.body FROM trajectories JOIN chunks c USING (key) WHERE id = ?"
    return list(db.rows(f"{sql} ORDER BY first_step", (trajectory_id,)))


def packed_heading(db: Database, trajectory_id: str) -> bytes:
    """Return a trajectory's heading as it is stored."""
    sql = "SELECT h.body FROM trajectories JOIN headings h USING (key) WHERE id = ?"
    return bytes(db.value(sql, (trajectory_id,)))


def heading(db: Database, trajectory_id: str) -> Heading:
    """Load everything about a trajectory except its steps."""
    sql = "SELECT h.body, previous FROM trajectories JOIN headings h USING (key) WHERE id = ?"
    body, previous = db.row(sql, (trajectory_id,))
    return unpack_heading(body).model_copy(update={"previous": previous})


def load(db: Database, trajectory_id: str) -> Trajectory:
    """Load the trajectory that has this full id."""
    steps = [step for _, body in packed_chunks(db, trajectory_id) for step in unpack_steps(body)]
    return Trajectory(**dict(heading(db, trajectory_id)), steps=steps)


def load_all(
    db: Database, selection: Selection = EVERYTHING, doing: str = "Reading trajectories"
) -> Iterator[Trajectory]:
    """Load the selected trajectories one at a time, in import order.

    `doing` is the text of the progress report.
    """
    keys = selected_keys(db, selection)
    for stored in tracked(chain.from_iterable(read_batches(db, keys)), doing, len(keys)):
        yield stored.unpack()


class StoredSteps(Sequence[Step]):
    """The steps of one trajectory, decompressed a chunk at a time when they are needed.

    They stay as they are if the stored trajectory is replaced by another reading meanwhile.
    """

    def __init__(self, db: Database, trajectory_id: str) -> None:
        with db.snapshot():
            self._count = summaries.get(db, trajectory_id).steps
            bodies = dict(packed_chunks(db, trajectory_id))
        self._starts = list(bodies)

        # A closure, not a method: a cycle through `self` would keep large steps in memory.
        @lru_cache(_CHUNKS_KEPT)
        def chunk(start: int) -> list[Step]:
            return unpack_steps(bodies[start])

        self._chunk = chunk

    def __len__(self) -> int:
        return int(self._count)

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> list[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | list[Step]:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        position = range(len(self))[index]
        start = self._starts[bisect_right(self._starts, position) - 1]
        return self._chunk(start)[position - start]
