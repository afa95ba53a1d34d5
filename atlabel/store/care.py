"""Checking a project file, and copying it while it is in use."""

import os
import secrets
import sqlite3
from contextlib import closing
from pathlib import Path

from atlabel.model.errors import AtlabelError
from atlabel.model.progress import advance, interruption

_PAGES_AT_A_TIME = 4096


def back_up(connection: sqlite3.Connection, path: Path) -> None:
    """The project as it is at one moment, whoever is writing to it."""
    if os.path.lexists(path):
        raise AtlabelError(f"{path}: this exists already. Name a new file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        # Held open, or the copy would start again at each label that someone saves.
        connection.execute("BEGIN")
        connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
        with closing(sqlite3.connect(draft)) as copy:
            connection.backup(copy, pages=_PAGES_AT_A_TIME, progress=_copied)
        draft.rename(path)
    except sqlite3.Error as error:
        raise AtlabelError(f"{path}: the copy could not be made: {error}.") from error
    finally:
        connection.rollback()
        draft.unlink(missing_ok=True)


def faults(connection: sqlite3.Connection) -> list[str]:
    checks = {
        "annotations name a trajectory that is missing": "annotations WHERE trajectory NOT IN (SELECT id FROM trajectories)",
        "trajectories have lost their steps": "trajectories WHERE steps AND key NOT IN (SELECT key FROM chunks)",
    }
    advance("Checking the file")
    try:
        found = [
            text for (text,) in connection.execute("PRAGMA integrity_check(10)") if text != "ok"
        ]
        counts = {
            what: connection.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]
            for what, rows in checks.items()
        }
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
            raise interruption() from error
        return [str(error)]
    return found + [f"{count:,} {what}" for what, count in counts.items() if count]


def _copied(status: int, remaining: int, total: int) -> None:
    advance("Copying", total - remaining, total)
