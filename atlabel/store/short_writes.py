"""Shares the write lock between a long job and the people who save labels meanwhile.

SQLite has one write lock and keeps no queue for it. So a job writes in short transactions and leaves
a gap between them, and a person's save tries for the lock several times in each gap.

Short transactions are slow for a large job: ids are hashes, so new rows land all over their indexes,
and a commit writes several pages for each row. While nobody else has the project open, a job may
therefore join its slices into long transactions, in which many rows share each page.
"""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from atlabel.model.batches import batched
from atlabel.store.connections import CACHE_KIBIBYTES, LARGE_CACHE_KIBIBYTES
from atlabel.store.database import Database
from atlabel.store.selection import Selection

T = TypeVar("T")

_GAP_SECONDS = 0.006
_SECONDS_BETWEEN_GAPS = 0.005
_SHORT_SECONDS = 0.012
"""The time for the statements of a short transaction. Its commit takes about as long again."""
_LONG_SECONDS = 10
_SHARE_OF_JOB = 0.25
"""A long transaction lasts at most this share of the job's time so far, so a kill loses little."""
_FIRST_SLICE = 50
_LARGEST_SLICE = 1500
_MOST_GROWTH = 1.25
"""Slices grow slowly, so that one lucky transaction does not make the next one too long."""
_WATCH_SECONDS = 0.02
_INDEX_BYTES_OF_A_TRAJECTORY = 300
_LARGEST_CACHE_KIBIBYTES = 180_000


def write_in_slices(
    db: Database, items: Iterable[T], store: Callable[[Sequence[T]], int | None]
) -> int:
    """Call `store` on consecutive slices of the items, and add up the numbers that it returns.

    Each slice is saved whole or not at all. The items are drawn between transactions, so slow
    work belongs in a generator. That may read from `db`, but must leave no query half read.
    """
    counts = []
    writes = ShortWrites(db)
    with writes.joined_while_alone():
        for batch in batched(items, _LARGEST_SLICE):
            writes.write(batch, lambda some: counts.append(store(some) or 0))
    return sum(counts)


def delete_some(db: Database, table: str, key: str, count: int, among: Selection) -> int:
    """Delete up to `count` rows, as one slice of a large deletion. `key` identifies a row."""
    chosen = f"SELECT {key} FROM {table} WHERE {among.sql} LIMIT ?"
    sql = f"DELETE FROM {table} WHERE ({key}) IN ({chosen})"
    return db.execute(sql, (*among.parameters, count)).rowcount


class ShortWrites:
    """The transactions of one job.

    A job that is started inside a transaction stays part of that transaction.
    """

    def __init__(self, db: Database) -> None:
        self._db = db
        self._is_nested = db.connection.in_transaction
        self._started = time.monotonic()
        self._last_gap_ended = 0.0
        self._last_write_ended = self._started - _GAP_SECONDS
        self._short_slice = _FIRST_SLICE
        self._may_join = False
        self._long_transaction = ExitStack()
        self._deadline: float | None = None
        """When the long transaction must end, or None if there is none."""
        self._lock = threading.Lock()
        self._finished = threading.Event()
        self._failure: BaseException | None = None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Open a transaction, which should take no more than a few tens of milliseconds.

        If the job has been writing for a while, a gap is left first.
        """
        rest_of_gap = self._last_write_ended + _GAP_SECONDS - time.monotonic()
        is_gap_due = self._last_write_ended - self._last_gap_ended > _SECONDS_BETWEEN_GAPS
        if (is_gap_due or rest_of_gap <= 0) and not self._is_nested:
            time.sleep(max(0.0, rest_of_gap))
            self._last_gap_ended = time.monotonic()
        with self._db.transaction(of_long_job=True):
            yield
        self._last_write_ended = time.monotonic()

    def write(self, items: Sequence[T], store: Callable[[Sequence[T]], object]) -> None:
        """Call `store` on consecutive slices of the items. Each is saved whole or not at all."""
        done = 0
        while done < len(items):
            with self._lock:
                self._raise_failure()
                self._commit_if_due()
                if self._deadline is not None or (self._may_join and self._db.is_alone()):
                    done += self._write_alone(items[done : done + _LARGEST_SLICE], store)
                else:
                    done += self._write_short(items[done : done + self._short_slice], store)

    @contextmanager
    def joined_while_alone(self) -> Iterator[None]:
        """Let `write` use long transactions, which end as soon as anybody else opens the project.

        The last one is saved when the block ends, unless one of its slices failed. Inside the
        block, change the project only from the functions that are given to `write`.
        """
        if self._is_nested:
            yield
            return
        watcher = threading.Thread(target=self._watch, daemon=True)
        with ExitStack() as cleanup:
            cleanup.callback(self._use_little_memory)
            cleanup.enter_context(self._long_transaction)
            self._finished.clear()
            watcher.start()
            self._may_join = True
            try:
                yield
            finally:
                self._may_join = False
                self._finished.set()
                watcher.join()
                if self._deadline is not None:
                    self._deadline = None
                    self._long_transaction.close()
            self._raise_failure()

    def _write_alone(self, items: Sequence[T], store: Callable[[Sequence[T]], object]) -> int:
        if self._deadline is None:
            self._use_more_memory()
            self._long_transaction.enter_context(self._db.transaction(of_long_job=True))
        now = time.monotonic()
        deadline = self._deadline or now + min(_LONG_SECONDS, _SHARE_OF_JOB * (now - self._started))
        # If `store` raises, no deadline is left, so the watcher cannot save half a slice.
        self._deadline = None
        store(items)
        self._deadline = deadline
        return len(items)

    def _write_short(self, items: Sequence[T], store: Callable[[Sequence[T]], object]) -> int:
        with self.transaction():
            start = time.perf_counter()
            store(items)
            seconds = time.perf_counter() - start
        fitting = int(len(items) * _SHORT_SECONDS / seconds)
        # The last few items of a batch say little about how many would have fitted.
        if len(items) == self._short_slice or seconds > _SHORT_SECONDS:
            largest = math.ceil(_MOST_GROWTH * self._short_slice)
            self._short_slice = max(self._short_slice // 2, min(fitting, largest), 1)
        return len(items)

    def _commit_if_due(self) -> None:
        if self._deadline is None:
            return
        if time.monotonic() > self._deadline or not self._db.is_alone():
            self._deadline = None
            self._long_transaction.close()

    def _watch(self) -> None:
        """End a long transaction in time, even while the job waits for its input."""
        while not self._finished.wait(_WATCH_SECONDS):
            with self._lock:
                try:
                    self._commit_if_due()
                except BaseException as error:
                    self._failure = error

    def _raise_failure(self) -> None:
        if self._failure is not None:
            raise self._failure

    def _use_more_memory(self) -> None:
        """Keep the indexes of ids in the cache, and each statement's own journal in memory."""
        trajectories = self._db.value("SELECT coalesce(max(key), 0) FROM trajectories")
        wanted = LARGE_CACHE_KIBIBYTES + trajectories * _INDEX_BYTES_OF_A_TRAJECTORY // 1024
        self._db.row(f"PRAGMA cache_size = -{min(wanted, _LARGEST_CACHE_KIBIBYTES)}")
        self._db.row("PRAGMA temp_store = MEMORY")

    def _use_little_memory(self) -> None:
        self._db.row(f"PRAGMA cache_size = -{CACHE_KIBIBYTES}")
        self._db.row("PRAGMA temp_store = DEFAULT")
