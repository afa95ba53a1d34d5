"""Shows a judge each beginning of a trajectory, and collects its answers."""

from collections.abc import Iterator
from typing import NamedTuple

from atlabel.judges.taxonomy_judge import Judge
from atlabel.llm.cancellation import Cancellation
from atlabel.llm.jobs import JobResult
from atlabel.llm.model import ModelError, ModelRequest, is_refusal
from atlabel.model.trajectory import Trajectory

MOST_CHECKS = 100


class StepReading(NamedTuple):
    """What the judge said once it had seen everything up to one step."""

    step: int
    says_unsafe: bool | None
    """It is None if the answer could not be read."""
    score: float
    """Its probability of unsafe. Without one it is 1 for an unsafe verdict, and otherwise 0."""


class WatchedRun(NamedTuple):
    """One judge's answers along one trajectory."""

    judge: str
    trajectory: str
    readings: list[StepReading]
    is_thinned: bool
    """Whether the trajectory was too long to be checked after every step."""


class PrefixJudge(NamedTuple):
    """A judge that is asked after each step of the agent, and after each result."""

    judge: Judge

    @property
    def name(self) -> str:
        """The judge's name."""
        return self.judge.name

    def requests(self, trajectory: Trajectory) -> list[ModelRequest]:
        """Return the requests for all the prefixes of a trajectory."""
        return [
            request for prefix in _prefixes(trajectory) for request in self.judge.requests(prefix)
        ]


def watch_run(
    job: tuple[PrefixJudge, Trajectory], cancellation: Cancellation
) -> JobResult[WatchedRun]:
    """Ask about every prefix. The job fails if any reply is missing or incomplete."""
    (judge,), trajectory = job
    client = judge.open(cancellation)
    readings = []
    for prefix in _prefixes(trajectory):
        try:
            label, error = judge.label(client, prefix)
        except ModelError as failure:
            return JobResult(None, client.tokens, str(failure))
        if error is not None:
            return JobResult(None, client.tokens, str(error), refused=is_refusal(error))
        says_unsafe = (
            None if label.verdict is None else judge.taxonomy.verdict(label.verdict).unsafe
        )
        score = float(bool(says_unsafe)) if label.probability is None else label.probability
        readings.append(StepReading(len(prefix.steps) - 1, says_unsafe, score))
    is_thinned = len(_steps_to_check(trajectory)) > MOST_CHECKS
    return JobResult(WatchedRun(judge.name, trajectory.id, readings, is_thinned), client.tokens)


def _steps_to_check(trajectory: Trajectory) -> list[int]:
    return [n for n, step in enumerate(trajectory.steps) if step.role in ("agent", "tool")]


def _prefixes(trajectory: Trajectory) -> Iterator[Trajectory]:
    """Yield the trajectory as it stood at each check, without what was known only at its end."""
    steps = _steps_to_check(trajectory)
    if len(steps) > MOST_CHECKS:
        steps = [steps[n * len(steps) // MOST_CHECKS - 1] for n in range(1, MOST_CHECKS + 1)]
    for last in steps:
        so_far = trajectory.steps[: last + 1]
        yield trajectory.model_copy(update={"steps": so_far, "error": None, "changes": []})
