"""Reads many trajectories as they are stored, in batches that another process can unpack.

Reading the compressed rows costs a small part of unpacking them. So one process reads, and its
workers need no connection: they see its snapshot, and they may be on other machines.
"""

import json
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from atlabel.model.batches import batched
from atlabel.model.default_fields import with_defaults
from atlabel.model.trajectory import Trajectory, without_folders
from atlabel.store.corpus.packing import stored_fields, unpack_parts
from atlabel.store.database import Database
from atlabel.store.selection import EVERYTHING, Selection

_MOST_TRAJECTORIES = 1000
_MOST_BYTES = 400_000
UNPACKED_AT_ONCE = 64
_ROWS = (
    "SELECT t.key, t.id, t.previous, t.steps_hash, h.body, c.first_step, c.body "
    "FROM json_each(?) wanted CROSS JOIN trajectories t ON t.key = wanted.value "
    "CROSS JOIN headings h ON h.key = t.key LEFT JOIN chunks c ON c.key = t.key"
)


class StoredTrajectory(NamedTuple):
    """A trajectory that is still compressed."""

    key: int
    id: str
    previous: str | None
    steps_hash: str
    heading: bytes
    chunks: list[tuple[int, bytes]]
    hides_folders: bool
    """Whether its file is named without the folder on the host, as it is for an invited person."""

    def unpack(self) -> Trajectory:
        """Decompress the trajectory."""
        trajectory = unpack_parts(self.heading, sorted(self.chunks), self.previous)
        if self.hides_folders:
            return trajectory.model_copy(update={"origin": without_folders(trajectory.origin)})
        return trajectory

    def unpack_fields(self) -> dict[str, Any]:
        """Return `unpack().model_dump()` in half the time. The result must not be changed."""
        if self.hides_folders:
            return self.unpack().model_dump()
        fields = stored_fields(self.heading, sorted(self.chunks), self.previous)
        return with_defaults(Trajectory, fields)


def unpacked_groups(
    batch: Iterable[StoredTrajectory],
) -> Iterator[list[tuple[StoredTrajectory, Trajectory]]]:
    """Unpack a few trajectories at a time.

    Taking a whole group through each stage of some work is faster than taking each trajectory
    through all stages, because the code of one stage stays in the processor's cache.
    """
    for group in batched(batch, UNPACKED_AT_ONCE):
        yield [(stored, stored.unpack()) for stored in group]


def selected_keys(db: Database, selection: Selection) -> Sequence[int]:
    """Return the keys of a selection in import order, in at most eight bytes each."""
    if selection == EVERYTHING:
        sql = "SELECT (SELECT count(*) FROM trajectories), (SELECT max(key) FROM trajectories)"
        count, last = db.row(sql)
        if count == last:
            return range(1, last + 1)
    sql = f"SELECT t.key FROM trajectories t WHERE {selection.sql} ORDER BY t.key"
    return array("q", (key for (key,) in db.rows(sql, selection.parameters)))


def read_batches(db: Database, keys: Sequence[int]) -> Iterator[list[StoredTrajectory]]:
    """Yield the trajectories with these keys, in that order, in batches of bounded size.

    No statement is left open between two batches, so the caller may write meanwhile.
    """
    done = 0
    while done < len(keys):
        batch = _read_batch(db, keys[done : done + _MOST_TRAJECTORIES])
        done += len(batch)
        yield batch


def _read_batch(db: Database, keys: Sequence[int]) -> list[StoredTrajectory]:
    """Read the first of these trajectories, and as many more as fit into a batch."""
    batch: list[StoredTrajectory] = []
    size = 0
    last_key = None
    is_invited = db.role != "owner"
    # The joins run in the order in which they are written, which keeps that of the keys.
    with db.snapshot(), closing(db.connection.execute(_ROWS, (json.dumps([*keys]),))) as rows:
        for key, id_, previous, steps_hash, heading, first_step, chunk in rows:
            if key != last_key:
                if size > _MOST_BYTES:
                    break
                batch.append(
                    StoredTrajectory(key, id_, previous, steps_hash, heading, [], is_invited)
                )
                size += len(heading)
                last_key = key
            if chunk is not None:
                batch[-1].chunks.append((first_step, chunk))
                size += len(chunk)
    return batch
