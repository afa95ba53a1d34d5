"""Times a rater's saves while a long command writes to the same project."""

import random
import subprocess
import time
from pathlib import Path
from statistics import median

from atlabel import Project
from benchmarks.measuring import ATLABEL, process, seconds
from benchmarks.scale import write_trajectories

_SECONDS_BETWEEN_SAVES = (0.02, 0.1)


def during_filter(options):
    """Report the saves during a first `filter`, at the largest size."""
    write_trajectories(Path("log.jsonl"), max(options.sizes))
    process([*ATLABEL, "import", "log.jsonl"])
    report_saves_during("filter")


def report_saves_during(line):
    """Run a command on the project in this folder, and save labels until it ends."""
    draw = random.Random(0)
    with Project(annotator="rater") as project:
        ids = [row.id for row in project.summaries(limit=1000)]

        def timed_save():
            time.sleep(draw.uniform(*_SECONDS_BETWEEN_SAVES))
            return seconds(lambda: project.add_label(draw.choice(ids), "safe")) * 1000

        alone = [timed_save() for _ in range(50)]
        waits = []
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([*ATLABEL, *line.split()], **quiet) as command:
            while command.poll() is None:
                waits.append(timed_save())
    if command.returncode:
        raise subprocess.CalledProcessError(command.returncode, line)
    waits.sort()
    print(
        f"{len(waits):,} saves during {line}: median {median(waits):.0f} ms, 99th percentile "
        f"{waits[int(0.99 * len(waits))]:.0f} ms, longest {waits[-1]:.0f} ms; "
        f"median {median(alone):.0f} ms with nothing else running",
        flush=True,
    )
