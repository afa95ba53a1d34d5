"""Opens a project file, and runs statements and transactions on it."""

import os
import sqlite3
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from atlabel.model.errors import AtlabelError, NotFoundError
from atlabel.model.progress import interruption
from atlabel.model.roles import Role
from atlabel.store import migrations, write_lock
from atlabel.store.connections import ConnectionPool
from atlabel.store.filesystem import may_be_remote
from atlabel.system import termination

if TYPE_CHECKING:
    from atlabel.model.summary import Neighbour, SimilarSearch

Parameters = Sequence[object] | Mapping[str, object]

_JOURNAL_SWITCH_SECONDS = 10
_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program has kept it locked for two minutes. Try again",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Check that you may write to it and its folder",
    sqlite3.SQLITE_CORRUPT: "the file is damaged. Restore a copy, or try `sqlite3 FILE .recover`",
    sqlite3.SQLITE_FULL: "the disk is full. Make room and try again; what was saved is intact",
    sqlite3.SQLITE_IOERR: "the disk refused a read or write. Is it full? What was saved is intact",
    sqlite3.SQLITE_NOTADB: "this is not an atlabel project. Name another `project`",
    sqlite3.SQLITE_READONLY: "it is read-only. You need write access to it and to its folder",
}


class Database:
    """One project file. Each thread that uses it gets a connection of its own.

    A file of an older format is backed up and migrated when it is opened. With `read_only`, the
    file and its folder are left untouched and a temporary copy is read in its place, as is also
    done for an older file that cannot be written to.

    A bundle is complete in its one file after every transaction. A project is complete in its one
    file once it is closed, which also happens when the process exits or is terminated.
    """

    find_similar: "Callable[[Database, SimilarSearch], Sequence[Neighbour]] | None" = None
    """Answers the query term `similar:`. The services set it, because the store cannot."""

    def __init__(self, path: Path, *, create: bool, read_only: bool = False) -> None:
        self.path = path
        self.role: Role = "owner"
        """The role of the person for whom it was opened. Their sessions and queries go by it."""
        if not create and not path.exists():
            raise NotFoundError(
                f"{path}: there is no project here. Start one with `atlabel label PATH` or "
                "`atlabel import PATH`, try `atlabel demo`, or name another `project`."
            )
        self._remove_copy: weakref.finalize[..., Database] | None = None
        self._use_file(path.resolve())
        try:
            with self._translated_errors():
                if read_only:
                    self._open_private_copy()
                else:
                    self._open(create)
        except BaseException:
            self.close()
            raise

    @property
    def connection(self) -> sqlite3.Connection:
        """The calling thread's connection."""
        return self._pool.connection()

    def rows(self, sql: str, parameters: Parameters = ()) -> Iterator[Any]:
        """Yield the rows of a query as they are read."""
        with self._translated_errors():
            cursor = self.connection.execute(sql, parameters)
            self._pool.track(cursor)
            # `yield from` would close the cursor, which fails once the project is closed.
            for row in cursor:  # noqa: UP028
                yield row

    def row_batches(self, sql: str, parameters: Parameters, size: int) -> Iterator[list[Any]]:
        """Yield the rows of a query in lists of `size`, which is quicker than one at a time."""
        with self._translated_errors():
            cursor = self.connection.execute(sql, parameters)
            self._pool.track(cursor)
            while rows := cursor.fetchmany(size):
                yield rows

    def row(self, sql: str, parameters: Parameters = ()) -> Any:
        """Return the first row of a query, or None if there is none."""
        with self._translated_errors():
            return self.connection.execute(sql, parameters).fetchone()

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """Return the first column of the first row of a query, or None if there is no row."""
        row = self.row(sql, parameters)
        return None if row is None else row[0]

    def execute(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        """Run a statement that writes, in the open transaction or else in one of its own."""
        with self.transaction():
            return self.connection.execute(sql, parameters)

    def execute_many(self, sql: str, rows: Iterable[Parameters]) -> sqlite3.Cursor:
        """Run a statement once for each row of parameters, all in one transaction."""
        with self.transaction():
            return self.connection.executemany(sql, rows)

    def transaction(self, *, of_long_job: bool = False) -> AbstractContextManager[None]:
        """Save all the changes made in a `with` block, or none of them if it raises.

        Other writers wait until the block ends, so keep it short. Blocks may be nested. A long
        job opens its transactions through `store/short_writes.py`.
        """
        return self._begin(writes=True, of_long_job=of_long_job)

    def snapshot(self) -> AbstractContextManager[None]:
        """Make all the reads in a `with` block see the project as it was at one moment."""
        return self._begin(writes=False)

    def is_alone(self) -> bool:
        """Say whether it is certain that no other thread or atlabel has the project open."""
        return self._pool.is_alone()

    def close(self) -> None:
        """Close the connections of all threads, leaving every saved change in the main file."""
        self._pool.close()
        if self._remove_copy is not None:
            self._remove_copy()
            termination.unregister(self._remove_copy)

    @contextmanager
    def _begin(self, *, writes: bool, of_long_job: bool = False) -> Iterator[None]:
        with self._translated_errors():
            connection = self.connection
            self._pool.has_written |= writes
            if connection.in_transaction:
                yield
                return
            try:
                if writes:
                    write_lock.begin(connection, of_long_job=of_long_job)
                else:
                    connection.execute("BEGIN")
                yield
                connection.commit()
            except BaseException:
                connection.rollback()
                raise

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        """Turn the SQLite errors that a user can do something about into plain messages."""
        try:
            yield
        except UnicodeEncodeError as error:
            raise AtlabelError(f"{error.object[:80]!a} is not valid Unicode.") from error
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_INTERRUPT:
                termination.finish_if_postponed()
                raise interruption() from error
            cause = _CAUSES.get(code)
            if cause is None:
                raise
            raise AtlabelError(f"{self.path}: {cause}.") from error

    def _use_file(self, file: Path) -> None:
        self._pool = ConnectionPool(file)
        # This also runs when the interpreter exits, for a script that never calls `close`.
        weakref.finalize(self, self._pool.close)

    def _open(self, create: bool) -> None:
        with self.snapshot():
            version = self._format_version(create)
        self._pool.checkpoints_on_close = True
        if not version:
            self._migrate(create=create)
        elif version < migrations.FORMAT_VERSION:
            file = self._pool.file
            if not (os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)):
                self._open_private_copy()
                return
            from atlabel.store.upgrade import upgrade

            self._pool.has_written = True
            upgrade(self.connection, self.path)
            # A newer atlabel may have upgraded it first.
            self._format_version(create)
        self._choose_journal()
        # A file that has just been switched to WAL mode has no log until it is read.
        self.value("PRAGMA user_version")
        self._pool.announce()

    def _open_private_copy(self) -> None:
        import shutil
        import tempfile

        from atlabel.store.private_copy import copy_without_touching

        self._pool.close()
        folder = tempfile.mkdtemp(prefix="atlabel-")
        self._remove_copy = weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        termination.register(self._remove_copy)
        self._use_file(Path(folder, "copy.db"))
        copy_without_touching(self.path, self._pool.file)
        self._migrate(create=False)
        if self._is_bundle() and self.value("PRAGMA integrity_check(1)") != "ok":
            raise AtlabelError(
                f"{self.path}: the file is damaged. It may have been copied in the middle of a "
                "save. Ask its owner to run `atlabel status` on the original and send it again."
            )
        self._pool.close()
        self._pool.refuses_writes = True

    def _migrate(self, *, create: bool) -> None:
        """Give the current format to a file that needs no backup: a new one, or a private copy."""
        with self.transaction():
            # The version is read again under the lock: another process may have created it first.
            version = self._format_version(create)
            if version < migrations.FORMAT_VERSION:
                migrations.migrate(self.connection, version)

    def _format_version(self, create: bool) -> int:
        """Return the file's format version, or 0 for an empty file that may become a project."""
        application = self.value("PRAGMA application_id")
        version = self.value("PRAGMA user_version")
        is_empty = not (application or version or self.value("SELECT count(*) FROM sqlite_master"))
        if application != migrations.APPLICATION_ID and not (create and is_empty):
            raise AtlabelError(f"{self.path}: {_CAUSES[sqlite3.SQLITE_NOTADB]}.")
        if version > migrations.FORMAT_VERSION:
            raise AtlabelError(
                f"{self.path}: a newer atlabel wrote this project (format {version}; this one "
                f"reads up to {migrations.FORMAT_VERSION}). Upgrade atlabel to open it."
            )
        return int(version)

    def _is_bundle(self) -> bool:
        return self.row("SELECT 1 FROM settings WHERE name = 'bundle_for'") is not None

    def _choose_journal(self) -> None:
        """Use WAL mode, in which people can read during a write, wherever it is safe.

        A rollback journal, which writes each transaction straight to the main file, is used for
        bundles because they are sent as one file, and on network file systems because the shared
        memory of WAL mode does not work there.
        """
        mode = "delete" if self._is_bundle() or may_be_remote(self.path) else "wal"
        deadline = time.monotonic() + _JOURNAL_SWITCH_SECONDS
        while self.value("PRAGMA journal_mode") != mode:
            try:
                self.connection.execute(f"PRAGMA journal_mode = {mode}")
                break
            except sqlite3.OperationalError as error:
                code = error.sqlite_errorcode & 0xFF
                if code == sqlite3.SQLITE_READONLY:
                    break
                if code != sqlite3.SQLITE_BUSY:
                    raise
            if time.monotonic() > deadline:
                raise AtlabelError(
                    f"{self.path}: another program has it open. Close that one and try again."
                )
            # SQLite does not wait for this lock. Letting go allows another process to switch.
            self._pool.close()
            time.sleep(0.05)
