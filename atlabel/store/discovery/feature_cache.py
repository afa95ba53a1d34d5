"""Keeps what was computed from each trajectory, in a file beside the project.

The file holds nothing that cannot be computed again. It is therefore no part of a backup, a bundle
or a merge, may be deleted at any time, and never makes a rater wait for the project's lock.
"""

import json
import logging
import sqlite3
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from atlabel.model.errors import AtlabelError
from atlabel.store.connections import LOCK_TIMEOUT_SECONDS

logger = logging.getLogger(__name__)

_SCHEMA = """
CREATE TABLE IF NOT EXISTS features (kind TEXT, key INTEGER, stamp TEXT, body BLOB);
CREATE INDEX IF NOT EXISTS stamps ON features (kind, key, stamp);
"""
_AMONG_KEYS = "kind = ? AND key IN (SELECT value FROM json_each(?))"
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class FeatureCache:
    """One kind of features. A trajectory's stamp says which reading they were computed from."""

    def __init__(self, connection: sqlite3.Connection, kind: str) -> None:
        self._connection = connection
        self._kind = kind

    def stamps(self, keys: Sequence[int]) -> dict[int, str]:
        """Map each of these row keys that has features to their stamp."""
        sql = f"SELECT key, stamp FROM features WHERE {_AMONG_KEYS}"
        return dict(self._connection.execute(sql, self._among(keys)))

    def bodies(self, keys: Sequence[int]) -> list[bytes]:
        """Return the features of these row keys, all of which must have been saved."""
        sql = f"SELECT key, body FROM features WHERE {_AMONG_KEYS}"
        found = dict(self._connection.execute(sql, self._among(keys)))
        return [found[key] for key in keys]

    def save(self, keys: Sequence[int], stamps: Iterable[str], bodies: Iterable[bytes]) -> None:
        """Save or replace the features of some trajectories, in one transaction."""
        rows = [(self._kind, *row) for row in zip(keys, stamps, bodies, strict=True)]
        with self._connection:
            self._connection.execute(f"DELETE FROM features WHERE {_AMONG_KEYS}", self._among(keys))
            self._connection.executemany("INSERT INTO features VALUES (?,?,?,?)", rows)

    def _among(self, keys: Sequence[int]) -> tuple[str, str]:
        return self._kind, json.dumps(list(keys))


def cache_path(project: Path) -> Path:
    """Return the file in which a project's features are kept."""
    return project.resolve().with_name(f"{project.name}.features")


@contextmanager
def open_cache(project: Path, kind: str) -> Iterator[FeatureCache]:
    """Open a project's features. If the file cannot be written, a temporary one stands in."""
    path = cache_path(project)
    try:
        connection = _connect(path, project)
    except (OSError, sqlite3.Error) as error:
        logger.info("Features will not be kept in %s: %s.", path, error)
        connection = sqlite3.connect("")
        connection.executescript(_SCHEMA)
    try:
        yield FeatureCache(connection, kind)
    except sqlite3.Error as error:
        raise AtlabelError(
            f"{path}: {error}. This file only makes searches quicker: delete it and try again."
        ) from error
    finally:
        connection.close()


def _connect(path: Path, project: Path) -> sqlite3.Connection:
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
        # Whoever shares the project shares this file, and nobody else learns of its words.
        path.chmod(stat.S_IMODE(project.stat().st_mode) | stat.S_IWUSR)
    connection = sqlite3.connect(path, timeout=LOCK_TIMEOUT_SECONDS)
    try:
        connection.execute("PRAGMA synchronous = OFF")
        # Taking the lock shows whether the file can be written.
        connection.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} DELETE FROM features WHERE 0; COMMIT")
    except sqlite3.Error as error:
        connection.close()
        if error.sqlite_errorcode & 0xFF not in _DAMAGED:
            raise
        path.unlink()
        return _connect(path, project)
    return connection
