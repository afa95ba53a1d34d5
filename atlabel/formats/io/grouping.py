"""Gathers values by key without holding them all in memory, as the spans of many traces need."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import TypeVar

from atlabel.formats.io.limits import UnreadableError

T = TypeVar("T")


def grouped(pairs: Iterable[tuple[str, T]]) -> Iterator[tuple[str, list[T]]]:
    """Yield each key with its values. Both come in the order in which they first occurred."""
    try:
        # A database with no name stays in memory while it is small, and is removed when closed.
        with closing(sqlite3.connect("", check_same_thread=False)) as scratch:
            scratch.execute("CREATE TABLE items (key TEXT, body BLOB)")
            rows = ((key, pickle.dumps(value)) for key, value in pairs)
            scratch.executemany("INSERT INTO items VALUES (?,?)", rows)
            scratch.execute("CREATE INDEX by_key ON items (key)")
            for (key,) in scratch.execute("SELECT key FROM items GROUP BY key ORDER BY min(rowid)"):
                bodies = scratch.execute(
                    "SELECT body FROM items WHERE key = ? ORDER BY rowid", [key]
                )
                yield key, [pickle.loads(body) for (body,) in bodies]
    except sqlite3.OperationalError as error:
        raise UnreadableError(
            f"it could not be sorted in a temporary file ({error}). Make room, or set TMPDIR"
        ) from error
