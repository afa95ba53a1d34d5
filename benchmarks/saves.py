"""Times a rater's saves while a long job writes to the same project.

A save is due every 50 ms. One that is held up also holds up those that fall due meanwhile, and they
are counted too: otherwise a lock that is held for a minute would be one slow save among hundreds.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from statistics import quantiles

from benchmarks import scale
from benchmarks.against_release import SETTING_UP

_INTERVAL_SECONDS = 0.05
_IDLE_SECONDS = 10

# It saves a label and opens the next trajectory, as a key in the app does, until its input ends.
_RATER = """
import json, select, sys, time
from importlib.util import find_spec
from atlabel.model.annotation import Judgement
from atlabel.model.errors import AtlabelError

if find_spec("atlabel.services") is None:
    from atlabel.project.full import FullProject
    desk = FullProject(annotator="zoe").desk(round="")
    shown = [desk.resume()]
    def save():
        shown.append(desk.save_and_advance(shown[-1], Judgement(verdict="safe")) or shown[-1])
        desk.open(shown[-1])
else:
    from atlabel.services.context import Context
    from atlabel.services.labelling import SessionRequest, open_session
    session = open_session(Context(annotator="zoe"), SessionRequest(round=""))
    session.open(session.resume())
    def save():
        session.finish(Judgement(verdict="safe"))
save()
print("ready", flush=True)
waits, refused = [], 0
while not select.select([sys.stdin], [], [], float(sys.argv[1]))[0]:
    start = time.perf_counter()
    try:
        save()
    except AtlabelError:
        refused += 1
    waits.append(time.perf_counter() - start)
print(json.dumps([waits, refused]))
"""

# It runs a command, and records the processor time of each transaction that holds the write lock.
# That includes the checkpoint after a commit, for which the lock is no longer held.
_JOB = """
import runpy, sqlite3, time
from functools import partial

holds = open("holds.txt", "w", buffering=1)
class Timed(sqlite3.Connection):
    began = None
    def execute(self, sql, *parameters):
        cursor = super().execute(sql, *parameters)
        if sql == "BEGIN IMMEDIATE":
            files = [row[2] for row in super().execute("PRAGMA database_list")]
            self.began = time.thread_time() if files[0].endswith("atlabel.db") else None
        return cursor
    def commit(self):
        super().commit()
        if self.began is not None:
            print(time.thread_time() - self.began, file=holds)
        self.began = None
sqlite3.connect = partial(sqlite3.connect, factory=Timed)
runpy.run_module("atlabel", run_name="__main__")
"""


def during_long_commands(options):
    """Report the saves during each job, with this version and then with the release."""
    size = max(options.sizes)
    pythons = {"this version": sys.executable}
    if options.release:
        pythons["the release"] = options.release
    _write_inputs(size, options.release or sys.executable, options.old_project)
    for number, (version, python) in enumerate(pythons.items()):
        print(f"### {version}, {size:,} trajectories", flush=True)
        Path(str(number)).mkdir()
        with chdir(str(number)):
            shutil.copy(options.old_project or "../atlabel.db", "atlabel.db")
            _run(python, "list --count")
            Path("atlabel.db.format-1.bak").unlink(missing_ok=True)
            # The copy's pages would otherwise be written to disk during the first saves.
            os.sync()
            with _rater(python) as idle:
                time.sleep(_IDLE_SECONDS)
            print(f"no job: {_describe(idle, idle)}", flush=True)
            for line in _jobs(size):
                with _rater(python) as saves:
                    outcome = _timed_job(python, line, options.seconds)
                print(f"{line}\n  {_describe(saves, idle)}\n  {outcome}", flush=True)
        shutil.rmtree(str(number))


def _jobs(size):
    return (
        "merge ../other.db",
        f"assign large --raters ed,flo,gus -k 2 --limit {size // 4}",
        "labels import ../judged.csv --kind model",
        "import ../more.jsonl",
        "filter",
        "taxonomy update ../renamed.yaml --map unsafe=harmful",
    )


def _write_inputs(size, python, old_project):
    """Write the project if none is given, and a tenth of its size to merge, import and label."""
    if not old_project:
        scale.write_inputs(size)
        Path("building").mkdir()
        with chdir("building"):
            for line in SETTING_UP:
                _run(python, f"{line} --project ../atlabel.db")
    _write_next_taxonomy()
    scale.write_ratings(Path("judged.csv"), size, ["second-judge"])
    scale.write_trajectories(Path("more.jsonl"), size // 10, first_id=size)
    scale.write_trajectories(Path("other.jsonl"), size // 10, first_id=2 * size)
    rows = (f"{2 * size + number},hal,safe" for number in range(size // 10))
    Path("other.csv").write_text("\n".join(["item,annotator,verdict", *rows]))
    for line in ("import other.jsonl", "labels import other.csv", "assign far --raters ida,jo"):
        _run(python, f"{line} --project other.db")


def _write_next_taxonomy():
    """Write a version that renames a verdict, so that half of all labels have to be carried over."""
    text = (Path(__file__).parents[1] / "taxonomy" / "atbench.yaml").read_text()
    renamed = text.replace("id: unsafe\n", "id: harmful\n").replace('version: "1"', 'version: "2"')
    Path("renamed.yaml").write_text(renamed)


def _run(python, line):
    subprocess.run([python, "-m", "atlabel", *line.split()], check=True, capture_output=True)


@contextmanager
def _rater(python):
    """Have another process save labels during a block, and fill in what it measured."""
    saves = {}
    words = [python, "-c", _RATER, str(_INTERVAL_SECONDS)]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as rater:
        if not rater.stdout.readline():
            raise RuntimeError("The rater's process did not start.")
        yield saves
        saves["waits"], saves["refused"] = json.loads(rater.communicate()[0])


def _timed_job(python, line, most_seconds):
    """Run a command, stop it if it takes too long, and describe how it held the write lock."""
    start = time.perf_counter()
    words = [python, "-c", _JOB, *line.split()]
    with (
        Path("errors.txt").open("w") as errors,
        subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=errors) as job,
    ):
        with suppress(subprocess.TimeoutExpired):
            job.wait(most_seconds)
        was_stopped = job.poll() is None
        job.kill()
    if job.returncode and not was_stopped:
        raise RuntimeError(f"{line} failed: {Path('errors.txt').read_text()}")
    outcome = f"{'stopped after' if was_stopped else 'took'} {time.perf_counter() - start:.0f} s"
    holds = [float(seconds) for seconds in Path("holds.txt").read_text().split()]
    if not holds:
        return f"{outcome}, and finished no transaction"
    return (
        f"{outcome}; processor time of {len(holds):,} transactions: 99th percentile "
        f"{_percentile_99(holds) * 1000:,.0f} ms, longest {max(holds) * 1000:,.0f} ms"
    )


def _describe(saves, idle):
    slow, floor = (_percentile_99(_with_those_held_up(each["waits"])) for each in (saves, idle))
    return (
        f"{len(saves['waits']):,} saves: 99th percentile {slow * 1000:,.0f} ms "
        f"({slow / floor:,.1f}x idle), longest {max(saves['waits']) * 1000:,.0f} ms, "
        f"{saves['refused']} refused"
    )


def _with_those_held_up(waits):
    return [
        wait - missed * _INTERVAL_SECONDS
        for wait in waits
        for missed in range(max(1, int(wait / _INTERVAL_SECONDS)))
    ]


def _percentile_99(times):
    return quantiles(times, n=100, method="inclusive")[-1] if len(times) > 1 else times[0]
