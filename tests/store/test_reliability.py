import multiprocessing
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

from atlabel import AtlabelError, Project
from tests.making import store, trajectory, user
from tests.store.dumping import query
from tests.store.team_work import do_team_work, saved_work
from tests.verifying import answered_runs

LABELLER = """
import sys
from atlabel import Project
project = Project(annotator=sys.argv[1])
for row in list(project.summaries(limit=int(sys.argv[2]))):
    print(project.add_label(row.id, "safe").id, flush=True)
"""


def labeller(name, count):
    return subprocess.Popen(
        [sys.executable, "-c", LABELLER, name, str(count)], stdout=subprocess.PIPE, text=True
    )


@pytest.mark.slow
def test_32_processes_label_during_an_import(project):
    store(project, *(trajectory(user(str(n))) for n in range(10)))
    Path("log.jsonl").write_text(
        "".join(f'{{"messages": [{{"role": "user", "content": "{n}"}}]}}\n' for n in range(6000))
    )
    processes = [labeller(f"rater{number}", 10) for number in range(32)]
    project.import_paths("log.jsonl")

    assert [process.wait() for process in processes] == [0] * 32
    assert (len(list(project.labels())), project.count()) == (320, 6010)


def assign_everything(project):
    project.assign("large", ["ben", "cy", "dee"], where="dataset:made")
    project.reassign("large", remove=["ben"], add=["eve"])


def merge_other(project):
    project.merge("other.db")


def sample_and_tag(project):
    project.sample(300, name="some", where="dataset:made")
    project.add_tag("all", "dataset:made")


def work_at_once(name, job, barrier, results):
    with Project(annotator=name) as project:
        barrier.wait(60)
        if job is None:
            results.put(list(do_team_work(project, 8)))
        else:
            job(project)


@pytest.mark.filterwarnings("ignore:.*use of fork")
@pytest.mark.slow
def test_every_kind_of_work_is_saved_while_three_long_jobs_run_at_once():
    with Project("other.db", annotator="far") as other:
        made = (trajectory(user(f"far {n}"), dataset="far") for n in range(400))
        for id_ in store(other, *made)[:50]:
            other.add_label(id_, "safe")
        other.assign("far", ["flo", "gus"])
    with Project() as project:
        answered_runs(project, 400)
    context = multiprocessing.get_context("fork")
    jobs = [assign_everything, merge_other, sample_and_tag, *[None] * 6]
    barrier = context.Barrier(len(jobs))
    results = context.Queue()
    processes = [
        context.Process(target=work_at_once, args=(f"rater{number}", job, barrier, results))
        for number, job in enumerate(jobs)
    ]
    for process in processes:
        process.start()
    acknowledged = {saved for _ in range(6) for saved in results.get(timeout=200)}
    for process in processes:
        process.join()

    assert [process.exitcode for process in processes] == [0] * len(jobs)
    assert acknowledged <= saved_work("atlabel.db")
    with Project() as project:
        assert project.faults() == []
        counts = [project.count(term) for term in ("tag:all", "sample:some", "annotator:far")]
    assert counts == [400, 300, 50]
    shares = "SELECT round, count(*) FROM assignments WHERE active GROUP BY 1"
    assert query("atlabel.db", shares) == [("far", 800), ("large", 800)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("PRAGMA user_version = 99", "newer atlabel"),
        ("PRAGMA application_id = 1", "not an atlabel project"),
    ],
)
def test_a_foreign_file_is_refused_untouched(atlabel, change, cause):
    Project().close()
    (connection := sqlite3.connect("atlabel.db")).execute(change)
    connection.close()
    before = Path("atlabel.db").read_bytes()

    assert cause in atlabel("status", status=2).stderr
    assert Path("atlabel.db").read_bytes() == before


def test_a_full_disk_is_named_and_leaves_the_project_sound(project):
    Path("log.jsonl").write_text(
        "".join(f'{{"messages": [{{"role": "user", "content": "{n}"}}]}}\n' for n in range(3000))
    )
    project._db.value(f"PRAGMA max_page_count = {project._db.value('PRAGMA page_count') + 100}")

    with pytest.raises(AtlabelError, match="disk is full"):
        project.import_paths("log.jsonl")
    assert project.faults() == []


def test_annotations_cannot_be_changed(demo):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        demo._db.execute("DELETE FROM annotations")


@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
def test_two_people_label_in_real_terminals_and_one_is_killed(atlabel, rjudge, tmp_path):
    def tmux(*words):
        return subprocess.run(
            ["tmux", "-u", "-L", f"atlabel-{tmp_path.name}", *words], capture_output=True, text=True
        ).stdout

    def wait_for(name, text):
        deadline = time.monotonic() + 60
        while text not in tmux("capture-pane", "-p", "-t", name):
            assert time.monotonic() < deadline, tmux("capture-pane", "-p", "-t", name)
            time.sleep(0.1)

    try:
        for name in ("ana", "ben"):
            tmux(
                "new",
                "-d",
                "-s",
                name,
                "-x",
                "80",
                "-y",
                "24",
                f"exec {shlex.quote(sys.executable)} -m atlabel label --annotator {name}",
            )
        for name, keys in {"ana": "ssu111su222", "ben": "su111u111su222u3"}.items():
            wait_for(name, "0/564")
            tmux("send-keys", "-t", name, "-l", keys)
        for name in ("ana", "ben"):
            wait_for(name, "5/564")
        subprocess.run(
            ["kill", "-9", tmux("list-panes", "-t", "ben", "-F", "#{pane_pid}").strip()], check=True
        )
    finally:
        tmux("kill-server")

    verdict = atlabel("agreement", "--json")["dimensions"]["verdict"]
    assert (verdict["items"], verdict["percent_agreement"]["value"]) == (5, 0.8)
    assert atlabel("export", "-o", "out.json", "--json")["labelled"]["human"] == 4


def test_a_damaged_file_is_named_and_left_alone(atlabel, demo):
    demo.close()
    whole = Path("atlabel.db").read_bytes()
    damaged = whole[: len(whole) // 2] + b"\xff" * (len(whole) // 2)
    Path("atlabel.db").write_bytes(damaged)

    assert "damaged" in atlabel("export", "-o", "out.jsonl", status=2).stderr
    assert (Path("atlabel.db").read_bytes(), Path("out.jsonl").exists()) == (damaged, False)


def test_a_project_in_a_read_only_folder_is_read_and_a_label_refused(sandbox, demo, tmp_path):
    def run(*words):
        read_only = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", tmp_path, tmp_path]
        line = [*read_only, sys.executable, "-m", "atlabel", *words]
        return subprocess.run(line, capture_output=True, text=True)

    count = demo.count()
    demo.close()
    refused = run("labels", "add", "0034", "--verdict", "safe")

    assert run("list", "--count").stdout == f"{count}\n"
    assert (refused.returncode, "read-only" in refused.stderr) == (2, True)


@pytest.mark.parametrize("words", ["list", "labels list --json", "show 0034", "agreement"])
def test_a_closed_pipe_ends_a_command_quietly(demo, words):
    reading, writing = os.pipe()
    os.close(reading)
    line = [sys.executable, "-m", "atlabel", *words.split()]
    ended = subprocess.run(line, stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)

    assert "Error" not in ended.stderr
