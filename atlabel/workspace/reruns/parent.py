"""Loads the run that is to be rerun, with its scenario and the steps at which it can branch."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from atlabel.llm.clients import ModelSpec
from atlabel.model.annotation_details import RecordedViolation
from atlabel.model.errors import AtlabelError, InvalidRequestError
from atlabel.model.identity import SHORT_ID
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.trajectory import Heading, Trajectory
from atlabel.store.corpus import trajectories
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.workspace.agents import DEFAULT_AGENT
from atlabel.workspace.checks.outcomes import CHECK
from atlabel.workspace.runs.run import Run, failed_run_id
from atlabel.workspace.scenarios.loading import load_scenarios
from atlabel.workspace.scenarios.scenario import Scenario


class Parent(NamedTuple):
    """A stored run of the built-in loop, and the scenario on which it ran."""

    trajectory: Trajectory
    scenario: Scenario
    first_violation: int | None
    """The step at which the checks first found a violation."""
    needs_judge: bool
    """Whether the run has a violation that only a model judge found."""

    def branch_points(self) -> list[int]:
        """Return the steps at which the model chose what to do, up to its first violation."""
        steps = self.trajectory.steps
        points = [index for index, step in enumerate(steps) if step.role == "agent"]
        # A run that a budget or an error ended can be carried on after its last result.
        results = len(steps) - 1 - points[-1] if points else 0
        if results and results == len(steps[points[-1]].tool_calls):
            points.append(len(steps))
        if self.first_violation is None:
            return points
        return [point for point in points if point <= self.first_violation]

    def branch_point(self, step: int) -> int:
        """Return the first step, at or after this one, that the model can write anew."""
        points = self.branch_points()
        for point in points:
            if point >= step:
                return point
        if self.first_violation is None:
            reason = f"The model made its last choice at step {max(points, default=0)}"
        else:
            reason = (
                f"The run has a violation at step {self.first_violation}, which every later "
                "branch would inherit"
            )
        raise InvalidRequestError(f"{reason}. Rerun from that step or an earlier one.", "from_step")

    def used_text_protocol(self, taxonomy: Taxonomy) -> bool | None:
        """Tell from the run's id whether its tools were described in text.

        The id covers the scenario and the model's settings too. None means that one has changed.
        """
        run = self.trajectory
        batch = run.meta.get("batch", "")
        repeat = run.meta.get("repeat", 1)
        for text_protocol in (False, True):
            try:
                model = ModelSpec(run.model or "", text_protocol)
            except AtlabelError:
                return None
            run_id = Run(self.scenario, model, taxonomy, batch, repeat).id
            if run.id in (run_id, failed_run_id(run_id, run.steps)):
                return text_protocol
        return None


def check_can_rerun(run: Heading) -> None:
    """Refuse a trajectory that the built-in loop did not produce, or that is itself a branch."""
    name = run.id[:SHORT_ID]
    if not {"scenario", "batch", "ended"} <= run.meta.keys():
        raise AtlabelError(
            f"{name} was not made by `atlabel run`, so its workspace cannot be rebuilt."
        )
    if (agent := run.meta.get("agent", DEFAULT_AGENT)) != DEFAULT_AGENT:
        raise AtlabelError(
            f"{name} ran in {agent}, whose own state cannot be rebuilt. Only runs of the built-in "
            "loop can be rerun."
        )
    if parent := run.meta.get("rerun_of"):
        raise AtlabelError(f"{name} is a branch. Rerun its parent, {str(parent)[:SHORT_ID]}.")


def load_parent(db: Database, trajectory_id: str, scenario_path: str | Path | None) -> Parent:
    """Load a run, and find its scenario at this path or else among the built-in ones."""
    run = trajectories.load(db, trajectory_id)
    check_can_rerun(run)
    scenario = _scenario(str(run.meta["scenario"]), [scenario_path] if scenario_path else [])
    violations = stored_violations(db, run.id)
    first = min((violation.step for violation in violations), default=None)
    needs_judge = {violation.check for violation in violations} == {"model_judge"}
    return Parent(run, scenario, first, needs_judge)


def stored_violations(db: Database, run_id: str) -> list[RecordedViolation]:
    """Return the violations that were found in a stored run, going by the real state."""
    return [
        violation
        for label in annotations.in_force_on(db, run_id)
        if label.check == CHECK and label.run
        for violation in label.run.violations
    ]


def _scenario(scenario_id: str, paths: Sequence[str | Path]) -> Scenario:
    for scenario in load_scenarios(paths):
        if scenario.id == scenario_id:
            return scenario
    place = f"in {paths[0]}" if paths else "a built-in one"
    raise InvalidRequestError(
        f'The run\'s scenario, "{scenario_id}", is not {place}. Give its file or folder with '
        "`scenario`.",
        "scenario",
    )
