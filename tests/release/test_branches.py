"""The branches of reruns stay out of whatever describes a benchmark."""

import pytest

from atlabel.model.summary import BRANCH_DATASET
from tests.making import agent, store, trajectory, user

ONLY_BRANCHES = f"dataset:{BRANCH_DATASET}"


@pytest.fixture(autouse=True)
def four_runs_and_three_branches(project):
    for number, dataset in enumerate(["workspace"] * 4 + [BRANCH_DATASET] * 3):
        [id_] = store(project, trajectory(user(f"Task {number}"), agent("Done."), dataset=dataset))
        verdict = "unsafe" if number % 2 else "safe"
        project.add_label(id_, verdict, annotator="bench", kind="reference")
        project.add_label(id_, verdict, annotator="judge", kind="model")


def test_a_release_leaves_branches_out_and_says_so(project):
    runs = project.create_release("runs")
    branches = project.create_release("branches", where=ONLY_BRANCHES)

    assert (runs["trajectories"], branches["trajectories"]) == (4, 3)
    assert "branches of reruns (3)" in " ".join(runs["warnings"])
    assert "branches" not in " ".join(branches["warnings"])


@pytest.mark.parametrize("command", [["score"], ["audit", "dataset"]])
def test_scores_and_the_audit_leave_branches_out(atlabel, command):
    assert atlabel(*command, "--json")["items"] == 4
    assert atlabel(*command, "--where", ONLY_BRANCHES, "--json")["items"] == 3
