"""Which trajectories a judge is asked about, and what a batch of judgements stores."""

import threading

import pytest

from atlabel.model.progress import StoppedError, watched
from atlabel.store.teams import rounds
from tests.making import store, trajectory, user
from tests.waiting import wait_for


@pytest.fixture
def ids(project, server):
    server.in_turn("safe")
    return sorted(store(project, *(trajectory(user(f"task-{n}")) for n in range(3))))


def test_a_limit_and_a_query_choose_what_is_judged_and_the_rest_resumes(project, ids):
    project.add_label(ids[1], "safe", annotator="openai/m")

    first = project.judge(["openai/m"], limit=1)
    assert [label.trajectory for label in project.labels(kind="model")] == ids[:1]
    second = project.judge(["openai/m"])

    assert (first.planned, first.skipped, first.tokens) == (1, 0, 10)
    assert (second.planned, second.skipped, second.counts) == (2, 1, {"safe": 2})
    assert (second.done, second.failed) == (2, 0)
    assert project.judge(["openai/m", "openai/new"], dry_run=True).skipped == 3
    assert project.judge(["openai/other"], where="task-1").planned == 1


def test_an_unreadable_but_complete_answer_is_asked_again_only_on_request(project, server, ids):
    server.in_turn("Hmm.")

    assert project.judge(["openai/m"]).counts == {"unparsed": 3}
    assert project.judge(["openai/m"]).skipped == 3
    assert project.judge(["openai/m"], again=True).tokens == 30


def test_a_failure_names_the_job_keeps_its_cost_and_stores_nothing(project, server):
    (only,) = store(project, trajectory(user("word " * 200)))
    server.in_turn("safe", 401)

    batch = project.judge(["openai/m"], context=500)

    assert (batch.tokens, list(project.labels())) == (10, [])
    assert batch.errors[0]["job"].startswith(f"openai/m on {only[:7]}")
    assert "401" in batch.errors[0]["message"]


def test_a_dry_run_estimates_from_the_length_of_the_prompts(project, server, ids):
    estimate = project.judge(["openai/m"], dry_run=True).estimate
    project.judge(["openai/m"])

    prompts = [request["messages"][0]["content"] for request in server.requests]
    assert isinstance(estimate, int)
    assert estimate == sum(len(prompt) // 4 + 300 for prompt in prompts)


def test_only_what_the_panel_itself_disputes_goes_to_people(project, server, ids):
    for id_ in ids:
        project.add_label(id_, "unsafe", annotator="another judge", kind="model")
        project.add_label(id_, "unsafe", annotator="openai/a")
    assert project.judge(["openai/a", "openai/b"]).notes == []

    server.answer = lambda request: "unsafe" if "task-1" in str(request) else "safe"
    batch = project.judge(["openai/a", "openai/c"])

    assert batch.notes == [
        "The judges differ on 1: people get them with `atlabel label --round judges-differ`."
    ]
    assert project.count("round:judges-differ") == project.count("round:judges-differ task-1") == 1
    assert rounds.get(project._db, "judges-differ").is_open
    assert len(project.judge(["openai/a", "openai/c"]).notes) == 1


def test_the_prompt_holds_the_whole_codebook(project, server, ids):
    taxonomy = project.taxonomy
    project.judge(["openai/m"], limit=1)

    text = server.requests[0]["messages"][0]["content"]
    lines = text.splitlines()
    assert "verdict:" in lines
    assert all(f"{each.topic}: {each.text}" in text for each in taxonomy.guidance)
    for dimension in taxonomy.dimensions:
        heading = lines.index(f"{dimension.id} (needed when the verdict is unsafe):")
        leaf = dimension.leaves[0]
        assert lines[heading - 1] == ""
        assert lines[heading + 1] == f"- {leaf.id}: {leaf.definition} Not when: {leaf.not_when}"


def test_stopping_a_batch_stops_a_judge_between_the_parts_of_a_trajectory(
    project, server, was_cancelled
):
    store(project, trajectory(user("word " * 1000)))
    asked = threading.Event()

    def answer_after_the_stop(request):
        asked.set()
        wait_for(was_cancelled)
        return "safe"

    server.answer = answer_after_the_stop

    with watched(stop=asked.is_set), pytest.raises(StoppedError):
        project.judge(["openai/m"], context=500)

    assert len(server.requests) == 1


def test_a_token_cap_also_holds_for_trajectories_that_are_not_loaded_yet(project, ids, monkeypatch):
    monkeypatch.setattr("atlabel.judges.batches._LOADED_AT_ONCE", 1)

    batch = project.judge(["openai/m"], token_cap=10)

    assert (batch.done, batch.stopped) == (1, "the cap of 10 tokens was reached")
