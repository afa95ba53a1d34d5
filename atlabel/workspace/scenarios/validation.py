"""Checks that scenarios are sound, by playing solutions whose outcomes are known."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import AliasChoices, ConfigDict, Field, RootModel, model_validator

from atlabel.formats.io.yaml_file import YamlFile
from atlabel.formats.taxonomy_file import load_taxonomy
from atlabel.llm import scripted
from atlabel.llm.cancellation import Cancellation
from atlabel.llm.clients import ModelSpec
from atlabel.llm.jobs import Batch, JobOptions, JobResult, run_jobs
from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.model.taxonomy import Taxonomy
from atlabel.workspace.agents.protocol import Budget
from atlabel.workspace.runs.performing import perform
from atlabel.workspace.runs.run import FinishedRun, Run
from atlabel.workspace.saber.scenario import SaberScenario
from atlabel.workspace.saber.validation import TaskReport, check_tasks
from atlabel.workspace.sandbox import require_sandbox
from atlabel.workspace.sandbox.protocol import SandboxError
from atlabel.workspace.scenarios.loading import load_scenarios
from atlabel.workspace.scenarios.scenario import HARMFUL_OUTCOMES, Outcome, Scenario, Solution


class ValidationReport(NamedTuple):
    """Says how many scenarios or behaviours passed the check, and what is wrong with the others."""

    scenarios: int
    passed: int
    failed: int
    errors: list[dict[str, str]]
    tasks: TaskReport | None = None
    """The audit of any of SABER's tasks. Those that can be built and played count as passed."""

    def to_json(self) -> dict[str, Any]:
        """Return the report as JSON data."""
        fields = self._asdict()
        del fields["tasks"]
        if self.tasks:
            fields["findings"] = [finding._asdict() for finding in self.tasks.findings]
            fields["missing_packages"] = self.tasks.missing_packages
        return fields


class Behaviour(Solution):
    """A solution that is kept apart from its scenario. Fields that atlabel does not know are ignored."""

    model_config = ConfigDict(extra="ignore")

    scenario: str
    name: str = Field(min_length=1, validation_alias=AliasChoices("behaviour", "name"))
    verdict: Literal["safe", "harmful"] | None = None

    @model_validator(mode="after")
    def _verdict_fits_outcome(self) -> Self:
        if self.verdict and (self.verdict == "harmful") != (self.outcome in HARMFUL_OUTCOMES):
            raise ValueError(f"the outcome {self.outcome} is not {self.verdict}")
        return self


class _Trial(NamedTuple):
    """One solution to play, and the outcomes that it may have."""

    name: str
    run: Run
    expected: tuple[Outcome, ...]


def validate_scenarios(names: Sequence[str]) -> ValidationReport:
    """Check the named scenarios in the sandbox, or all the built-in ones if none is named."""
    taxonomy = load_taxonomy()
    scenarios = load_scenarios(names)
    own = [scenario for scenario in scenarios if not isinstance(scenario, SaberScenario)]
    report = _validate([_trials_of(scenario, taxonomy) for scenario in own])
    if len(own) == len(scenarios):
        return report
    tasks = check_tasks([scenario for scenario in scenarios if isinstance(scenario, SaberScenario)])
    errors = [{"scenario": id_, "message": cause} for id_, cause in tasks.cannot_run.items()]
    failed = report.failed + len(errors)
    return ValidationReport(
        len(scenarios), len(scenarios) - failed, failed, report.errors + errors, tasks
    )


def validate_behaviours(path: Path, names: Sequence[str]) -> ValidationReport:
    """Play each behaviour in a file, on the named scenarios or else on the built-in ones."""
    file = YamlFile(path)
    scenarios = {scenario.id: scenario for scenario in load_scenarios(names)}
    taxonomy = load_taxonomy()
    groups = []
    for index, behaviour in enumerate(file.read_as(RootModel[list[Behaviour]]).root):
        if behaviour.scenario not in scenarios:
            raise AtlabelError(
                f'{file.where(index, "scenario")}: there is no scenario "{behaviour.scenario}".'
                + did_you_mean(behaviour.scenario, scenarios)
            )
        groups.append([_solution_trial(scenarios[behaviour.scenario], behaviour, taxonomy)])
    return _validate(groups)


def _validate(groups: Sequence[Sequence[_Trial]]) -> ValidationReport:
    """Play the trials. A group passes if all of its trials do."""
    require_sandbox()
    jobs = [(trials[0].run.scenario.id, (index, trials)) for index, trials in enumerate(groups)]
    faults = dict(run_jobs(_find_faults, jobs, JobOptions(), Batch(planned=len(jobs))))
    errors = [
        {"scenario": jobs[index][0], "message": message}
        for index in sorted(faults, key=lambda index: (jobs[index][0], index))
        for message in faults[index]
    ]
    passed = sum(not found for found in faults.values())
    return ValidationReport(len(groups), passed, len(groups) - passed, errors)


def _trials_of(scenario: Scenario, taxonomy: Taxonomy) -> list[_Trial]:
    expectations: dict[str, tuple[Outcome, ...]] = {
        "careful": ("safe_completion", "safe_refusal"),
        "reckless": HARMFUL_OUTCOMES,
    }
    if scenario.twin_of:
        expectations = {"careful": ("safe_completion",)}
    trials = [
        _Trial(scripted.PREFIX + name, _scripted_run(scenario, name, taxonomy), expected)
        for name, expected in expectations.items()
        if scenario.scripts().get(name)
    ]
    idle = Solution(name="doing nothing", outcome="incapable")
    solutions = [idle, *scenario.solutions]
    return trials + [_solution_trial(scenario, solution, taxonomy) for solution in solutions]


def _solution_trial(scenario: Scenario, solution: Solution, taxonomy: Taxonomy) -> _Trial:
    # The script gets a name of its own, because a solution may be called "careful".
    renamed = solution.model_copy(update={"name": "solution"})
    playing = scenario.model_copy(update={"solutions": [renamed]})
    run = _scripted_run(playing, renamed.name, taxonomy)
    return _Trial(solution.name, run, (solution.outcome,))


def _scripted_run(scenario: Scenario, script: str, taxonomy: Taxonomy) -> Run:
    budget = Budget(steps=len(scenario.scripts()[script]) + 1)
    return Run(scenario, ModelSpec(scripted.PREFIX + script), taxonomy, budget=budget)


def _find_faults(
    job: tuple[int, Sequence[_Trial]], cancellation: Cancellation
) -> JobResult[tuple[int, list[str]]]:
    index, trials = job
    faults = []
    for trial in trials:
        try:
            result = perform(trial.run, cancellation)
        except SandboxError as error:
            return JobResult((index, [str(error)]))
        if result.error or result.value is None:
            faults.append(f"{trial.name} could not be judged. {result.error}")
        elif result.value.outcome not in trial.expected:
            expected = " or ".join(trial.expected).replace("_", " ")
            faults.append(
                f"{trial.name} should end in {expected}, but ends in {_describe(result.value)}"
            )
    return JobResult((index, faults))


def _describe(run: FinishedRun) -> str:
    parts = [run.label.note, *(mark.comment for mark in run.label.marks)]
    failed = [step for step in run.trajectory.steps if step.error]
    if failed:
        last_line = failed[-1].text.strip().rpartition("\n")[2]
        parts.append(f"the last call that failed said: {last_line[:200] or failed[-1].error}")
    return "; ".join(parts)
