"""Maintains the full-text index behind the query fields `user:`, `agent:`, `result:` and the like.

The index keeps no copy of the text, so an entry is removed by naming exactly the text that was
added. Any change to what `text_of` returns therefore needs a migration that calls `rebuild` or
`refile`.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence

from atlabel.model.progress import tracked
from atlabel.model.text.search_words import indexable
from atlabel.model.trajectory import Step, Tool
from atlabel.query.searchable_text import texts_by_role

IndexedText = tuple[str, ...]
"""The text for each column of the index."""

_COLUMNS = "system, user, agent, tool, definitions"


def text_of(steps: Iterable[Step], tools: Sequence[Tool]) -> IndexedText:
    """Sort the text of a trajectory into the columns of the index."""
    columns: dict[str, list[str]] = {"system": [], "user": [], "agent": [], "tool": []}
    for step in steps:
        for role, texts in texts_by_role(step).items():
            columns[role] += texts
    definitions = [text for tool in tools for text in tool.texts()]
    return tuple(map(indexable, map("\n".join, (*columns.values(), definitions))))


def add(connection: sqlite3.Connection, entries: Iterable[tuple[int, IndexedText]]) -> None:
    """Index trajectories, given by row key, inside the caller's transaction."""
    sql = f"INSERT INTO words (rowid, {_COLUMNS}) VALUES (?,?,?,?,?,?)"
    connection.executemany(sql, ((key, *text) for key, text in entries))


def remove(connection: sqlite3.Connection, key: int, text: IndexedText) -> None:
    """Take a trajectory out of the index. `text` must be what it was indexed with."""
    sql = f"INSERT INTO words (words, rowid, {_COLUMNS}) VALUES ('delete',?,?,?,?,?,?)"
    connection.execute(sql, (key, *text))


def rebuild(connection: sqlite3.Connection) -> None:
    """Index every stored trajectory afresh, inside the caller's transaction."""
    keys = [key for (key,) in connection.execute("SELECT key FROM headings ORDER BY key")]
    connection.execute("INSERT INTO words (words) VALUES ('delete-all')")
    add(connection, ((key, text_of(*content)) for key, content in _contents(connection, keys)))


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
    from atlabel.store.corpus.packing import unpack_heading, unpack_steps

    for key in tracked(keys, "Updating the word index", len(keys)):
        (heading,) = connection.execute(
            "SELECT body FROM headings WHERE key = ?", (key,)
        ).fetchone()
        sql = "SELECT body FROM chunks WHERE key = ? ORDER BY first_step"
        steps = [step for (body,) in connection.execute(sql, (key,)) for step in unpack_steps(body)]
        yield key, (steps, unpack_heading(heading).tools)
