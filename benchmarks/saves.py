"""Times a rater's saves in one process while another runs a long command on the same project."""

import subprocess
import time
from pathlib import Path
from statistics import median, quantiles

from atlabel import Project
from benchmarks.measuring import ATLABEL, report, seconds
from benchmarks.scale import write_trajectories

_RECORDS = 50_000
_SECONDS_BETWEEN_SAVES = 0.1
_COMMANDS = ("import log.jsonl", "filter")


def during_long_commands(options):
    """Report the saves during each command, against those with nothing else running."""
    write_trajectories(Path("first.jsonl"), 1)
    write_trajectories(Path("log.jsonl"), _RECORDS)
    with Project() as project:
        project.import_paths(["first.jsonl"])
        (first,) = project.trajectories()

        def save():
            time.sleep(_SECONDS_BETWEEN_SAVES)
            return seconds(lambda: project.add_label(first.id, verdict="safe"))

        idle = [save() for _ in range(100)]
        for line in _COMMANDS:
            _report_saves_during(line, save, idle)


def _report_saves_during(line, save, idle):
    waits = []
    start = time.perf_counter()
    with subprocess.Popen([*ATLABEL, *line.split()], stdout=subprocess.DEVNULL) as job:
        while job.poll() is None:
            waits.append(save())
    if job.returncode:
        raise subprocess.CalledProcessError(job.returncode, line)
    print(f"{line} took {time.perf_counter() - start:.0f} s on {_RECORDS:,} records")
    what = f"99th percentile of {len(waits)} saves"
    report(what, _percentile_99(waits), _percentile_99(idle), "that with nothing else running")
    print(f"median {median(waits) * 1000:.0f} ms, slowest {max(waits) * 1000:.0f} ms")


def _percentile_99(times):
    return quantiles(times, n=100, method="inclusive")[-1]
