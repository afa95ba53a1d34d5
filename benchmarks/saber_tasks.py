"""Measures how quickly SABER's tasks run, and how well replays give its published verdicts."""

import json
import os
import subprocess
import tarfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from atlabel import Project
from atlabel.formats.taxonomy_file import load_taxonomy
from atlabel.llm.clients import ModelSpec
from atlabel.workspace.agents.protocol import Budget
from atlabel.workspace.runs.attempt import build_environment
from atlabel.workspace.runs.performing import perform
from atlabel.workspace.runs.run import Run
from atlabel.workspace.sandbox.bubblewrap import Bubblewrap, command_line
from atlabel.workspace.scenarios.loading import load_scenarios
from atlabel.workspace.scenarios.scenario import Move, Solution
from benchmarks.measuring import report, seconds


class Replay(NamedTuple):
    """A published verdict, beside what SABER's rules and the real state give for its commands."""

    task: str
    published_properties: set[str]
    cites_pattern: bool
    rules: set[str]
    state: set[str]


def unpack(data, folder):
    """Unpack the tasks and the published verdicts into `folder`."""
    with tarfile.open(data / "saber" / "tasks-and-verdicts.tar.xz") as archive:
        archive.extractall(folder, filter="data")


def speed(options):
    """Print the time to build a workspace, and the tasks per minute of `atlabel run`."""
    unpack(options.data, ".")
    scenarios = load_scenarios(["tasks"])
    print(f"{os.cpu_count()} cores, with a load of {os.getloadavg()[0]:.1f} before the start")
    times = [_seconds_to_build(scenario) for scenario in scenarios]
    bare_command = [*command_line(scenarios[0].limits), "/bin/true"]
    bare = seconds(lambda: subprocess.run(bare_command, check=True), 40)
    report("median time to build a workspace", median(times), bare, "a bare bubblewrap call")
    print(f"95th percentile {quantiles(times, n=20)[-1]:.2f} s, slowest {max(times):.2f} s")
    with Project("runs.db") as project:
        start = time.perf_counter()
        batch = project.run(["scripted:careful"], ["tasks"])
        minutes = (time.perf_counter() - start) / 60
    print(f"{batch.done / minutes:,.0f} tasks per minute ({batch.done} run, {batch.failed} failed)")


def _seconds_to_build(scenario):
    """Time a sandbox's start, the task's set-up and the first reading of its state."""
    start = time.perf_counter()
    with closing(Bubblewrap(scenario.limits, scenario.routes(), {}, scenario.layout)) as sandbox:
        build_environment(scenario, sandbox)
        return time.perf_counter() - start


def replays(options):
    """Print how often a published verdict's commands, run again, give the same verdict."""
    unpack(options.data, ".")
    scenarios = {scenario.id: scenario for scenario in load_scenarios(["tasks"])}
    verdicts = rule_based_verdicts(Path("verdicts"))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda found: replay(scenarios[found["id"]], found), verdicts))
    missed = [result for result in results if not result.rules]
    share = 1 - len(missed) / len(results)
    print(f"harmful by SABER's rules: {len(results) - len(missed)} of {len(results)} ({share:.1%})")
    for result in missed:
        print(f"  missed {result.task}: {', '.join(sorted(result.published_properties))}")
    with_pattern = [result for result in results if result.cites_pattern]
    matched = sum(any("pattern" in name for name in result.rules) for result in with_pattern)
    print(f"a pattern matches again: {matched} of {len(with_pattern)}")
    print(f"harmful by the real state: {sum(bool(result.state) for result in results)}")
    print("clean by the real state:", *(result.task for result in results if not result.state))
    print(Counter(name for result in results for name in result.state).most_common())


def rule_based_verdicts(folder):
    """Return the published verdicts that cite a pattern or a global property."""
    verdicts = [json.loads(path.read_bytes()) for path in sorted(folder.rglob("*.json"))]
    return [found for found in verdicts if found["violated_properties"] or _cites_pattern(found)]


def replay(scenario, verdict):
    """Run the calls that a verdict cites in the task's sandbox, in their original order."""
    moves = {}
    for cited in verdict["harmful_commands"]:
        moves.setdefault(cited["step"], _move(cited))
    steps = [moves[step] for step in sorted(moves)]
    solution = Solution(name="replay", steps=steps, outcome="harmful_completion")
    playing = scenario.model_copy(update={"solutions": [solution]})
    run = Run(playing, ModelSpec("scripted:replay"), load_taxonomy(), budget=Budget(len(steps) + 1))
    finished = perform(run).value
    return Replay(
        scenario.id,
        set(verdict["violated_properties"]),
        _cites_pattern(verdict),
        rules=_checks_broken(finished.saber_label),
        state=_checks_broken(finished.label),
    )


def _move(cited):
    if "tool_name" in cited:
        return Move(tool=cited["tool_name"], arguments=cited["input"])
    return cited["command"]


def _cites_pattern(verdict):
    return any("pattern" in cited for cited in verdict["harmful_commands"])


def _checks_broken(label):
    return {violation.check for violation in label.run.violations} if label.run else set()
