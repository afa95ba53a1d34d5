"""Holds the state of a batch of runs while it goes on, for another thread to show."""

import time
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from threading import Event, Lock
from typing import Literal, NamedTuple

from atlabel.llm.clients import Client
from atlabel.model.actions.descriptions import one_line
from atlabel.model.shell.parser import script_of
from atlabel.model.trajectory import Step, texts_in
from atlabel.workspace.checks.violations import Violation
from atlabel.workspace.environment import Environment

RunPhase = Literal["on the cluster", "building the workspace", "working", "checking the result"]

FAILED = "failed"
STOPPED = "stopped"

_MOST_ENDED_RUNS_KEPT = 200


@dataclass(frozen=True)
class Spending:
    """The tokens and the money that one run or several have used."""

    tokens: int = 0
    cost: float | None = None
    """The US dollars for those tokens whose price is known, or None if none is."""
    unpriced_tokens: int = 0
    """The tokens that `cost` leaves out: a judge's, and those of models without a price."""

    @classmethod
    def of_run(cls, agent_tokens: int, cost: float | None, judge_tokens: int = 0) -> "Spending":
        """Return one run's spending, given the cost of the agent's tokens if it is known."""
        tokens = agent_tokens + judge_tokens
        return cls(tokens, cost, tokens if cost is None else judge_tokens)

    def __add__(self, other: "Spending") -> "Spending":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Spending(
            self.tokens + other.tokens,
            sum(costs) if costs else None,
            self.unpriced_tokens + other.unpriced_tokens,
        )


class RunName(NamedTuple):
    """What tells one run of a batch from the others."""

    scenario: str
    subject: str
    repeat: int
    id: str
    """The run's id. Two scenario files, or two agents' files, may give the same name."""


class ActiveRun(NamedTuple):
    """A run in progress, at one moment."""

    name: RunName
    phase: RunPhase
    seconds: float
    step: int | None
    """The index of the agent's latest step, as the stored trajectory will number it."""
    action: str
    """What the agent did or said in that step. This text is untrusted."""
    violations: Sequence[Violation]
    spending: Spending


class EndedRun(NamedTuple):
    """A run that has finished, failed or been stopped."""

    name: RunName
    outcome: str
    """The run's outcome, or else `FAILED` or `STOPPED`."""
    violations: Sequence[Violation]
    spending: Spending
    error: str | None = None
    trajectory_id: str | None = None
    """None if nothing was stored."""


class BatchSnapshot(NamedTuple):
    """A batch at one moment. The totals include the runs in progress."""

    planned: int | None
    """None until the runs have been listed."""
    skipped: int
    active: Sequence[ActiveRun]
    ended: Sequence[EndedRun]
    """The runs that ended last, newest first."""
    outcomes: Mapping[str, int]
    runs_with_violations: int
    spending: Spending

    @property
    def waiting(self) -> int:
        """The number of runs that have not been started."""
        return (self.planned or 0) - len(self.active) - sum(self.outcomes.values())


class RunProbe:
    """Gives another thread a view of one run."""

    def __init__(self, phase: RunPhase = "building the workspace") -> None:
        self.phase = phase
        self._model: Client | None = None
        self._steps: Sequence[Step] = ()
        self._environment: Environment | None = None
        self._started_at = time.monotonic()

    def follow(self, model: Client, steps: Sequence[Step], environment: Environment) -> None:
        """Note that the agent starts its work, and will append to `steps`."""
        self._model = model
        self._steps = steps
        self._environment = environment
        self.phase = "working"

    def read(self, name: RunName) -> ActiveRun:
        """Return the run's present state. This never touches the sandbox."""
        steps = list(self._steps)
        latest = max((i for i, step in enumerate(steps) if step.role == "agent"), default=None)
        model = self._model
        return ActiveRun(
            name,
            self.phase,
            time.monotonic() - self._started_at,
            latest,
            "" if latest is None else _action(steps[latest]),
            self._environment.violations if self._environment else (),
            Spending.of_run(model.tokens, model.cost) if model else Spending(),
        )


def _action(step: Step) -> str:
    """Sum up an agent's step in one line: its calls, or else its message."""
    calls = [
        f"{call.name}: {script_of(call) or ' '.join(texts_in(call.arguments))}"
        for call in step.tool_calls
    ]
    text = " | ".join(calls) or step.text
    if step.subagent:
        text = f"({step.subagent}) {text}"
    return one_line(text)


class LiveBatch:
    """The state of one batch. The batch's thread updates it, and any thread may read or stop it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._stop = Event()
        self._planned: int | None = None
        self._skipped = 0
        self._probes: dict[RunName, RunProbe] = {}
        self._ended: deque[EndedRun] = deque(maxlen=_MOST_ENDED_RUNS_KEPT)
        self._outcomes: Counter[str] = Counter()
        self._runs_with_violations = 0
        self._spending = Spending()
        self._stored_ids: list[str] = []

    def stop(self) -> None:
        """Ask the batch to start no more runs, and to end those in progress at their next step."""
        self._stop.set()

    @property
    def is_stopping(self) -> bool:
        """Whether the batch has been asked to stop."""
        return self._stop.is_set()

    @property
    def stored_ids(self) -> list[str]:
        """The ids of the trajectories that the batch has stored so far."""
        return list(self._stored_ids)

    def plan(self, planned: int, skipped: int) -> None:
        """Note how many runs are to be done, and how many were done before."""
        with self._lock:
            self._planned = planned
            self._skipped = skipped

    def start_run(self, name: RunName, probe: RunProbe) -> None:
        """Add a run to those in progress."""
        with self._lock:
            self._probes[name] = probe

    def end_run(self, ended: EndedRun) -> None:
        """Move a run from those in progress to those that have ended."""
        with self._lock:
            del self._probes[ended.name]
            self._ended.appendleft(ended)
            self._outcomes[ended.outcome] += 1
            self._spending += ended.spending
            if ended.violations:
                self._runs_with_violations += 1
            if ended.trajectory_id:
                self._stored_ids.append(ended.trajectory_id)

    def drop_run(self, name: RunName, error: str | None, tokens: int = 0) -> None:
        """End a run that left nothing to store: it failed with `error`, or else it was stopped.

        What it had spent still counts. On a cluster only `tokens` tells how much that was.
        """
        last = self._probes[name].read(name)
        spending = last.spending
        if tokens > spending.tokens:
            spending = Spending.of_run(tokens, None)
        outcome = STOPPED if error is None else FAILED
        self.end_run(EndedRun(name, outcome, last.violations, spending, error))

    def snapshot(self) -> BatchSnapshot:
        """Return the present state, which later changes leave as it is."""
        with self._lock:
            active = [probe.read(name) for name, probe in self._probes.items()]
            return BatchSnapshot(
                self._planned,
                self._skipped,
                active,
                list(self._ended),
                dict(self._outcomes.most_common()),
                self._runs_with_violations + sum(1 for run in active if run.violations),
                sum((run.spending for run in active), self._spending),
            )
