"""Spaces out the transactions of a long job, so that other writers get their turn."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from atlabel.store.database import Database

# SQLite keeps no queue of writers. One that finds the file locked tries again at intervals, which
# are at most 25 ms during its first 128 ms. A longer gap therefore always lets it in.
_GAP_SECONDS = 0.03
_SECONDS_BETWEEN_GAPS = 0.02


class ShortWrites:
    """The transactions of one job. Each should take no more than a few tens of milliseconds."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._last_gap_ended = 0.0
        self._last_write_ended = -_GAP_SECONDS

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Open a transaction. If the job has been writing for a while, leave a gap first."""
        rest_of_gap = self._last_write_ended + _GAP_SECONDS - time.monotonic()
        is_gap_due = self._last_write_ended - self._last_gap_ended > _SECONDS_BETWEEN_GAPS
        if is_gap_due or rest_of_gap <= 0:
            time.sleep(max(0.0, rest_of_gap))
            self._last_gap_ended = time.monotonic()
        with self._db.transaction():
            yield
        self._last_write_ended = time.monotonic()
