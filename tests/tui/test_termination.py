"""The app runs in a process of its own, on a real terminal, and is ended from outside."""

import os
import pty
import select
import signal
import subprocess
import sys
import termios
from contextlib import contextmanager

import pytest

from tests.signalling import signal_another_thread
from tests.store.dumping import labels_in_a_copy_of
from tests.waiting import PATIENCE_SECONDS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs setsid and /proc")
SECONDS_UNTIL_IDLE = 1


def read_until(terminal, text):
    shown = b""
    while text not in shown:
        assert select.select([terminal], [], [], PATIENCE_SECONDS)[0], shown
        shown += terminal.read(1 << 16)


@contextmanager
def app_with_two_labels_saved():
    """Start the app with SIGHUP ignored, as under nohup. Yield its process and its terminal."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    wrapper = ["env", "--ignore-signal=HUP", "setsid", "--ctty"]
    line = [*wrapper, sys.executable, "-m", "atlabel", "label"]
    with (
        os.fdopen(ours, "r+b", buffering=0) as terminal,
        subprocess.Popen(line, stdin=theirs, stdout=theirs, stderr=theirs) as app,
    ):
        os.close(theirs)
        try:
            read_until(terminal, b"Request")
            terminal.write(b"ss")
            read_until(terminal, b"2/")
            yield app, terminal
        finally:
            app.kill()


def test_a_closed_terminal_ends_the_app_and_keeps_the_labels(demo):
    with app_with_two_labels_saved() as (app, terminal):
        terminal.close()

        assert app.wait(PATIENCE_SECONDS) == -signal.SIGHUP
    assert labels_in_a_copy_of("atlabel.db", "ana") == 2
    assert (len(list(demo.labels(annotator="ana"))), demo.faults()) == (2, [])


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM])
def test_a_signal_that_another_thread_receives_ends_an_idle_app(demo, number):
    with app_with_two_labels_saved() as (app, terminal):
        while select.select([terminal], [], [], SECONDS_UNTIL_IDLE)[0]:
            terminal.read(1 << 16)
        signal_another_thread(app, number)

        assert app.wait(PATIENCE_SECONDS) == -number
    assert labels_in_a_copy_of("atlabel.db", "ana") == 2
