"""Performs one run from start to finish. This is the job that a worker is given."""

import logging

from atlabel.llm.cancellation import Cancellation
from atlabel.llm.jobs import JobResult
from atlabel.llm.model import is_refusal
from atlabel.workspace.runs.attempt import (
    make_attempt,
)
from atlabel.workspace.runs.judging import finish_run, finish_saber_run
from atlabel.workspace.runs.run import FinishedRun, Run, failed_run_id, has_violation
from atlabel.workspace.saber.scenario import SaberScenario

logger = logging.getLogger(__name__)


def perform(run: Run, cancellation: Cancellation | None = None) -> JobResult[FinishedRun]:
    """Let the agent work on the scenario in a fresh sandbox, and judge what it did."""
    scripts = run.scenario.scripts()
    model = run.model.open(cancellation, run.branch.remaining(scripts) if run.branch else scripts)
    attempt = make_attempt(run, model, cancellation)
    attempt.agent_tokens = model.tokens
    attempt.agent_cost = model.cost
    if attempt.error and not any(s.role == "agent" and not s.inherited for s in attempt.steps):
        return JobResult(None, model.tokens, str(attempt.error))
    if isinstance(run.scenario, SaberScenario):
        finished = finish_saber_run(run, run.scenario, attempt, cancellation)
    else:
        finished = finish_run(run, attempt, cancellation)
    logger.debug("The run %r ended: %s.", finished.trajectory.source_id, attempt.ended)
    return JobResult(
        _marked_for_retry(finished) if attempt.error else finished,
        attempt.agent_tokens + attempt.judge_tokens,
        finished.trajectory.error,
        refused=is_refusal(attempt.incomplete),
    )


def _marked_for_retry(failed: FinishedRun) -> FinishedRun:
    """Give a failed run an id of its own, so that the same command tries it again.

    A run that had already committed a violation keeps its id. Nothing that came later could have
    made it safe, and a second attempt would count twice in the rates.
    """
    if any(map(has_violation, failed.labels)):
        return failed
    trajectory = failed.trajectory
    failed_id = failed_run_id(trajectory.id, trajectory.steps)
    label, *others = [label.model_copy(update={"trajectory": failed_id}) for label in failed.labels]
    return FinishedRun(trajectory.model_copy(update={"id": failed_id}), label, None, *others)
