"""Sends a signal that a process's main thread does not receive. This works on Linux only."""

import os
from pathlib import Path

from tests.waiting import wait_for


def signal_another_thread(process, number):
    """Wait until the main thread is asleep, and then signal the oldest of the other threads."""
    tasks = Path(f"/proc/{process.pid}/task")
    wait_for(lambda: "(sleeping)" in (tasks / str(process.pid) / "status").read_text())
    others = {int(task.name) for task in tasks.iterdir()} - {process.pid}
    # Linux prefers the thread whose id was given.
    os.kill(min(others), number)
