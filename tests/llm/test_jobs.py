"""The job runner: its limits, and the cancellation of one batch among several."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from atlabel import AtlabelError
from atlabel.llm.clients import ModelSpec
from atlabel.llm.jobs import Batch, JobOptions, JobResult, run_jobs
from atlabel.llm.model import ModelRequest, opening_steps
from atlabel.model.progress import StoppedError, watched
from tests.waiting import wait_for


def run(work, count, **options):
    batch = Batch(planned=count)
    jobs = [(f"job {number}", number) for number in range(count)]
    return list(run_jobs(work, jobs, JobOptions(workers=1, **options), batch)), batch


def test_two_batches_in_one_process_stop_independently():
    both_running = threading.Barrier(3, timeout=30)
    stop_first = threading.Event()
    first_saw_it = threading.Event()
    second_may_end = threading.Event()

    def first_job(number, cancellation):
        both_running.wait()
        # A batch that starts later must not take this one's cancellation back.
        cancellation.wait(30)
        run(lambda *_: JobResult(), 1)
        if cancellation.is_set():
            first_saw_it.set()
        return JobResult()

    def second_job(number, cancellation):
        both_running.wait()
        second_may_end.wait(30)
        return JobResult("cancelled" if cancellation.is_set() else "finished")

    def first_batch():
        with watched(stop=stop_first.is_set):
            run(first_job, 5)

    with ThreadPoolExecutor(2) as threads:
        first = threads.submit(first_batch)
        second = threads.submit(run, second_job, 1)
        both_running.wait()
        stop_first.set()
        assert isinstance(first.exception(30), StoppedError)
        second_may_end.set()

    assert first_saw_it.is_set()
    assert second.result()[0] == ["finished"]


def test_a_cancelled_job_sends_no_further_request(server):
    cancellation = threading.Event()
    client = ModelSpec("openai/m").open(cancellation)
    request = ModelRequest(opening_steps("", "Hello."))
    client.reply(request)

    cancellation.set()

    with pytest.raises(StoppedError):
        client.reply(request)
    assert len(server.requests) == 1


def test_no_job_starts_once_the_token_cap_is_reached():
    values, batch = run(lambda number, _: JobResult(number, tokens=10), 5, token_cap=30)

    assert (values, batch.stopped) == ([0, 1, 2], "the cap of 30 tokens was reached")
    assert run(lambda number, _: JobResult(number, tokens=10), 3, token_cap=30)[1].stopped is None


def test_a_batch_gives_up_only_after_eight_failures_in_a_row():
    def work(number, _):
        if number != 7:
            raise AtlabelError("No.")
        return JobResult(number)

    values, batch = run(work, 30)

    assert (values, batch.done, batch.failed, batch.stopped) == ([7], 1, 15, "8 in a row failed")
    assert batch.errors[0] == {"job": "job 0", "message": "No."}


def test_a_bug_in_a_job_is_not_hidden_as_a_failure():
    with pytest.raises(ZeroDivisionError):
        run(lambda number, _: 1 / number, 1)


def test_cancellation_reaches_a_job_on_a_cluster(tmp_path):
    from distributed import LocalCluster

    started = tmp_path / "started"
    cancelled = tmp_path / "cancelled"

    def work(number, cancellation):
        started.touch()
        if cancellation.wait(30) and cancellation.is_set():
            cancelled.touch()
        return JobResult()

    with LocalCluster(
        n_workers=1,
        # A worker in this process would borrow the batch's client, which closes on cancelling.
        processes=True,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        with watched(stop=started.exists), pytest.raises(StoppedError):
            run(work, 1, cluster=cluster.scheduler_address)
        wait_for(cancelled.exists)
