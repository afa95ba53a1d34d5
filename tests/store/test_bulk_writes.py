import sqlite3
import threading
import time
from contextlib import closing

import pytest

from atlabel.store import bulk_writes
from atlabel.store.bulk_writes import BulkWriter
from atlabel.store.database import Database


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.setattr(bulk_writes, "_SHARE_OF_JOB", 1e9)
    with closing(Database(tmp_path / "p.db", create=True)) as opened:
        yield opened


def saver(db):
    return lambda names: db.execute_many("INSERT INTO views VALUES (?, '')", [[n] for n in names])


def saved(db):
    with closing(sqlite3.connect(db.path)) as outsider:
        return outsider.execute("SELECT count(*) FROM views").fetchone()[0]


def test_a_project_is_alone_only_while_nobody_else_has_it_open(db):
    assert db.is_alone()
    with closing(Database(db.path, create=False)) as other:
        assert not db.is_alone()
        assert not other.is_alone()
    assert db.is_alone()


def test_a_second_thread_counts_as_company(db):
    answers = []
    thread = threading.Thread(target=lambda: answers.append((db.value("SELECT 1"), db.is_alone())))
    thread.start()
    thread.join()

    assert answers == [(1, False)]


def test_a_job_that_is_alone_saves_many_writes_together(db):
    writer = BulkWriter(db)
    with writer.running():
        writer.write(["a", "b"], saver(db))
        writer.write(["c"], saver(db))
        assert saved(db) == 0
    assert saved(db) == 3


def test_a_newcomer_can_write_while_the_job_waits_for_input(db, monkeypatch):
    monkeypatch.setattr(bulk_writes, "_LONG_SECONDS", 1000)
    writer = BulkWriter(db)
    with writer.running():
        writer.write(["a"], saver(db))
        with closing(Database(db.path, create=False)) as newcomer:
            saver(newcomer)(["b"])
            assert saved(db) == 2


def test_in_company_each_slice_is_saved_at_once_and_slow_ones_shrink(db):
    slices = []

    def store_slowly(names):
        slices.append((len(names), saved(db)))
        saver(db)(names)
        time.sleep(0.04)

    writer = BulkWriter(db)
    with closing(Database(db.path, create=False)), writer.running():
        writer.write([str(number) for number in range(80)], store_slowly)

    assert slices == [(50, 0), (25, 50), (5, 75)]


def test_a_slice_that_fails_is_not_saved_in_part(db, monkeypatch):
    monkeypatch.setattr(bulk_writes, "_LONG_SECONDS", 0)

    def fail_midway(names):
        saver(db)(names[:1])
        time.sleep(0.1)
        raise KeyboardInterrupt

    def job():
        writer = BulkWriter(db)
        with writer.running():
            writer.write(["a"], saver(db))
            writer.write(["b", "c"], fail_midway)

    with pytest.raises(KeyboardInterrupt):
        job()

    assert saved(db) == 1
    assert not db.connection.in_transaction
