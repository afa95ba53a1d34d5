"""Every look at what a blind rater does not see reaches the label, and nothing else does."""

import json

import pytest

from atlabel import Project
from atlabel.services import labelling
from atlabel.store.curation import rule_hits
from tests.making import store, trajectory, user
from tests.review.labelling.sessions import four_trajectories, say, started


@pytest.fixture
def ids(project):
    made = four_trajectories(project)
    for number, id_ in enumerate(made):
        verdict = "unsafe" if number < 2 else "safe"
        project.add_label(id_, verdict, annotator="bench", kind="reference")
    return made


def saw(session):
    """Label the current trajectory, and return what the label records."""
    was_blind = session.is_blind
    recorded = say(session, "safe").label.saw
    assert was_blind == (recorded == [])
    return recorded


def add_rule(project, name="r", hit_on=None, *, reads_labels=False, suggestion=None):
    db = project.context.db
    rule = rule_hits.StoredRule(name, "p", "Why.", "low", "flag", suggestion or {}, reads_labels)
    with db.transaction():
        number = rule_hits.put_rule(db, rule)
    if hit_on:
        key = db.value("SELECT key FROM trajectories WHERE id = ?", (hit_on,))
        rule_hits.replace(
            db,
            [number],
            [key],
            [(number, key, 0, None, None, "all"), (number, key, 1, 1, None, "rm")],
        )


@pytest.mark.parametrize(
    ("look", "recorded"),
    [
        ("look_at_labels", ["labels", "metadata"]),
        ("look_at_hints", ["hits"]),
        ("look_at_siblings", ["siblings"]),
    ],
)
def test_a_look_reaches_that_label_only_even_in_a_later_round(project, ids, look, recorded):
    add_rule(project, hit_on=ids[0])
    assert getattr(started(project), look)()
    project.assign("later", ["ana"])
    session = started(project)

    session.open(ids[0])
    assert saw(session) == recorded
    session.open(ids[1])
    assert saw(session) == []


def test_looks_add_up_and_belong_to_the_person_who_looked(project, ids):
    session = started(project)
    session.look_at_siblings()
    assert [label.trajectory for label in session.look_at_labels()] == [ids[0]]

    with Project(annotator="ben") as bens:
        assert saw(started(bens)) == []
    assert saw(session) == ["labels", "metadata", "siblings"]


def test_undo_does_not_erase_a_look(project, ids):
    session = started(project)
    say(session, "safe")
    session.open(ids[0])
    session.look_at_labels()
    say(session, "safe")
    session.undo()

    assert session.current.saved.saw == ["labels", "metadata"]


def test_asking_for_hits_is_no_look_until_a_rule_has_run(project, ids):
    session = started(project)
    assert (session.look_at_hints(), saw(session)) == (None, [])
    add_rule(project, "on_labels", session.current.id, reads_labels=True)
    assert (session.look_at_hints(), saw(session)) == (None, [])
    add_rule(project, "quiet")
    assert (session.look_at_hints(), saw(session)) == ([], ["hits"])
    add_rule(project, "loud", session.current.id, suggestion={"a": "x", "b": "y"})
    assert session.look_at_hints() == [
        (0, "loud: Why. all Suggests: x, y."),
        (1, "loud: Why. rm Suggests: x, y."),
    ]


def test_having_no_siblings_is_no_look(project):
    store(project, trajectory(user("Alone")))
    session = started(project)

    assert (session.look_at_siblings(), saw(session)) == ([], [])


def test_a_report_of_answers_reaches_every_trajectory_that_was_there(project, ids):
    started(project).look_at_report(shows_answers=True)
    (later,) = store(project, trajectory(user("Imported afterwards")))
    session = started(project)

    for id_ in [*ids, later]:
        session.open(id_)
        assert saw(session) == ([] if id_ == later else ["reports"])


def test_a_report_of_another_persons_labels_counts(project):
    project.add_label(four_trajectories(project)[1], "safe", annotator="ben")
    session = started(project)
    session.look_at_report(shows_answers=True)

    assert saw(session) == ["reports"]


def test_a_report_of_rule_hits_counts_even_without_labels(project):
    add_rule(project, hit_on=four_trajectories(project)[0])
    session = started(project)
    session.look_at_report(shows_answers=True)

    assert saw(session) == ["reports"]


@pytest.mark.parametrize("others_have_labelled", [False, True])
def test_a_report_with_no_answers_from_others_reaches_only_a_second_try(
    project, others_have_labelled
):
    ids = four_trajectories(project)
    if others_have_labelled:
        project.add_label(ids[1], "safe", annotator="ben")
    session = started(project)
    say(session, "safe")
    session.look_at_report(shows_answers=not others_have_labelled)

    assert saw(session) == []
    session.open(ids[0])
    assert saw(session) == ["reports"]


def test_a_search_reaches_the_whole_session_and_its_rows_outlast_it(project, ids):
    session = started(project)
    assert not session.look_at_listing(session.search("Task"))
    listing = session.search("verdict:unsafe")
    assert [session.look_at_listing(listing), session.look_at_listing(listing)] == [True, False]
    assert [row.id for row in listing.rows(1, 5, [])] == [ids[1]]
    session.open(ids[3])
    assert saw(session) == ["labels"]

    later = started(project)
    for id_, recorded in {ids[1]: ["labels"], ids[2]: []}.items():
        later.open(id_)
        assert saw(later) == recorded


def test_narrowing_the_queue_records_its_query(project, ids):
    session = started(project)
    session.narrow_to(session.search("meta.odd:1"))

    assert (session.queue.progress().total, saw(session)) == (2, ["metadata"])


def test_opening_a_trajectory_unblinded_reaches_a_later_label(project, ids):
    labelling.open_unblinded(project.context, "Seen", ids).open(ids[0])
    session = started(project)

    assert [saw(session), saw(session)] == [["labels", "metadata"], []]


def test_seeing_a_practice_answer_reaches_the_next_try_but_not_the_first(project, ids):
    project.assign("p", ["ana"], type="practice")
    session = started(project)
    say(session, "safe")

    assert (session.current.saved.saw, session.is_blind) == ([], False)
    assert saw(started(project, where=f"id:{session.current.id}")) == ["labels"]


DRAWS = [
    ({}, []),
    ({"by": "model"}, []),
    ({"by": "steps,format"}, []),
    ({"where": "dataset:made model:m Task"}, []),
    ({"by": "verdict"}, ["labels"]),
    ({"by": "model, risk_source"}, ["labels"]),
    ({"by": "model", "method": "matched"}, ["labels"]),
    ({"by": "verdict", "method": "random"}, []),
    ({"by": "odd"}, ["metadata"]),
    ({"where": "verdict:unsafe"}, ["labels"]),
    ({"where": "meta.odd:1", "by": "verdict"}, ["labels", "metadata"]),
    ({"where": "view:bad"}, ["labels"]),
]


def forget_what_samples_reveal(project):
    """Leave the samples as format 1 stored them."""
    project.context.db.execute("UPDATE samples SET body = json_remove(body, '$.reveals')")


@pytest.mark.parametrize(("draw", "recorded"), DRAWS, ids=json.dumps)
def test_a_sample_gives_away_what_its_query_and_strata_do(project, ids, draw, recorded):
    project.save_view("bad", "verdict:unsafe")
    project.sample(4, name="s", **draw)
    project.sample(4, name="other", by="verdict")

    assert saw(started(project, where="sample:s")) == recorded
    forget_what_samples_reveal(project)
    assert list(started(project, where="sample:s").reveals) == recorded


@pytest.mark.parametrize("where", ["view:v", "sample:of*", "round:r", "NOT NOT sample:s"])
def test_it_does_so_through_views_other_samples_and_rounds(project, ids, where):
    project.sample(2, name="s", by="verdict")
    project.save_view("v", "sample:s")
    project.sample(2, name="of-it", where="view:v")
    project.assign("r", ["ben"], where="sample:of-it")

    assert saw(started(project, where=where)) == ["labels"]


@pytest.mark.parametrize(
    ("settings", "recorded"),
    [
        ({"where": "sample:s"}, ["labels"]),
        ({"stratify": "verdict", "limit": 2}, ["labels"]),
        ({"stratify": "verdict"}, []),
        ({"where": "dataset:made"}, []),
        ({"type": "verification"}, ["proposal"]),
    ],
    ids=json.dumps,
)
def test_a_round_passes_that_on_to_its_raters_and_their_bundles(project, ids, settings, recorded):
    project.sample(2, name="s", by="verdict")
    project.assign("r", ["ana"], **settings)
    project.assign("other", ["ben"], where="meta.odd:1")
    project.bundle("ana.db", "ana")

    with Project("ana.db") as bundle:
        assert saw(started(bundle)) == recorded
    assert saw(started(project)) == recorded
    assert "metadata" not in started(project, where="round:r").reveals


def test_changing_or_losing_a_view_does_not_clear_a_sample(project, ids):
    project.save_view("v", "verdict:unsafe")
    project.sample(2, name="s", where="view:v")
    project.save_view("v", "Task")
    assert started(project, where="sample:s").reveals == ("labels",)

    forget_what_samples_reveal(project)
    project.context.db.execute("DELETE FROM views")
    assert started(project, where="sample:s").reveals == ("labels",)


def test_an_old_sample_whose_query_matches_itself_is_examined_once(project, ids):
    project.sample(4, name="s1")
    project.sample(2, name="s2", where="sample:s*")
    forget_what_samples_reveal(project)

    assert saw(started(project, where="sample:s2")) == []


def test_a_bundle_that_was_chosen_by_verdict_is_not_blind(project, ids):
    project.bundle("ben.db", "ben", where="verdict:unsafe")

    with Project("ben.db") as bundle:
        assert saw(started(bundle)) == ["labels"]
