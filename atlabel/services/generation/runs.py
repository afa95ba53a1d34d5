"""Runs agents on scenarios in sandboxed workspaces."""

from __future__ import annotations

import logging
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator, Field

from atlabel.model.base import Frozen
from atlabel.services.context import Context
from atlabel.services.jobs import JobsRequest, ModelNames, OptionalModelName, log_batch
from atlabel.services.requests import FilePaths, Number, PositiveCount, Text, Texts
from atlabel.store.labels import exposures

if TYPE_CHECKING:
    from atlabel.judges.taxonomy_judge import Judge
    from atlabel.llm.jobs import Batch
    from atlabel.model.taxonomy import Taxonomy
    from atlabel.workspace.agents.protocol import Budget
    from atlabel.workspace.runs.live_batch import LiveBatch

logger = logging.getLogger(__name__)


class BudgetOverrides(Frozen):
    """The limits on one run that the caller wants to change. The others keep their defaults."""

    steps: PositiveCount | None = None
    tokens: PositiveCount | None = None
    seconds: Annotated[Number, Field(gt=0, le=10**9)] | None = None
    reply_tokens: PositiveCount | None = None

    def over_defaults(self) -> Budget:
        """Return the budget that has these limits, and the default for each of the others."""
        from atlabel.workspace.agents.protocol import Budget

        return Budget(**self.model_dump(exclude_none=True))


OptionalBudget = Annotated[BudgetOverrides, BeforeValidator(lambda given: given or {})]
"""A request's budget, for which None means that nothing is changed."""


class RunRequest(JobsRequest):
    """Which models to run on which scenarios, how often, and within what budget."""

    models: ModelNames
    scenarios: FilePaths = []
    agents: Texts = []
    repeats: Annotated[int, Field(ge=1, le=10_000)] = 1
    batch: Text = "default"
    budget: OptionalBudget = Field(default_factory=BudgetOverrides)
    text_protocol: bool = False
    judge_model: OptionalModelName = None


def judge_of_runs(name: str | None, taxonomy: Taxonomy) -> Judge | None:
    """Return the judge that reads runs with this model, or None if no model is named."""
    from atlabel.judges.taxonomy_judge import Judge
    from atlabel.llm.clients import ModelSpec
    from atlabel.llm.prompts import load_prompts

    return Judge(ModelSpec(name), name, taxonomy, load_prompts()["judge-json"]) if name else None


def run_scenarios(context: Context, request: RunRequest) -> Batch:
    """Run every model on every scenario, and store each run with the verdict of its checks."""
    return _run(context, request)


def watch_scenarios(context: Context, request: RunRequest, live: LiveBatch) -> Batch:
    """Do what `run_scenarios` does, while the person follows it in `live`.

    They see each run's violations, so a look at answers is stored together with each run.
    """
    record_look = partial(
        exposures.record_report, context.db, context.annotator, shows_answers=True
    )
    return _run(context, request, live, record_look)


def _run(
    context: Context,
    request: RunRequest,
    live: LiveBatch | None = None,
    on_store: Callable[[], object] | None = None,
) -> Batch:
    from atlabel.llm.clients import ModelSpec
    from atlabel.workspace.agents import DEFAULT_AGENT
    from atlabel.workspace.agents.programs.loading import choose_agent
    from atlabel.workspace.runs.batches import run_all
    from atlabel.workspace.runs.run import Run
    from atlabel.workspace.scenarios.loading import load_scenarios

    scenarios = load_scenarios(request.scenarios)
    taxonomy = context.taxonomy
    budget = request.budget.over_defaults()
    judge = judge_of_runs(request.judge_model, taxonomy)
    models = [ModelSpec(model, request.text_protocol) for model in dict.fromkeys(request.models)]
    agents = [choose_agent(name) for name in dict.fromkeys(request.agents or [DEFAULT_AGENT])]
    runs = [
        Run(scenario, model, taxonomy, request.batch, repeat, budget, judge, agent)
        for repeat in range(1, request.repeats + 1)
        for scenario in scenarios
        for model in models
        for agent in agents
    ]
    logger.info("The batch %s has %d runs, each within %s.", request.batch, len(runs), budget)
    batch = run_all(context.db, runs, request.job_options(), live, on_store)
    log_batch(batch)
    return batch
