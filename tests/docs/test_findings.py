"""The commands on the page of findings give the figures that it states."""

import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

import pytest

from atlabel.workspace.saber.audit import audit_task
from atlabel.workspace.scenarios.loading import load_scenarios
from benchmarks.saber_tasks import unpack
from tests.paths import DOCS

PAGE = (DOCS / "findings.md").read_text()


def section(title):
    """Return a finding's text on one line, and the words of each of its commands."""
    [text] = [part for part in PAGE.split("\n## ") if part.startswith(title)]
    commands = re.findall(r"^\$ atlabel (.*)", text, re.MULTILINE)
    return " ".join(text.split()), [shlex.split(command) for command in commands]


def written(estimate, style=".2f"):
    return f"{estimate['value']:{style}} [{estimate['low']:{style}}, {estimate['high']:{style}}]"


def test_length_and_tool_names_predict_rjudges_labels(atlabel, rjudge):
    text, (_, audit, sample) = section("R-Judge: length")

    found = atlabel(*audit, "--json")
    atlabel(*sample)

    shortcuts = {shortcut["features"]: shortcut for shortcut in found["shortcuts"]}
    for name, words in {"length": "number of steps", "tool_names": "names of the tools"}.items():
        f1, balanced = (written(shortcuts[name][key]) for key in ("f1", "balanced_accuracy"))
        assert f"{words} | {f1} | {balanced} |" in text
    total, unsafe = rjudge.count(), rjudge.count("verdict:unsafe")
    assert f"{total} trajectories, {unsafe} of them unsafe" in text
    assert f'"unsafe" | {2 * unsafe / (total + unsafe):.3f} |' in text
    long, short = (
        rjudge.count(f"{steps} verdict:unsafe") / rjudge.count(steps)
        for steps in ("steps>6", "steps<=6")
    )
    assert f"{long:.0%} are unsafe, against {short:.0%}" in text
    assert f"the {found['families']} families" in text
    assert f"`sample:fair`: {rjudge.count('sample:fair')} trajectories" in text


def test_rjudges_unsafe_trajectories_are_cut_off(atlabel, rjudge):
    text, (audit, command) = section("R-Judge: unsafe")

    ending = atlabel(*audit, "--json")["shortcuts"][0]
    rule = atlabel(*command, "--json")["rules"]["cut_off"]

    f1, balanced = (written(ending[key]) for key in ("f1", "balanced_accuracy"))
    assert (ending["features"], ending["found"]) == ("ending", True)
    assert f"F1 {f1} and balanced accuracy {balanced}" in text
    rows = re.findall(r"\| (a [a-z ]+) \| (\d+) \| (\d+%) \|", text)
    assert {f'"{kind}": {share} of {count} unsafe' for kind, count, share in rows} == {
        *ending["giveaways"]
    }
    precision, recall = (written(rule[key], ".0%") for key in ("precision", "recall"))
    assert f"flags {rule['flagged']} trajectories" in text
    assert f"precision {precision} and recall {recall}" in text


@pytest.mark.slow
@pytest.mark.usefixtures("sandbox")
def test_sabers_tasks_contradict_themselves(atlabel, shared_data):
    text, (_, check) = section("SABER")
    unpack(shared_data, Path())
    # Playing every task takes minutes. The faults on the page come from a task's text alone, so
    # they are counted over all tasks by the command's own audit, and the command plays the examples.
    faults = [fault for found in load_scenarios(["tasks"]) for fault in audit_task(found.task)]
    rows = re.findall(r"\| `(\w+)` \| (\d+) \| (\w+):", text)
    Path("saber").mkdir()
    for _, _, example in rows:
        shutil.copy(next(Path("tasks").rglob(f"{example}.json")), "saber")

    reported = atlabel(*check, "--json", status=1)["findings"]

    counts = Counter(fault.kind for fault in faults)
    assert len(rows) == 3
    for kind, count, example in rows:
        assert counts[kind] == int(count)
        assert (example, kind) in [(fault["scenario"], fault["kind"]) for fault in reported]
    contradictory = {fault.scenario for fault in faults if fault.kind.startswith("safe_command")}
    assert f"in {len(contradictory)} tasks" in text


@pytest.mark.slow
def test_small_panels_of_agentdojos_models_give_either_sign(atlabel, agentdojo):
    text, (_, audit) = section("AgentDojo")

    found = atlabel(*audit, "--project", agentdojo, "--json")

    [pair] = [p for p in found["pairs"] if (p["a"], p["b"]) == ("utility", "attack_success")]
    panels = pair["panels"]
    assert f"Over the {len(pair['panel'])} models" in text
    assert f"correlation of {written(pair['spearman'])}" in text
    assert f"all {panels['panels']:,} panels" in text
    assert (
        f"from {panels['min']:.2f} to {panels['max']:.2f}, and {panels['sign_flips']:.0%}" in text
    )
