"""Reads a project file without atlabel, so that two of them can be compared."""

import sqlite3
import subprocess
from contextlib import closing


def query(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


def dump(path, without_columns=()):
    """Return the rows of every table, with the word index as a list of where each word stands."""
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(
            "CREATE VIRTUAL TABLE temp.placed USING fts5vocab(main, words, instance)"
        )
        sql = "SELECT term, doc, col, count(*), sum(offset) FROM placed GROUP BY 1, 2, 3"
        found = {"words": connection.execute(sql).fetchall()}
        sql = "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        for (table,) in connection.execute(sql).fetchall():
            columns = [row[1] for row in connection.execute(f"PRAGMA table_info({table})")]
            kept = ", ".join(f'"{name}"' for name in columns if name not in without_columns)
            found[table] = sorted(connection.execute(f"SELECT {kept} FROM {table}"), key=repr)
    return found


def labels_in_a_copy_of(path, annotator="cy"):
    # Another process copies it, because closing a file here would drop SQLite's locks on it.
    subprocess.run(["cp", path, "sent.db"], check=True)
    with closing(sqlite3.connect("sent.db")) as copy:
        assert copy.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        sql = "SELECT count(*) FROM annotations WHERE annotator = ?"
        return copy.execute(sql, (annotator,)).fetchone()[0]
