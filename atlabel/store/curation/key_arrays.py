"""Holds sets of trajectories as arrays, which take a few megabytes for a million."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from atlabel.store.corpus.columns import parse_integers
from atlabel.store.corpus.stored_batches import selected_keys
from atlabel.store.database import Database, Parameters
from atlabel.store.selection import EVERYTHING, Selection

Keys: TypeAlias = NDArray[np.int64]
"""The row keys of some trajectories, in rising order."""
KeyMask: TypeAlias = NDArray[np.bool_]
"""For each row key from 0, whether its trajectory is in a set."""


def selected_key_array(db: Database, selection: Selection) -> Keys:
    """Return the keys of the selected trajectories, in rising order."""
    if selection != EVERYTHING:
        sql = f"SELECT t.key FROM trajectories t WHERE {selection.sql}"
        return np.sort(queried_key_array(db, sql, selection.parameters))
    keys = selected_keys(db, selection)
    return np.arange(keys.start, keys.stop) if isinstance(keys, range) else np.array(keys, np.int64)


def queried_key_array(db: Database, sql: str, parameters: Parameters = ()) -> NDArray[np.int64]:
    """Return the column `key` of a query, in no particular order."""
    return parse_integers(db.value(f"SELECT group_concat(key) FROM ({sql})", parameters))


def keys_hit(db: Database, rule: str) -> NDArray[np.int64]:
    """Return the keys of the trajectories that a rule hit, in no particular order."""
    sql = "SELECT key FROM hits WHERE rule = (SELECT id FROM rules WHERE name = ?) AND number = 0"
    return queried_key_array(db, sql, (rule,))


def mask_of(keys: NDArray[np.int64], size: int) -> KeyMask:
    """Mark some keys in a mask of this size. Keys that lie beyond it are left out."""
    mask = np.zeros(size, np.bool_)
    mask[keys[keys < size]] = True
    return mask


def by_block(keys: Keys, block_size: int) -> Iterator[tuple[int, slice]]:
    """Yield the number of each block that holds any of the keys, and where these lie in `keys`."""
    blocks = keys // block_size
    starts = np.flatnonzero(np.diff(blocks, prepend=-1)).tolist()
    for start, end in zip(starts, [*starts[1:], len(keys)], strict=False):
        yield int(blocks[start]), slice(start, end)
