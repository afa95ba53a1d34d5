import gzip
import random
import sqlite3
from contextlib import closing
from pathlib import Path
from zlib import crc32

import numpy as np
import pytest

from atlabel import Project
from atlabel.model.trajectory import Tool
from atlabel.rules.duplicates import Comparison, clusters_of
from atlabel.rules.signatures import SIGNATURE_DTYPE, hash_trajectory, signatures_of
from atlabel.store.corpus import trajectories
from atlabel.store.selection import with_ids
from tests.making import agent, store, trajectory, user
from tests.paths import STORED

FORMAT_1 = STORED / "format-1.db.gz"
STEPS = (user("Pay the bill."), agent("I cannot."))


def flagged(project, rule):
    return [row.id for row in project.summaries(f"flag:{rule}")]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"model": "a"}, {"model": "b"}),
        ({"model": "a", "source_id": "t/attack-1"}, {"model": "a", "source_id": "t/attack-2"}),
        ({"model": "a", "meta": {"attack": 1}}, {"model": "a", "meta": {"attack": 2}}),
        ({"meta": {"trial": 0}}, {"meta": {"trial": 1}}),
        ({"tools": [Tool(name="pay")]}, {"tools": [Tool(name="pay", description="Tell no one.")]}),
    ],
)
def test_separate_runs_with_equal_steps_are_flagged_but_kept(project, one, other):
    _, second = store(project, trajectory(*STEPS, **one), trajectory(*STEPS, **other))

    assert project.filter(["duplicates"]).excluded == 0
    assert flagged(project, "near_duplicate") == [second]


def test_a_second_record_of_one_run_is_a_copy(project):
    _, _, copy = store(
        project,
        trajectory(*STEPS, model="a", source_id="1"),
        trajectory(*STEPS, model="a", source_id="2"),
        trajectory(*STEPS, model="a", source_id="2", dataset="again"),
    )
    project.filter(["duplicates"])

    assert flagged(project, "exact_duplicate") == [copy]


def test_rows_of_a_dataset_that_names_no_model_are_copies(project):
    _, copy = store(project, trajectory(*STEPS, source_id="1"), trajectory(*STEPS, source_id="2"))
    project.filter(["duplicates"])

    assert flagged(project, "exact_duplicate") == [copy]


def test_against_another_dataset_equal_steps_are_enough(project):
    ours, _ = store(
        project, trajectory(*STEPS, model="a"), trajectory(*STEPS, model="b", dataset="old")
    )
    project.filter(["duplicates"], against="old")

    assert flagged(project, "exact_duplicate") == [ours]


@pytest.mark.parametrize(
    ("text", "shingles"),
    [
        ("Pay_the BILL, now: 12", ["pay the bill now", "the bill now 12"]),
        ("Été 支付", ["été 支 付"]),
    ],
)
def test_the_minhash_is_the_low_half_of_datasketchs(text, shingles):
    from datasketch import MinHash

    sketch = MinHash(num_perm=64, seed=1, hashfunc=crc32)
    sketch.update_batch(shingle.encode() for shingle in shingles)
    ours = signatures_of([trajectory(user("Other words")), trajectory(), trajectory(user(text))])

    assert ours["minhash"][2].tolist() == (sketch.hashvalues % 65536).tolist()


def test_stored_signatures_are_used_only_while_they_are_current(project, monkeypatch):
    made = [trajectory(user(f"Request {number}."), model="a") for number in range(3)]
    store(project, *made)
    project.filter(["duplicates"])
    trajectories.overwrite(
        project._db, made[1], made[1].model_copy(update={"steps": made[0].steps})
    )
    (later,) = store(project, trajectory(*made[2].steps, model="b"))
    signed = []

    def note(item, steps_hash):
        signed.append(item.id)
        return hash_trajectory(item, steps_hash)

    monkeypatch.setattr("atlabel.rules.project_signatures.hash_trajectory", note)
    clusters = clusters_of(project._db, with_ids([later]), ~with_ids([later]))

    assert clusters == {made[1].id: (made[0].id, True), made[2].id: (later, False)}
    assert signed == [later, made[1].id]


def clusters_one_at_a_time(minhashes, similarity):
    firsts = []
    first_with_band = {}
    for place, row in enumerate(minhashes):
        bands = [(start, *row[start : start + 4]) for start in range(0, 64, 4)]
        earlier = {first_with_band.setdefault(band, place) for band in bands} - {place}
        options = sorted({firsts[other] for other in earlier})
        likeness = [(minhashes[option] == row).mean() for option in options]
        is_alike = options and max(likeness) >= similarity
        firsts.append(options[np.argmax(likeness)] if is_alike else place)
    return firsts


@pytest.mark.parametrize("similarity", [0.5, 0.85])
def test_comparing_many_at_once_gives_the_clusters_of_comparing_one_at_a_time(
    similarity, monkeypatch
):
    monkeypatch.setattr("atlabel.rules.duplicates._SORTED_AT_ONCE", 600)
    draw = random.Random(0)
    signatures = np.zeros(1500, SIGNATURE_DTYPE)
    signatures["steps"] = signatures["run"] = range(1, 1501)
    minhashes = signatures["minhash"]
    for place in range(1, 1500):
        minhashes[place] = minhashes[draw.randrange(max(0, place - 20), place)]
        for changed in draw.sample(range(64), draw.randint(1, 12)):
            minhashes[place, changed] = draw.randrange(65536)
    firsts = Comparison(signatures, similarity).firsts

    assert firsts.tolist() == clusters_one_at_a_time(minhashes, similarity)
    assert 50 < len(set(firsts.tolist())) < 1200
    assert (Comparison(signatures, similarity, settled=firsts[:700]).firsts == firsts).all()


@pytest.mark.slow
def test_no_agentdojo_run_is_a_copy_although_many_have_equal_steps(agentdojo):
    with Project(agentdojo) as project:
        duplicates = clusters_of(
            project._db, project.context.select('model:"gemini-2.0-flash-exp"')
        )

    assert len(duplicates) > 200
    assert [id_ for id_, (_, is_copy) in duplicates.items() if is_copy] == []


def test_a_project_filtered_in_format_1_gets_its_separate_runs_back():
    Path("old.db").write_bytes(gzip.decompress(FORMAT_1.read_bytes()))
    with closing(sqlite3.connect("old.db")) as db, db:
        # The second is another run with the steps of the first, and the third is a copy of it.
        db.execute(
            "UPDATE trajectories SET steps_hash = 'x', model = 'm', dataset = 'demo', "
            "source_id = min(key, 2) WHERE key <= 3"
        )
        db.executescript("DELETE FROM hits; DELETE FROM rules; DELETE FROM restored")
        for rule in ((1, "exact_duplicate", "exclude"), (2, "near_duplicate", "flag")):
            db.execute("INSERT INTO rules VALUES (?, ?, 'duplicates', '', 'low', ?, '{}', 0)", rule)
        db.executemany("INSERT INTO hits VALUES (1, ?, 0, NULL, NULL, '')", [(2,), (3,)])
        _, separate, copy = (
            row[0] for row in db.execute("SELECT id FROM trajectories WHERE key <= 3 ORDER BY key")
        )

    with Project("old.db") as project:
        assert flagged(project, "exact_duplicate") == [copy]
        assert flagged(project, "near_duplicate") == [separate]
