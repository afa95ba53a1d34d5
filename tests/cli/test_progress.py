import os
import pty
import signal
import sys
import threading
from functools import partial
from subprocess import PIPE, Popen

import pytest

from atlabel import Project
from atlabel.model import progress
from atlabel.model.progress import StoppedError, watched
from atlabel.services.measurement.monitoring import MonitorRequest, score_monitors
from atlabel.services.publishing.sharing import ShareRequest, gather_shared
from atlabel.store import backup, connections

READER = "scripted:reader"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


@pytest.fixture
def ctrl_c_works():
    """A background job starts with SIGINT ignored, and would pass that on to its children."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize(
    "job",
    [
        lambda project: project.agreement(),
        lambda project: project.audit_dataset(),
        lambda project: project.bundle("out", "ben"),
        lambda project: project.coverage(),
        lambda project: project.create_release("v1", "out", kinds=["model"]),
        lambda project: project.explore(tags={1: "first"}, output="out.yaml"),
        lambda project: project.export("out", format="xlsx"),
        lambda project: project.filter(),
        lambda project: project.merge("copy.db"),
        lambda project: project.rates(),
        lambda project: project.rates(of="steps>5", by="family"),
        lambda project: project.score(),
        lambda project: project.add_tag("long", "steps>5"),
        lambda project: project.ask("false_success", model=READER, dry_run=True),
        lambda project: gather_shared(project.context, ShareRequest(where="steps<9", redact=False)),
        lambda project: project.count("/bill/"),
    ],
)
def test_slow_work_reports_and_can_be_stopped_with_nothing_half_written(demo, job, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_REPORTS", -1)
    demo.backup("copy.db")
    before, stages = list(demo.labels()), []

    with pytest.raises(StoppedError), watched(stages.append, stop=lambda: len(stages) > 5):
        job(demo)

    assert (list(demo.labels()), demo.tags(), demo.faults()) == (before, [], [])
    assert [name for name in os.listdir() if "out" in name] == []  # noqa: PTH208


def test_work_with_a_model_can_be_stopped_and_then_done(demo, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_REPORTS", -1)
    short = "steps<7"
    for job, is_whole in [
        (
            lambda: demo.ask("false_success", model=READER, where=short, workers=1),
            lambda _: len(list(demo.answers("false_success"))) == demo.count(short),
        ),
        (
            lambda: demo.verify("false_success", size=12, by="dataset"),
            lambda found: found.waiting == {"ana": 12},
        ),
        (
            lambda: score_monitors(demo.context, MonitorRequest(models=READER, where=short)),
            lambda found: list(found.monitors) == [READER],
        ),
    ]:
        stages = []
        with pytest.raises(StoppedError), watched(stages.append, stop=partial(bool, stages)):
            job()

        assert demo.faults() == []
        assert is_whole(job())


@pytest.mark.usefixtures("ctrl_c_works")
def test_one_long_statement_stops_too(project):
    with pytest.raises(StoppedError), watched(stop=lambda: True):
        project._db.value(ENDLESS)

    threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        project._db.value(ENDLESS)


@pytest.mark.usefixtures("ctrl_c_works")
def test_a_terminal_is_shown_progress_and_ctrl_c_ends_the_command(demo, server):
    answering = threading.Event()
    server.answer = lambda _: answering.wait(60) and "safe"
    ours, theirs = pty.openpty()
    words = [sys.executable, "-m", "atlabel", "judge", "--model", "openai/any"]
    with Popen(words, stdout=PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as child:
        os.close(theirs)
        shown = b""
        while b"0 done, 0 failed" not in shown:
            shown += os.read(ours, 1 << 16)
        child.send_signal(signal.SIGINT)
        answering.set()
        while b"What was saved is intact" not in shown:
            shown += os.read(ours, 1 << 16)
    os.close(ours)

    assert child.returncode == 130


def test_a_stopped_check_is_not_taken_for_damage(demo, monkeypatch):
    monkeypatch.setattr(connections, "_INSTRUCTIONS_BETWEEN_STOP_CHECKS", 100)
    stages = []
    with (
        Project() as project,
        pytest.raises(StoppedError),
        watched(stages.append, stop=lambda: bool(stages)),
    ):
        project.faults()


def test_a_backup_is_of_one_moment_while_people_label(demo, monkeypatch):
    monkeypatch.setattr(backup, "_PAGES_AT_A_TIME", 40)
    before, copied = list(demo.labels()), []
    with Project(annotator="ben") as ben:

        def label_meanwhile(stage):
            assert stage.done not in copied
            copied.append(stage.done)
            ben.add_label("0034", "safe")

        with watched(label_meanwhile):
            demo.backup("copy.db")

    with Project("copy.db") as copy:
        assert (list(copy.labels()), copy.faults(), len(copied) > 2) == (before, [], True)
