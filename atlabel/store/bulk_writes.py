"""Writes the rows of a long job: in long transactions while alone, and in short ones in company.

Ids are hashes, so new rows land all over their indexes, and a commit writes several pages for each
row. In a long transaction many rows share each page, which makes a large job much quicker. But it
would block other writers, so it ends as soon as anybody else opens the project.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from atlabel.store.connections import CACHE_KIBIBYTES
from atlabel.store.database import Database
from atlabel.store.short_writes import ShortWrites

T = TypeVar("T")

_SHORT_SECONDS = 0.015
"""The time for the statements of a short transaction. Its commit takes about as long again."""
_LONG_SECONDS = 10
_SHARE_OF_JOB = 0.25
"""A long transaction lasts at most this share of the job's time so far, so a kill loses little."""
_FIRST_SLICE = 50
_LARGEST_SLICE = 1500
_LARGE_CACHE_KIBIBYTES = 64_000
_WATCH_SECONDS = 0.05


class BulkWriter:
    """The transactions of one job. Call `write` inside a `running` block."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._short_writes = ShortWrites(db)
        self._short_slice = _FIRST_SLICE
        self._started = time.monotonic()
        self._long_transaction = ExitStack()
        self._deadline: float | None = None
        """When the long transaction must end, or None if there is none."""
        self._lock = threading.Lock()
        self._finished = threading.Event()
        self._failure: BaseException | None = None

    def write(self, items: Sequence[T], store: Callable[[Sequence[T]], None]) -> None:
        """Call `store` on consecutive slices of the items. Each is saved whole or not at all."""
        done = 0
        while done < len(items):
            with self._lock:
                self._raise_failure()
                self._commit_if_due()
                if self._deadline is not None or self._db.is_alone():
                    done += self._write_alone(items[done : done + _LARGEST_SLICE], store)
                else:
                    done += self._write_in_company(items[done : done + self._short_slice], store)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Save the last transaction when a block ends, unless one of its slices failed.

        Inside it, use the project only from the functions that are given to `write`.
        """
        watcher = threading.Thread(target=self._watch, daemon=True)
        with ExitStack() as cleanup:
            cleanup.callback(self._set_cache, CACHE_KIBIBYTES)
            cleanup.enter_context(self._long_transaction)
            watcher.start()
            try:
                yield
            finally:
                self._finished.set()
                watcher.join()
                if self._deadline is not None:
                    self._long_transaction.close()
            self._raise_failure()

    def _write_alone(self, items: Sequence[T], store: Callable[[Sequence[T]], None]) -> int:
        if self._deadline is None:
            self._set_cache(_LARGE_CACHE_KIBIBYTES)
            self._long_transaction.enter_context(self._db.transaction())
        now = time.monotonic()
        deadline = self._deadline or now + min(_LONG_SECONDS, _SHARE_OF_JOB * (now - self._started))
        # If `store` raises, no deadline is left, so the watcher cannot save half a slice.
        self._deadline = None
        store(items)
        self._deadline = deadline
        return len(items)

    def _write_in_company(self, items: Sequence[T], store: Callable[[Sequence[T]], None]) -> int:
        with self._short_writes.transaction():
            start = time.perf_counter()
            store(items)
            seconds = time.perf_counter() - start
        fitting = int(len(items) * _SHORT_SECONDS / seconds)
        self._short_slice = max(self._short_slice // 2, min(fitting, 2 * self._short_slice), 1)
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

    def _set_cache(self, kibibytes: int) -> None:
        self._db.row(f"PRAGMA cache_size = -{kibibytes}")
