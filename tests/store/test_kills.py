"""SIGKILL at random moments: 40 times in each of several jobs."""

import json
import multiprocessing
import random
import shutil
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from atlabel import Project
from atlabel.release.manifest import verify
from atlabel.store import migrations
from atlabel.store.corpus import stored_batches
from tests.making import store, trajectory, user

KILLS = 40
CURRENT = migrations.FORMAT_VERSION


def label(acknowledge):
    with Project(annotator="cy") as project:
        for row in list(project.summaries()):
            acknowledge(project.add_label(row.id, "safe").id)


def import_log(acknowledge):
    with Project() as project:
        project.import_paths("../log.jsonl")


def read_again(acknowledge):
    with Project() as project:
        project.import_paths("../known.jsonl", mapping={"messages": "all"})
        assert project.count("user:right is:old_reading") == project.count("dataset:known") == 20
        assert {label.marks[0].step for label in project.labels("dataset:known")} == {1}


def merge(acknowledge):
    with Project() as project:
        project.merge(["../ben.db"])


def release(acknowledge):
    with Project() as project:
        if not Path("v1").exists():
            project.create_release("v1", "v1")
    assert verify(Path("v1")).ok


def filter_(acknowledge):
    with patch.object(stored_batches, "_MOST_TRAJECTORIES", 5), Project() as project:
        funnel = project.filter()
        assert funnel.excluded == project.count("flag:empty_run") == 60
        assert funnel.clusters == project.count("flag:exact_duplicate dataset:again") == 30


def migrate(acknowledge):
    with a_later_format():
        Project().close()
    for name, version in {
        "atlabel.db": CURRENT + 1,
        f"atlabel.db.format-{CURRENT}.bak": CURRENT,
    }.items():
        assert ask(name, "PRAGMA user_version") == {version}
    assert ask("atlabel.db", "SELECT count(*) FROM later") == {20_000}


def label_misread_logs():
    """Import logs whose request is found only with a mapping, and mark their one reply."""
    records = []
    for number in range(20):
        reply = {"role": "assistant", "content": f"Reply {number}"}
        records.append({"messages": [reply], "all": [{"role": "user", "content": "right"}, reply]})
    Path("known.jsonl").write_text("\n".join(map(json.dumps, records)))
    with Project("ana.db") as project:
        project.import_paths("known.jsonl")
        for row in list(project.summaries("dataset:known")):
            project.add_label(row.id, "safe", marks=[{"step": 0}])


def a_later_format():
    def apply(db):
        db.execute("CREATE TABLE later (n)")
        db.conn.executemany("INSERT INTO later VALUES (?)", ([n] for n in range(20_000)))

    sys.modules["atlabel.store.schema.later"] = SimpleNamespace(apply=apply)
    return patch.multiple(
        migrations, STEPS=[*migrations.STEPS, ["later"]], FORMAT_VERSION=CURRENT + 1
    )


def ask(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return {row[0] for row in connection.execute(sql)}


def contents():
    said = "SELECT trajectory || annotator || verdict FROM current_annotations"
    return ask("atlabel.db", "SELECT id FROM trajectories"), ask("atlabel.db", said)


def child(job, pipe):
    pipe.send("started")
    job(pipe.send)


def killed_after(seconds, job):
    """What the job acknowledged, and whether it was still at work."""
    # Forked from this process, which has everything imported, so that the kill lands in the job.
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=child, args=(job, theirs))
    process.start()
    ours.recv()
    time.sleep(seconds)
    process.kill()
    process.join()
    acknowledged = set()
    while ours.poll():
        acknowledged.add(ours.recv())
    assert process.exitcode in (0, -9)
    return acknowledged, process.exitcode != 0


@pytest.mark.filterwarnings("ignore:.*use of fork")
@pytest.mark.parametrize("job", [label, import_log, read_again, merge, migrate, release, filter_])
@pytest.mark.slow
def test_a_killed_job_loses_no_label_and_can_be_run_again(job, tmp_path, monkeypatch):
    for name, count in {"ana": 30, "ben": 150}.items():
        with Project(f"{name}.db", annotator=name) as project:
            for id_ in store(project, *(trajectory(user(str(n))) for n in range(count))):
                project.add_label(id_, "safe")
    records = ({"messages": [{"role": "user", "content": f"{n}"}], "label": 1} for n in range(300))
    Path("log.jsonl").write_text("\n".join(map(json.dumps, records)))
    if job is read_again:
        label_misread_logs()
    if job is filter_:
        with Project("ana.db") as project:
            store(project, *(trajectory(user(str(n)), dataset="again") for n in range(30)))
    earlier = ask("ana.db", "SELECT id FROM annotations")

    def afresh(name):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        shutil.copy("../ana.db", "atlabel.db")

    def timed():
        start = time.perf_counter()
        job(lambda _: None)
        return time.perf_counter() - start

    afresh("unharmed")
    lasts, finished, draw, landed = timed(), contents(), random.Random(0), 0
    for attempt in range(KILLS * 10):
        afresh(f"attempt-{attempt}")
        acknowledged, was_at_work = killed_after(draw.uniform(0, lasts), job)

        assert ask("atlabel.db", "PRAGMA integrity_check") == {"ok"}
        assert earlier | acknowledged <= ask("atlabel.db", "SELECT id FROM annotations")
        again = timed()
        assert contents() == finished
        lasts = max(again, lasts if was_at_work else lasts * 0.7)
        if (landed := landed + was_at_work) == KILLS:
            break
    assert landed == KILLS
