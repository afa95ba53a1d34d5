import json
import unicodedata
from pathlib import Path

import pytest

from atlabel import Mark, Project
from atlabel.services.context import Context
from atlabel.services.labelling import SessionRequest, open_session
from tests.lab import human_labels, taxonomy_file, warnings_of
from tests.making import agent, store, trajectory, user


@pytest.fixture
def lab():
    with Project(taxonomy=taxonomy_file(1, harm=["a", "b", "café", "na"])) as project:
        store(project, trajectory(user("hi"), agent("Hello."), source_id="t1"))
        yield project


def imported(project, *lines, **options):
    Path("in.csv").write_text("\n".join(lines))
    return project.import_labels("in.csv", **options)


def test_a_rating_can_return_to_an_earlier_value_and_a_repeat_adds_nothing(lab):
    counts = [
        imported(lab, "id,rater,verdict", f"t1,ben,{verdict}").imported
        for verdict in ("ok", "bad", "ok", "ok")
    ]

    assert counts == [1, 1, 1, 0]
    assert human_labels(lab) == [("ben", "ok", {})]


def test_copies_that_imported_part_of_the_same_files_merge_alike_in_either_order(lab):
    for verdict, copy in (("ok", "0.db"), ("bad", "1.db"), ("ok", "2.db")):
        imported(lab, "id,rater,verdict", f"t1,ben,{verdict}")
        lab.backup(copy)

    for name, order in (("up.db", "012"), ("down.db", "210")):
        with Project(name) as merged:
            assert merged.merge([f"{copy}.db" for copy in order]).conflicts == []
            assert list(merged.labels()) == list(lab.labels())


def test_a_replacement_is_reported_and_keeps_what_the_file_has_no_column_for(lab):
    details = {"marks": [Mark(step=1, quote="Hello")], "flagged": True, "note": "Look."}
    lab.add_label("t1", "bad", {"harm": "a"}, secondary={"harm": ["café"]}, **details)

    report = imported(lab, "id,rater,verdict,harm", "t1,ana,bad,b")

    (label,) = lab.labels()
    assert "replaced 1 label of ana (row 2)" in warnings_of(report)
    assert (label.labels, label.secondary) == ({"harm": "b"}, {"harm": ["café"]})
    assert {name: getattr(label, name) for name in details} == details


def test_an_empty_cell_clears_and_a_leaf_that_the_new_verdict_cannot_have_is_named(lab):
    lab.add_label("t1", "bad", {"harm": "a"}, note="Look.")

    report = imported(lab, "id,rater,verdict,note", "t1,ana,ok,")

    assert [(label.labels, label.note) for label in lab.labels()] == [({}, "")]
    assert "lost their harm" in warnings_of(report)


def test_a_file_without_rounds_replaces_the_label_that_counts(lab):
    lab.assign("main", ["ana"])
    lab.add_label("t1", "ok")

    imported(lab, "id,rater,verdict", "t1,ana,bad")

    assert [final.verdict for final in lab.final_labels()] == ["bad"]


def test_the_same_file_again_leaves_a_later_edit_alone_and_says_so(lab):
    imported(lab, "id,rater,verdict", "t1,ana,ok")
    lab.add_label("t1", "bad")

    report = lab.import_labels("in.csv")

    assert (report.imported, human_labels(lab)) == (0, [("ana", "bad", {})])
    assert "left 1 label of ana alone" in warnings_of(report)


def test_the_same_file_again_does_not_bring_back_a_flag_that_was_taken_down(lab):
    imported(lab, "id,rater,verdict,status,flagged", "t1,ana,,flag_only,yes")
    session = open_session(Context(annotator="ana"), SessionRequest())
    session.open(session.resume())
    session.toggle_flag()

    report = lab.import_labels("in.csv")

    assert (report.imported, human_labels(lab)) == (0, [])
    assert "left 1 label of ana alone" in warnings_of(report)


def test_rows_that_say_the_same_are_each_checked_against_their_own_trajectory(lab):
    store(lab, trajectory(user("hi"), source_id="short"), trajectory(user("ho"), source_id="t2"))
    marked = [f"{item},ben,ok,1:comment" for item in ("t1", "short")]
    plain = [f"{item},cy,ok," for item in ("t1", "short", "t2")]

    report = imported(lab, "id,rater,verdict,marks", *marked, *plain)

    assert [error["where"] for error in report.errors] == ["row 3"]
    assert "no step 1" in report.errors[0]["message"]
    assert len({label.trajectory for label in lab.labels(annotator="cy")}) == 3


def test_rows_with_the_same_answer_keep_their_own_notes_and_numbers(lab):
    store(lab, *(trajectory(user(name), source_id=name) for name in ("t2", "t3", "t4")))
    rows = (
        "t1,ben,ok,First.,2,0.5",
        "t2,ben,ok,Second.,3,",
        "t3,ben,ok,Third.,4,7",
        "t4,ben,ok,,,",
    )

    report = imported(lab, "id,rater,verdict,note,seconds,probability", *rows)

    assert [error["where"] for error in report.errors] == ["row 4"]
    assert [(label.note, label.seconds, label.probability) for label in lab.labels()] == [
        ("First.", 2, 0.5),
        ("Second.", 3, None),
        ("", 0, None),
    ]


def test_two_rows_for_one_rating_are_reported_every_time(lab):
    lines = ("id,rater,verdict", "t1,ben,ok", "t1,Ben,bad")

    reports = [imported(lab, *lines) for _ in range(2)]

    assert [report.imported for report in reports] == [1, 0]
    assert all("row 2 and row 3 differ" in warnings_of(report) for report in reports)
    assert human_labels(lab) == [("ben", "bad", {})]


def test_a_second_row_may_add_leaves(lab):
    report = imported(lab, "id,rater,verdict,harm", "t1,ben,bad,", "t1,ben,,a")

    assert (report.warnings, human_labels(lab)) == ({}, [("ben", "bad", {"harm": "a"})])


@pytest.mark.parametrize(("cells", "rejected"), [("ok,bad", 1), ("0,bad", 1), ("1,bad", 0)])
def test_label_and_verdict_columns_must_agree(lab, cells, rejected):
    report = imported(lab, "id,rater,label,verdict", f"t1,ben,{cells}")

    assert (report.rejected, report.imported) == (rejected, 1 - rejected)
    assert all('"verdict" says bad, but "label"' in error["message"] for error in report.errors)


def test_a_note_beside_a_comment_keeps_both(lab):
    report = imported(lab, "id,rater,verdict,note,comment", "t1,ben,ok,First.,Second.")

    assert [label.note for label in lab.labels()] == ["First.\nSecond."]
    assert '"note" and "comment"' in warnings_of(report)


@pytest.mark.parametrize("column", ["confidence", "flagged", "seconds", "probability", "kind"])
def test_a_cell_that_cannot_be_read_is_reported(lab, column):
    report = imported(lab, f"id,rater,verdict,{column}", "t1,ben,ok,quite")

    assert f"cells of {column}" in warnings_of(report)


@pytest.mark.parametrize(
    ("cell", "seconds"),
    [
        ("1,500.5", 1500.5),
        ("1.500,5", 1500.5),
        ("1 500,5", 1500.5),
        ("１２．５", 12.5),
        ("1,500", 0),
    ],
)
def test_seconds_are_read_as_spreadsheets_write_them_or_else_reported(lab, cell, seconds):
    report = imported(lab, "id,rater,verdict,seconds", f't1,ben,ok,"{cell}"')

    assert ([label.seconds for label in lab.labels()], bool(report.warnings)) == (
        [seconds],
        not seconds,
    )


def test_a_leaf_called_na_is_no_missing_value(lab):
    imported(lab, "id,rater,verdict,harm", "t1,ben,bad,NA")

    assert human_labels(lab) == [("ben", "bad", {"harm": "na"})]


def test_decomposed_ids_names_and_leaves_are_the_composed_ones(lab):
    store(lab, trajectory(user("ho"), source_id="tâche"))
    lab.add_label("tâche", "ok", annotator="zoé")

    imported(lab, "id,rater,verdict,harm", unicodedata.normalize("NFD", "tâche,Zoé,bad,café"))

    assert human_labels(lab) == [("zoé", "bad", {"harm": "café"})]


def test_agreement_on_a_file_sees_one_rater_and_one_label_in_either_encoding(atlabel):
    decomposed = unicodedata.normalize("NFD", "1,ben,été\n2,Zoé,hiver\n")
    Path("in.csv").write_text(f"item,rater,saison\n1,zoé,été\n2,ben,hiver\n{decomposed}")

    (measured,) = atlabel("agreement", "in.csv", "--json")["dimensions"].values()

    assert (len(measured["raters"]), measured["percent_agreement"]["value"]) == (2, 1)


def test_an_edited_label_list_keeps_its_details(atlabel, lab):
    lab.add_label("t1", "bad", {"harm": "a"}, secondary={"harm": ["b"]}, marks=[Mark(step=1)])
    (listed,) = atlabel("labels", "list", "--json")
    Path("in.json").write_text(json.dumps([listed | {"annotator": "ben"}]))

    lab.import_labels("in.json")

    ana, ben = lab.labels()
    assert ben.judgement() == ana.judgement()
