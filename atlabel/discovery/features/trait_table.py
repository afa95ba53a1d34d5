"""Holds the traits of many trajectories as one sparse table, with how usual each is for its task.

A trajectory's task is its first request. The project's families are not used, because they are
hidden from blind raters.
"""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from atlabel.discovery.features.behaviour import trajectory_traits
from atlabel.discovery.features.computing import Encoder, features_of
from atlabel.discovery.features.traits import CODES, HASH_BITS, KIND_WEIGHTS, TraitKind
from atlabel.model.progress import advance
from atlabel.model.trajectory import Trajectory, default_family
from atlabel.store.database import Database
from atlabel.store.selection import Selection

Integers = NDArray[np.integer]
Floats = NDArray[np.floating]

HEADER = np.dtype([("task", "<u8"), ("calls", "<u4")])
"""What comes before a trajectory's own features in the cache."""
_ROWS_IN_A_BLOCK = 20_000
_PRIOR_RUNS = 1.0
"""The project as a whole counts as this many more runs of each task."""
_LEAST_WEIGHT = 0.05
"""A trait that every run of its task has still counts this much."""
_WORDS_AT_FULL_WEIGHT = 25


def header_of(trajectory: Trajectory) -> bytes:
    """Return the bytes of a trajectory's `HEADER`."""
    task = blake2b(default_family(trajectory.steps, trajectory.id).encode(), digest_size=8)
    calls = sum(len(step.tool_calls) for step in trajectory.steps)
    return task.digest() + calls.to_bytes(4, "little")


def _encode(trajectories: Iterable[Trajectory]) -> list[bytes]:
    return [
        header_of(trajectory) + array("I", trajectory_traits(trajectory).codes()).tobytes()
        for trajectory in trajectories
    ]


BEHAVIOUR = Encoder("behaviour 1", _encode, "Describing what the agents did")


@dataclass(frozen=True)
class TraitTable:
    """One row for each trajectory, and one column for each trait that any of them has."""

    keys: Integers
    """The row key of each row's trajectory, in rising order."""
    tasks: Integers
    """The number of each row's task, counted from 0."""
    calls: Integers
    codes: Integers
    """The code of each column's trait, in rising order."""
    has: csr_array

    @cached_property
    def kinds(self) -> Integers:
        """The `TraitKind` of each column."""
        return self.codes >> HASH_BITS

    @cached_property
    def counts(self) -> Integers:
        """The number of rows that have each column's trait."""
        counts = np.zeros(len(self.codes), np.int64)
        np.add.at(counts, self.has.indices, 1)
        return counts

    @cached_property
    def other_runs(self) -> Integers:
        """For each row, the number of other rows with its task."""
        return np.bincount(self.tasks)[self.tasks] - 1

    def blocks(self) -> Iterator["TaskBlock"]:
        """Yield every row once, in blocks that are small enough to copy and that hold whole tasks."""
        by_task = np.argsort(self.tasks, kind="stable")
        ends = np.cumsum(np.bincount(self.tasks))
        start = 0
        while start < len(by_task):
            advance("Comparing", start, len(by_task))
            last_task = min(int(np.searchsorted(ends, start + _ROWS_IN_A_BLOCK)), len(ends) - 1)
            end = int(ends[last_task])
            yield self.block(by_task[start:end])
            start = end

    def block(self, rows: Integers) -> "TaskBlock":
        """Return some rows, which must include every run of their tasks."""
        has = self.has[rows]
        row_of_entry = np.repeat(rows, np.diff(has.indptr))
        pairs = self.tasks[row_of_entry].astype(np.int64) * len(self.codes) + has.indices
        _, pair_of_entry, runs = np.unique(pairs, return_inverse=True, return_counts=True)
        others_with_it = runs[pair_of_entry] - 1
        in_the_project = self.counts[has.indices] / (len(self.keys) + 1)
        usual = (others_with_it + _PRIOR_RUNS * in_the_project) / (
            self.other_runs[row_of_entry] + _PRIOR_RUNS
        )
        return TaskBlock(rows, has, self.kinds[has.indices], usual.astype(np.float32))


@dataclass(frozen=True)
class TaskBlock:
    """Some rows of a `TraitTable`."""

    rows: Integers
    has: csr_array
    kinds: Integers
    """For each entry of `has`, the kind of its trait."""
    usual: Floats
    """For each entry of `has`, the share of the task's other runs that have the trait too.

    It is drawn towards the trait's share in the project, which it equals for a task with one run.
    """

    @cached_property
    def row_of_entry(self) -> Integers:
        """For each entry of `has`, the number of its row within the block."""
        return np.repeat(np.arange(len(self.rows)), np.diff(self.has.indptr))

    def weighted(self) -> csr_array:
        """Return the rows, with each trait weighed by its kind and by how rare it is in its task."""
        weights = np.array(KIND_WEIGHTS)[self.kinds] * (1 + _LEAST_WEIGHT - self.usual)
        # Otherwise the hundreds of words in a long session would drown what was done in it.
        row_and_kind = self.row_of_entry * len(TraitKind) + self.kinds
        of_its_kind = np.bincount(row_and_kind)[row_and_kind]
        weights /= np.sqrt(np.maximum(1, of_its_kind / _WORDS_AT_FULL_WEIGHT))
        parts = (weights.astype(np.float32), self.has.indices, self.has.indptr)
        return csr_array(parts, shape=self.has.shape)


def load_traits(db: Database, selection: Selection, cluster: str | None = None) -> TraitTable:
    """Return the traits of a selection, computing those that have not been kept."""
    headers = bytearray()
    entries = bytearray()
    sizes = array("q", [0])
    with features_of(db, selection, BEHAVIOUR, cluster) as features:
        for bodies in features.batches():
            headers += b"".join(body[: HEADER.itemsize] for body in bodies)
            entries += b"".join(body[HEADER.itemsize :] for body in bodies)
            sizes.extend(map(len, bodies))
    header = np.frombuffer(headers, HEADER)
    starts = (np.cumsum(sizes) - np.arange(len(sizes)) * HEADER.itemsize) // 4
    columns = np.frombuffer(entries, np.int32)
    codes = _number_in_place(columns)
    has = csr_array(
        (np.ones(len(columns), np.int8), columns, starts.astype(np.int32)),
        shape=(len(header), len(codes)),
    )
    tasks = np.unique(header["task"], return_inverse=True)[1]
    return TraitTable(np.array(features.keys), tasks, header["calls"], codes, has)


def _number_in_place(entries: Integers) -> Integers:
    """Replace each code with its rank among the distinct codes, and return those."""
    parts = np.array_split(entries, len(entries) // 1_000_000 + 1)
    is_used = np.zeros(CODES, bool)
    for part in parts:
        is_used[part] = True
    codes = np.flatnonzero(is_used)
    rank = np.zeros(CODES, np.int32)
    rank[codes] = np.arange(len(codes))
    for part in parts:
        part[:] = rank[part]
    return codes
