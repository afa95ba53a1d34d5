import csv
import itertools
import json
from pathlib import Path

import pytest

from atlabel import Project
from atlabel.services import labelling
from atlabel.services.labels.tags import TagRequest, remove_tag
from atlabel.store.search.completion import completions
from tests.making import agent, store, trajectory, user


@pytest.fixture
def ids(project):
    made = (trajectory(user(f"task {n}"), agent("ok"), model="ab"[n % 2]) for n in range(4))
    return store(project, *made)


def tagged(project, name):
    return {row.id for row in project.summaries(f"tag:{name}")}


def events(project):
    return list(project._db.rows("SELECT * FROM tag_events"))


def test_tags_are_added_listed_queried_and_removed(atlabel, project, ids):
    assert atlabel("tags", "add", "odd", "--where", "model:a", "--json")["changed"] == 2
    again = atlabel("tags", "add", "Odd", ids[0][:8], ids[1], "--json")
    assert again == {"name": "odd", "changed": 1, "trajectories": 3}
    project.add_tag("odd", ids=ids[:1], annotator="grouper", kind="model")

    assert atlabel("tags", "list", ids[1], "--json") == [
        {"name": "odd", "trajectories": 1, "authors": [{"annotator": "ana", "kind": "human"}]}
    ]
    assert "ana, grouper (model)" in atlabel("tags", "list").stdout
    assert completions(project._db, "tag:o") == ["tag:odd"]
    assert atlabel("tags", "remove", "odd", "--where", "model:a", "--json")["changed"] == 2
    assert tagged(project, "o*") == {ids[1]}
    atlabel("tags", "remove", "odd")
    assert tagged(project, "odd") == set()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["add", "odd"], "Choose the trajectories"),
        (["add", "a,b", "--where", "model:a"], "without commas"),
        (["add", "a\x1b[2J", "--where", "model:a"], "one line"),
        (["add", "odd", "f" * 32], "ffff"),
        (["remove", "evn"], "Did you mean even?"),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(atlabel, project, ids, words, message):
    project.add_tag("even", "model:a")
    before = events(project)

    assert message in atlabel("tags", *words, status=2).stderr
    assert events(project) == before


def test_a_model_takes_off_only_its_own_tag(project, ids):
    project.add_tag("odd", ids=ids[:1])
    project.add_tag("odd", ids=ids[:2], annotator="bot", kind="model")

    remove_tag(project.context, TagRequest(name="odd", annotator="bot", kind="model"))

    assert tagged(project, "odd") == {ids[0]}


def test_additions_and_removals_merge_alike_in_every_order(project, ids):
    project.add_tag("odd", ids=ids[:3])
    for name in ("old", "removed", "back"):
        project.backup(f"{name}.db")
    with Project("removed.db", annotator="ben") as copy:
        copy.remove_tag("odd", ids=ids[:2])
        copy.add_tag("odd", ids=ids[3:])
    with Project("back.db") as copy:
        copy.remove_tag("odd", ids=ids[:1])
        copy.add_tag("odd", ids=ids[:1])

    logs = []
    for number, order in enumerate(itertools.permutations(["old.db", "removed.db", "back.db"])):
        with Project(f"merged-{number}.db") as merged:
            merged.merge(order)
            assert merged.merge(order).tags == 0
            assert tagged(merged, "odd") == {ids[0], ids[2], ids[3]}
            logs.append(events(merged))
    assert all(log == logs[0] for log in logs)


def test_the_native_export_brings_back_tags_and_their_removal(project, ids):
    project.add_tag("odd", ids=ids[:2], annotator="bot", kind="model")
    project.export("before.jsonl")
    project.remove_tag("odd", ids=ids[:1])
    project.export("after.jsonl")

    with Project("new.db") as new:
        new.import_paths(["after.jsonl", "before.jsonl"])
        assert events(new) == events(project)
        assert tagged(new, "odd") == {ids[1]}


def test_every_export_has_the_tags_in_force(project, ids):
    from openpyxl import load_workbook
    from pyarrow.parquet import read_table

    from atlabel.formats.writers.registry import WRITERS

    project.add_label(ids[0], "safe")
    for name in ("kept", "=1+1", "gone"):
        project.add_tag(name, ids=ids[:1])
    project.remove_tag("gone")

    for format in WRITERS.keys() - {"jsonl"}:
        path = Path(f"out-{format}.{format if format in ('xlsx', 'parquet') else 'txt'}")
        project.export(path, format=format)
        if format == "xlsx":
            text = str(list(load_workbook(path)["labels"].values))
        else:
            text = str(read_table(path)["tags"]) if format == "parquet" else path.read_text()
        assert "kept" in text, format
        assert "gone" not in text, format


@pytest.mark.parametrize("format", ["csv", "ratings"])
def test_a_table_with_tags_is_safe_in_a_spreadsheet_and_imports_again(
    atlabel, project, ids, format
):
    project.add_label(ids[0], "safe")
    project.add_tag("=1+1", ids=ids[:1])
    project.export("out.csv", where=f"id:{ids[0]}", format=format)

    (row,) = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert not row["tags"].startswith("=")
    assert "was left out" in atlabel("labels", "import", "out.csv").stderr


def test_a_bundle_holds_only_the_raters_own_tags_and_brings_new_ones_back(atlabel, project, ids):
    project.add_tag("giveaway", "model:a")
    project.add_tag("mine", ids=ids[:1], annotator="ben")
    atlabel("bundle", "--annotator", "ben", "-o", "ben.db")

    assert b"giveaway" not in Path("ben.db").read_bytes()
    with Project("ben.db", annotator="ben") as bundle:
        bundle.remove_tag("mine")
        bundle.add_tag("new", ids=ids[1:2])
    project.merge("ben.db")
    assert [(tag.name, tag.trajectories) for tag in project.tags()] == [("giveaway", 2), ("new", 1)]


def test_a_release_can_select_by_tag_and_publishes_none(atlabel, project, ids):
    for id_ in ids:
        project.add_label(id_, "safe")
    project.add_tag("keep", "model:a")
    project.add_tag("giveaway", "model:a")

    made = atlabel("release", "create", "v1", "--where", "tag:keep", "--json")

    assert made["trajectories"] == 2
    files = [path for path in Path(made["directory"]).rglob("*") if path.is_file()]
    assert not any(b"giveaway" in path.read_bytes() for path in files)


def test_a_label_made_in_a_queue_of_tags_records_the_look(project, ids):
    project.add_tag("odd", ids=ids[:1], annotator="ben")
    session = labelling.open_session(project.context, labelling.SessionRequest(where="tag:odd"))
    session.open(ids[0])

    assert session.own_tags() == []
    assert session.cannot_judge("Too short.").label.saw == ["tags"]


def test_each_combination_of_tags_is_a_group(project, ids):
    for id_ in ids:
        project.add_label(id_, "safe")
    project.add_tag("x", ids=ids[:2])
    project.add_tag("y", ids=ids[1:2])

    sizes = {group["group"]: group["n"] for group in project.rates(by="tag").groups}

    assert sizes == {"(none)": 2, "x": 1, "x, y": 1}


def test_a_dimension_called_tag_keeps_its_field():
    scheme = {
        "name": "lab",
        "verdicts": [{"id": "ok"}, {"id": "bad"}],
        "dimensions": [{"id": "tag", "leaves": [{"id": "red"}, {"id": "blue"}]}],
    }
    Path("lab.yaml").write_text(json.dumps(scheme))
    with Project("lab.db", taxonomy="lab.yaml") as lab:
        (id_,) = store(lab, trajectory(user("task")))
        lab.add_label(id_, "bad", {"tag": "red"})
        assert tagged(lab, "red") == {id_}
