import sqlite3
import threading
import time
from contextlib import closing

import pytest

from atlabel.model.progress import StoppedError, watched
from atlabel.store import short_writes, write_lock
from atlabel.store.database import Database
from atlabel.store.short_writes import ShortWrites, write_in_slices


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.setattr(short_writes, "_SHARE_OF_JOB", 1e9)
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
    writer = ShortWrites(db)
    with writer.joined_while_alone():
        writer.write(["a", "b"], saver(db))
        writer.write(["c"], saver(db))
        assert saved(db) == 0
    assert saved(db) == 3


def test_a_newcomer_can_write_while_the_job_waits_for_input(db, monkeypatch):
    monkeypatch.setattr(short_writes, "_LONG_SECONDS", 1000)
    writer = ShortWrites(db)
    with writer.joined_while_alone():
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

    writer = ShortWrites(db)
    with closing(Database(db.path, create=False)), writer.joined_while_alone():
        writer.write([str(number) for number in range(80)], store_slowly)

    assert slices == [(50, 0), (25, 50), (5, 75)]


def test_a_slice_that_fails_is_not_saved_in_part(db, monkeypatch):
    monkeypatch.setattr(short_writes, "_LONG_SECONDS", 0)

    def fail_midway(names):
        saver(db)(names[:1])
        time.sleep(0.1)
        raise KeyboardInterrupt

    def job():
        writer = ShortWrites(db)
        with writer.joined_while_alone():
            writer.write(["a"], saver(db))
            writer.write(["b", "c"], fail_midway)

    with pytest.raises(KeyboardInterrupt):
        job()

    assert saved(db) == 1
    assert not db.connection.in_transaction


def test_items_are_made_while_others_may_write(db):
    def names(other):
        for number in range(3):
            saver(other)([f"other {number}"])
            yield str(number)

    with closing(Database(db.path, create=False)) as other:
        added = write_in_slices(db, names(other), lambda some: saver(db)(some).rowcount)

    assert (added, saved(db)) == (3, 6)


def test_slices_inside_a_transaction_are_undone_with_it(db):
    def job():
        with db.transaction():
            write_in_slices(db, map(str, range(200)), lambda some: saver(db)(some).rowcount)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        job()

    assert saved(db) == 0


def test_a_wait_for_the_lock_ends_at_its_timeout_or_when_it_is_stopped(db, monkeypatch):
    monkeypatch.setattr(write_lock, "_EAGER_SECONDS", 0)
    with closing(Database(db.path, create=False)) as other, other.transaction():
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            write_lock.begin(db.connection, timeout=0.01)
        with watched(stop=lambda: True), pytest.raises(StoppedError):
            saver(db)(["a"])
