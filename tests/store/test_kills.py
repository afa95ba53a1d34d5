"""SIGKILL at random moments: 15 times in each of several jobs."""

import json
import multiprocessing
import random
import shutil
import time
from pathlib import Path
from unittest.mock import patch

import pytest

from atlabel import Project
from atlabel.release.contents.manifest import verify
from atlabel.store import short_writes
from atlabel.store.corpus import stored_batches
from atlabel.store.labels import taxonomies
from tests.lab import taxonomy_file
from tests.making import store, trajectory, user
from tests.store.dumping import dump, query
from tests.store.team_work import do_team_work, saved_work
from tests.stored.unpack import unpack
from tests.verifying import answered_runs

KILLS = 15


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


def assign(acknowledge):
    with Project(annotator="ana") as project:
        if not project.status().rounds:
            project.assign("main", ["ben", "cy", "dee"], gold=2, source="ana")


def reassign(acknowledge):
    with Project() as project:
        project.reassign("main", remove=["ben", "cy"], add=["eve", "flo"])


def sample_and_tag(acknowledge):
    with Project(annotator="ana") as project:
        project.sample(25, name="some")
        project.add_tag("drawn", "sample:some")


def import_labels(acknowledge):
    with Project() as project:
        project.import_labels("../ratings.csv")


def update_taxonomy(acknowledge):
    with Project() as project:
        if project.taxonomy.ref == "lab@1" or taxonomies.unfinished_update(project.context.db):
            new = taxonomy_file(2, harm=["a", "b", "c1", "c2"])
            project.update_taxonomy(new, {"a": ["b"], "b": ["a"], "c": ["c1", "c2"]})


def team_work(acknowledge):
    with Project(annotator="cy") as project:
        for saved in do_team_work(project, 5):
            acknowledge(saved)


def migrate(acknowledge):
    Project().close()


def prepare(job):
    """Write the project `ana.db`, and the files that the job reads."""
    if job is migrate:
        unpack("misread-1.tar.gz")
        Path("atlabel.db").rename("ana.db")
        return
    if job is update_taxonomy:
        label_with_leaves()
        return
    with Project("ana.db", annotator="ana") as project:
        ids = labelled(project, 30)
        if job is filter_:
            store(project, *(trajectory(user(str(n)), dataset="again") for n in range(30)))
        if job is reassign:
            project.assign("main", ["ben", "cy", "dee"])
        if job is team_work:
            answered_runs(project, 16)
    if job is merge:
        with Project("ben.db", annotator="ben") as project:
            labelled(project, 60)
            answered_runs(project, 16)
            project.assign("main", ["cy", "dee"])
            list(do_team_work(project, 3))
    if job is read_again:
        label_misread_logs()
    records = ({"messages": [{"role": "user", "content": f"{n}"}], "label": 1} for n in range(300))
    Path("log.jsonl").write_text("\n".join(map(json.dumps, records)))
    ratings = (f"{id_},{rater},unsafe" for id_ in ids for rater in ("ben", "cy"))
    Path("ratings.csv").write_text("\n".join(["item,annotator,verdict", *ratings]))


def labelled(project, count):
    ids = store(project, *(trajectory(user(str(n))) for n in range(count)))
    for id_ in ids:
        project.add_label(id_, "safe")
    return ids


def label_with_leaves():
    """Label under a small taxonomy, and make a round that has proposals and gold answers."""
    with Project("ana.db", annotator="ana", taxonomy=taxonomy_file(1, harm=list("abc"))) as project:
        for number, id_ in enumerate(
            store(project, *(trajectory(user(str(n))) for n in range(60)))
        ):
            project.add_label(id_, "bad", {"harm": "abc"[number % 3]})
        project.assign("check", ["ben"], type="verification", source="ana")
        project.assign("main", ["eve", "flo"], source="ana", gold=2)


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


def contents(job):
    """Return what must be the same after a repeated job as after an unbroken one."""
    if job in (label, team_work, filter_):
        # These record when and how often they were run.
        said = "SELECT trajectory, annotator, verdict FROM current_annotations"
        return set(query("atlabel.db", said)), query("atlabel.db", "SELECT * FROM hits")
    return dump("atlabel.db", without_columns=["created_at"])


def visible_sizes():
    """Return the size of each round and sample that a person could see."""
    return set(
        query(
            "atlabel.db",
            "SELECT name, (SELECT sum(active) FROM assignments WHERE round = name) FROM rounds "
            "UNION SELECT name, (SELECT count(*) FROM sampled WHERE sample = name) FROM samples",
        )
    )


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


JOBS = [
    label,
    import_log,
    read_again,
    merge,
    assign,
    reassign,
    sample_and_tag,
    import_labels,
    update_taxonomy,
    team_work,
    migrate,
    release,
    filter_,
]


@pytest.mark.filterwarnings("ignore:.*use of fork")
@pytest.mark.parametrize("job", JOBS)
@pytest.mark.slow
def test_a_killed_job_loses_nothing_and_can_be_run_again(job, tmp_path, monkeypatch):
    prepare(job)
    monkeypatch.setattr(short_writes, "_LARGEST_SLICE", 10)
    earlier = saved_work("ana.db")
    old_format = dump("ana.db")

    def afresh(name):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        shutil.copy("../ana.db", "atlabel.db")

    def timed():
        start = time.perf_counter()
        job(lambda _: None)
        return time.perf_counter() - start

    afresh("unharmed")
    lasts = timed()
    finished = contents(job)
    whole_sizes = visible_sizes()
    draw = random.Random(0)
    landed = 0
    for attempt in range(KILLS * 10):
        afresh(f"attempt-{attempt}")
        acknowledged, was_at_work = killed_after(draw.uniform(0, lasts), job)

        assert query("atlabel.db", "PRAGMA integrity_check") == [("ok",)]
        assert earlier | acknowledged <= saved_work("atlabel.db")
        # These two change a round that people can already see.
        assert job in (reassign, update_taxonomy) or visible_sizes() <= whole_sizes
        if query("atlabel.db", "PRAGMA user_version") == [(1,)]:
            assert dump("atlabel.db") == old_format
        again = timed()
        assert contents(job) == finished
        if job is migrate:
            assert dump("atlabel.db.format-1.bak") == old_format
            assert not list(Path().glob("*.part*"))
        lasts = max(again, lasts if was_at_work else lasts * 0.7)
        if (landed := landed + was_at_work) == KILLS:
            break
    assert landed == KILLS
