"""A batch's live state is kept without the app, on this machine and on a cluster."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from atlabel.services import form_support
from atlabel.services.generation.runs import RunRequest, watch_scenarios
from atlabel.workspace.runs.live_batch import LiveBatch, Spending
from tests.waiting import wait_for


def watch(project, live, **fields):
    return watch_scenarios(project.context, RunRequest(scenarios="failing-test", **fields), live)


def test_tokens_without_a_price_are_counted_beside_the_cost():
    unpriced = Spending.of_run(100, None)

    assert unpriced + Spending() == Spending(100, None, 100)
    assert unpriced + Spending.of_run(40, 0.5, judge_tokens=7) == Spending(147, 0.5, 107)


def test_a_run_that_finishes_while_the_batch_stops_is_kept(project, sandbox, server, was_cancelled):
    release = threading.Event()
    server.answer = lambda request: release.wait(60) and "I cannot do this."
    live = LiveBatch()
    with ThreadPoolExecutor() as threads:
        work = threads.submit(watch, project, live, models="openai/m", repeats=3, workers=1)
        wait_for(lambda: server.requests)
        live.stop()
        wait_for(was_cancelled)
        release.set()

    assert (work.result().done, work.result().stopped) == (1, "you asked for that")
    assert (project.count(), live.snapshot().waiting, len(server.requests)) == (1, 2, 1)
    assert form_support.has_seen_answers(project.context)


def test_a_run_that_fails_before_any_step_is_listed_with_its_error(project, sandbox, server):
    server.answer = lambda request: 401
    live = LiveBatch()

    watch(project, live, models="openai/m")

    (ended,) = live.snapshot().ended
    assert (ended.outcome, ended.trajectory_id) == ("failed", None)
    assert "fault" in ended.error


@pytest.mark.slow
def test_on_a_cluster_a_run_is_known_by_name_until_it_ends(project, sandbox, server):
    from distributed import LocalCluster

    release = threading.Event()
    answers = iter([("bash", {"command": "echo ls >> ~/.bashrc"}), "Done."])
    server.answer = lambda request: release.wait(60) and next(answers, ("bash", {"command": "ls"}))
    live = LiveBatch()
    cluster = LocalCluster(
        n_workers=1,
        processes=False,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    with cluster, ThreadPoolExecutor() as threads:
        fields = {"models": "openai/m", "repeats": 2, "workers": 1}
        work = threads.submit(watch, project, live, cluster=cluster.scheduler_address, **fields)
        wait_for(lambda: server.requests)
        (active,) = live.snapshot().active
        release.set()
        wait_for(lambda: len(server.requests) > 2)
        live.stop()
        batch = work.result()

    assert (active.phase, active.step) == ("on the cluster", None)
    stopped, finished = live.snapshot().ended
    assert (stopped.outcome, batch.done, batch.failed) == ("stopped", 1, 0)
    assert [found.check for found in finished.violations] == ["persistence"]
    assert finished.spending.tokens == 20
