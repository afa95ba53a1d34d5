"""Waits for a project's write lock, and decides who pays for checkpoints.

SQLite's own wait sleeps for up to 100 ms between tries, which would miss the gaps that a long job
leaves. It also cannot be interrupted.
"""

import sqlite3
import time

from atlabel.model.progress import advance
from atlabel.store.connections import LOCK_TIMEOUT_SECONDS

_RETRY_SECONDS = 0.001
_RETRY_SECONDS_OF_JOB = 0.02
"""A job tries less often, so that a person's save usually gets the gap that another job leaves."""
_EAGER_SECONDS = 2

# Whoever commits to a log of this many pages moves them to the main file. A job does so first.
_CHECKPOINT_PAGES = 4000
_CHECKPOINT_PAGES_OF_JOB = 1000


def begin(
    connection: sqlite3.Connection,
    *,
    of_long_job: bool = False,
    timeout: float = LOCK_TIMEOUT_SECONDS,
) -> None:
    """Begin a transaction that holds the write lock, or raise SQLite's error after `timeout`."""
    pages = _CHECKPOINT_PAGES_OF_JOB if of_long_job else _CHECKPOINT_PAGES
    connection.execute(f"PRAGMA wal_autocheckpoint = {pages}")
    connection.execute("PRAGMA busy_timeout = 0")
    try:
        start = time.monotonic()
        while not _try_to_begin(connection, is_last_try=time.monotonic() > start + timeout):
            is_long_wait = time.monotonic() > start + _EAGER_SECONDS
            if is_long_wait:
                advance("Waiting for another program to finish writing")
            time.sleep(_RETRY_SECONDS_OF_JOB if of_long_job or is_long_wait else _RETRY_SECONDS)
    finally:
        connection.execute(f"PRAGMA busy_timeout = {LOCK_TIMEOUT_SECONDS * 1000}")


def _try_to_begin(connection: sqlite3.Connection, *, is_last_try: bool) -> bool:
    try:
        connection.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        is_held = error.sqlite_errorcode in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY)
        if is_last_try or not is_held:
            raise
        return False
    return True
