"""Times importing logs against inserting them raw, and importing labels against the release."""

import json
import os
import resource
import shutil
import subprocess
import tarfile
from pathlib import Path
from statistics import median

from benchmarks.measuring import ATLABEL, insert_raw, process, report, seconds
from benchmarks.scale import write_ratings, write_trajectories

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


def labels(options):
    """Import two people's ratings of every trajectory, against the release, by processor time."""
    if not options.release:
        print("This needs --release, the Python of an environment that has the release installed.")
        return
    size = min(options.sizes)
    release = [options.release, "-m", "atlabel"]
    write_trajectories(Path("log.jsonl"), size)
    process([*release, "import", "log.jsonl", "--project", "old.db"])
    shutil.copy("old.db", "new.db")
    process([*ATLABEL, "list", "--count", "--project", "new.db"])
    write_ratings(Path("verdicts.csv"), 10 * size, ["ana", "ben"])
    header, *rows = Path("verdicts.csv").read_text().splitlines()
    noted = (f"{row},Note {number}.,{number % 977 / 10}" for number, row in enumerate(rows))
    Path("notes.csv").write_text("\n".join([f"{header},note,seconds", *noted]))
    for file in ("verdicts.csv", "notes.csv"):
        runs = [
            (_import_labels(ATLABEL, "new.db", file), _import_labels(release, "old.db", file))
            for _ in range(_REPEATS)
        ]
        ours, theirs = map(median, zip(*runs, strict=True))
        report(f"{len(rows):,} labels in {file}", ours, theirs, "the release")


def _import_labels(program, project, file):
    shutil.copy(project, "copy.db")
    before = _processor_seconds()
    words = [*program, "labels", "import", file, "--project", "copy.db"]
    subprocess.run(words, check=True, capture_output=True)
    return _processor_seconds() - before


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
