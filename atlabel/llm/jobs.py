"""Runs independent jobs on local threads or on a Dask cluster.

Workers only return values. The caller is the only one that writes to the project.
"""

import logging
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib import import_module
from threading import Event
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from atlabel.llm.cancellation import Cancellation
from atlabel.model.errors import AtlabelError
from atlabel.model.progress import StoppedError, advance
from atlabel.system.cluster import cluster_client

logger = logging.getLogger(__name__)

JobT = TypeVar("JobT")
ValueT = TypeVar("ValueT")

_FAILURES_BEFORE_GIVING_UP = 8
_MAX_ERRORS_LISTED = 50
_SECONDS_BETWEEN_REPORTS = 0.2
_STOPPED_ON_REQUEST = "you asked for that"


@dataclass(frozen=True)
class JobResult(Generic[ValueT]):
    """What one job produced. A job that failed may still have a value worth storing."""

    value: ValueT | None = None
    tokens: int = 0
    error: str | None = None
    refused: bool = False
    """The provider declined this job's content, which is no reason to give up on the others."""


@dataclass
class Batch:
    """Counts how the jobs of one `run`, `synth` or `judge` went."""

    planned: int = 0
    skipped: int = 0
    """The number of jobs that an earlier command had already finished."""
    done: int = 0
    failed: int = 0
    tokens: int = 0
    estimate: int | None = None
    """In a dry run, roughly how many tokens the jobs would take."""
    stopped: str | None = None
    """Why the remaining jobs were not started, if any were not."""
    errors: list[dict[str, str]] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    """The number of finished jobs with each outcome."""
    notes: list[str] = field(default_factory=list)

    def to_json(self, done_as: str) -> dict[str, Any]:
        """Return the fields as JSON data, with `done` under the key `done_as`."""
        fields = vars(self) | {"counts": dict(self.counts)}
        return {done_as: fields.pop("done"), **fields}


class JobOptions(NamedTuple):
    """Says where the jobs of a batch run, and how much they may spend."""

    workers: int = 4
    cluster: str | None = None
    token_cap: int | None = None
    """No job is started once this many tokens are spent. Jobs that are running finish."""
    dry_run: bool = False


class JobWatcher(Protocol[JobT, ValueT]):
    """Follows the jobs of a batch, and can stop it. It is called in the batch's own thread."""

    def should_stop(self) -> bool:
        """Return whether to end the batch early. Jobs that finish meanwhile are still yielded."""

    def starting(self, job: JobT) -> JobT:
        """Note that a job is about to start, and return what its worker is to be given."""

    def ended(self, job: JobT, result: JobResult[ValueT] | None) -> None:
        """Note a job's result, after the caller has dealt with its value. None means stopped."""


def run_jobs(
    work: Callable[[JobT, Cancellation], JobResult[ValueT]],
    jobs: Sequence[tuple[str, JobT]],
    options: JobOptions,
    batch: Batch,
    watcher: JobWatcher[JobT, ValueT] | None = None,
) -> Iterator[ValueT]:
    """Run `work` on each named job, yield the values as they arrive, and count them in `batch`.

    `work` also gets this batch's cancellation, which is set if the batch is interrupted.
    """
    waiting = deque(jobs)
    running: dict[Future[JobResult[ValueT]], tuple[str, JobT]] = {}
    is_stopping = False
    failures_in_a_row = 0
    logger.info("Starting %d jobs, %d at a time.", len(jobs), options.workers)
    with _executor(options) as (executor, cancellation):
        while True:
            if watcher and not is_stopping and watcher.should_stop():
                is_stopping = True
                _cancel(cancellation)
            if waiting and not batch.stopped:
                reason = _reason_to_stop(batch, options, failures_in_a_row)
                batch.stopped = _STOPPED_ON_REQUEST if is_stopping else reason
            while waiting and len(running) < options.workers and not batch.stopped:
                name, job = waiting.popleft()
                if watcher:
                    job = watcher.starting(job)
                running[executor.submit(work, job, cancellation)] = (name, job)
            if not running:
                return
            so_far = f"{batch.done:,} done, {batch.failed:,} failed, {batch.tokens:,} tokens"
            advance(so_far, batch.done + batch.failed, batch.planned)
            for future in wait(running, _SECONDS_BETWEEN_REPORTS, FIRST_COMPLETED).done:
                name, job = running.pop(future)
                if watcher and is_stopping and isinstance(future.exception(), StoppedError):
                    batch.stopped = _STOPPED_ON_REQUEST
                    watcher.ended(job, None)
                    continue
                result = _result(future, options)
                _count(batch, name, result)
                if result.error is None or result.refused:
                    failures_in_a_row = 0
                else:
                    failures_in_a_row += 1
                if result.value is not None:
                    yield result.value
                if watcher:
                    watcher.ended(job, result)


def _reason_to_stop(batch: Batch, options: JobOptions, failures_in_a_row: int) -> str | None:
    if failures_in_a_row >= _FAILURES_BEFORE_GIVING_UP:
        return f"{_FAILURES_BEFORE_GIVING_UP} in a row failed"
    if options.token_cap is not None and batch.tokens >= options.token_cap:
        return f"the cap of {options.token_cap:,} tokens was reached"
    return None


def _count(batch: Batch, name: str, result: JobResult[ValueT]) -> None:
    batch.tokens += result.tokens
    if result.error is None:
        logger.info("Finished %r, for %d tokens.", name, result.tokens)
        batch.done += 1
        return
    logger.info("%r failed: %r", name, result.error)
    batch.failed += 1
    if len(batch.errors) < _MAX_ERRORS_LISTED:
        batch.errors.append({"job": name, "message": result.error})


def _result(future: Future[JobResult[ValueT]], options: JobOptions) -> JobResult[ValueT]:
    try:
        return future.result()
    except Exception as error:
        # On a cluster, anything can go wrong around a job. Locally, other errors are bugs.
        if options.cluster is None and not isinstance(error, AtlabelError):
            raise
        return JobResult(error=str(error) or type(error).__name__)


@contextmanager
def _executor(options: JobOptions) -> Iterator[tuple[Executor, Event]]:
    """Provide an executor, and an event that is set if the batch ends with an exception."""
    place = _threads(options.workers) if options.cluster is None else _cluster(options.cluster)
    with place as (executor, event):
        try:
            yield executor, event
        except BaseException:
            _cancel(event)
            raise


def _cancel(cancellation: Event) -> None:
    # The scheduler of a cluster may be gone already.
    with suppress(OSError):
        cancellation.set()
    logger.info("The batch was cancelled. Its running jobs stop at their next step.")


@contextmanager
def _threads(workers: int) -> Iterator[tuple[Executor, Event]]:
    with ThreadPoolExecutor(workers) as threads:
        yield threads, Event()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, Event]]:
    with cluster_client(address) as client:
        yield client.get_executor(pure=False), import_module("distributed").Event(client=client)
