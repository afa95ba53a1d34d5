"""Decides when the segments of the word index are merged, so that no write waits for a large merge.

FTS5 adds a segment at each commit, and merges segments of like size into larger ones. A merge can
only pause between two words, and a common word in a large segment takes it hundreds of milliseconds.
So segments are merged sixteen at a time instead of four, which makes large merges rare, and each
write does its own small share of the work, where FTS5 would save it up.
"""

import sqlite3

_SETTINGS = {"automerge": 0, "usermerge": 16, "crisismerge": 64}
_ALL_PAGES = 2**31 - 1
_FEWEST_PAGES = 8
_CHARACTERS_A_PAGE = 1000
"""A page holds the entries for over 4,000 characters, and each is merged up to four times."""


def set_up(connection: sqlite3.Connection) -> None:
    """Finish any merge that is under way, and leave all further merging to `merge_some`."""
    _command(connection, "merge", _ALL_PAGES)
    for name, value in _SETTINGS.items():
        _command(connection, name, value)


def merge_some(connection: sqlite3.Connection, characters_added: int) -> None:
    """Do as much merging as keeps pace with the text that was just indexed."""
    _command(connection, "merge", _FEWEST_PAGES + characters_added // _CHARACTERS_A_PAGE)


def _command(connection: sqlite3.Connection, name: str, value: int) -> None:
    connection.execute("INSERT INTO words (words, rank) VALUES (?, ?)", (name, value))
