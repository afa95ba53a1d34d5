"""Releases and exports, through the methods of `Project`."""

import io
from pathlib import Path

import pytest

from atlabel import GateError, InvalidRequestError, Project


def test_releases_are_created_compared_and_verified(rated, ids):
    Path("recipe.yaml").write_text("seed: 7\nkinds: [human]\n")
    first = rated.create_release("v1", recipe="recipe.yaml")
    rated.decide(ids[0], take="cy")
    second = rated.create_release("v2", recipe="recipe.yaml", seed=0)

    assert (first["recipe"]["seed"], second["recipe"]["seed"]) == (7, 0)
    relabelled = Project.diff_releases("exports/v1", "exports/v2")["relabelled"]
    assert [change["id"] for change in relabelled] == [ids[0]]
    assert Project.verify_release("exports/v1").ok
    Path("exports/v1/labels.csv").write_text("changed")
    assert not Project.verify_release("exports/v1").ok
    with pytest.raises(GateError):
        rated.create_release("v3", gates={"min_raters": 4})
    with pytest.raises(InvalidRequestError, match="Did you mean licence"):
        rated.create_release("v3", license="MIT")


def test_an_export_takes_a_binary_stream_but_not_a_text_one(project, ids):
    assert project.export(io.BytesIO()).exported == 6
    with pytest.raises(InvalidRequestError, match="binary stream"):
        project.export(io.StringIO())
