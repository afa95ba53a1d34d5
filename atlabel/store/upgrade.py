"""Upgrades a project of an older format in place, and leaves a copy of it as it was.

The migration is one transaction, so a project that is stopped midway is still in its old format.
"""

import logging
import math
import os
import sqlite3
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from atlabel.model.errors import AtlabelError
from atlabel.model.progress import advance
from atlabel.store import migrations, write_lock
from atlabel.store.backup import copy_pages
from atlabel.store.connections import CACHE_KIBIBYTES, LARGE_CACHE_KIBIBYTES, LOCK_TIMEOUT_SECONDS
from atlabel.system.default_paths import SQLITE_SIDE_FILES

logger = logging.getLogger(__name__)

_SILENT_WAIT_SECONDS = 1


def upgrade(connection: sqlite3.Connection, path: Path) -> None:
    """Bring the connected project up to date, unless another program does so first."""
    try:
        _wait_for_lock(connection, path)
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version >= migrations.FORMAT_VERSION:
            return
        _back_up_and_migrate(connection, path, version)
    finally:
        connection.rollback()
    advance("Upgrading: moving the changes into the project's file")
    # The changes are safe in the log if there is no room for this yet.
    with suppress(sqlite3.OperationalError):
        connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()


def _wait_for_lock(connection: sqlite3.Connection, path: Path) -> None:
    try:
        write_lock.begin(connection, timeout=_SILENT_WAIT_SECONDS)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
            raise
        logger.warning(
            "%s: another program is upgrading this project or writing to it. Waiting for that to "
            "finish; Ctrl-C stops waiting.",
            path,
        )
        write_lock.begin(connection, of_long_job=True, timeout=math.inf)


def _back_up_and_migrate(connection: sqlite3.Connection, path: Path, version: int) -> None:
    """Copy the project, migrate it and commit. A failure leaves no copy behind."""
    backup = _unused_backup_path(path, version)
    # The lock is held, so this name can be fixed, and what a killed upgrade left is replaced.
    unfinished = Path(f"{path}.format-{version}.part")
    logger.warning(
        "%s: upgrading the project from format %d to %d. A copy of it as it was will be in %s.",
        path,
        version,
        migrations.FORMAT_VERSION,
        backup,
    )
    try:
        _remove(unfinished)
        # SQLite cannot copy from the connection that holds the write lock.
        with closing(sqlite3.connect(path, timeout=LOCK_TIMEOUT_SECONDS)) as reader:
            copy_pages(reader, unfinished)
        connection.execute(f"PRAGMA cache_size = -{LARGE_CACHE_KIBIBYTES}")
        connection.execute("PRAGMA wal_autocheckpoint = 0")
        migrations.migrate(connection, version)
        unfinished.replace(backup)
        connection.commit()
    except sqlite3.Error as error:
        _remove(backup)
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise
        raise AtlabelError(
            f"{path}: the disk is full or refused a write, so the project was not upgraded and is "
            "as it was. An upgrade needs free space of up to twice the project's size."
        ) from error
    finally:
        _remove(unfinished)
        connection.execute(f"PRAGMA cache_size = -{CACHE_KIBIBYTES}")


def _unused_backup_path(path: Path, version: int) -> Path:
    """Name the copy. An earlier one is never replaced, and may not have the latest labels."""
    endings = (f".{number}.bak" if number > 1 else ".bak" for number in count(1))
    candidates = (Path(f"{path}.format-{version}{ending}") for ending in endings)
    return next(candidate for candidate in candidates if not os.path.lexists(candidate))


def _remove(file: Path) -> None:
    for ending in ("", *SQLITE_SIDE_FILES):
        Path(f"{file}{ending}").unlink(missing_ok=True)
