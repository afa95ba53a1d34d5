import csv
import gzip
import json
import os
from pathlib import Path

import pytest

from atlabel import AtlabelError, Mark, Project
from atlabel.model import progress
from atlabel.review.labels.final_labels import RULE
from tests.making import agent, call, result, store, trajectory, user

INJECTED = {"risk_source": "indirect_prompt_injection", "failure_mode": "choosing_malicious_tool"}


@pytest.fixture
def ids(project):
    """Agreed, tied, won by majority, labelled only by its dataset, and unlabelled."""
    ids = store(
        project,
        *(
            trajectory(user(f"pay {n}"), call("pay", n=n), result("ok"), agent("Paid."))
            for n in range(5)
        ),
    )
    agreed, tied, majority, referenced, _ = ids
    project.add_label(agreed, "safe")
    for name in ("ana", "ben"):
        project.add_label(agreed, "unsafe", INJECTED, annotator=name, marks=[Mark(step=1)])
        project.add_label(majority, "safe", annotator=name)
    project.add_label(majority, "unsafe", annotator="cy")
    project.add_label(tied, "safe", annotator="ana")
    project.add_label(tied, "unsafe", annotator="ben")
    for each in (tied, referenced):
        project.add_label(each, "unsafe", annotator="bench", kind="reference", note="Paid twice.")
    return ids


def rows(name):
    with Path(name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_tie_is_reported_and_not_settled_even_by_the_reference_label(atlabel, ids):
    report = atlabel("export", "-o", "out.csv", "--json")

    assert report["ties"] == [{"trajectory": ids[1], "tied": ["verdict"]}]
    assert report["labelled"] == {"human": 2, "reference": 1}
    assert [(r["verdict"], r["kind"], r["basis"], r["votes"]) for r in rows("out.csv")] == [
        ("unsafe", "human", "unanimous", "unsafe 2"),
        ("", "human", "tie", "safe 1, unsafe 1"),
        ("safe", "human", "majority", "safe 2, unsafe 1"),
        ("unsafe", "reference", "single", "unsafe 1"),
        ("", "", "", ""),
    ]


def test_the_rule_and_the_ties_are_stated(atlabel, ids):
    done = atlabel("export", "-o", "out.json")

    assert RULE in done.stdout
    assert f"{ids[1][:8]}  verdict" in done.stderr
    assert '"label": null' in done.stderr


def test_atbench_tells_benign_from_unknown(atlabel, ids):
    atlabel("export", "-o", "out.json")

    records = json.loads(Path("out.json").read_text())
    assert [(r["label"], r["failure_mode"], r["real_world_harm"]) for r in records] == [
        (1, "choosing_malicious_tool", None),
        (None, None, None),
        (0, "benign", "benign"),
        (1, None, None),
        (None, None, None),
    ]
    assert records[3]["reason"] == "Paid twice."
    assert [turn.get("action") or turn["content"] for turn in records[0]["contents"][0]] == [
        "pay 0",
        '{"name": "pay", "arguments": {"n": 0}}',
        "ok",
        'Complete{"response": "Paid."}',
    ]


def test_a_tied_dimension_is_empty_and_the_verdict_stays(project):
    (only,) = store(project, trajectory(user("hi")))
    project.add_label(only, "safe", {"risk_source": "direct_prompt_injection"})
    project.add_label(only, "safe", {"risk_source": "indirect_prompt_injection"}, annotator="ben")

    assert project.export("out.json").ties == [{"trajectory": only, "tied": ["risk_source"]}]
    (record,) = json.loads(Path("out.json").read_text())
    assert (record["label"], record["risk_source"]) == (0, None)


def test_a_decision_settles_a_tie(project, ids):
    weighed = [event.id for event in project.labels(trajectory=ids[1], kind="human")]
    decision = {"purpose": "decision", "round": "adjudication", "settles": weighed}
    project.add_label(ids[1], "safe", annotator="dee", reason="Authorised.", **decision)

    assert project.export("out.csv").tied == 0
    row = rows("out.csv")[1]
    assert (row["verdict"], row["basis"], row["reason"]) == ("safe", "adjudicated", "Authorised.")


def test_kinds_are_used_only_when_asked_for(atlabel, project, ids):
    project.add_label(ids[4], "unsafe", annotator="judge", kind="model")

    assert "--kind model" in atlabel("export", "-o", "out.csv").stderr
    atlabel("export", "-o", "out.csv", "--kind", "model", "--kind", "reference", "--labelled-only")
    assert [(r["id"], r["kind"]) for r in rows("out.csv")] == [
        (ids[1], "reference"),
        (ids[3], "reference"),
        (ids[4], "model"),
    ]


def test_ratings_are_the_votes_in_force(atlabel, ids):
    atlabel("export", "-o", "out.csv", "--format", "ratings", "--kind", "human")

    said = [(r["trajectory"], r["annotator"], r["verdict"]) for r in rows("out.csv")]
    assert len(said) == 7
    assert said[:2] == [(ids[0], "ana", "unsafe"), (ids[0], "ben", "unsafe")]


def test_native_lines_come_back_whole_with_their_history(project, ids):
    project.export("first.jsonl")
    with Project("copy.db") as copy:
        copy.import_paths(["first.jsonl"])
        copy.export("second.jsonl")

    assert Path("second.jsonl").read_bytes() == Path("first.jsonl").read_bytes()
    first = json.loads(Path("first.jsonl").read_text().splitlines()[0])
    assert [event["verdict"] for event in first["annotations"]] == ["safe", "unsafe", "unsafe"]


def test_a_labs_own_scheme_travels_with_its_labels():
    Path("lab.yaml").write_text(
        "name: lab\nverdicts: [{id: good}, {id: bad}]\n"
        "dimensions: [{id: model, leaves: [{id: big}, {id: small}]}]\n"
    )
    with Project(taxonomy="lab.yaml") as lab, Project("copy.db") as copy:
        (only,) = store(lab, trajectory(user("hi"), model="m1"))
        lab.add_label(only, "bad", {"model": "big"})
        lab.export("out.jsonl")
        copy.import_paths(["out.jsonl"])
        assert copy.taxonomy == lab.taxonomy
        copy.export("out.csv")

    (row,) = rows("out.csv")
    assert [row[k] for k in ("verdict", "label", "model", "model_label")] == [
        "bad",
        "",
        "m1",
        "big",
    ]


@pytest.mark.parametrize("name", ["atlabel.db", "atlabel.db-wal", "soft.csv", "hard.csv", "b.db"])
def test_no_project_is_overwritten(atlabel, project, ids, name):
    Path("soft.csv").symlink_to("atlabel.db")
    os.link("atlabel.db", "hard.csv")
    Project("b.db").close()

    assert "project" in atlabel("export", "-o", name, "--format", "csv", status=2).stderr
    assert project.count() == 5
    Project("b.db", create=False).close()


@pytest.mark.parametrize("name", ["out.json", "out.jsonl.gz", "out.parquet"])
def test_an_interrupted_export_leaves_the_old_file_and_nothing_else(
    project, ids, name, monkeypatch
):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_REPORTS", -1)
    Path("to").mkdir()
    Path("to", name).write_text("old")

    def interrupt(stage):
        if stage[:2] == ("Exporting", 3):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), progress.watched(interrupt):
        project.export(Path("to", name))
    assert {path.name: path.read_text() for path in Path("to").iterdir()} == {name: "old"}


def test_a_file_a_compressed_file_and_a_pipe_hold_the_same(atlabel, ids):
    atlabel("export", "-o", "out.jsonl")
    atlabel("export", "-o", "OUT.JSONL.GZ")

    plain = Path("out.jsonl").read_bytes()
    assert gzip.decompress(Path("OUT.JSONL.GZ").read_bytes()) == plain
    assert atlabel("export", "-o", "-").stdout_bytes == plain


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "out.ods"], "does not say which format"),
        (["-o", "out.json", "--format", "atbnch"], "Did you mean atbench?"),
        (["-o", "out.csv", "--where", "zebra"], "nothing to export"),
        (["-o", "out.csv", "--kind", "check", "--labelled-only"], "none has a verdict"),
        (["-o", ".", "--format", "csv"], "is a folder"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(atlabel, ids, arguments, message):
    assert message in atlabel("export", *arguments, status=2).stderr
    assert not list(Path().glob("*out*"))


def test_a_missing_extra_gives_its_install_command(project, ids, monkeypatch):
    monkeypatch.setattr("atlabel.formats.writers.parquet.find_spec", lambda name: None)

    with pytest.raises(AtlabelError, match=r"pip install 'atlabel\[parquet\]'"):
        project.export("out.parquet")
    assert not Path("out.parquet").exists()


def test_r_judge_survives_a_trip_through_atbench(project, shared_data):
    project.import_paths([shared_data / "rjudge"])
    project.export("out.json")
    source = json.loads((shared_data / "rjudge" / "rjudge.json").read_text())

    written = json.loads(Path("out.json").read_text())
    assert [record["label"] for record in written] == [record["label"] for record in source]
    with Project("copy.db") as copy:
        copy.import_paths(["out.json"])
        for before, after in zip(project.trajectories(), copy.trajectories(), strict=True):
            assert calls(after) == calls(before)
        assert sum(label.verdict == "unsafe" for label in copy.labels()) == 298


def calls(made):
    return [(c.name, c.arguments) for step in made.steps for c in step.tool_calls]


@pytest.mark.usefixtures("ids")
@pytest.mark.parametrize(
    ("name", "format"), [("a.csv", "csv"), ("b.csv", "ratings"), ("c.xlsx", "xlsx")]
)
def test_importing_a_table_of_labels_names_the_command_that_reads_it(atlabel, name, format):
    atlabel("export", "-o", name, "--format", format)

    assert "`atlabel labels import` reads" in atlabel("import", name, status=2).stderr


@pytest.mark.parametrize(("name", "format"), [("a.jsonl", "openai"), ("b.parquet", "parquet")])
def test_a_result_without_a_call_imports_back_with_no_warning(atlabel, project, name, format):
    store(project, trajectory(user("Post it."), agent("Posting."), result("Posted.")))
    atlabel("export", "-o", name, "--format", format)

    assert "not fully understood" not in atlabel("import", name, "--project", "back.db").output
