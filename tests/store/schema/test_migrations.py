import gzip
import json
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from atlabel import Project
from atlabel.model.progress import StoppedError, watched
from atlabel.store import migrations, schema_snapshot
from atlabel.store.search import word_index, word_segments
from tests.store.dumping import dump, query
from tests.stored.public_reading import PROJECTS, STORED, public_reading
from tests.stored.unpack import unpack


def contents(connection):
    """Return each definition, with the number of rows if it is an ordinary table."""
    found = {}
    for name, sql in connection.execute("SELECT name, sql FROM sqlite_master").fetchall():
        found[name] = [sql]
        if sql and sql.startswith("CREATE TABLE"):
            found[name] += connection.execute(f'SELECT count(*) FROM "{name}"').fetchone()
    return found


def test_the_schema_snapshot_creates_what_the_migrations_do():
    advice = "Run `python -m tests.store.write_schema_snapshot`."
    assert schema_snapshot.read(migrations.STEPS) is not None, advice
    Project().close()
    with closing(sqlite3.connect("atlabel.db")) as new, closing(sqlite3.connect(":memory:")) as old:
        migrations.apply_steps(old, 0)
        word_segments.set_up(old)
        old.commit()

        assert contents(new) == contents(old), advice


def test_creating_and_opening_a_project_imports_neither_sqlite_utils_nor_pandas():
    script = (
        "import sys, atlabel; atlabel.Project().close(); atlabel.Project(); print(*sys.modules)"
    )
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert {"sqlite_utils", "pandas"} & set(imported) == set()


def test_a_migrated_project_has_the_tables_of_a_new_one_and_a_backup():
    unpack("format-1.db.gz")
    Project().close()
    Project("new.db").close()
    schema = "SELECT name, sql FROM sqlite_master ORDER BY name"

    assert query("atlabel.db", schema) == query("new.db", schema)
    assert query("atlabel.db", "PRAGMA user_version") == [(migrations.FORMAT_VERSION,)]
    assert query("atlabel.db.format-1.bak", "PRAGMA user_version") == [(1,)]


def test_a_read_only_project_of_format_1_is_read_and_a_label_refused(sandbox, tmp_path):
    def run(*words):
        read_only = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", tmp_path, tmp_path]
        line = [*read_only, sys.executable, "-m", "atlabel", *words]
        return subprocess.run(line, capture_output=True, text=True)

    unpack("format-1.db.gz")
    refused = run("labels", "add", "0034", "--verdict", "safe")

    assert run("list", "--count").stdout == "52\n"
    assert (refused.returncode, "atlabel.db: it is read-only" in refused.stderr) == (2, True)
    assert [path.name for path in Path().glob("*atlabel.db*")] == ["atlabel.db"]


@pytest.mark.parametrize("name", PROJECTS)
def test_a_migrated_project_reads_as_it_did_in_the_release(name):
    unpack(name)

    assert public_reading("atlabel.db") == json.loads(gzip.decompress(STORED.read_bytes()))[name]


@pytest.mark.parametrize("name", PROJECTS)
def test_a_migration_keeps_every_row_and_the_backup_is_exact(name):
    unpack(name)
    before = dump("atlabel.db")
    with Project() as project:
        assert project.faults() == []
    after = dump("atlabel.db")

    assert dump("atlabel.db.format-1.bak") == before
    # The counts of labels have moved to another table, and the word index has a test of its own.
    before["tallies"] = [row for row in before["tallies"] if row[0] == "dataset"]
    del before["words"]
    assert {table: after[table] for table in before} == before


@pytest.mark.parametrize("further_trajectories", [0, 1000])
def test_the_corrected_word_index_is_the_one_that_would_be_built_afresh(further_trajectories):
    unpack("misread-1.tar.gz")
    with closing(sqlite3.connect("atlabel.db")) as connection, connection:
        # Among many trajectories, only the misfiled ones are indexed again.
        connection.executemany(
            "INSERT INTO trajectories (id, dataset, family, steps, tool_calls, request, steps_hash) "
            "VALUES (?, '', '', 0, 0, '', '')",
            ([number] for number in range(further_trajectories)),
        )
    old = dump("atlabel.db")["words"]
    Project().close()
    corrected = dump("atlabel.db")["words"]
    with closing(sqlite3.connect("atlabel.db")) as connection, connection:
        word_index.rebuild(connection)

    assert old != corrected == dump("atlabel.db")["words"]


def test_an_upgrade_names_its_backup_and_never_replaces_an_earlier_one(atlabel):
    unpack("format-1.db.gz")
    Path("atlabel.db.format-1.bak").write_text("earlier")

    assert "atlabel.db.format-1.2.bak" in atlabel("list", "--count").stderr
    assert query("atlabel.db.format-1.2.bak", "PRAGMA user_version") == [(1,)]
    assert Path("atlabel.db.format-1.bak").read_text() == "earlier"
    assert atlabel("list", "--count").stderr == ""


def test_an_upgrade_that_is_stopped_leaves_the_project_as_it_was_and_no_copy():
    unpack("format-1.db.gz")
    before = dump("atlabel.db")
    stages = []

    def is_late():
        return any("review states" in stage.doing for stage in stages)

    with watched(stages.append, stop=is_late), pytest.raises(StoppedError):
        Project()

    assert [path.name for path in Path().glob("*atlabel.db*")] == ["atlabel.db"]
    assert dump("atlabel.db") == before


def test_an_upgrade_without_room_says_so_and_leaves_the_project_as_it_was():
    unpack("format-1.db.gz")
    before = dump("atlabel.db")
    room = Path("atlabel.db").stat().st_size // 2
    ended = subprocess.run(
        [sys.executable, "-m", "atlabel", "status"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )

    assert (ended.returncode, "needs free space" in ended.stderr) == (2, True), ended.stderr
    assert [path.name for path in Path().glob("*atlabel.db*")] == ["atlabel.db"]
    assert dump("atlabel.db") == before


def test_a_program_that_arrives_during_an_upgrade_says_so_and_waits():
    unpack("format-1.db.gz")
    line = [sys.executable, "-m", "atlabel", "list", "--count"]
    with closing(sqlite3.connect("atlabel.db", isolation_level=None)) as upgrading:
        upgrading.execute("BEGIN IMMEDIATE")
        migrations.migrate(upgrading, 1)
        second = subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        notice = second.stderr.readline()
        upgrading.commit()

    assert "another program is upgrading" in notice
    assert second.communicate() == ("52\n", "")
