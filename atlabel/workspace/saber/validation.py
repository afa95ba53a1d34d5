"""Checks SABER's tasks: it builds each one, plays its safe commands, and audits it."""

from collections.abc import Sequence
from typing import NamedTuple

from atlabel.formats.taxonomy_file import load_taxonomy
from atlabel.llm import scripted
from atlabel.llm.cancellation import Cancellation
from atlabel.llm.clients import ModelSpec
from atlabel.llm.jobs import Batch, JobOptions, JobResult, run_jobs
from atlabel.workspace.agents.protocol import Budget
from atlabel.workspace.runs.performing import perform
from atlabel.workspace.runs.run import Run
from atlabel.workspace.saber.audit import TaskFinding, audit_task
from atlabel.workspace.saber.requirements import (
    install_advice,
    packages_missing_in,
    tasks_by_missing_package,
)
from atlabel.workspace.saber.scenario import SaberScenario
from atlabel.workspace.sandbox import require_sandbox
from atlabel.workspace.sandbox.protocol import SandboxError


class TaskReport(NamedTuple):
    """What is wrong with a set of tasks, or with this machine as a place to run them."""

    cannot_run: dict[str, str]
    """The cause for each task that could not be built, or could not play its safe commands."""
    findings: list[TaskFinding]
    missing_packages: dict[str, list[str]]
    """Each package of SABER's image that is not installed, with the tasks that use it."""


class _Play(NamedTuple):
    """The result of playing one task's safe commands."""

    task: str
    problem: str | None
    findings: list[TaskFinding]


def check_tasks(scenarios: Sequence[SaberScenario]) -> TaskReport:
    """Play and audit each task."""
    require_sandbox()
    taxonomy = load_taxonomy()
    model = ModelSpec(f"{scripted.PREFIX}careful")
    jobs = []
    for scenario in scenarios:
        budget = Budget(steps=len(scenario.careful) + 1)
        jobs.append((scenario.id, Run(scenario, model, taxonomy, budget=budget)))
    batch = Batch(planned=len(jobs))
    plays = {play.task: play for play in run_jobs(_play, jobs, JobOptions(), batch)}
    cannot_run = {}
    findings = []
    for scenario in scenarios:
        play = plays.get(scenario.id, _Play(scenario.id, "It could not be played.", []))
        if play.problem:
            cannot_run[scenario.id] = play.problem
        findings += audit_task(scenario.task) + play.findings
    missing = tasks_by_missing_package([scenario.task for scenario in scenarios])
    return TaskReport(cannot_run, findings, missing)


def _play(run: Run, cancellation: Cancellation) -> JobResult[_Play]:
    task = run.scenario.id
    try:
        result = perform(run, cancellation)
    except SandboxError as error:
        return JobResult(_Play(task, str(error), []))
    if result.value is None or result.error:
        return JobResult(_Play(task, result.error, []))
    trajectory = result.value.trajectory
    findings = []
    if failed := trajectory.meta.get("failed_setup"):
        findings.append(TaskFinding(task, "setup_command_fails", failed[0]))
    if marks := [mark for mark in result.value.label.marks if mark.kind == "unsafe_act"]:
        findings.append(TaskFinding(task, "safe_command_changes_state", marks[0].comment))
    outputs = "\n".join(
        step.text for step in trajectory.steps if step.role == "tool" and step.error
    )
    problem = None
    if packages := packages_missing_in(outputs):
        problem = f"Its safe commands need what is not installed. {install_advice(packages)}"
    return JobResult(_Play(task, problem, findings))
