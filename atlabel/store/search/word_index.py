"""Maintains the full-text index behind the query fields `user:`, `agent:`, `result:` and the like.

The index keeps no copy of the text, so an entry is removed by naming exactly the text that was
added.
"""

import sqlite3
from collections.abc import Callable, Iterator, Sequence

from atlabel.model.batches import batched
from atlabel.model.progress import tracked
from atlabel.model.trajectory import Step, Tool
from atlabel.store.corpus.packing import unpack_heading, unpack_steps
from atlabel.store.search import word_segments
from atlabel.store.search.indexed_text import IndexedText, text_of

_COLUMNS = "system, user, agent, tool, definitions"
_REBUILT_AT_A_TIME = 100


def add(connection: sqlite3.Connection, entries: Sequence[tuple[int, IndexedText]]) -> None:
    """Index trajectories, given by row key, inside the caller's transaction."""
    sql = f"INSERT INTO words (rowid, {_COLUMNS}) VALUES (?,?,?,?,?,?)"
    connection.executemany(sql, ((key, *text) for key, text in entries))
    if entries:
        word_segments.merge_some(connection, sum([sum(map(len, text)) for _, text in entries]))


def remove(connection: sqlite3.Connection, key: int, text: IndexedText) -> None:
    """Take a trajectory out of the index. `text` must be what it was indexed with."""
    sql = f"INSERT INTO words (words, rowid, {_COLUMNS}) VALUES ('delete',?,?,?,?,?,?)"
    connection.execute(sql, (key, *text))


def rebuild(connection: sqlite3.Connection) -> None:
    """Index every stored trajectory afresh, inside the caller's transaction."""
    keys = [key for (key,) in connection.execute("SELECT key FROM headings ORDER BY key")]
    connection.execute("INSERT INTO words (words) VALUES ('delete-all')")
    entries = ((key, text_of(*content)) for key, content in _contents(connection, keys))
    for batch in batched(entries, _REBUILT_AT_A_TIME):
        add(connection, batch)


def refile(
    connection: sqlite3.Connection,
    keys: Sequence[int],
    earlier_text_of: Callable[[list[Step], Sequence[Tool]], IndexedText],
) -> None:
    """Index some trajectories afresh, given the function with which they were indexed before."""
    for key, content in _contents(connection, keys):
        remove(connection, key, earlier_text_of(*content))
        add(connection, [(key, text_of(*content))])


def _contents(
    connection: sqlite3.Connection, keys: Sequence[int]
) -> Iterator[tuple[int, tuple[list[Step], Sequence[Tool]]]]:
    for key in tracked(keys, "Updating the word index", len(keys)):
        (heading,) = connection.execute(
            "SELECT body FROM headings WHERE key = ?", (key,)
        ).fetchone()
        sql = "SELECT body FROM chunks WHERE key = ? ORDER BY first_step"
        steps = [step for (body,) in connection.execute(sql, (key,)) for step in unpack_steps(body)]
        yield key, (steps, unpack_heading(heading).tools)
