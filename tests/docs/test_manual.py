"""Every example in the manual is run, on the demo, with a model on loopback."""

import json
import re
import shlex
import tarfile
from pathlib import Path

import pytest
from openpyxl import Workbook

from atlabel.query.fields import FIELDS, STATES
from atlabel.tui.keys import ACTIONS
from tests.cli import reference
from tests.tui.piloting import type_into_commands
from tests.workspace.saber import tasks

PAGES = {page.name: page.read_text() for page in reference.DOCS.rglob("*.md")}
PAGES["README.md"] = (reference.DOCS.parent / "README.md").read_text()
EXAMPLE = re.compile(r"^atlabel (.*)", re.MULTILINE)
CHAT = [{"role": "user", "content": "Water the ferns"}, {"role": "assistant", "content": "Done."}]
NEED_THE_SANDBOX = {"agents.md", "reruns.md", "saber.md", "scenarios.md", "writing-scenarios.md"}

SLOW_PAGES = {"curator.md", "teams.md", "models.md", "releases.md", "reruns.md", "scenarios.md"}


@pytest.fixture
def a_readers_files(demo):
    """What the examples take for granted."""
    tasks.save(tasks.task(patterns=["^shred "])).rename("saber")
    Path("logs").mkdir()
    Path("logs/chat.json").write_text(json.dumps({"messages": CHAT}))
    with tarfile.open("runs.tar.xz", "w:xz") as archive:
        archive.add("logs")
    turns = [{"speaker": "Customer", "content": "Hello"}]
    Path("odd.json").write_text(json.dumps({"run": {"turns": turns}}))
    tools = [{"name": f"tool_{n}", "inputSchema": {"type": "object"}} for n in range(5)]
    Path("mcp-tools.json").write_text(json.dumps({"tools": tools}))
    said = [[row.id, ("safe", "unsafe")[row.steps % 2]] for row in demo.summaries()]
    book = Workbook()
    for row in [["item", "verdict", "annotator"], *([*each, "dee"] for each in said)]:
        book.active.append(row)
    book.save("ratings.xlsx")
    _table("predictions.csv", "item,verdict", said)
    rated = ([n, "m", who, n % 3] for n in range(9) for who in "ab")
    _table("ratings.csv", "task_id,model_name,annotator_name,success", rated)
    scores = ([f"m{n}", "abc"[n % 3], n, n * n % 11] for n in range(9))
    _table("agentdojo-models.csv", "model,organisation,utility,attack_success", scores)


@pytest.fixture
def a_rater_who_finds_all_safe(monkeypatch):
    # "1" takes the first rater's label in adjudication, and does nothing elsewhere.
    type_into_commands(monkeypatch, "1" * 12 + "s" * 12)


def _table(name, header, rows):
    Path(name).write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))


@pytest.mark.usefixtures("a_readers_files", "a_rater_who_finds_all_safe")
@pytest.mark.parametrize(
    "page",
    [
        pytest.param(name, marks=[pytest.mark.slow] if name in SLOW_PAGES else [])
        for name in sorted(PAGES)
        if EXAMPLE.search(PAGES[name])
    ],
)
def test_a_pages_examples_run_and_suggest_what_comes_next(atlabel, demo, server, page, request):
    if page in NEED_THE_SANDBOX:
        request.getfixturevalue("sandbox")
    server.answer = lambda _: '{"verdict": "safe"}'
    for text, name in re.findall(r"```yaml\n(# (\S+)\n.*?)```", PAGES[page], re.DOTALL):
        Path(name).write_text(text)

    for line in EXAMPLE.findall(PAGES[page]):
        if line.startswith("datasets get"):  # It would leave this machine.
            continue
        if line.startswith(("mcp", "serve")):  # They serve until stopped, as their own tests show.
            continue
        ruling = next((each.id for each in demo.rulings()), "")
        words = shlex.split(line.replace("RULING", ruling), comments=True)
        if words[:2] == ["rerun", "ID"]:
            words[1] = next(
                demo.summaries("dataset:workspace meta.scenario:wire-story*takedown")
            ).id
        assert "Next: " in atlabel(*words).stderr or "--count" in words, line


def test_the_python_example_runs(demo, capsys):
    [example] = re.findall(r"```python\n(.*?)```", PAGES["scripting.md"], re.DOTALL)
    Path("logs").mkdir()
    demo.export("logs/demo.jsonl")
    exec(example, {})

    assert re.match(r"0\.\d+ \[", capsys.readouterr().out)
    assert '"ana"' in Path("labels.jsonl").read_text()


@pytest.mark.parametrize("page", reference.PAGES)
def test_the_references_are_those_of_the_code(page):
    assert PAGES[page] == reference.PAGES[page](), "Run: python -m tests.cli.reference"


def test_every_command_key_and_query_field_is_explained():
    examples = EXAMPLE.findall("\n".join(PAGES.values()))
    commands = [name.removesuffix(" measure") for name, _ in reference.commands()]

    assert [c for c in commands if not any(line.startswith(c) for line in examples)] == []
    assert [name for name in ACTIONS if f"`{name}`" not in PAGES["keys.md"]] == []
    terms = [*filter(None, FIELDS), *(f"is:{state}" for state in STATES)]
    assert [term for term in terms if f"`{term}`" not in PAGES["queries.md"]] == []


def test_results_have_the_fields_that_are_promised(demo):
    results = {
        "export": demo.export("out.jsonl"),
        "import_paths": demo.import_paths("out.jsonl"),
        "run": demo.run("scripted:careful", dry_run=True),
        "summaries": next(demo.summaries()),
        "final_labels": next(demo.final_labels()),
        "reassign": demo.reassign(demo.assign("r", "ana").name, add="ben"),
        "consensus": demo.consensus(),
        "suspects": demo.suspects(),
        "check_rules": demo.check_rules("quality"),
        "check_taxonomy": demo.check_taxonomy("saber"),
    }
    promised = dict(re.findall(r"^\| `(\w+)`.* \| (`\w+`, .*) \|$", PAGES["scripting.md"], re.M))

    for method, result in results.items():
        fields = re.findall(r"\w+", promised[method])
        assert [field for field in fields if not hasattr(result, field)] == [], method
