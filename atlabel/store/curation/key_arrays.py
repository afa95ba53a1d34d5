"""Holds sets of trajectories as arrays, which take a few megabytes for a million."""

from collections.abc import Iterator
from itertools import chain
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from atlabel.store.corpus.stored_batches import selected_keys
from atlabel.store.database import Database, Parameters
from atlabel.store.selection import Selection

Keys: TypeAlias = NDArray[np.int64]
"""The row keys of some trajectories, in rising order."""
KeyMask: TypeAlias = NDArray[np.bool_]
"""For each row key from 0, whether its trajectory is in a set."""


def keys_in(db: Database, selection: Selection) -> Keys:
    """Return the keys of a selection."""
    return np.fromiter(selected_keys(db, selection), np.int64)


def numbers_from(db: Database, sql: str, parameters: Parameters = ()) -> NDArray[np.int64]:
    """Return the whole numbers that a query gives, row after row."""
    return np.fromiter(chain.from_iterable(db.rows(sql, parameters)), np.int64)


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
