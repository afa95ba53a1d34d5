import sqlite3
from contextlib import closing

import pytest

from atlabel.store import migrations
from atlabel.store.search import word_index


@pytest.fixture
def connection():
    with closing(sqlite3.connect(":memory:")) as opened:
        migrations.migrate(opened, 0)
        yield opened


def segments_after_each_commit(connection, commits):
    counts = []
    for key in range(1, commits + 1):
        with connection:
            word_index.add(connection, [(key, ("", f"common word{key}", "", "", ""))])
        counts += connection.execute("SELECT count(DISTINCT segid) FROM words_idx").fetchone()
    return counts


def test_many_small_writes_leave_few_segments_and_lose_no_word(connection):
    counts = segments_after_each_commit(connection, 300)

    assert max(counts) <= 32
    assert connection.execute("SELECT count(*) FROM words('common')").fetchone() == (300,)
    assert connection.execute("SELECT rowid FROM words('word17')").fetchall() == [(17,)]


def test_segments_are_first_merged_when_there_are_sixteen(connection):
    counts = segments_after_each_commit(connection, 17)

    assert max(counts) >= 15
    assert counts[-1] == 2
