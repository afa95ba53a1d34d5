"""However a real process ends, the main file alone must hold what it saved."""

import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.making import store, trajectory, user
from tests.store.dumping import labels_in_a_copy_of
from tests.stored.unpack import unpack

# The rows are left half read, as in a loop that is cut short.
SCRIPT = """
import signal, sys, time
from atlabel import Project
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
project = Project(sys.argv[1], annotator="cy")
rows = iter(project.summaries())
project.add_label(next(rows).id, "safe")
print("saved", flush=True)
exec(sys.stdin.readline())
"""
ENDLESS_QUERY = (
    "project._db.value('WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
    "SELECT count(*) FROM n, trajectories')"
)


def label_and_end(path, then, signal_number=None):
    line = [sys.executable, "-c", SCRIPT, path]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "saved\n"
            print(f"print('next', flush=True); {then}", file=child.stdin, flush=True)
            assert child.stdout.readline() == "next\n"
            if signal_number:
                time.sleep(0.2)  # The signal should arrive once the child is under way.
                child.send_signal(signal_number)
            return child.wait(30)
        finally:
            child.kill()


@pytest.fixture
def open_elsewhere(project):
    store(project, *(trajectory(user(str(n))) for n in range(5)))
    return project


@pytest.mark.parametrize(
    ("then", "signal_number", "status"),
    [
        ("pass", None, 0),
        ("1 / 0", None, 1),
        ("time.sleep(60)", signal.SIGHUP, -signal.SIGHUP),
        ("time.sleep(60)", signal.SIGINT, -signal.SIGINT),
        (ENDLESS_QUERY, signal.SIGTERM, -signal.SIGTERM),
    ],
    ids=["no close", "exception", "SIGHUP", "SIGINT", "SIGTERM in a query"],
)
def test_a_project_that_is_open_elsewhere_is_whole_after_an_exit(
    open_elsewhere, then, signal_number, status
):
    assert label_and_end("atlabel.db", then, signal_number) == status
    assert labels_in_a_copy_of("atlabel.db") == 1


def test_the_last_process_to_be_terminated_leaves_no_files_beside_the_project(open_elsewhere):
    open_elsewhere.close()
    label_and_end("atlabel.db", "time.sleep(60)", signal.SIGTERM)

    assert [path.name for path in Path().glob("atlabel.db*")] == ["atlabel.db"]


def test_a_bundle_is_whole_after_sigkill(open_elsewhere, atlabel):
    atlabel("bundle", "--annotator", "cy", "-o", "cy.db")
    label_and_end("cy.db", "time.sleep(60)", signal.SIGKILL)
    shutil.copy("cy.db", "returned.db")

    assert atlabel("merge", "returned.db", "--json")["annotations"] == 1


def test_a_bundle_of_format_1_is_whole_after_sigkill():
    unpack("bundle-1.tar.gz")
    label_and_end("ben.db", "time.sleep(60)", signal.SIGKILL)

    assert labels_in_a_copy_of("ben.db") == 1
    assert labels_in_a_copy_of("ben.db", "ben") == 2


def test_a_bundle_that_another_program_keeps_in_wal_mode_is_refused(atlabel, monkeypatch):
    monkeypatch.setattr("atlabel.store.database._JOURNAL_SWITCH_SECONDS", 0.1)
    unpack("bundle-1.tar.gz")
    with closing(sqlite3.connect("ben.db")) as other:
        other.execute("SELECT count(*) FROM annotations").fetchall()

        assert "has it open" in atlabel("status", "--project", "ben.db", status=2).stderr


def test_a_reader_that_holds_up_the_checkpoint_is_warned_of(open_elsewhere, caplog, monkeypatch):
    monkeypatch.setattr("atlabel.store.connections._CHECKPOINT_TIMEOUT_SECONDS", 0.05)
    with closing(sqlite3.connect("atlabel.db", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        (id_,) = reader.execute("SELECT min(id) FROM trajectories").fetchone()
        open_elsewhere.add_label(id_, "safe")
        open_elsewhere.close()

    assert "still in atlabel.db-wal" in caplog.text
    assert labels_in_a_copy_of("atlabel.db", "ana") == 1
