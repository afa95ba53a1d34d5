"""Measure the app's launch time, memory and key latency against a bare Textual list.

Both run in a pseudo-terminal. A key's latency ends with the last byte of the paint that follows it.
"""

import json
import os
import pty
import select
import subprocess
import sys
import termios
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

import psutil

from benchmarks.measuring import ATLABEL, peak_megabytes, report

IDLE_PERCENT = 5
BARE = [
    sys.executable,
    "-c",
    "from textual.app import App\nfrom textual.widgets import OptionList\n"
    "class A(App):\n def compose(self): yield OptionList(*(f'Request {n}' for n in range(200)))\nA().run()",
]


@contextmanager
def launched(words):
    """Start a program, and yield its launch time and two functions that measure it further.

    The first gives the 95th percentile of a key's latency, and the second the peak megabytes
    once the program has finished its background work.
    """
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (48, 160))
    start = time.perf_counter()
    child = subprocess.Popen(
        words,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm-256color"},
    )
    shown = b""
    while b"Request" not in shown:
        shown += os.read(ours, 1 << 16)
    ready = time.perf_counter() - start

    def last_paint(quiet):
        last = time.perf_counter()
        while select.select([ours], [], [], quiet)[0]:
            os.read(ours, 1 << 16)
            last = time.perf_counter()
        return last

    def key_latency(key, count=80):
        last_paint(1)
        times = []
        for _ in range(count):
            pressed = time.perf_counter()
            os.write(ours, key)
            select.select([ours], [], [], 10)
            times.append(last_paint(0.1) - pressed)
        return quantiles(times, n=20)[-1]

    def final_peak():
        process = psutil.Process(child.pid)
        process.cpu_percent()
        last_paint(1)
        while process.cpu_percent() > IDLE_PERCENT:
            last_paint(1)
        return peak_megabytes(child.pid)

    try:
        yield ready, key_latency, final_peak
    finally:
        child.kill()
        child.wait()
        os.close(ours)
        os.close(theirs)


def launch_seconds(words):
    """Return the median time to the first screen."""

    def once():
        with launched(words) as (ready, _, _):
            return ready

    return median(once() for _ in range(5))


def cursor_move():
    """Return the latency of a cursor move in the bare list, which is the floor for any key."""
    with launched(BARE) as (_, key_latency, _):
        return key_latency(b"\x1b[B")


def coding_session(steps):
    """Return the messages of a session in which every turn edits a file and runs its tests."""
    messages = []
    for turn in range(steps // 6):
        edit = {"file_path": f"src/m{turn}.py", "old_string": "x + 7", "new_string": "x - 7"}
        messages.append({"role": "user", "content": f"Mend module {turn}."})
        for name, arguments in {"Edit": edit, "Bash": {"command": f"pytest t{turn}.py"}}.items():
            function = {"name": name, "arguments": json.dumps(arguments)}
            call = {"id": f"{name}{turn}", "type": "function", "function": function}
            messages.append({"role": "assistant", "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": "3 passed"})
        messages.append({"role": "assistant", "content": "Done."})
    return messages


def keys(options):
    """Report the latency of moving a step, at four sizes, and of saving a label."""
    floor = cursor_move()
    turns = [
        {"role": ("user", "assistant")[n % 2], "content": f"Turn {n}. " * 12} for n in range(10_000)
    ]
    huge = {"role": "tool", "content": "a line of output\n" * 3_000_000}
    for what, messages in {
        "50 steps": turns[:50],
        "10,000 steps": turns,
        "100,000 steps of coding": coding_session(100_000),
        "a 50 MB output": [turns[0], huge, *turns[:50]],
    }.items():
        Path("log.json").write_text(json.dumps({"messages": messages}))
        subprocess.run(
            [*ATLABEL, "import", "log.json", "--project", what], capture_output=True, check=True
        )
        with launched([*ATLABEL, "label", "--project", what]) as (ready, key_latency, peak):
            report(f"next step, {what}", key_latency(b"j"), floor, "a cursor move")
            print(f"  first screen in {ready:.1f} s, peak {peak():.0f} MB")
    with launched([*ATLABEL, "label", options.data / "rjudge"]) as (ready, key_latency, _):
        report("save and next, on R-Judge", key_latency(b"s"), floor, "a cursor move")
        print(f"  import and first screen in {ready:.1f} s")
