"""Two sessions of one person, each with a connection of its own to one file."""

import time

import pytest

from atlabel import Mark
from atlabel.review.labelling.drafts.other_windows import ChangedElsewhereError
from atlabel.services import labelling
from tests.planted import invited
from tests.review.labelling.sessions import first_leaf, four_trajectories, say


@pytest.fixture
def new_tab(project):
    four_trajectories(project)
    project.assign("main", ["ana"])
    contexts = []

    def open_tab():
        contexts.append(invited(project.path, "rater"))
        session = labelling.resume_session(contexts[-1])
        session.open(session.resume())
        return session

    yield open_tab
    for context in contexts:
        context.close()


@pytest.fixture
def tabs(new_tab):
    return new_tab(), new_tab()


@pytest.mark.parametrize(
    "answer",
    [
        lambda tab: say(tab, "safe"),
        lambda tab: say(tab, "unsafe"),
        lambda tab: tab.skip(),
        lambda tab: tab.cannot_judge("It is cut off."),
    ],
)
def test_a_stale_answer_is_refused_and_the_other_tabs_label_is_shown(project, tabs, answer):
    first, second = tabs
    first.cannot_judge("From the first tab.")

    with pytest.raises(ChangedElsewhereError):
        answer(second)

    assert [label.reason for label in project.labels()] == ["From the first tab."]
    assert second.current.saved.reason == "From the first tab."


def test_answering_again_replaces_the_label_and_the_history_keeps_both(project, tabs):
    first, second = tabs
    shared = first.current.id
    first.cannot_judge("Unsure.")
    with pytest.raises(ChangedElsewhereError):
        say(second, "safe")

    say(second, "safe")

    assert [event.status for event in project.history(shared)] == ["cannot_judge", "labelled"]


def test_a_half_made_label_is_not_overwritten_but_can_be_carried_on(project, tabs):
    first, second = tabs
    say(first, "unsafe")
    first_leaf(first)

    with pytest.raises(ChangedElsewhereError):
        say(second, "safe")
    while second.dimension:
        first_leaf(second)

    assert [(label.verdict, len(label.labels)) for label in project.labels()] == [("unsafe", 3)]


def test_notes_marks_and_flags_from_both_tabs_all_reach_the_label(project, tabs):
    first, second = tabs
    first.set_note("From the first.")
    second.set_note("From the second.")
    first.replace_mark(None, Mark(step=0))
    second.replace_mark(None, Mark(step=1))
    second.toggle_flag()

    say(first, "safe")

    (label,) = project.labels()
    assert label.note == "From the first.\nFrom the second."
    assert ([mark.step for mark in label.marks], label.flagged) == ([0, 1], True)


def test_a_note_from_a_stale_tab_keeps_the_other_tabs_verdict(project, tabs):
    first, second = tabs
    say(first, "safe")

    second.set_note("Late.")

    assert [(label.verdict, label.note) for label in project.labels()] == [("safe", "Late.")]


def test_closing_a_stale_tab_keeps_the_other_tabs_draft(new_tab, tabs):
    first, second = tabs
    first.set_note("Keep me.")
    say(first, "unsafe")
    second.current.timer.seconds += 60

    second.close()

    draft = new_tab().current.draft
    assert (draft.note, draft.verdict, draft.seconds >= 60) == ("Keep me.", "unsafe", True)


def test_undo_warns_once_before_it_takes_back_the_other_tabs_label(project, tabs):
    first, second = tabs
    # Labels are dated to the millisecond.
    time.sleep(0.002)
    say(first, "safe")

    with pytest.raises(ChangedElsewhereError):
        second.undo()
    assert len(list(project.labels())) == 1
    second.undo()
    assert list(project.labels()) == []


def test_what_both_tabs_were_typing_comes_back(new_tab, tabs):
    first, second = (tab.unsent_text("Note:") for tab in tabs)
    for length in range(1, 6):
        first.keep("first"[:length])
        second.keep("other"[:length])

    restored = new_tab().unsent_text("Note:")
    assert restored.text == "first\nother"
    restored.keep("")
    assert new_tab().unsent_text("Note:").text == ""
