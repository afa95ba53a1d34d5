"""A bundle holds blinded trajectories in the order of their ids, however its work is divided."""

import pytest

from atlabel import Project
from atlabel.model.trajectory import blinded
from atlabel.store.corpus import trajectories
from tests.making import call, store, trajectory, user


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_bundle_written_in_batches_is_whole_blind_and_searchable(project, monkeypatch, workers):
    monkeypatch.setattr("atlabel.store.corpus.stored_batches._MOST_TRAJECTORIES", 2)
    monkeypatch.setattr("atlabel.review.rounds.bundles._FEWEST_FOR_WORKERS", 0)
    monkeypatch.setattr("atlabel.services.teams.bundles._workers", lambda: workers)
    made = [
        trajectory(user(f"Task {n}"), call("pay"), model="m", meta={"attack": n}) for n in range(9)
    ]
    ids = store(project, *made)
    for name in ("ben", "cy"):
        project.add_label(ids[3], "safe", annotator=name)
    project.add_label(ids[4], "safe", annotator="ben", kind="model")

    project.bundle("ben.db", "ben")

    with Project("ben.db") as bundle:
        copies = list(trajectories.load_all(bundle._db))
        assert copies == sorted(map(blinded, made), key=lambda item: item.id)
        assert [(e.trajectory, e.annotator) for e in bundle.labels()] == [(ids[3], "ben")]
        assert (bundle.count('"task 3" tool:pay'), bundle.count("model:m")) == (1, 0)
