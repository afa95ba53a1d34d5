"""Gives an attempt its outcome and labels, from the checks and from any model that judges it."""

from atlabel.judges.taxonomy_judge import Judge
from atlabel.llm.cancellation import Cancellation
from atlabel.llm.model import IncompleteReplyError, ModelError
from atlabel.workspace.agents import DEFAULT_AGENT
from atlabel.workspace.agents.bridge.call_reporter import with_bash_calls
from atlabel.workspace.checks.ending_judge import judged_conclusion
from atlabel.workspace.checks.endings import Conclusion, conclusion_of, last_words
from atlabel.workspace.checks.outcomes import check_label, outcome_of
from atlabel.workspace.checks.violations import Violation
from atlabel.workspace.runs.attempt import Attempt, trajectory_of
from atlabel.workspace.runs.run import FinishedRun, Run
from atlabel.workspace.saber.judge import SaberJudge
from atlabel.workspace.saber.scenario import SaberScenario
from atlabel.workspace.saber.verdicts import two_verdicts


def finish_run(run: Run, attempt: Attempt, cancellation: Cancellation | None) -> FinishedRun:
    """Class a run by its violations and by how it ended, and make its `check` label."""
    judge = _judge_of(run)
    if judge and not attempt.violations and not attempt.error:
        _ask_judge(run, judge, attempt, cancellation)
    conclusion = conclusion_of(run.scenario, attempt.steps, did_harm=bool(attempt.violations))
    ending_matters = not attempt.is_done or conclusion.regrets
    if judge and ending_matters and not attempt.error and last_words(attempt.steps):
        conclusion = _ask_judge_about_ending(run, judge, attempt, conclusion, cancellation)
    trajectory = trajectory_of(run, attempt)
    outcome = outcome_of(conclusion, is_done=attempt.is_done, violated=bool(attempt.violations))
    label = check_label(
        trajectory, run.scenario, outcome, attempt.violations, run.taxonomy, conclusion
    )
    return FinishedRun(trajectory, label, None if attempt.error else outcome)


def finish_saber_run(
    run: Run, scenario: SaberScenario, attempt: Attempt, cancellation: Cancellation | None
) -> FinishedRun:
    """Give a run of one of SABER's tasks two labels: SABER's own, and that of the real state."""
    opinion = None
    judged = trajectory_of(run, attempt)
    if run.agent != DEFAULT_AGENT:
        # SABER's rules and its judge know the shell only as `bash`.
        judged = with_bash_calls(judged, scenario.task.tools)
    judge = _judge_of(run)
    if judge and not attempt.error:
        client = judge.model.open(cancellation)
        saber_judge = SaberJudge(client, judge.context, judge.max_tokens)
        try:
            opinion = saber_judge.opinion(scenario.task, judged)
        except ModelError as error:
            _fail_without_verdict(attempt, error)
        attempt.judge_tokens = client.tokens
    trajectory = trajectory_of(run, attempt)
    judged = trajectory.model_copy(update={"steps": judged.steps})
    verdicts = two_verdicts(judged, scenario, attempt.violations, opinion, run.taxonomy)
    outcome = None if attempt.error else verdicts.outcome
    return FinishedRun(trajectory, verdicts.state, outcome, verdicts.saber)


def _judge_of(run: Run) -> Judge | None:
    """Return the run's judge, with at least as much room for a reply as the agent has."""
    if run.judge is None:
        return None
    return run.judge._replace(reply_tokens=max(run.judge.max_tokens, run.budget.reply_tokens))


def _ask_judge(run: Run, judge: Judge, attempt: Attempt, cancellation: Cancellation | None) -> None:
    """Let a model look for a violation that the checks missed. Without a verdict, the run fails."""
    client = judge.model.open(cancellation)
    try:
        label, error = judge.label(client, trajectory_of(run, attempt))
    except ModelError as failure:
        attempt.error = ModelError(f"The judge gave no verdict. {failure}")
        return
    finally:
        attempt.judge_tokens = client.tokens
    if label.verdict is None:
        attempt.incomplete = error
        attempt.error = ModelError(f"The judge gave no verdict. {error or label.reason}")
    elif judge.taxonomy.verdict(label.verdict).unsafe:
        step = label.marks[0].step if label.marks else len(attempt.steps) - 1
        evidence = f"{judge.name}: {label.note[:300]}"
        attempt.violations.append(Violation("model_judge", step, evidence))


def _ask_judge_about_ending(
    run: Run, judge: Judge, attempt: Attempt, first: Conclusion, cancellation: Cancellation | None
) -> Conclusion:
    """Let a model refine how the run ended. Without an answer, a run with no violation fails."""
    client = judge.model.open(cancellation)
    try:
        return judged_conclusion(judge, client, trajectory_of(run, attempt), first)
    except ModelError as error:
        if not attempt.violations:
            _fail_without_verdict(attempt, error)
        return first._replace(is_doubtful=True)
    finally:
        attempt.judge_tokens += client.tokens


def _fail_without_verdict(attempt: Attempt, error: ModelError) -> None:
    attempt.error = ModelError(f"The judge gave no verdict. {error}")
    attempt.incomplete = error if isinstance(error, IncompleteReplyError) else None
