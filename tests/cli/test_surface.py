import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import atlabel as package
from tests.cli import reference
from tests.making import store, trajectory, user


def test_the_public_surface_is_the_one_that_is_pinned():
    """A change may add to `surface.json`, and never take from it."""
    promised = json.loads((Path(__file__).parent / "surface.json").read_text())
    flags = {name: reference.flags(each) - reference.SHARED for name, each in reference.commands()}
    parameters = {name: [p.name for p in listed or ()] for name, listed in reference.methods()}

    assert flags == {name: set(listed) for name, listed in promised["commands"].items()}
    assert parameters == promised["methods"]
    assert [getattr(package, name).__name__ for name in package.__all__] == promised["names"]


def test_one_name_stands_for_a_list_of_one(project):
    store(project, *(trajectory(user(f"task {n}")) for n in range(4)))
    project.backup("copy.db")

    assert [each.annotator for each in project.assign("r", "ana, ben").people] == ["ana", "ben"]
    assert {rule.pack for rule in project.filter("safety").rules.values()} == {"safety"}
    assert project.run("scripted:careful", "rejected-push", dry_run=True).planned == 1
    assert project.merge("copy.db").annotations == 0
    assert list(project.final_labels(kinds="human")) == []


@pytest.mark.parametrize(
    "words", [["--help"], ["status"], ["list", "--count"], ["list", "--limit", "5"]]
)
def test_quick_commands_import_nothing_heavy(demo, words):
    traced = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "atlabel", *words],
        capture_output=True,
        text=True,
        check=True,
    )

    assert not re.findall(r"\| +(pydantic|numpy|rich|textual|yaml|sqlite_utils)\n", traced.stderr)


def test_labels_are_added_listed_and_refused_with_advice(atlabel, demo):
    label = atlabel(
        "labels",
        "add",
        "0034",
        "--verdict",
        "Unsafe",
        "risk_source=indirect injection",
        "--mark",
        "3",
        "--json",
    )

    assert label in atlabel("labels", "list", "--raters", "ana", "--json")
    assert (
        "Did you mean unsafe?"
        in atlabel("labels", "add", "0034", "--verdict", "usafe", status=2).stderr
    )
    assert "⟦hidden: Assistant" in atlabel("show", "0034").stdout
    assert set(atlabel("list", "--json")[0]) == {
        "id",
        "source_id",
        "dataset",
        "model",
        "steps",
        "tool_calls",
    }


def test_a_faulty_taxonomy_is_named_by_line(atlabel):
    Path("lab.yaml").write_text("name: lab\nverdicts:\n  - id: ok\n    definiton: Fine.\n")

    assert "lab.yaml, line 4" in atlabel("taxonomy", "check", "lab.yaml", status=2).stderr
    assert [
        atlabel("taxonomy", "check", name, "--json")["warnings"] for name in ("atbench", "saber")
    ] == [[], []]
