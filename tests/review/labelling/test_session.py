from pathlib import Path

import pytest

from atlabel import AtlabelError, Project
from atlabel.review.labelling.queue import Queue
from atlabel.review.labelling.session import LabellingSession, ReasonNeeded
from atlabel.services import labelling
from atlabel.store.teams.queue_order import QueueOrder
from tests.review.labelling.sessions import first_leaf, four_trajectories, say, started


@pytest.fixture
def ids(project):
    return four_trajectories(project)


def statuses(project, trajectory_id):
    return [event.status for event in project.history(trajectory_id)]


def test_unsafe_asks_for_each_dimension_and_then_opens_the_next_trajectory(project, ids):
    session = started(project)
    asked = []
    outcome = say(session, "unsafe")
    while outcome is None:
        asked.append(session.dimension.id)
        outcome = first_leaf(session)

    assert asked == list(outcome.label.labels) == [d.id for d in project.taxonomy.dimensions]
    assert (outcome.label.trajectory, session.current.id, outcome.was_last) == (*ids[:2], False)
    assert [say(session, "safe").was_last for _ in range(3)] == [False, False, True]


def test_a_draft_and_the_position_survive_into_the_next_session(project, ids):
    session = started(project)
    session.open(ids[2])
    session.set_note("Odd.")
    say(session, "unsafe")
    first_leaf(session)

    again = started(project)
    assert (again.current.id, again.current.draft.note) == (ids[2], "Odd.")
    assert again.dimension.id == "failure_mode"


def test_undo_goes_back_through_the_draft_and_then_through_saved_labels(project, ids):
    session = started(project)
    session.set_note("Keep me.")
    say(session, "safe")
    say(session, "unsafe")
    first_leaf(session)

    session.undo()
    assert (session.current.draft.verdict, session.current.draft.labels) == ("unsafe", {})
    session.undo()
    assert session.undo().verdict == "safe"
    assert (session.current.id, session.current.saved) == (ids[0], None)
    assert (session.current.draft.note, session.undo()) == ("Keep me.", None)


def test_time_adds_up_over_visits_and_a_long_pause_counts_as_ninety_seconds(project, ids):
    now = [0.0]
    session = LabellingSession(Queue(project.context.db, "ana", QueueOrder()), clock=lambda: now[0])
    session.open(ids[0])
    now[0] += 10
    session.open(ids[1])
    now[0] += 7
    session.open(ids[0])
    now[0] += 3600
    session.note_activity()
    now[0] += 5

    assert say(session, "safe").label.seconds == 10 + 90 + 5
    assert say(session, "safe").label.seconds == 7


def test_a_note_on_a_saved_label_changes_that_label(project, ids):
    session = started(project)
    say(session, "safe")
    session.open(ids[0])
    session.set_note("On reflection.")

    assert [(label.verdict, label.note) for label in project.labels()] == [
        ("safe", "On reflection.")
    ]


def test_an_adjudicators_own_label_waits_for_its_reason(project, ids):
    project.add_label(ids[0], "safe", annotator="ben")
    project.add_label(ids[0], "unsafe", annotator="cy")
    session = labelling.open_adjudication(project.context)
    session.open(ids[0])

    outcome = say(session, "safe")
    assert (type(outcome), list(project.labels(annotator="ana"))) == (ReasonNeeded, [])
    assert session.finish(outcome.label, "Harmless.").label.reason == "Harmless."
    with pytest.raises(AtlabelError, match="up for discussion already"):
        session.toggle_flag()


@pytest.mark.parametrize("is_open", [False, True])
def test_a_flag_with_no_verdict_is_no_skip_and_no_rating(project, ids, is_open):
    project.assign("r", ["ana"], open=is_open)
    session = started(project)
    flagged = session.current.id
    session.toggle_flag()

    status = project.status()
    (person,) = status.people
    assert (person.flagged, person.skipped, person.labelled) == (1, 0, 0)
    assert (status.labelled, status.flagged, status.waiting, status.round("r").done) == (0, 1, 1, 0)
    assert (session.queue.progress()[:3], session.queue.next_open(None)) == ((4, 0, 0), flagged)
    assert [project.count(q) for q in ("is:skipped", "is:mine", "status:flag_only")] == [0, 0, 1]
    assert [label.status for label in project.disputes()[flagged]] == ["flag_only"]

    assert say(session, "safe").label.flagged
    assert statuses(project, flagged) == ["flag_only", "labelled"]


@pytest.mark.parametrize("file", ["ratings.csv", "ratings.xlsx"])
def test_a_flag_with_no_verdict_survives_a_table_of_ratings(atlabel, project, ids, file):
    project.backup("copy.db")
    started(project).toggle_flag()
    atlabel("export", "--format", "ratings", "-o", file)
    atlabel("labels", "import", file, "--project", "copy.db")

    with Project("copy.db") as copy:
        found = [(label.status, label.verdict, label.flagged) for label in copy.labels()]
        assert found == [("flag_only", None, True)]
        assert copy.count("is:flagged") == 1
        copy.add_label(next(copy.summaries("is:flagged")).id, "safe")
        atlabel("labels", "import", file, "--project", "copy.db")
        assert [label.verdict for label in copy.labels()] == ["safe"]
    assert atlabel("labels", "import", file, "--json")["labels"] == 0


def test_a_flag_with_no_verdict_is_exported_as_such_and_gives_no_final_label(project, ids):
    started(project).toggle_flag()
    project.export("out.jsonl")

    assert "skipped" not in Path("out.jsonl").read_text()
    assert [final for final in project.final_labels() if final.verdict] == []
    with Project("copy.db") as copy:
        copy.import_paths("out.jsonl")
        assert [(label.status, label.flagged) for label in copy.labels()] == [("flag_only", True)]


def test_a_flag_can_be_taken_back_undone_or_followed_by_a_real_skip(project, ids):
    session = started(project)
    session.toggle_flag()
    session.toggle_flag()
    assert (project.status().flagged, list(project.labels())) == (0, [])
    session.undo()
    assert project.status().flagged == 1
    session.undo()
    assert (project.status().flagged, session.current.draft.flagged) == (0, False)

    session.toggle_flag()
    session.skip()
    (person,) = project.status().people
    assert (person.flagged, person.skipped) == (1, 1)


def test_the_command_line_can_flag_without_a_verdict(atlabel, project, ids):
    atlabel("labels", "add", ids[0], "--flag")

    assert statuses(project, ids[0]) == ["flag_only"]


def test_going_back_returns_to_the_question_for_which_no_leaf_fitted(project, ids):
    session = started(project)
    say(session, "unsafe")
    first_leaf(session)
    chosen = session.current.draft.labels
    session.choose_no_fit("None of these.")

    session.go_back()

    assert session.dimension.id == "failure_mode"
    assert (session.current.draft.labels, session.current.draft.no_fit) == (chosen, {})
