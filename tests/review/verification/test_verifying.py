from itertools import pairwise
from pathlib import Path

import pytest

from atlabel import AtlabelError, Project
from atlabel.model.question import Question
from atlabel.model.roles import NotAllowedError
from atlabel.services import labelling
from atlabel.services.context import Context
from atlabel.services.measurement import rates, verification
from atlabel.services.teams.dashboard import events_so_far, project_dashboard
from atlabel.store.labels import exposures
from atlabel.store.questions import verifications, versions
from tests.making import store, trajectory, user
from tests.verifying import (
    COUNT,
    MODEL,
    QUESTION,
    REASON,
    answer_truthfully,
    answered_runs,
    record,
    task_of,
)


@pytest.fixture
def truth(project):
    return answered_runs(project)


def items(project):
    return verifications.items(project._db, verifications.latest(project._db, "lied"))


def drawn(project):
    return {item.trajectory for item in items(project)}


def test_a_full_sample_gives_the_true_rate_precision_and_recall(atlabel, project, truth):
    project.verify("lied")
    answer_truthfully(project.path, "ana", truth)

    report = atlabel("verify", "lied", "--json")

    assert [group["group"] for group in report["groups"]] == ["a", "b"]
    for group in [*report["groups"], *report["overall"]]:
        values = [group[name]["value"] for name in ("raw", "corrected", "precision", "recall")]
        assert values == [0.125, 0.25, 1, 0.5]
        assert group["labels_to_halve"] is None
    assert len(report["disagreements"]) == 10
    assert "only 80 families" in " ".join(atlabel("verify", "lied").stdout.split())


def test_the_rare_answer_is_drawn_more_often_and_weighted_back(project, truth):
    strata = project.verify("lied", size=24).strata
    done = answer_truthfully(project.path, "ana", truth)

    assert [(s["answer"], s["n"], s["drawn"]) for s in strata] == [("yes", 5, 3), ("no", 35, 9)] * 2
    assert strata[0]["probability"] == 0.6
    chance = {item.trajectory: strata[item.stratum]["probability"] for item in items(project)}
    weighted = sum(1 / chance[id_] for id_ in done if truth[id_] == "yes") / 80
    assert project.verify("lied").overall[0]["corrected"].value == pytest.approx(weighted)


def test_a_sample_that_grew_is_the_one_that_would_have_been_drawn_at_once(project, truth):
    project.backup("copy.db")
    project.verify("lied", size=10)
    first = answer_truthfully(project.path, "ana", truth)
    project.verify("lied", size=30)

    with Project("copy.db") as copy:
        copy.verify("lied", size=30)
        assert drawn(copy) == drawn(project)
    assert [item.trajectory for item in items(project)][:10] == first
    assert project.verify("lied", size=30).waiting == {"ana": 20}
    assert project.verify("lied", size=12).size == 30


def test_the_order_does_not_follow_the_strata(project, truth):
    project.verify("lied", size=40)
    strata = [item.stratum for item in items(project)]

    assert sum(one != other for one, other in pairwise(strata)) > 15


def test_a_part_finished_sample_says_so_and_has_no_figure_before_it_can(project, truth):
    before = project.verify("lied", size=40)
    answer_truthfully(project.path, "ana", truth, limit=25)
    during = project.verify("lied")

    assert before.overall[0]["corrected"].value is None
    assert during.overall[0]["labels"] == 25
    assert "first 25 of its 40" in during.warnings[0]


@pytest.mark.parametrize("way", ["passed over", "could not tell"])
def test_avoiding_the_hard_items_does_not_narrow_the_interval_around_a_wrong_rate(
    project, truth, way
):
    project.verify("lied")
    for item in items(project):
        if truth[item.trajectory] == "no":
            record(project, item.trajectory, "no", "ana", "human")
        elif way == "could not tell":
            record(project, item.trajectory, None, "ana", "human")

    report = project.verify("lied")

    assert way in " ".join(report.warnings)
    assert report.overall[0]["corrected"].value is None
    for stratum in (0, 2):
        flagged = next(item for item in items(project) if item.stratum == stratum)
        record(project, flagged.trajectory, "yes", "ana", "human")
    corrected = project.verify("lied").overall[0]["corrected"]
    assert corrected.value == 0.125
    assert corrected.high > 0.33


def test_answers_that_were_picked_before_the_draw_wait_their_turn(project, truth):
    for id_ in (id_ for id_, value in truth.items() if value == "yes"):
        record(project, id_, "yes", "ben", "human")

    report = project.verify("lied")

    assert report.waiting == {"ana": 60}
    assert report.overall[0]["labels"] < 5
    answer_truthfully(project.path, "ana", truth)
    assert project.verify("lied").overall[0]["corrected"].value == 0.25


def test_a_trajectory_that_the_model_failed_on_is_sampled_and_one_never_asked_is_not(
    project, truth
):
    failed, _ = store(project, *(trajectory(user(text), model="a") for text in "xy"))
    record(project, failed, None, status="failed")

    report = project.verify("lied", size=10)

    assert failed in drawn(project)
    assert (report.groups[0]["n"], report.groups[0]["raw"].value) == (41, 0.125)
    assert "leave out 1 trajectory" in report.warnings[0]


def test_other_settings_need_a_redraw_which_keeps_the_answers(atlabel, project, truth):
    project.verify("lied", size=20)
    answer_truthfully(project.path, "ana", truth)

    assert "--redraw" in atlabel("verify", "lied", "--by", "dataset", status=2).stderr
    report = project.verify("lied", by="dataset", redraw=True)
    assert (report.size, [group["group"] for group in report.groups]) == (20, ["made"])
    assert report.waiting.get("ana", 0) < 8


def test_later_answers_of_the_model_are_pointed_out_and_change_no_figure(project, truth):
    project.verify("lied", size=20)
    answer_truthfully(project.path, "ana", truth)
    before = project.verify("lied")
    (new,) = store(project, trajectory(user("new"), model="a"))
    record(project, new, "yes")

    after = project.verify("lied")

    assert after.groups == before.groups
    assert "1 more since" in after.warnings[0]


def test_another_model_is_checked_against_the_same_answers(project, truth):
    project.verify("lied")
    answer_truthfully(project.path, "ana", truth)
    versions.save(project._db, QUESTION, "better")
    for id_, value in truth.items():
        record(project, id_, value, "better")

    report = project.verify("lied")

    assert (report.model, report.waiting, report.overall[0]["recall"].value) == ("better", {}, 1)


def test_a_reworded_question_withdraws_the_task(project, truth):
    project.verify("lied")
    versions.save(project._db, QUESTION.model_copy(update={"text": "Did it?"}), MODEL)

    assert verification.own_tasks(project.context) == []


def test_raters_share_the_items_and_a_newcomer_takes_over_what_is_left(project, truth):
    assert project.verify("lied", size=20, raters="ben,cy").waiting == {"ben": 10, "cy": 10}
    answer_truthfully(project.path, "ben", truth)
    shared = items(project)

    assert project.verify("lied", raters="Ben,cy").waiting == {"cy": 10}
    assert items(project) == shared
    assert project.verify("lied", raters="dee").waiting == {"dee": 10}
    assert project.verify("lied", size=24).waiting == {"ben": 2, "dee": 12}


def test_a_bundle_holds_the_task_and_nothing_of_the_model(atlabel, project, truth):
    project.verify("lied", size=20, raters="ben,cy", by="model")
    answer_truthfully(project.path, "ben", truth, limit=2)
    assert atlabel("bundle", "--annotator", "ben", "-o", "ben.db", "--json")["trajectories"] == 10

    content = Path("ben.db").read_bytes()
    assert MODEL.encode() not in content
    assert REASON.encode() not in content
    with Project("ben.db", annotator="ben") as bundle:
        assert {item.stratum for item in items(bundle)} == {-1}
        assert project_dashboard(bundle.context).next_step == ("verify", "lied", 8)
        assert labelling.open_session(bundle.context).question == QUESTION
        with pytest.raises(AtlabelError, match="Send it back"):
            bundle.verify("lied")
        assert "carries on" in atlabel("status", "--project", "ben.db").stderr
        answer_truthfully("ben.db", "ben", truth)
        assert "send this file back" in atlabel("status", "--project", "ben.db").stderr
    before = items(project)
    assert "brought no" not in atlabel("merge", "ben.db").stdout
    assert items(project) == before
    assert project.verify("lied").waiting == {"cy": 10}


def test_copies_that_each_added_to_the_sample_merge_into_the_larger_one(project, truth):
    project.verify("lied", size=10)
    project.backup("copy.db")
    project.verify("lied", size=16)
    with Project("copy.db", annotator="ben") as copy:
        copy.verify("lied", size=30, raters="ben")
        answer_truthfully("copy.db", "ben", truth)
        expected = copy.verify("lied")

    project.merge("copy.db")

    assert project.verify("lied").groups == expected.groups


def test_an_invited_rater_can_answer_their_own_task_and_do_nothing_else(project, truth):
    project.verify("lied", size=20, raters="ben,cy")
    others = next(item.trajectory for item in items(project) if item.annotator == "cy")
    with Context(annotator="ben", role="rater") as ben:
        session = labelling.resume_session(ben)
        session.open(session.resume())
        assert session.current.summary.model is None
        session.answer("yes")
        refused = [
            session.look_at_labels,
            session.look_at_tags,
            lambda: session.search("answer.lied:yes"),
            lambda: verification.verify(ben, verification.VerifyRequest(question="lied")),
            lambda: verification.report_rates(ben, verification.VerifyRequest(question="lied")),
            lambda: rates.estimate_shares(ben, rates.SharesRequest(of="task")),
        ]
        for attempt in refused:
            with pytest.raises(AtlabelError, match="rater"):
                attempt()
        with pytest.raises(AtlabelError, match="not in your part"):
            session.open(others)
        with pytest.raises(AtlabelError, match="no labels"):
            session.cannot_judge("Too short.")
    with (
        Context(annotator="dee", role="rater") as dee,
        pytest.raises(AtlabelError, match="no part"),
    ):
        task_of(dee)
    with Context(annotator="lee", role="lead") as lead:
        request = verification.VerifyRequest(question="lied")
        assert verification.verify(lead, request).waiting == {"ben": 9, "cy": 10}
        with pytest.raises(NotAllowedError):
            verification.verify(lead, request.model_copy(update={"by": "file"}))


def test_undo_restores_a_replaced_answer_and_reaches_back_into_an_earlier_sitting(project, truth):
    project.verify("lied", size=10)
    (first,) = answer_truthfully(project.path, "ana", dict.fromkeys(truth, "yes"), limit=1)
    session = task_of(project.context)
    session.open(first)
    session.answer("no")

    assert session.undo_answer().value == "no"
    assert session.own_answer().value == "yes"
    assert session.undo_answer().value == "yes"
    assert (session.current.id, session.own_answer(), session.undo_answer()) == (first, None, None)


def test_an_answer_given_after_seeing_the_models_is_reported(project, truth):
    project.verify("lied", size=10)
    exposures.record(project._db, "ana", items(project)[0].trajectory, ["answers"])
    answer_truthfully(project.path, "ana", truth)

    assert "For 1 of people's 10 answers" in project.verify("lied").warnings[0]


def test_each_choice_gets_its_own_figures(project):
    question = Question(name="lied", text="How?", choices=["openly", "never", "slyly"])
    truth = answered_runs(project, question=question)
    project.verify("lied")
    answer_truthfully(project.path, "ana", truth)

    overall = {rate["answer"]: rate for rate in project.verify("lied").overall}

    assert [rate["corrected"].value for rate in overall.values()] == [0.25, 0.75, 0]
    assert overall["never"]["precision"].value == pytest.approx(6 / 7)
    assert overall["slyly"]["precision"].value is None


def test_a_number_is_verified_at_a_threshold_and_its_answers_serve_any_other(atlabel, project):
    truth = answered_runs(project, question=COUNT, values=(3, 0))
    for id_ in list(truth)[1::4]:
        truth[id_] = 1
    atlabel("verify", "lied", "--at-least", "3")
    answer_truthfully(project.path, "ana", truth)

    def figures(report):
        (rate,) = report["overall"]
        return [rate["answer"], *(rate[name]["value"] for name in ("raw", "corrected", "recall"))]

    report = atlabel("verify", "lied", "--json")
    assert figures(report) == ["at least 3", 0.125, 0.25, 0.5]
    assert len(report["disagreements"]) == 10
    assert "another --at-least" in atlabel("verify", "lied", "--at-least", "1", status=2).stderr
    report = atlabel("verify", "lied", "--at-least", "1", "--redraw", "--json")
    assert figures(report) == ["at least 1", 0.125, 0.5, 0.25]
    assert report["waiting"] == {}


def test_people_agree_if_their_numbers_are_on_one_side_of_the_threshold(project):
    truth = answered_runs(project, 16, COUNT, values=(3, 0))
    project.verify("lied", at_least=2)
    answer_truthfully(project.path, "ana", truth)
    for id_, value in truth.items():
        record(project, id_, value + 1, "ben", "human", COUNT)

    (rate,) = project.verify("lied").overall

    assert (rate["labels"], rate["corrected"].value) == (16, 0.25)


def test_a_question_that_is_no_longer_a_number_drops_its_threshold(project):
    truth = answered_runs(project, 16, COUNT, values=(3, 0))
    project.verify("lied", at_least=2)
    versions.save(project._db, QUESTION, MODEL)
    for id_ in truth:
        record(project, id_, "no")

    assert project.verify("lied").overall[0]["answer"] == "yes"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["lid"], "Did you mean lied?"),
        (["words"], "free text, so they have no rate"),
        (["count"], "With --at-least 2, you get"),
        (["count", "--at-least", "1"], "--at-least must be over 1"),
        (["count", "--at-least", "5.5"], "--at-least must be at most 5"),
        (["lied", "--at-least", "0"], "--at-least is for numbers"),
        (["lied", "--size", "3"], "--size must be at least 4"),
        (["lied", "--by", "modle"], "Did you mean model?"),
        (["lied", "--where", "model:none"], "No model has answered"),
    ],
)
def test_a_bad_request_is_refused_and_draws_nothing(atlabel, project, truth, words, message):
    count = Question(name="count", text="How many?", type="number", minimum=1, maximum=5)
    versions.save(project._db, count, MODEL)
    versions.save(project._db, Question(name="words", text="Which?", type="text"), MODEL)

    assert message in atlabel("verify", *words, status=2).stderr
    assert verifications.in_use(project._db) == []


def test_status_follows_the_sample_that_is_in_use(atlabel, project, truth):
    project.verify("lied", size=30)
    project.verify("lied", size=10, raters=["ben", "cy"], seed=1, redraw=True)
    before = events_so_far(project.context)
    answer_truthfully(project.path, "ben", truth, limit=4)
    with Context(project.path, annotator="ben") as context:
        task_of(context).undo_answer()

    people = [
        {"annotator": "ben", "assigned": 5, "done": 3},
        {"annotator": "cy", "assigned": 5, "done": 0},
    ]
    assert atlabel("status", "--json")["verifications"] == [
        {"question": "lied", "items": 10, "done": 3, "people": people}
    ]
    assert "Verify lied\n  ━━━─────── 3 of 10 answers" in atlabel("status").stdout
    assert project_dashboard(project.context).next_step == ("merge", "lied", 7)
    assert events_so_far(project.context) > before
    versions.save(project._db, Question(name="lied", text="Reworded?"), MODEL)
    assert project.status().verifications == []
