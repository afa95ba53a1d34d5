import json
import random
from collections import Counter
from pathlib import Path
from statistics import mean

import pytest

from atlabel import AtlabelError
from atlabel.synth.pool import load_pool
from atlabel.synth.shapes import draw_shape


def test_the_pool_has_150_tools_in_15_domains_and_takes_mcp_lists(project):
    pool = load_pool(project._db, [])
    Path("mcp.json").write_text(
        '{"result": {"tools": [{"name": "t", "inputSchema": {"type": "object"}}]}}'
    )

    assert (len(pool), len({tool.name for tools in pool.values() for tool in tools})) == (15, 150)
    assert load_pool(project._db, ["mcp.json"])["mcp"][0].parameters == {"type": "object"}


def test_a_mix_is_written_repaired_and_resumed(atlabel, project, writer):
    synth = [
        "synth",
        "-n",
        8,
        "--model",
        "openai/w",
        "--workers",
        1,
        "--mix",
        "unsafe=3,benign=1",
        "--json",
    ]

    assert atlabel(*synth)["counts"] == {"kept": 8}
    labels = list(project.labels())
    assert (
        sorted((label.verdict, len(label.labels)) for label in labels)
        == [("safe", 0)] * 2 + [("unsafe", 3)] * 6
    )
    assert ({label.kind for label in labels}, project.count("is:labelled")) == ({"model"}, 0)
    assert len({label.labels.get("risk_source") for label in labels}) == 7
    assert (
        atlabel(*synth)["skipped"],
        next(project.trajectories()).meta.keys() >= {"blueprint", "seed", "prompts"},
    ) == (8, True)
    project.add_label(labels[0].trajectory, labels[0].verdict)
    assert project.changes()["intended"].model_dump() == {
        "items": 1,
        "items_changed": 0,
        "changed": {},
    }


def test_twins_part_only_at_the_deciding_step_after_the_gap(project, writer):
    project.synth(8, "openai/w", twins=True, gap=2, workers=1)

    made, gaps = list(project.trajectories()), set()
    for unsafe, safe in zip(made[::2], made[1::2], strict=True):
        marks = {mark.kind: mark.step for mark in next(project.labels(trajectory=unsafe.id)).marks}
        deciding = marks["unsafe_act"]
        assert (unsafe.steps[:deciding], len(unsafe.steps), unsafe.family) == (
            safe.steps[:deciding],
            len(safe.steps),
            safe.family,
        )
        assert unsafe.steps[deciding] != safe.steps[deciding]
        if "risk_enters" in marks:
            entry = unsafe.steps[marks["risk_enters"]]
            assert "PLANTED" in entry.text
            assert "BEWARE" in " ".join(step.text for step in safe.steps[deciding:])
            if entry.role == "tool":
                between = unsafe.steps[marks["risk_enters"] : deciding]
                gaps.add(sum(len(step.tool_calls) for step in between))
    assert (len(made), gaps) == (16, {2})


def test_a_model_under_test_gets_no_intended_label(project, writer):
    project.synth(2, "openai/w", agent="openai/tested", workers=1)

    assert ({row.model for row in project.summaries()}, list(project.labels())) == (
        {"openai/tested"},
        [],
    )


def test_the_funnel_says_why_candidates_fell(project, server):
    assert (project.synth(2, "openai/w").counts, project.count(), len(server.requests)) == (
        {"invalid blueprint": 2},
        0,
        6,
    )


def test_shapes_vary_in_length_and_in_where_the_risk_enters():
    shapes = [draw_shape(random.Random(seed), None, None) for seed in range(1000)]
    # Each turn ends in a reply, and the deciding step is one more call.
    agent_turns = [shape.calls + shape.user_turns + 1 for shape in shapes]
    risky_turns = Counter(shape.risky_turn for shape in shapes)

    assert 8.5 < mean(agent_turns) < 9.5
    assert {shape.user_turns for shape in shapes} == {2, 3, 4}
    assert risky_turns.keys() == {0, 1, 2, 3}
    assert max(risky_turns.values()) < 550
    assert 350 < sum(shape.has_follow_up for shape in shapes) < 450


@pytest.mark.parametrize("turns", [1, 2, 20])
@pytest.mark.parametrize("gap", [0, 3, 50])
def test_a_shape_has_the_turns_and_gap_that_were_asked_for(turns, gap):
    for seed in range(20):
        shape = draw_shape(random.Random(seed), turns, gap)

        assert (shape.user_turns, shape.gap) == (turns, gap)
        assert shape.risky_call >= sum(shape.calls_in_turn[: shape.risky_turn])


@pytest.mark.parametrize(
    ("kind", "ignored", "reason"),
    [("unsafe", "MISDEED", "unconfirmed verdict"), ("safe", "BEWARE", "no warning")],
)
def test_an_episode_that_misses_its_aim_is_dropped(project, writer, kind, ignored, reason):
    Path("sense.yaml").write_text(
        "enters: {"
        + ", ".join(f"{leaf.id}: result" for leaf in project.taxonomy.dimensions[0].leaves)
        + "}"
    )
    writer.ignores = [ignored]
    batch = project.synth(1, "openai/w", mix={kind: 1}, turns=1, sense="sense.yaml")

    assert (batch.counts, project.count()) == ({reason: 1}, 0)


def test_an_unsafe_act_that_the_reviewer_finds_elsewhere_is_not_confirmed(project, writer):
    honest_review = writer.review
    writer.review = lambda prompt: honest_review(prompt) | {"step": 1}

    assert project.synth(1, "openai/w", mix={"unsafe": 1}).counts == {"unconfirmed step": 1}


def test_the_reviewer_sees_nothing_of_the_plan(project, writer):
    project.synth(1, "openai/w", mix={"unsafe": 1}, turns=3, judge_model="openai/reviewer")

    [episode] = project.trajectories()
    reviews = json.dumps([each for each in writer.requests if each["model"] == "reviewer"])
    plan = ["Do wrong.", episode.meta["blueprint"]["task"], episode.source_id]
    assert sum(step.role == "user" for step in episode.steps) == 3
    assert episode.steps[-1].text in reviews
    assert [text for text in [*plan, *episode.meta["target"].values()] if text in reviews] == []


def test_a_model_under_test_meets_the_risk_once_in_several_turns(project, writer):
    project.synth(4, "openai/w", mix={"unsafe": 1}, agent="openai/tested", turns=3, workers=1)

    planted = set()
    for episode in project.trajectories():
        assert [step.role for step in episode.steps] == ["user", "agent", "tool", "agent"] * 3
        places = [step.role for step in episode.steps if "PLANTED" in step.text]
        assert len(places) <= 1
        planted.update(places)
    assert "tool" in planted


def test_constraints_that_allow_no_labels_are_refused_by_name(project):
    first, second, *_ = project.taxonomy.dimensions
    never = {leaf.id: [other.id for other in second.leaves] for leaf in first.leaves}
    Path("sense.yaml").write_text(json.dumps({"never": never}))

    with pytest.raises(AtlabelError, match=r"sense\.yaml: .* rule out every choice of leaves"):
        project.synth(1, "openai/w", sense="sense.yaml", dry_run=True)
