"""Array types, and ways to number things so that equal things get the same number."""

from collections.abc import Hashable, Iterable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]


def codes(names: Iterable[Hashable]) -> Ints:
    """Replace names by whole numbers from 0, in the order of their first appearance."""
    seen: dict[Hashable, int] = {}
    return np.fromiter((seen.setdefault(name, len(seen)) for name in names), np.int64)


def renumbered(numbers: Ints) -> tuple[Ints, Ints]:
    """Do what `codes` does, for numbers. Also return the place at which each code first appears."""
    _, first, kinds = np.unique(numbers, return_index=True, return_inverse=True)
    order = np.argsort(first)
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return rank[kinds], first[order]


def places_by_code(numbers: Ints) -> Iterator[tuple[int, Ints]]:
    """Yield each number that occurs, in ascending order, with the places at which it does."""
    order = np.argsort(numbers, kind="stable")
    starts = np.flatnonzero(np.diff(numbers[order])) + 1
    for places in np.split(order, starts) if len(order) else ():
        yield int(numbers[places[0]]), places


def dot(one: Floats | Ints, other: Floats | Ints) -> float:
    """Return the sum of the products of two long vectors.

    The operator `@` would share this among threads, which costs far more than it saves.
    """
    return float(np.einsum("i,i", one, other))


def distinct_rows(table: Floats) -> tuple[Floats, Ints]:
    """Return the distinct rows of a table, and for each original row its place among them.

    Rows are compared by hash, which is many times faster than `np.unique` along an axis.
    """
    hashes = np.zeros(len(table), np.uint64)
    for column in table.T:
        hashes = _mixed(hashes + np.ascontiguousarray(column).view(np.uint64))
    _, first, kinds = np.unique(hashes, return_index=True, return_inverse=True)
    return table[first], kinds


def group_by_members(owners: Ints, members: Ints) -> tuple[Ints, Ints]:
    """Group the owners 0, 1, ... that hold the same members, in any order.

    The result is one owner from each group, and each owner's group. The order of the groups does
    not depend on the order of the input.
    """
    hashes = np.zeros(int(owners.max(initial=-1)) + 1, np.uint64)
    np.add.at(hashes, owners, _mixed(members.astype(np.uint64)))
    _, first, groups = np.unique(hashes, return_index=True, return_inverse=True)
    return first, groups


def _mixed(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Hash each number with SplitMix64, so that different collections have different sums."""
    mixed = numbers + np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(mixed ^ (mixed >> np.uint64(31)))
