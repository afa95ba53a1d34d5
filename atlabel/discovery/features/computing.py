"""Computes the features of the trajectories that have none yet, and reads them back."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from atlabel.ingest.parallel import job_map, usable_cores
from atlabel.model.batches import batched
from atlabel.model.progress import advance
from atlabel.model.trajectory import Trajectory
from atlabel.store.corpus.stored_batches import StoredTrajectory, read_batches
from atlabel.store.database import Database
from atlabel.store.discovery import sources
from atlabel.store.discovery.feature_cache import FeatureCache, open_cache
from atlabel.store.selection import Selection
from atlabel.system import worker_processes

_ROWS_READ_TOGETHER = 5000
_SLOW_JOB_SIZE = 16


class Encoder(NamedTuple):
    """A way to turn trajectories into bytes. It must be possible to pickle it."""

    kind: str
    """Its name in the cache. It holds a number, to be raised when the bytes change."""
    encode: Callable[[Iterable[Trajectory]], list[bytes]]
    doing: str
    """The text of the progress report."""
    runs_a_model: bool = False
    """Whether it is slow, and uses every core by itself."""


class Features(NamedTuple):
    """The features of the trajectories in a selection."""

    keys: Sequence[int]
    """The trajectories' row keys, in rising order."""
    cache: FeatureCache

    def batches(self, size: int = _ROWS_READ_TOGETHER) -> Iterator[list[bytes]]:
        """Yield the bytes of each trajectory, in the order of `keys`, some at a time."""
        for start in range(0, len(self.keys), size):
            advance("Comparing", start, len(self.keys))
            yield self.cache.bodies(self.keys[start : start + size])


@contextmanager
def features_of(
    db: Database, selection: Selection, encoder: Encoder, cluster: str | None = None
) -> Iterator[Features]:
    """Provide the features of a selection, after computing those that are missing or out of date.

    Each batch is saved as it ends, so work that is stopped goes on from there the next time.
    """
    with open_cache(db.path, encoder.kind) as cache:
        keys = array("q")
        missing: dict[int, str] = {}
        for rows in batched(sources.stamps(db, selection), _ROWS_READ_TOGETHER):
            wanted = dict(rows)
            saved = cache.stamps(list(wanted))
            keys.extend(wanted)
            if saved != wanted:
                missing |= {key: stamp for key, stamp in wanted.items() if saved.get(key) != stamp}
        if missing:
            _compute(db, cache, encoder, missing, cluster)
        yield Features(keys, cache)


def _compute(
    db: Database, cache: FeatureCache, encoder: Encoder, stamps: dict[int, str], cluster: str | None
) -> None:
    """Compute and save the features of these row keys, and empty `stamps` on the way."""
    total = len(stamps)
    advance(encoder.doing, 0, total)
    work = partial(_encode, encoder)
    jobs = read_batches(db, list(stamps))
    if encoder.runs_a_model:
        jobs = (job for batch in jobs for job in batched(batch, _SLOW_JOB_SIZE))
    is_spread = worker_processes.are_allowed() and not encoder.runs_a_model
    with job_map(usable_cores() if is_spread else 1, cluster) as map_jobs:
        for bodies in map_jobs(work, jobs):
            cache.save(list(bodies), [stamps.pop(key) for key in bodies], bodies.values())
            advance(encoder.doing, total - len(stamps), total)


def _encode(encoder: Encoder, stored: list[StoredTrajectory]) -> dict[int, bytes]:
    bodies = encoder.encode(trajectory.unpack() for trajectory in stored)
    return {trajectory.key: body for trajectory, body in zip(stored, bodies, strict=True)}
