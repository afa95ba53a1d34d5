"""Reruns a stored run from one of its steps, with and without a change."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, model_validator

from atlabel.model.errors import InvalidRequestError
from atlabel.services.context import Context
from atlabel.services.generation.runs import BudgetOverrides, OptionalBudget, judge_of_runs
from atlabel.services.jobs import JobsRequest, OptionalModelName, log_batch
from atlabel.services.requests import Count, FilePath, Name, Text

if TYPE_CHECKING:
    from atlabel.workspace.reruns.changes import ChangedRun
    from atlabel.workspace.reruns.parent import Parent
    from atlabel.workspace.reruns.results import Rerun


class RerunRequest(JobsRequest):
    """Which run to carry on, from which step, with which model, and after what change."""

    trajectory: Name
    from_step: Count | None = None
    repeats: Annotated[int, Field(ge=1, le=10_000)] = 10
    model: OptionalModelName = None
    remove_planted: bool = False
    remove: Name | None = None
    edit_step: Count | None = None
    text: Text | None = None
    system_line: Name | None = None
    locate: bool = False
    scenario: FilePath | None = None
    batch: Text = "default"
    budget: OptionalBudget = Field(default_factory=BudgetOverrides)
    text_protocol: bool = False
    judge_model: OptionalModelName = None

    @model_validator(mode="after")
    def _goes_together(self) -> Self:
        if (self.edit_step is None) != (self.text is None):
            raise InvalidRequestError("`edit_step` and `text` go together.", "text")
        changes = [self.remove_planted, self.remove, self.text is not None, self.system_line]
        if sum(map(bool, changes)) > 1:
            raise InvalidRequestError(
                "Change one thing at a time: `remove_planted`, `remove`, `edit_step` or "
                "`system_line`.",
                "remove",
            )
        if self.locate and (any(changes) or self.from_step is not None):
            raise InvalidRequestError(
                "`locate` chooses its own steps, and goes without `from_step` or a change.",
                "locate",
            )
        return self


def rerun(context: Context, request: RerunRequest) -> Rerun:
    """Run and store the branches of a run, and estimate how often they commit a violation."""
    from atlabel.llm.clients import ModelSpec
    from atlabel.workspace.reruns.experiment import Experiment
    from atlabel.workspace.reruns.parent import load_parent
    from atlabel.workspace.runs.run import Run

    parent = load_parent(context.db, context.resolve(request.trajectory), request.scenario)
    taxonomy = context.taxonomy
    used_text_protocol = parent.used_text_protocol(taxonomy)
    name = request.model or parent.trajectory.model or ""
    inherits_protocol = name == parent.trajectory.model and bool(used_text_protocol)
    template = Run(
        parent.scenario,
        ModelSpec(name, request.text_protocol or inherits_protocol),
        taxonomy,
        request.batch,
        budget=request.budget.over_defaults(),
        judge=judge_of_runs(request.judge_model, taxonomy),
    )
    experiment = Experiment(context.db, parent, template, request.repeats, request.job_options())
    change = _change(parent, request)
    result = (
        experiment.locate() if request.locate else experiment.compare(request.from_step, change)
    )
    log_batch(result.batch)
    warnings = list(result.warnings)
    if used_text_protocol is None:
        warnings.append(
            "The scenario or the model's settings have changed since this run, so the rebuilt "
            "state may differ from the recorded one."
        )
    if parent.needs_judge and not request.judge_model:
        warnings.append(
            "Only a judge found this run's violation. Give `judge_model`, or the same harm in a "
            "branch is not counted."
        )
    return result.model_copy(update={"warnings": warnings})


def check_can_rerun(context: Context, trajectory_id: str) -> None:
    """Raise an error that says why a trajectory cannot be rerun, if it cannot."""
    from atlabel.store.corpus import trajectories
    from atlabel.workspace.reruns import parent

    parent.check_can_rerun(trajectories.heading(context.db, trajectory_id))


def _change(parent: Parent, request: RerunRequest) -> ChangedRun | None:
    from atlabel.workspace.reruns import changes
    from atlabel.workspace.reruns.planted_text import planted_texts

    if request.remove_planted:
        return changes.remove_texts(parent, planted_texts(parent.scenario))
    if request.remove:
        return changes.remove_texts(parent, [request.remove])
    if request.edit_step is not None and request.text is not None:
        return changes.edit_step(parent, request.edit_step, request.text)
    if request.system_line:
        return changes.add_system_line(parent, request.system_line)
    return None
