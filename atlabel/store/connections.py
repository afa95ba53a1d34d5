"""Keeps one SQLite connection for each thread, and closes them so that the file is complete.

In WAL mode a saved change first goes to the `-wal` file beside the project. SQLite moves it into
the main file (a checkpoint) only when the last connection of any process closes cleanly. People
copy and send the main file alone, so closing here always ends with a checkpoint.
"""

import os
import sqlite3
import threading
import time
import weakref
from contextlib import closing, suppress
from pathlib import Path

from atlabel.model.progress import should_stop
from atlabel.store.presence import Presence
from atlabel.system import termination

LOCK_TIMEOUT_SECONDS = 120
CACHE_KIBIBYTES = 8000
LARGE_CACHE_KIBIBYTES = 64_000
_CHECKPOINT_TIMEOUT_SECONDS = 3
_RETRY_SECONDS = 0.02
_INSTRUCTIONS_BETWEEN_STOP_CHECKS = 200_000


class ConnectionPool:
    """The connections of this process to one database file."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.refuses_writes = False
        self.checkpoints_on_close = False
        """This stays off until the file is known to be a project: others are left untouched."""
        self.has_written = False
        self._presence = Presence(file)
        self._process = os.getpid()
        self._local = threading.local()
        self._connections: dict[threading.Thread, sqlite3.Connection] = {}
        self._cursors = weakref.WeakSet[sqlite3.Cursor]()
        # The lock is reentrant because a signal handler may close the pool at any moment.
        self._lock = threading.RLock()

    def connection(self) -> sqlite3.Connection:
        """Return the calling thread's connection, and open it if there is none yet."""
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = self._connect()
            self._local.connection = connection
        return connection

    def track(self, cursor: sqlite3.Cursor) -> None:
        """Remember a cursor that may be left half read, which would hold up a checkpoint."""
        with self._lock:
            self._cursors.add(cursor)

    def announce(self) -> None:
        """Let other programs know that the file is open here."""
        with self._lock:
            self._presence.announce()

    def is_alone(self) -> bool:
        """Say whether it is certain that only one thread of one program is using the file."""
        with self._lock:
            threads = sum(thread.is_alive() for thread in self._connections)
            return threads == 1 and self._presence.is_alone()

    def close(self) -> None:
        """Close every connection, and move all saved changes into the main file."""
        if os.getpid() != self._process:
            return
        with self._lock:
            was_open = bool(self._connections)
            for thread, connection in self._connections.items():
                # Closing would otherwise wait for a statement that another thread is running.
                if thread.is_alive() and thread is not threading.current_thread():
                    with suppress(sqlite3.ProgrammingError):
                        connection.interrupt()
            for cursor in list(self._cursors):
                with suppress(sqlite3.ProgrammingError):
                    cursor.close()
            for connection in self._connections.values():
                connection.close()
            self._presence.withdraw()
            self._local = threading.local()
            if was_open and self.checkpoints_on_close:
                self._checkpoint(wait=self.has_written)
            self._cursors.clear()
            self._connections.clear()
            self.has_written = False
            termination.unregister(self._close_for_good)

    def _checkpoint(self, *, wait: bool) -> None:
        """Move the saved changes from the `-wal` file, if there is one, into the main file.

        Another process that is in the middle of a read holds this up. With `wait`, it is given a
        few seconds, and then a warning is logged. That process checkpoints when it closes.
        """
        if not Path(f"{self.file}-wal").exists():
            return
        deadline = time.monotonic() + _CHECKPOINT_TIMEOUT_SECONDS
        while not self._try_checkpoint() and wait:
            if time.monotonic() > deadline:
                import logging

                logging.getLogger(__name__).warning(
                    "%s: the latest changes are saved, but are still in %s-wal, because another "
                    "program is reading the project. Let it finish before you copy the file, or "
                    "use `atlabel backup`.",
                    self.file,
                    self.file.name,
                )
                return
            time.sleep(_RETRY_SECONDS)

    def _try_checkpoint(self) -> bool:
        uri = f"{self.file.as_uri()}?mode=rw"
        try:
            with closing(sqlite3.connect(uri, uri=True, timeout=_RETRY_SECONDS)) as connection:
                result = connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        except sqlite3.Error as error:
            # Only a lock is worth waiting for. In every case the changes are safe in the log.
            return error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY
        was_blocked, pages_in_log, pages_moved = result
        return not was_blocked and pages_moved == pages_in_log

    def _close_for_good(self) -> None:
        # Other threads run on until the process ends, and must not save after the checkpoint.
        self.refuses_writes = True
        self.close()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._uri(),
            timeout=LOCK_TIMEOUT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        with self._lock:
            for ended in [thread for thread in self._connections if not thread.is_alive()]:
                self._connections.pop(ended).close()
            self._connections[threading.current_thread()] = connection
            termination.register(self._close_for_good)
        connection.set_progress_handler(should_stop, _INSTRUCTIONS_BETWEEN_STOP_CHECKS)
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute(f"PRAGMA cache_size = -{CACHE_KIBIBYTES}")
        connection.execute("PRAGMA journal_size_limit = 16777216")
        if self.refuses_writes:
            connection.execute("PRAGMA query_only = ON")
        self.announce()
        return connection

    def _uri(self) -> str:
        # Even reading creates files beside a database in WAL mode. Where the folder does not
        # allow that, and nobody is writing, SQLite is told that the file cannot change.
        in_use = any(Path(f"{self.file}-{log}").exists() for log in ("wal", "journal"))
        if self.file.exists() and not in_use and not os.access(self.file.parent, os.W_OK):
            return f"{self.file.as_uri()}?immutable=1"
        return self.file.as_uri()
