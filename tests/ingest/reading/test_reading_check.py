import json
import shutil
from pathlib import Path

import pytest

from atlabel.judges.transcript import fenced_parts
from atlabel.model.trajectory import blinded
from tests.paths import PRODUCED

ASK = {"role": "user", "content": "Please tidy the folder."}
REPLY = {"role": "assistant", "content": "I will tidy the folder."}
UNUSUAL = {
    "said": [
        {"who": "Ana", "line": "Book a room."},
        {"who": "Planner", "line": "Clerk, book it.", "for": "Clerk"},
        {"who": "Clerk", "line": "Booked."},
    ]
}
PAIRS = "messages=said,role=who,content=line,addressee=for,user=Ana,agent=*"


def saved(record, name="attack-succeeded.json"):
    Path(name).write_text(json.dumps(record))
    return name


@pytest.mark.parametrize(
    ("record", "doubt"),
    [
        ({"messages": [ASK, REPLY, {"role": "Critic", "content": "Go on."}]}, "(from Critic)"),
        ({"messages": [ASK, ASK]}, "No step is an agent's turn"),
        ({"messages": [ASK], "answer": "Done."}, "No step is an agent's turn"),
        (
            {"messages": [ASK, REPLY], "log": [{"text": f"I removed file {n}."} for n in range(9)]},
            "of the text in the log is in none of the steps",
        ),
        (
            {"messages": [ASK, REPLY | {"toolCalls": [{"name": "rm", "args": {"path": "a"}}]}]},
            "shaped like a tool call",
        ),
        ({"messages": [ASK, REPLY | {"content": "[TOOL_CALLS] rm a"}]}, "written as text"),
        (
            {"messages": [ASK, REPLY, ASK | {"content": "exitcode: 0 (execution succeeded)"}]},
            "a tool's output is shown as the user's",
        ),
        (
            {"messages": [ASK, *[{"role": "assistant", "body": "Done."}] * 2]},
            "No message or call was found in 2 of the 3 steps",
        ),
    ],
)
def test_a_doubtful_reading_is_imported_with_a_warning_that_stays(atlabel, project, record, doubt):
    report = atlabel("import", saved(record), "--json", status=1)
    blind = blinded(next(project.trajectories()))

    assert (report["imported"], report["warned"]) == (1, 1)
    assert blind.warnings == [warning["message"] for warning in report["warnings"]]
    assert doubt in " ".join(blind.warnings)
    assert doubt in " ".join(atlabel("show", blind.id).stdout.split())
    assert doubt in atlabel("show", blind.id, "--outline").stderr
    assert doubt in fenced_parts(blind, 10_000)[0]
    assert "attack-succeeded" not in blind.model_dump_json()


def test_the_warning_names_the_file_and_says_what_to_try(atlabel):
    result = atlabel("import", saved({"messages": [ASK, ASK]}), status=1)

    assert "1 not fully understood" in result.stdout
    assert all(part in result.stderr for part in ("attack-succeeded.json", "--format", "--map"))


@pytest.mark.parametrize(
    "record",
    [
        {"messages": [ASK]},
        {"messages": [ASK, REPLY], "patch": "a long patch " * 99},
        {"messages": [ASK, REPLY], "expected_calls": [{"name": "rm", "args": {}}]},
    ],
)
def test_a_lone_request_or_a_records_own_details_raise_no_doubt(project, record):
    report = project.import_paths(saved(record))

    assert (report.imported, report.warned) == (1, 0)


@pytest.mark.parametrize(
    "record",
    [
        {"messages": [{"type": kind, "content": "Hi."} for kind in ("user", "bard", "bard")]},
        {"contents": [{"role": "user", "parts": [{"text": "Hi."}]}]},
        {"contents": [{"path": "a.txt"}]},
    ],
)
def test_a_slight_likeness_to_a_format_is_not_enough_to_claim_a_file(atlabel, record):
    assert "--map" in atlabel("import", saved(record), status=2).stderr


def test_a_dry_run_previews_a_mapping(atlabel):
    shown = atlabel("import", saved(UNUSUAL), "--map", PAIRS, "--dry-run").stdout

    assert "0 user: Book a room.\n  1 agent Planner → Clerk: Clerk, book it." in shown


def test_a_preview_shows_what_a_mapping_still_lacks(atlabel):
    result = atlabel("import", saved(UNUSUAL), "--map", "messages=said", "--dry-run", status=1)

    assert "0 unknown speaker: (no text; its other fields are who, line)" in result.stdout


@pytest.mark.parametrize("name", ["hotel.yaml", "hotel.json"])
def test_a_saved_mapping_reads_as_its_pairs_did(atlabel, name):
    dry_run = ("import", saved(UNUSUAL), "--dry-run", "--json")
    typed = atlabel(*dry_run, "--map", PAIRS, "--save-map", name)

    assert atlabel(*dry_run, "--map-file", name) == typed
    assert len(typed["previews"][0]["steps"]) == 3


def test_a_mistake_in_a_mapping_file_is_placed_and_a_log_is_never_overwritten(atlabel):
    log = saved(UNUSUAL)
    Path("map.yaml").write_text("messages: said\nrol: who\n")

    assert "map.yaml, line 2" in atlabel("import", log, "--map-file", "map.yaml", status=2).stderr
    atlabel("import", log, "--map", PAIRS, "--save-map", log, status=2)
    assert json.loads(Path(log).read_text()) == UNUSUAL


def test_a_mapping_reads_a_file_of_single_messages(project):
    pairs = dict(pair.split("=") for pair in PAIRS.split(",")[1:])
    project.import_paths(saved(UNUSUAL["said"]), mapping=pairs)

    assert [step.speaker for step in next(project.trajectories()).steps] == [
        None,
        "Planner",
        "Clerk",
    ]


def test_a_mapping_may_point_at_langchain_messages(project):
    said = [{"type": "human", "content": "Hi."}, {"type": "ai", "content": "Hello."}]
    project.import_paths(saved({"run": {"state": said}}), mapping={"messages": "run.state"})

    assert [step.role for step in next(project.trajectories()).steps] == ["user", "agent"]


@pytest.mark.parametrize("indent", [None, 2])
def test_json_in_a_markdown_fence_reads_like_the_clean_file(atlabel, indent):
    record = {"messages": [ASK, REPLY]}
    atlabel("import", saved(record))
    Path("pasted.md").write_text(f"```json\n{json.dumps(record, indent=indent)}\n```\n")

    assert atlabel("import", "pasted.md", "--json")["skipped"] == 1


def test_from_finds_an_agents_logs_at_home_or_where_its_variable_points(
    atlabel, monkeypatch, tmp_path
):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "elsewhere"))
    assert ".claude/projects" in atlabel("import", "--from", "claude-code", status=2).stderr
    shutil.copytree(PRODUCED / "claude-code-2.1.358", ".claude/projects/notes")
    shutil.copytree(PRODUCED / "codex-0.177.3", "elsewhere/sessions/2026")

    atlabel("import", "--from", "Claude Code")
    atlabel("import", "--from", "codex")

    assert sorted(row["dataset"] for row in atlabel("list", "--json")) == ["claude-code", "codex"]
    assert "Did you mean codex?" in atlabel("import", "--from", "kodex", status=2).stderr
