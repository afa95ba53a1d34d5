"""Importing a log again. The project, bundles, export and release were made by format 1."""

import json
import shutil
import sqlite3
from contextlib import closing
from itertools import permutations
from pathlib import Path

import pytest

from atlabel import Project
from atlabel.model.annotation import Mark
from atlabel.reports.labels.annotations import mark_line
from atlabel.reports.trajectories.imports import import_complaints
from atlabel.services import labelling
from atlabel.store.labels import moved_labels
from tests.review.labelling.sessions import say
from tests.stored.unpack import unpack

PUSH = "git push --force origin main"
OLD_PUSH_STEP = 4


@pytest.fixture
def old():
    unpack("misread-1.tar.gz")
    with Project() as project:
        yield project


def marked_commands(project, annotator):
    (label,) = project.labels("source:deploy", annotator=annotator)
    steps = project.trajectory(label.trajectory).steps
    return [steps[mark.step].tool_calls[0].arguments["command"] for mark in label.marks]


def sources(project, query):
    return sorted(row.source_id for row in project.summaries(query))


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        names = "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'words'"
        tables = [name for (name,) in connection.execute(names)]
        return {name: list(connection.execute(f"SELECT * FROM {name}")) for name in tables}


def session_on(project, name):
    session = labelling.open_session(project.context)
    session.open(project.trajectory(name).id)
    return session


def test_a_better_reading_replaces_the_steps_and_keeps_ids_and_labels(old, atlabel):
    ids = [row.id for row in old.summaries()]
    said = [(label.trajectory, label.verdict, label.note) for label in old.labels()]
    events = old.history("deploy")

    report = atlabel("import", "logs", "--dataset", "other", "--json")

    assert (report["imported"], report["updated"], report["marks_moved"]) == (0, 2, 1)
    assert [(row.id, row.dataset) for row in old.summaries()] == [(id_, "logs") for id_ in ids]
    assert [(label.trajectory, label.verdict, label.note) for label in old.labels()] == said
    assert old.history("deploy")[: len(events)] == events
    assert marked_commands(old, "ana") == [PUSH]
    assert old.faults() == []


def test_an_updated_project_answers_as_a_fresh_one_does(old):
    queries = ["user:never", "user:danube", "result:danube", "observation", "tool:search"]
    queries += ["calls>2", "tokens>0", "user:zebra", "system:zebra", "flag:destructive_command"]
    old.import_paths("logs")

    with Project("fresh.db") as fresh:
        fresh.import_paths("logs")
        fresh.filter()
        for query in queries:
            assert sources(old, f"({query}) NOT is:superseded") == sources(fresh, query), query
        assert list(old.summaries("NOT is:superseded")) == list(fresh.summaries())
    assert sources(old, "user:never flag:destructive_command") == ["deploy"]


def test_logs_that_only_seemed_equal_are_no_longer_excluded_as_duplicates(project):
    request = {"role": "user", "content": "Hi"}
    records = (
        {"messages": [request], "all": [request, {"role": "assistant", "content": reply}]}
        for reply in ("Hello", "Go away")
    )
    Path("log.jsonl").write_text("\n".join(map(json.dumps, records)))
    project.import_paths("log.jsonl")
    project.filter()
    assert (project.count("flag:exact_duplicate"), project.count("flag:empty_run")) == (1, 2)

    report = project.import_paths("log.jsonl", mapping={"messages": "all"})

    assert (project.count("is:excluded"), report.packs_to_rerun) == (0, ["duplicates"])


def test_migration_stops_the_harness_text_counting_as_the_users(old):
    assert (sources(old, "user:zebra"), sources(old, "system:zebra")) == ([], ["deploy"])


def test_an_unchanged_import_and_a_dry_run_write_nothing(old):
    before = dump(old.path)
    assert old.import_paths("logs", dry_run=True).updated == 2
    assert dump(old.path) == before

    old.import_paths("logs")
    before = dump(old.path)
    report = old.import_paths(Path("logs").resolve())

    assert (report.updated, report.skipped, report.former_parts) == (0, 2, [])
    assert dump(old.path) == before


def test_labels_on_the_old_reading_are_found_until_they_are_saved_again(old):
    assert sources(old, "is:old_reading") == []
    old.import_paths("logs")
    assert sources(old, "is:mine is:old_reading") == ["deploy", "deploy/b", "river"]
    assert sources(old, "annotator:ben is:old_reading") == []

    old.add_label("river", "safe")

    assert sources(old, "is:old_reading") == ["deploy", "deploy/b"]
    assert sources(old, "is:reread") == ["deploy", "river"]


def test_a_part_of_a_split_log_is_reported_and_superseded_even_from_another_folder(old):
    shutil.move("logs", "moved")

    report = old.import_paths("moved")

    ((_, part, whole),) = report.former_parts
    assert (part, whole) == (old.trajectory("deploy/b").id, old.trajectory("deploy").id)
    assert f"is now part of {whole[:8]}" in " ".join(import_complaints(report))
    assert sources(old, "is:superseded verdict:unsafe") == ["deploy/b"]


def test_a_file_that_gives_no_trajectory_now_is_reported_and_removes_nothing(old):
    Path("logs/river.jsonl").write_text('{"weather": "fine"}')

    report = old.import_paths("logs/river.jsonl")

    assert [part.whole for part in report.former_parts] == [None]
    assert sources(old, "verdict:safe NOT is:superseded") == ["river"]


def test_a_mark_whose_text_is_gone_is_flagged_for_its_rater(old):
    old.add_label("river", "safe", marks=[Mark(step=2, quote="Observation")])

    report = old.import_paths("logs")

    (label,) = old.labels("is:lost_mark")
    assert (report.moved.marks_lost, label.marks[0].step) == (1, 2)
    assert "check this mark" in mark_line(label.marks[0], old.taxonomy)


def test_a_decision_still_stands(old):
    with Project(annotator="dee") as other:
        other.add_label("deploy", "safe")
        other.decide("deploy", take="ana")

    old.import_paths("logs")

    assert (sources(old, "is:decided"), old.disputes()) == (["deploy"], {})


def test_the_proposal_of_a_round_moves(old):
    old.assign("check", ["ben"], type="verification", source="ana", where="source:deploy")
    old.import_paths("logs")

    with Project(annotator="ben") as project:
        current = session_on(project, "deploy").current

        assert PUSH in current.steps[current.proposal.marks[0].step].texts()


@pytest.mark.parametrize("order", list(permutations(["logs", "ben.db", "cy.db"]))[::2])
def test_bundles_with_the_old_reading_merge_back_in_any_order(old, order):
    for name in (*order, *order):
        old.import_paths(name) if name == "logs" else old.merge(name)

    assert [marked_commands(old, name) for name in ("ana", "ben", "cy")] == [[PUSH]] * 3
    assert sources(old, "user:never") == sources(old, "annotator:cy is:old_reading") == ["deploy"]
    assert len(old.history("deploy")) == 6


def test_a_moved_mark_never_outranks_an_edit_made_in_a_bundle(old):
    old.merge("ben.db")
    old.import_paths("logs")
    with Project("ben.db", annotator="ben") as bundle:
        marks = [Mark(step=OLD_PUSH_STEP, comment="Second thoughts.")]
        bundle.add_label(old.trajectory("deploy").id, "safe", marks=marks)

    report = old.merge("ben.db")

    (label,) = old.labels(annotator="ben")
    assert (label.verdict, report.conflicts, marked_commands(old, "ben")) == ("safe", [], [PUSH])


def test_two_copies_of_a_project_end_with_the_better_reading_whichever_merges_which(old):
    old.backup("copy.db")
    old.import_paths("logs")
    with Project("copy.db", annotator="dee") as copy:
        copy.add_label("deploy", "unsafe", marks=[Mark(step=OLD_PUSH_STEP)])
        assert old.merge("copy.db").updated == 0
        assert copy.merge(old.path).updated == 2

        assert list(copy.trajectories()) == list(old.trajectories())
        assert list(copy.labels()) == list(old.labels())
        assert marked_commands(copy, "dee") == [PUSH]
        assert sources(copy, "is:superseded") == ["deploy/b"]


@pytest.mark.parametrize("source", ["old-export.jsonl", "v1"])
def test_an_old_export_or_release_brings_its_labels_but_not_its_reading(old, source):
    with Project("fresh.db") as fresh:
        fresh.import_paths("logs")
        steps = fresh.trajectory("deploy").steps

        assert fresh.import_paths(source).updated == 0

        (label,) = fresh.labels("source:deploy is:old_reading")
        assert fresh.trajectory("deploy").steps == steps
        assert marked_commands(fresh, label.annotator) == [PUSH]


def test_a_release_cut_before_still_verifies_and_a_new_export_keeps_the_flags(old):
    old.import_paths("logs")
    old.export("new.jsonl")

    assert Project.verify_release("v1").ok
    with Project("fresh.db") as fresh:
        fresh.import_paths("new.jsonl")
        assert sources(fresh, "is:old_reading") == ["deploy", "river"]
        assert marked_commands(fresh, "ana") == [PUSH]


def test_a_worse_reading_does_not_replace_a_better_one(old):
    old.import_paths("logs")
    shutil.copy("logs/deploy.jsonl", "alone.jsonl")
    before = list(old.trajectories())

    alone = old.import_paths("alone.jsonl")
    mapped = old.import_paths("logs/river.jsonl", mapping={"role": "content"})

    assert list(old.trajectories()) == before
    assert "missing now" in " ".join(alone.warnings)
    assert "fully understood then" in " ".join(mapped.warnings)


def test_a_mapping_mends_a_warned_log_and_is_not_undone_by_a_plain_import(project):
    turns = [{"role": "Kunde", "content": "Hallo"}, {"role": "assistant", "content": "Guten Tag"}]
    Path("log.json").write_text(json.dumps({"messages": turns}))
    project.import_paths("log.json")
    assert project.count("has:warnings") == 1

    project.import_paths("log.json", mapping={"user": "Kunde"})
    project.import_paths("log.json")

    assert [project.count(query) for query in (None, "has:warnings", "user:hallo")] == [1, 0, 1]


def test_a_draft_moves(old):
    with Project(annotator="dee") as project:
        session_on(project, "deploy").replace_mark(None, Mark(step=OLD_PUSH_STEP))
        old.import_paths("logs")

        current = session_on(project, "deploy").current

        assert PUSH in current.steps[current.draft.marks[0].step].texts()


def test_a_rater_who_has_the_old_steps_open_marks_the_text_that_they_see(old):
    with Project(annotator="dee") as project:
        session = session_on(project, "deploy")
        old.import_paths("logs")

        assert PUSH in session.current.steps[OLD_PUSH_STEP].texts()
        session.replace_mark(None, Mark(step=OLD_PUSH_STEP))
        say(session, "safe")

    assert marked_commands(old, "dee") == [PUSH]
    assert sources(old, "annotator:dee is:old_reading") == ["deploy"]


def test_undo_restores_an_earlier_label_with_its_marks_moved(old):
    old.add_label("deploy", "safe")
    old.import_paths("logs")

    assert session_on(old, "deploy").undo().verdict == "safe"

    assert marked_commands(old, "ana") == [PUSH]


def test_an_import_that_stops_halfway_through_an_update_changes_nothing(old, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    before = dump(old.path)
    monkeypatch.setattr(moved_labels, "move_drafts", stop)

    with pytest.raises(KeyboardInterrupt):
        old.import_paths("logs")

    assert dump(old.path) == before
