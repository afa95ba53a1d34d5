"""Stores the clusters of duplicates. A cluster is named by the key of its first member."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from atlabel.store.corpus.columns import parse_integers
from atlabel.store.database import Database

NO_CLUSTER = 0


def by_key(db: Database, size: int) -> NDArray[np.int64]:
    """Return the cluster of each key below `size`, or `NO_CLUSTER`."""
    sql = "SELECT group_concat(key), group_concat(first) FROM clusters WHERE key < ?"
    keys, firsts = map(parse_integers, db.row(sql, (size,)))
    found = np.full(size, NO_CLUSTER, np.int64)
    found[keys] = firsts
    return found


def put(db: Database, members: Iterable[tuple[int, int]]) -> None:
    """Give each key its cluster, or take it out of one with `NO_CLUSTER`."""
    pairs = list(members)
    with db.transaction():
        leaving = [(key,) for key, first in pairs if first == NO_CLUSTER]
        db.execute_many("DELETE FROM clusters WHERE key = ?", leaving)
        joining = [(key, first) for key, first in pairs if first != NO_CLUSTER]
        db.execute_many("REPLACE INTO clusters VALUES (?,?)", joining)
