"""Holds one value for each of many trajectories in arrays, so that reports need no loop over them."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import (
    Callable,
    Hashable,
    ItemsView,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
    ValuesView,
)
from functools import cached_property
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from atlabel.model.progress import advance
from atlabel.stats.arrays import Bools, Ints, places_by_code
from atlabel.store.corpus import summaries
from atlabel.store.database import Database
from atlabel.store.selection import Selection, with_keys

T = TypeVar("T")
H = TypeVar("H", bound=Hashable)

_KEYS_A_STATEMENT = 50_000
# If at least this share of a range of rows is wanted, reading all of it beats looking each one up.
_DENSE = 0.5


class TrajectoryColumn(Mapping[str, T]):
    """A value for each of some trajectories, in the order of import.

    The trajectory with the row key `row_keys[i]` has the value `choices[codes[i]]`. A column is
    also a mapping from ids to values. The ids are read from the project when it is first used as one.
    """

    def __init__(self, db: Database, row_keys: Ints, codes: Ints, choices: Sequence[T]) -> None:
        self._db = db
        self.row_keys = row_keys
        self.codes = codes
        self.choices = choices

    @classmethod
    def of(cls, db: Database, values: Mapping[str, T]) -> TrajectoryColumn[T]:
        """Return any mapping from ids to values as a column."""
        if isinstance(values, TrajectoryColumn):
            return values
        keys = summaries.keys_of(db, values)
        row_keys = np.array(list(keys.values()), np.int64)
        return cls(db, row_keys, np.arange(len(keys)), [values[id_] for id_ in keys])

    def array(self, dtype: DTypeLike) -> NDArray[Any]:
        """Return each trajectory's value."""
        return np.array(self.choices, dtype)[self.codes]

    def map(self, function: Callable[[T], H]) -> TrajectoryColumn[H]:
        """Apply a function to the values. Trajectories with equal results get the same code."""
        numbers: dict[H, int] = {}
        recoded = [numbers.setdefault(function(choice), len(numbers)) for choice in self.choices]
        codes = np.array(recoded, np.int64)[self.codes]
        return TrajectoryColumn(self._db, self.row_keys, codes, list(numbers))

    def only(self, wanted: Bools | Ints) -> TrajectoryColumn[T]:
        """Keep the trajectories that a mask, or an ascending list of places, selects."""
        return TrajectoryColumn(self._db, self.row_keys[wanted], self.codes[wanted], self.choices)

    def where(self, test: Callable[[T], object]) -> TrajectoryColumn[T]:
        """Keep the trajectories whose value passes a test."""
        return self.only(self.map(lambda choice: bool(test(choice))).array(bool))

    def has(self, row_keys: Ints) -> Bools:
        """Say for each of these trajectories whether the column has it."""
        return np.isin(row_keys, self.row_keys)

    def at(self, row_keys: Ints) -> TrajectoryColumn[T]:
        """Keep these trajectories, all of which the column must have."""
        return self.only(np.searchsorted(self.row_keys, row_keys))

    def updated(self, other: TrajectoryColumn[T]) -> TrajectoryColumn[T]:
        """Give each trajectory its value in the other column, if it has one there."""
        other = other.only(self.has(other.row_keys))
        codes = self.codes.copy()
        codes[np.searchsorted(self.row_keys, other.row_keys)] = other.codes + len(self.choices)
        return TrajectoryColumn(self._db, self.row_keys, codes, [*self.choices, *other.choices])

    def places(self) -> Iterator[tuple[T, Ints]]:
        """Yield each choice that is in use, with the places of the trajectories that have it."""
        return ((self.choices[code], places) for code, places in places_by_code(self.codes))

    def counts(self) -> Iterator[tuple[T, int]]:
        """Yield each choice that is in use, with the number of trajectories that have it."""
        sizes = np.bincount(self.codes, minlength=len(self.choices)).tolist()
        return ((choice, size) for choice, size in zip(self.choices, sizes, strict=True) if size)

    def among(self, ids: Iterable[str]) -> set[str]:
        """Return those of a few ids that the column has, without reading all of its own."""
        keys = summaries.keys_of(self._db, ids)
        is_here = self.has(np.array(list(keys.values()), np.int64))
        return {id_ for id_, here in zip(keys, is_here, strict=True) if here}

    @cached_property
    def by_id(self) -> dict[str, T]:
        """The column as a dictionary."""
        values = map(self.choices.__getitem__, self.codes.tolist())
        return dict(zip(stream_ids(self._db, self.row_keys), values, strict=True))

    def __getitem__(self, trajectory_id: str) -> T:
        return self.by_id[trajectory_id]

    def __contains__(self, trajectory_id: object) -> bool:
        return trajectory_id in self.by_id

    def __iter__(self) -> Iterator[str]:
        return iter(self.by_id)

    def __len__(self) -> int:
        return len(self.row_keys)

    def items(self) -> ItemsView[str, T]:
        return self.by_id.items()

    def values(self) -> ValuesView[T]:
        return self.by_id.values()


def read_column(db: Database, sql: str, parameters: Sequence[object] = ()) -> TrajectoryColumn[str]:
    """Make a column from a query that gives a row `key` and a text `value` for each trajectory."""
    advance("Reading trajectories")
    keys, texts = db.row(
        f"SELECT group_concat(key), json_group_array(value) FROM ({sql})", parameters
    )
    row_keys = parse_integers(keys)
    numbers: dict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(numbers.__getitem__, json.loads(texts)), np.int64)
    order = np.argsort(row_keys, kind="stable")
    return TrajectoryColumn(db, row_keys[order], codes[order], list(numbers))


def parse_integers(text: str | None) -> Ints:
    """Read the result of `group_concat`. Values arrive several times faster so than in a row each."""
    return np.fromstring(text or "", np.int64, sep=",")


def ids_at(db: Database, row_keys: Ints) -> list[str]:
    """List the ids of the trajectories with these row keys, in the order given."""
    return list(stream_ids(db, row_keys))


def stream_ids(db: Database, row_keys: Ints) -> Iterator[str]:
    """Yield what `ids_at` lists, without holding it all in memory."""
    sql = "SELECT t.id FROM json_each(?) j CROSS JOIN trajectories t ON t.key = j.value"
    for start in range(0, len(row_keys), _KEYS_A_STATEMENT):
        some = json.dumps(row_keys[start : start + _KEYS_A_STATEMENT].tolist())
        yield from (id_ for (id_,) in db.rows(sql, (some,)))


def covering(row_keys: Ints) -> Selection:
    """Select the trajectories with these ascending row keys, and others too if that is quicker."""
    if len(row_keys) and len(row_keys) > _DENSE * (row_keys[-1] - row_keys[0]):
        return Selection("t.key BETWEEN ? AND ?", (int(row_keys[0]), int(row_keys[-1])))
    return with_keys(row_keys.tolist())
