"""Importing, against parsing and inserting the same records raw."""

import json
import os
import resource
import tarfile
from pathlib import Path
from statistics import median

from benchmarks.measuring import ATLABEL, insert_raw, process, report, seconds
from benchmarks.scale import write_trajectories

_REPEATS = 5


def agentdojo(options):
    """Import the AgentDojo runs as one JSON Lines file, and as the folder that they come in."""
    with tarfile.open(options.data / "agentdojo" / "runs.tar.xz") as archive:
        archive.extractall("runs", filter="data")
    files = sorted(Path("runs").rglob("*.json"))
    with Path("runs.jsonl").open("w") as lines:
        for file in files:
            print(json.dumps(json.loads(file.read_bytes())), file=lines)
    os.sync()
    _compare(f"{len(files):,} runs in one file", "runs.jsonl", lambda: _lines("runs.jsonl"))
    _compare("the same in a file each", "runs", lambda: (file.read_bytes() for file in files))
    size = Path("atlabel.db").stat().st_size / sum(file.stat().st_size for file in files)
    print(f"the project is {size:.2f}x those files")


def short_records(options):
    """Import short synthetic records, at each size."""
    for size in options.sizes:
        write_trajectories(Path("log.jsonl"), size)
        os.sync()
        _compare(f"{size:,} short records", "log.jsonl", lambda: _lines("log.jsonl"), repeats=1)


def _lines(name):
    with Path(name).open() as lines:
        yield from lines


def _compare(what, path, texts, repeats=_REPEATS):
    runs = []
    for _ in range(repeats):
        for earlier in ("raw.db", "atlabel.db"):
            Path(earlier).unlink(missing_ok=True)
        floor = seconds(lambda: insert_raw(texts()))
        before = _processor_seconds()
        taken, peak = process([*ATLABEL, "import", path])
        runs.append((floor, taken, peak, _processor_seconds() - before))
    floor, taken, peak, used = map(median, zip(*runs, strict=True))
    what = f"{what}, in {peak:.0f} MB and {used:.1f} s of processor time"
    report(what, taken, floor, "parsing and inserting them raw")


def _processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
