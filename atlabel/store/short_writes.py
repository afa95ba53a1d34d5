"""Spaces out the transactions of a long job, so that other writers get their turn."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from atlabel.store.database import Database

# SQLite keeps no queue of writers. One that finds the file locked tries again at intervals, which
# are at most 25 ms during its first 128 ms. A longer gap therefore always lets it in.
_GAP_SECONDS = 0.03


class ShortWrites:
    """The transactions of one job. Each should take no more than a few tens of milliseconds."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._next_start = 0.0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Open a transaction, after waiting for what is left of the gap since the last one."""
        time.sleep(max(0.0, self._next_start - time.monotonic()))
        with self._db.transaction():
            yield
        self._next_start = time.monotonic() + _GAP_SECONDS
