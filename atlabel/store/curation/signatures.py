"""Stores the signatures by which duplicates are found, as one array for each block of keys."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atlabel.store.curation.key_arrays import Keys, by_block
from atlabel.store.database import Database

_BLOCK = 256


def put(db: Database, keys: Keys, signatures: NDArray[Any]) -> None:
    """Store one signature for each key."""
    with db.transaction():
        for block, places in by_block(keys, _BLOCK):
            stored = _block(db, block, signatures.dtype).copy()
            stored[keys[places] % _BLOCK] = signatures[places]
            db.execute("REPLACE INTO signatures VALUES (?,?)", (block, stored.tobytes()))


def read(db: Database, keys: Keys, dtype: np.dtype[Any]) -> Iterator[tuple[Keys, NDArray[Any]]]:
    """Yield the keys a block at a time, with their signatures."""
    for block, places in by_block(keys, _BLOCK):
        yield keys[places], _block(db, block, dtype).take(keys[places] % _BLOCK)


def _block(db: Database, block: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    body = db.value("SELECT body FROM signatures WHERE block = ?", (block,))
    return np.zeros(_BLOCK, dtype) if body is None else np.frombuffer(body, dtype)
