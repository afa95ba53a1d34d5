"""Working out one example of each group gives what working out every trajectory gives."""

import subprocess
import sys

import pytest

from atlabel.model.annotation import Annotation
from atlabel.review.curation.grouping import groups_of
from atlabel.review.labels.final_labels import final_labels, votes
from atlabel.review.labels.ground_truth import settled_labels
from atlabel.store.labels import annotations
from atlabel.store.labels.alike_labels import AlikeLabels
from atlabel.store.selection import EVERYTHING
from tests.random_labels import random_project


@pytest.fixture(scope="module", params=[(0, 260), (1, 120)], ids=["crowded", "sparse"])
def project(request, tmp_path_factory):
    seed, events = request.param
    with random_project(tmp_path_factory.mktemp("alike"), seed, events=events) as made:
        yield made


@pytest.mark.parametrize(
    "kinds", [["human"], ["reference", "human"], ["human", "model"], ["check"]]
)
@pytest.mark.parametrize("where", [None, "model:m1"])
def test_settled_labels_are_the_final_labels(project, kinds, where):
    db, selection = project.context.db, project.context.select(where)
    expected = [
        (final.trajectory, final.kind, final.verdict, final.labels, final.basis == "adjudicated")
        for final in final_labels(db, selection, kinds)
        if final.verdict
    ]
    assert [
        (id_, final.kind, final.verdict, final.labels, final.is_decision)
        for id_, final in settled_labels(db, selection, kinds).items()
    ] == expected


def test_the_picked_labels_are_those_of_each_trajectory_and_not_of_its_example(project):
    db = project.context.db
    picked = AlikeLabels(db, EVERYTHING, ["human"]).pick(
        lambda events: [(vote, vote.verdict) for vote in votes(events)]
    )
    expected = [rating for final in final_labels(db) for rating in final.ratings]
    assert list(annotations.with_seqs(db, picked.seqs.tolist())) == expected
    assert [picked.choices[code] for code in picked.codes] == [vote.verdict for vote in expected]


def test_groups_by_several_fields_name_every_trajectory(project):
    db = project.context.db
    verdicts = {final.trajectory: final.verdict for final in final_labels(db)}
    assert groups_of(db, EVERYTHING, "model,verdict", ["human"]) == {
        id_: f"{model} / {verdicts.get(id_) or '(none)'}"
        for id_, model in db.rows("SELECT id, model FROM trajectories")
    }


def test_only_the_named_details_keep_trajectories_apart(tmp_path):
    with random_project(tmp_path, 0, trajectories=6, events=0) as project:
        db = project.context.db
        for key, id_ in list(db.rows("SELECT key, id FROM trajectories")):
            details = {"note": f"Note {key}.", "saw": ["labels"] if key % 2 else []}
            annotations.record(db, Annotation(trajectory=id_, annotator="ana", **details))
        alike = AlikeLabels(db, EVERYTHING, ["human"], ["saw"])
        column = alike.column(lambda events: events[0].saw)
        assert list(column.counts()) == [(["labels"], 3), ([], 3)]


def test_the_label_screen_opens_without_numpy():
    script = "import sys, atlabel.tui.app; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
