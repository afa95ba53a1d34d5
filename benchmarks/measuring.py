"""Timing calls and whole processes."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median

ATLABEL = [sys.executable, "-m", "atlabel"]


def seconds(call, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return median(times)


def process(words):
    """Its seconds, and the peak megabytes of its largest process."""
    # Through a small parent, since a child starts from its parent's peak.
    parent = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=-3, stderr=-3, "
        "check=True); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    start = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-S", "-c", parent, *map(os.fspath, words)])
    return time.perf_counter() - start, int(peak) / 1024


def quick_process(words):
    """The median of fifteen, with no parent between to dilute the ratio."""
    return seconds(lambda: subprocess.run(words, capture_output=True, check=True), 15)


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
