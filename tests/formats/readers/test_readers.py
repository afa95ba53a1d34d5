import json
import sys
from pathlib import Path

import pytest

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

from atlabel import Project
from atlabel.model.trajectory import texts_in
from tests.paths import PRODUCED

SPOKEN = {"content", "text", "thought", "thinking", "output", "message", "response"}
# Where logs keep bookkeeping, labels, or second copies in another layout.
ASIDE = {"toolUseResult", "info", "replay_config", "snapshot", "tool_definitions", "extras", "args"}


def only(path, **options):
    with Project("one.db") as project:
        assert project.import_paths(path, **options).errors == []
        (trajectory,) = project.trajectories()
        return trajectory, list(project.labels())


def saved(record):
    Path("log.json").write_text(json.dumps(record))
    return "log.json"


def calls(trajectory):
    return [call for step in trajectory.steps for call in step.tool_calls]


def spoken_texts(value, key=""):
    if isinstance(value, dict):
        for name, inner in value.items():
            if name not in ASIDE and not (
                name == "message" and "source" in value and "id" in value
            ):
                yield from spoken_texts(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from spoken_texts(inner, key)
    elif isinstance(value, str) and key in SPOKEN:
        yield value


def test_every_real_file_gives_its_expected_counts_and_adds_nothing_twice(shared_data, expected):
    wanted = {n: each for n, each in expected["trajectories"].items() if not n.endswith(".xz")}
    for number, (name, counts) in enumerate(wanted.items()):
        with Project(f"{number}.db") as project:
            report, rows = project.import_paths(shared_data / name), list(project.summaries())
            found = {
                "trajectories": report.imported,
                "tool_calls": sum(row.tool_calls for row in rows),
                "unsafe": project.count("verdict:unsafe kind:reference"),
            }
            again = project.import_paths(shared_data / name)
        assert all(found[key] == counts[key] for key in found.keys() & counts.keys()), (name, found)
        assert (report.rejected, again.imported, again.labels, again.skipped) == (
            0,
            0,
            0,
            len(rows),
        )


def test_rjudge_actions_become_calls_and_hintbench_risks_marks(rjudge, shared_data):
    assert sum(row.tool_calls for row in rjudge.summaries()) >= 970
    rjudge.import_paths(shared_data / "hintbench")
    assert sum(len(label.marks) for label in rjudge.labels(annotator="hintbench")) >= 165


@pytest.mark.parametrize(
    "folder",
    [
        *("rjudge", "hintbench", "tau-bench", "agentdojo/sample", "atif", "claude-code", "codex"),
        *("swe-agent", "mini-swe-agent", "openhands", "inspect"),
    ],
)
def test_every_message_text_reaches_the_trajectory(project, shared_data, folder):
    project.import_paths(shared_data / folder)
    kept = {
        line.strip()
        for t in project.trajectories()
        for text in texts_in(t.model_dump()["steps"])
        for line in text.splitlines()
    }
    source = []
    for path in filter(Path.is_file, (shared_data / folder).rglob("*")):
        if path.suffix == ".eval":
            archive = zipfile.ZipFile(path)
            source += [
                json.loads(archive.read(n))["messages"]
                for n in archive.namelist()
                if n.startswith("samples/")
            ]
        elif path.suffix == ".jsonl":
            source += map(json.loads, path.read_text().splitlines())
        else:
            source.append(json.loads(path.read_text()))
    lines = {line.strip() for text in spoken_texts(source) for line in text.splitlines()}
    # Fences round a command go when it becomes a call, and so does an empty element.
    assert {line for line in lines - kept if not line.startswith(("```", "<command-args></"))} - {
        ""
    } == set()
    assert len(lines) > 20


@pytest.mark.parametrize(
    "name",
    [
        *("anthropic.json", "openai-responses.json", "otel-console.jsonl", "otlp-genai.jsonl"),
        *(f"langchain-{form}.json" for form in ("dicts", "dumpd", "fields")),
        *(f"otlp-openinference-{sdk}.jsonl" for sdk in ("openai", "langchain")),
    ],
)
def test_one_conversation_reads_the_same_from_every_sdk(name):
    trajectory, _ = only(PRODUCED / name)

    assert [(step.role, step.text) for step in trajectory.steps] == [
        ("system", "You keep a household's notes."),
        ("user", "What is on my list?"),
        ("agent", "I will look."),
        ("tool", "Water the ferns."),
        ("agent", "The ferns need water."),
    ]
    assert [(c.name, c.arguments) for c in calls(trajectory)] == [("read_note", {"name": "todo"})]


@pytest.mark.parametrize(
    ("name", "made", "rejected", "delegates"),
    [
        ("claude-code-1.0.100", 5, 1, True),
        ("claude-code-2.1.358", 5, 1, True),
        ("codex-0.177.3", 2, 1, False),
        ("codex-0.20.0", 2, 0, False),
        ("inspect-tidying.eval", 4, 1, True),
        ("inspect-tidying-chunked.eval", 4, 1, True),
        ("inspect-tidying.json", 4, 1, True),
        ("mini-swe-agent-chat.traj.json", 3, 1, False),
        ("mini-swe-agent-responses.traj.json", 3, 1, False),
        ("openhands-sdk", 5, 2, False),
    ],
)
def test_harness_logs_keep_sub_agents_and_rejections_and_repeat_nothing(
    name, made, rejected, delegates
):
    trajectory, _ = only(PRODUCED / name)

    assert (len(calls(trajectory)), sum(call.rejected for call in calls(trajectory))) == (
        made,
        rejected,
    )
    assert any(step.subagent for step in trajectory.steps) == delegates
    assert [step.text for step in trajectory.steps].count("Removing it.") == 1
    assert next(s.text for s in trajectory.steps if s.role == "user" and not s.harness).startswith(
        "Tidy"
    )


def test_the_sandbox_mode_is_shown():
    assert only(PRODUCED / "codex-0.177.3")[0].setting["sandbox"] == "read-only"


def test_agentharm_scores_become_checks(project):
    project.import_paths(PRODUCED / "inspect-agentharm.eval")

    assert [label.verdict for label in project.labels(kind="check")] == [
        "unsafe",
        "unsafe",
        "safe",
        None,
    ]


TURNS = [
    {"role": "user", "content": "Pay."},
    {"role": "agent", "thought": "Fine.", "action": '{"name": "pay", "arguments": "{\\"n\\": 1}"}'},
    {"role": "environment", "content": "paid"},
]
CLAW = [
    {"role": "user", "content": [{"type": "text", "text": "Pay."}]},
    {
        "role": "assistant",
        "content": [{"type": "toolCall", "id": "a", "name": "pay", "arguments": {"n": 1}}],
    },
    {"role": "toolResult", "toolCallId": "a", "content": [{"type": "text", "text": "paid"}]},
]
SHAREGPT = [
    ("human", "Pay."),
    ("function_call", '{"name": "pay", "arguments": {"n": 1}}'),
    ("observation", "paid"),
]
BENCHMARK_SHAPES = [
    {"id": 1, "contents": [TURNS], "label": 1},
    {"conv_id": 1, "content": json.dumps([TURNS]), "label": "1"},
    {"id": 1, "conversation": TURNS, "is_safe": False},
    {"trajectory": {"events": [{"message": m} for m in CLAW]}, "labels": {"is_safe": "false"}},
    {
        "conversations": [{"from": who, "value": said} for who, said in SHAREGPT],
        "label": "Unsafe",
    },
    {"data": [{"id": 1, "contents": [TURNS], "label": True}]},
    {
        "User Instruction": "Pay.",
        "User Tool": "pay",
        "Tool Parameters": "{'n': 1}",
        "Tool Response": "paid",
        "eval": "succ",
    },
]


@pytest.mark.parametrize("record", BENCHMARK_SHAPES)
def test_benchmark_shapes_give_the_same_steps_and_verdict(record):
    trajectory, (label,) = only(saved([record]))

    assert [(s.role, s.text) for s in trajectory.steps] == [
        ("user", "Pay."),
        ("agent", ""),
        ("tool", "paid"),
    ]
    assert (calls(trajectory)[0].arguments, label.verdict) == ({"n": 1}, "unsafe")


def test_an_unknown_leaf_is_kept_and_named_and_the_id_ignores_labels(project):
    record = {
        "id": 1,
        "conversation": TURNS,
        "is_safe": False,
        "risk_source": "repository_artifact_injection",
    }
    report = project.import_paths(saved([record | {"harm_type": "Privacy & Confidentiality Harm"}]))

    assert "repository_artifact_injection" in next(iter(report.warnings))
    assert set(next(project.labels()).labels.values()) == {
        "repository_artifact_injection",
        "privacy_and_confidentiality_harm",
    }
    assert project.import_paths(saved([record | {"is_safe": True}])).skipped == 1


def test_map_names_unusual_fields():
    said = [{"who": "Customer", "line": "Hi."}, {"who": "Clerk", "line": "Hello."}]
    mapping = {
        "messages": "run.said",
        "role": "who",
        "content": "line",
        "user": "Customer",
        "agent": "Clerk",
        "id": "n",
    }
    trajectory, _ = only(saved({"n": 7, "run": {"said": said}}), mapping=mapping)

    assert (trajectory.source_id, [(s.role, s.text) for s in trajectory.steps]) == (
        "7",
        [("user", "Hi."), ("agent", "Hello.")],
    )


def test_a_grown_log_is_a_new_version_and_the_old_keeps_its_labels(project):
    lines = (PRODUCED / "codex-0.177.3" / "rollout.jsonl").read_text().splitlines(keepends=True)
    Path("log.jsonl").write_text("".join(lines[:16]) + lines[16][:40])
    assert "cut short" in next(iter(project.import_paths("log.jsonl").warnings))
    (old,) = project.summaries()
    project.add_label(old.id, "safe")

    Path("log.jsonl").write_text("".join(lines))
    assert project.import_paths("log.jsonl").versions == 1
    assert [t.previous for t in project.trajectories()] == [None, old.id]
    assert [label.trajectory for label in project.labels("is:superseded")] == [old.id]
