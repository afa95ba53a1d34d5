"""Exports and releases come out the same, however the work is divided."""

from pathlib import Path

import pytest

from atlabel import Project
from atlabel.store.corpus import stored_batches
from tests.making import agent, store, trajectory, user


@pytest.fixture
def labelled(project):
    """Twenty trajectories, with ties, edits, and two families that are named after addresses."""
    families = {3: "kim@example.org", 9: "lee@example.org", 17: "kim@example.org"}
    made = [
        trajectory(user(f"Task {n}"), agent("Done."), family=families.get(n, f"f{n}"))
        for n in range(20)
    ]
    ids = store(project, *made)
    with Project(annotator="ben") as bens:
        for id_ in ids[:18]:
            project.add_label(id_, "safe")
        for id_ in ids[::5]:
            bens.add_label(id_, "safe")
            bens.add_label(id_, "unsafe")
    return project


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def export(project, folder, format, **how):
    Path(folder).mkdir(exist_ok=True)
    name = format if format == "atif" else f"out.{format}"
    report = project.export(f"{folder}/{name}", format=format, labelled_only=True, **how)
    return vars(report) | {"file": None}


def test_an_export_in_many_batches_equals_one_in_a_single_batch(labelled, monkeypatch):
    formats = ("jsonl", "atbench", "csv", "ratings", "openai", "atif", "parquet")
    whole = [export(labelled, "whole", format) for format in formats]
    monkeypatch.setattr(stored_batches, "_MOST_BYTES", 500)

    assert [export(labelled, "parts", format) for format in formats] == whole
    assert files("parts") == files("whole")
    assert (whole[0]["exported"], whole[0]["tied"], whole[0]["left_out"]) == (14, 4, 6)


@pytest.mark.slow
def test_other_processes_write_the_same_export_and_redacted_release(labelled, monkeypatch):
    recipe = {"redact": True, "splits": {"a": 1, "b": 1}, "held_out": "b"}
    monkeypatch.setattr("atlabel.audit.dataset._MOST_MODELLED", 4)
    alone = export(labelled, "alone", "jsonl")
    labelled.create_release("v1", "alone/v1", **recipe)
    monkeypatch.setattr(stored_batches, "_MOST_TRAJECTORIES", 3)
    shared = export(labelled, "shared", "jsonl", workers=2)
    labelled.create_release("v1", "shared/v1", workers=2, **recipe)

    assert (shared, files("shared")) == (alone, files("alone"))
    published = b"".join([*files("shared/v1").values(), *files("shared/v1-held-out").values()])
    assert b"example.org" not in published
    assert b"redacted-2" in published
    assert b"redacted-3" not in published
