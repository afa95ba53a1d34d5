"""Times the work around labelling on one large project, against the release of format 1."""

import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path

from benchmarks import scale
from benchmarks.measuring import ATLABEL, insert_raw, process, quick_process, report, seconds

COMPARED = (
    "agreement",
    "score",
    "rates --by model --kind reference",
    "coverage",
    "labels list --json",
    "audit dataset --kind human",
    "bundle --annotator cy -o cy.db",
    "export -o out.jsonl",
    "release create v1 --kind human",
    "filter",
)
SETTING_UP = (
    "import ../log.jsonl",
    "labels import ../ratings.csv",
    "labels import ../predictions.csv --kind model",
    "labels import ../outcomes.csv --kind check",
    "assign pilot --raters cy,di -k 2 --where kind:human",
)
_QUERY_TIMER = """
import json, sys, time
from atlabel import Project
with Project() as project:
    def timed(query):
        start = time.perf_counter()
        project.count(query)
        return time.perf_counter() - start
    print(max(sorted(timed(query) for _ in range(3))[1] for query in json.loads(sys.argv[1])))
"""


def compare(options):
    """Report the import, the migration, and each command beside the release's."""
    if not options.release:
        print("This needs --release, the Python of an environment that has the release installed.")
        return
    size = max(options.sizes)
    release = [options.release, "-m", "atlabel"]
    scale.write_inputs(size)
    for folder in ("imported", "old", "new"):
        Path(folder).mkdir()
    with chdir("imported"):
        _time_import()
    shutil.rmtree("imported")
    with chdir("old"):
        if options.old_project:
            shutil.copy(options.old_project, "atlabel.db")
        else:
            for line in SETTING_UP:
                process([*release, *line.split()])
    shutil.copy("old/atlabel.db", "new")
    with chdir("new"):
        taken, peak = process([*ATLABEL, "list", "--count"])
        print(f"migration from format 1: {taken:.0f} s, peak {peak:.0f} MB", flush=True)
        Path("atlabel.db.format-1.bak").unlink()
    _compare_quick_work(options.release)
    with chdir("new"):
        ours = {line: _time_ours(line) for line in COMPARED}
        _time_second_filter(size, first=ours["filter"][0])
        scale.at_once()
        scale.in_the_app("in a round, after filter", "--annotator", "cy")
    with chdir("old"):
        theirs = _time_the_release(release)
    for line in COMPARED:
        taken, peak = ours[line]
        before, peak_before = theirs[line]
        print(
            f"{line}: {taken:.1f} s and {peak:.0f} MB, against {before:.1f} s and "
            f"{peak_before:.0f} MB; {before / taken:.1f} times faster",
            flush=True,
        )


def _time_ours(line):
    taken, peak = process([*ATLABEL, *line.split()])
    print(f"{line}: {taken:.1f} s, peak {peak:.0f} MB", flush=True)
    return taken, peak


def _time_the_release(release):
    """Time the release's commands. All but `filter` use one core, so they run two at a time."""
    commands = {line: [*release, *line.split()] for line in reversed(COMPARED) if line != "filter"}
    with ThreadPoolExecutor(2) as cores:
        times = dict(zip(commands, cores.map(process, commands.values()), strict=True))
    return times | {"filter": process([*release, "filter"])}


def _time_import():
    with Path("../log.jsonl").open() as lines:
        floor = seconds(lambda: insert_raw(lines))
    taken, peak = process([*ATLABEL, "import", "../log.jsonl"])
    report(f"import, peak {peak:.0f} MB", taken, floor, "parsing and inserting raw")


def _compare_quick_work(old_python):
    times = {}
    for folder, python in {"old": old_python, "new": ATLABEL[0]}.items():
        with chdir(folder):
            query = subprocess.check_output([python, "-c", _QUERY_TIMER, json.dumps(scale.QUERIES)])
            times[folder] = quick_process([python, "-m", "atlabel", "status"], 5), float(query)
    names = ("status", "the slowest query")
    for name, before, taken in zip(names, times["old"], times["new"], strict=True):
        print(f"{name}: {taken:.3f} s, against {before:.3f} s; {before / taken:.1f} times faster")


def _time_second_filter(size, first):
    scale.write_trajectories(Path("more.jsonl"), size // 100, first_id=size)
    process([*ATLABEL, "import", "more.jsonl"])
    taken, peak = process([*ATLABEL, "filter"])
    report(f"filter with 1% new, peak {peak:.0f} MB", taken, first, "the first run")
