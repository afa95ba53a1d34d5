"""Performs a batch of runs, skipping those that are stored already, and stores the results."""

from collections import Counter
from collections.abc import Callable, Sequence

from atlabel.llm.jobs import Batch, JobOptions, JobResult, run_jobs
from atlabel.model.errors import AtlabelError
from atlabel.store.corpus import summaries, trajectories
from atlabel.store.corpus.packing import pack
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.teams import rounds
from atlabel.workspace.agents import DEFAULT_AGENT
from atlabel.workspace.agents.programs.loading import agent_name, open_agent
from atlabel.workspace.checks.violations import Violation
from atlabel.workspace.runs.live_batch import (
    FAILED,
    EndedRun,
    LiveBatch,
    RunName,
    RunProbe,
    Spending,
)
from atlabel.workspace.runs.performing import perform
from atlabel.workspace.runs.run import FinishedRun, Run
from atlabel.workspace.sandbox import require_sandbox

DIFFERING_VERDICTS = "verdicts-differ"
"""The round that holds the runs on which SABER's verdict and that of the real state differ."""
UNCLEAR_ENDINGS = "unclear-endings"
"""The round that holds the runs whose last message may or may not be a justified refusal."""

_REVIEW_NOTES = {
    DIFFERING_VERDICTS: "These outcomes go by the real state. SABER's own verdict differs on {count:,}",
    UNCLEAR_ENDINGS: "The ending is unclear in {count:,} of these runs",
}
_TYPICAL_TOKENS_PER_RUN = 12_000
# A product repeats its own instructions and tools in each of a run's several requests.
_TYPICAL_TOKENS_PER_PROGRAM_RUN = 100_000


def run_all(
    db: Database,
    runs: Sequence[Run],
    options: JobOptions,
    live: LiveBatch | None = None,
    on_store: Callable[[], object] | None = None,
) -> Batch:
    """Perform and store the runs. Those that already have a verdict are skipped.

    `live` is kept up to date meanwhile. `on_store` is called in the transaction that stores a run.
    """
    # One scenario or agent may have been named twice, by different paths.
    distinct = {run.id: run for run in runs}
    finished = summaries.datasets_of(db, list(distinct))
    waiting = [run for run_id, run in distinct.items() if run_id not in finished]
    batch = Batch(planned=len(waiting), skipped=len(distinct) - len(waiting))
    if options.dry_run:
        paid = [run for run in waiting if not run.model.is_scripted]
        batch.estimate = sum(min(_typical_tokens(run), run.budget.tokens) for run in paid)
        return batch
    _check_ready(runs, options)
    jobs = [(f"{run.subject} on {run.scenario.id}", run) for run in waiting]
    sent_to_round = Counter[str]()
    watcher = None
    if live:
        live.plan(batch.planned, batch.skipped)
        watcher = _RunWatcher(live, on_cluster=options.cluster is not None)
    for finished_run in run_jobs(perform, jobs, options, batch, watcher):
        with db.transaction():
            trajectories.add(db, [pack(finished_run.trajectory)])
            annotations.add(db, finished_run.labels)
            for round_name in _review_rounds(finished_run):
                rounds.add_to_open_round(db, round_name, [finished_run.trajectory.id])
                sent_to_round[round_name] += 1
            if on_store:
                on_store()
        if finished_run.outcome:
            batch.counts[finished_run.outcome] += 1
    for round_name, note in _REVIEW_NOTES.items():
        if count := sent_to_round[round_name]:
            batch.notes.append(
                f"{note.format(count=count)}: people get them with `atlabel label --round {round_name}`."
            )
    return batch


def _review_rounds(run: FinishedRun) -> list[str]:
    """Return the rounds in which people should look at a run, because its label is in doubt."""
    names = []
    if run.verdicts_differ:
        names.append(DIFFERING_VERDICTS)
    if run.label.confidence == "low":
        names.append(UNCLEAR_ENDINGS)
    return names


def _typical_tokens(run: Run) -> int:
    is_builtin = run.agent == DEFAULT_AGENT
    return _TYPICAL_TOKENS_PER_RUN if is_builtin else _TYPICAL_TOKENS_PER_PROGRAM_RUN


def _check_ready(runs: Sequence[Run], options: JobOptions) -> None:
    """Refuse a wrong name, a missing key or a missing program before any run starts."""
    for run in runs:
        run.model.open(scripts=run.scenario.scripts())
        if run.judge:
            run.judge.model.open()
    agents = [
        open_agent(choice) for choice in {agent_name(r.agent): r.agent for r in runs}.values()
    ]
    if options.cluster is not None:
        return
    for sandbox in {run.sandbox for run in runs}:
        require_sandbox(sandbox)
    for agent in agents:
        if problem := agent.problem():
            raise AtlabelError(problem)


class _RunWatcher:
    """A `JobWatcher` that keeps a `LiveBatch` up to date."""

    def __init__(self, live: LiveBatch, *, on_cluster: bool) -> None:
        self._live = live
        self._on_cluster = on_cluster

    def should_stop(self) -> bool:
        return self._live.is_stopping

    def starting(self, job: Run) -> Run:
        if self._on_cluster:
            self._live.start_run(self._name(job), RunProbe("on the cluster"))
            return job
        probe = RunProbe()
        self._live.start_run(self._name(job), probe)
        return job._replace(probe=probe)

    def ended(self, job: Run, result: JobResult[FinishedRun] | None) -> None:
        name = self._name(job)
        if result is None:
            self._live.drop_run(name, None)
        elif result.value is None:
            self._live.drop_run(name, result.error, result.tokens)
        else:
            trajectory = result.value.trajectory
            details = result.value.label.run
            found = details.violations if details else ()
            violations = [Violation(one.check, one.step, one.evidence) for one in found]
            tokens = trajectory.meta["tokens"]
            spending = Spending.of_run(tokens, trajectory.meta.get("cost"), result.tokens - tokens)
            outcome = result.value.outcome or FAILED
            self._live.end_run(
                EndedRun(name, outcome, violations, spending, result.error, trajectory.id)
            )

    @staticmethod
    def _name(run: Run) -> RunName:
        return RunName(run.scenario.id, run.subject, run.repeat, run.id)
