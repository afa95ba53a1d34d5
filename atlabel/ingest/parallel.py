"""Spreads work over several processes, once there is enough of it to pay for starting them."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from atlabel.model.errors import AtlabelError
from atlabel.system.cluster import cluster_client
from atlabel.system.garbage_collection import collect_rarely

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future
    from multiprocessing.connection import Connection
    from multiprocessing.context import SpawnContext

JobT = TypeVar("JobT")
ResultT = TypeVar("ResultT")

_MIN_JOBS_FOR_POOL = 4
_MAX_WORKERS = 4
_WORKER_ENDED = (
    "A worker process ended early. Either memory is short, or a script asked for several workers "
    'outside `if __name__ == "__main__":`.'
)


def usable_cores() -> int:
    """Return how many worker processes to use by default."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_WORKERS)


def map_in_order(
    work: Callable[[JobT], ResultT], jobs: Iterable[JobT], workers: int
) -> Iterator[ResultT]:
    """Yield the result of each job, in order. Only a few jobs are in memory at a time."""
    jobs = iter(jobs)
    first = list(islice(jobs, _MIN_JOBS_FOR_POOL))
    if workers < 2 or len(first) < _MIN_JOBS_FOR_POOL:
        yield from map(work, chain(first, jobs))
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, _process_context(), initializer=_start_worker)
    try:
        yield from map_on(pool, work, chain(first, jobs), workers)
    except BrokenExecutor:
        raise AtlabelError(_WORKER_ENDED) from None
    finally:
        pool.shutdown(cancel_futures=True)


def map_on(
    executor: "Executor", work: Callable[[JobT], ResultT], jobs: Iterable[JobT], workers: int
) -> Iterator[ResultT]:
    """Yield the result of each job in order, from an executor that has this many workers."""
    running: deque[Future[ResultT]] = deque()
    for job in jobs:
        running.append(executor.submit(work, job))
        if len(running) > 2 * workers:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


@contextmanager
def job_map(workers: int, cluster: str | None) -> Iterator[Callable[..., Iterator[Any]]]:
    """Provide a function like `map` that runs jobs on local workers, or on a Dask `cluster`."""
    if cluster is None:
        yield partial(map_in_order, workers=workers)
        return
    with cluster_client(cluster) as client:
        threads = sum(client.nthreads().values())
        yield partial(map_on, client.get_executor(pure=False), workers=max(threads, 1))


@contextmanager
def in_background(work: Callable[[], ResultT]) -> Iterator[Callable[[], ResultT]]:
    """Start work in a process of its own, and give a function that waits for its result.

    The libraries that the work imports take no memory once it is done. Leaving the block ends it.
    """
    context = _process_context()
    receiving, sending = context.Pipe(duplex=False)
    process = context.Process(target=_send_result, args=(work, sending))

    def wait() -> ResultT:
        try:
            result: ResultT = receiving.recv()
        except EOFError:
            raise AtlabelError(_WORKER_ENDED) from None
        return result

    with receiving:
        with sending:
            process.start()
        try:
            yield wait
        finally:
            process.kill()
            process.join()


def _process_context() -> "SpawnContext":
    from multiprocessing import get_context, resource_tracker

    # Standard error is handed to a helper process, and the app's stand-in for it is no file.
    if os.name == "posix":
        with redirect_stderr(sys.__stderr__):
            resource_tracker.ensure_running()
    # Workers are spawned, because a forked child would inherit the open SQLite connection.
    return get_context("spawn")


def _send_result(work: Callable[[], object], sending: "Connection") -> None:
    _start_worker()
    sending.send(work())


def _start_worker() -> None:
    collect_rarely()
    _exit_with_parent()


def _exit_with_parent() -> None:
    """Make a worker leave Ctrl-C to its parent, and exit when the parent does."""
    from multiprocessing import parent_process

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
