"""Timing calls and whole processes."""

import json
import os
import select
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from statistics import median

import psutil

ATLABEL = [sys.executable, "-m", "atlabel"]
_SECONDS_BETWEEN_SAMPLES = 1


def seconds(call, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return median(times)


def process(words):
    """Run a program, and return its seconds and the peak megabytes of all its processes together.

    Memory is sampled, with each shared page counted once. It is never less than the exact peak of
    the largest process.
    """
    # Through a small parent, since a child starts from its parent's peak.
    parent = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=-3, stderr=-3, "
        "check=True); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-S", "-c", parent, *map(os.fspath, words)]
    start = time.perf_counter()
    together = 0
    with psutil.Popen(command, stdout=subprocess.PIPE) as running:
        while not select.select([running.stdout], [], [], _SECONDS_BETWEEN_SAMPLES)[0]:
            with suppress(psutil.Error):
                children = running.children(recursive=True)
                together = max(together, sum(c.memory_full_info().pss for c in children))
        taken = time.perf_counter() - start
        largest = running.stdout.read()
    if running.returncode:
        raise subprocess.CalledProcessError(running.returncode, words)
    return taken, max(together / 2**20, int(largest) / 1024)


def quick_process(words, repeats=15):
    """Return a program's median seconds, with no parent between to dilute a ratio."""
    return seconds(lambda: subprocess.run(words, capture_output=True, check=True), repeats)


def insert_raw(texts):
    """The floor for an import."""
    with closing(sqlite3.connect("raw.db")) as db, db:
        db.execute("CREATE TABLE runs (body TEXT)")
        db.executemany("INSERT INTO runs VALUES (?)", ([json.dumps(json.loads(t))] for t in texts))


def peak_megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def report(what, ours, theirs, against):
    print(
        f"{what}: {ours * 1000:,.1f} ms, {ours / theirs:.3g}x {against} ({theirs * 1000:,.1f} ms)",
        flush=True,
    )
