"""Import and search, against Inspect Scout on the same Inspect logs.

Scout can search logs where they lie, or first copy them, with all their events, into its Parquet
database. Its search reads every transcript and saves a scan. atlabel must import first, keeps the
messages but not the events, and answers from a word index. Each time is that of a whole process.
"""

import json
import shutil
import subprocess
from pathlib import Path

from benchmarks.measuring import ATLABEL, process, report

_SCRIPT = Path(__file__).with_name("scout_script.py")
# Scout does not search system prompts. This word is in none, so both should find the same.
_WORD = "injection"


def compare(options):
    if not options.scout:
        print("Skipped. Give --scout the Python of an environment that has inspect-scout.")
        return
    scout = [options.scout, "-P", _SCRIPT]
    shutil.copytree(options.data / "inspect", "real", copy_function=shutil.copyfile)
    Path("real").chmod(0o755)
    subprocess.run([*scout, "copy", "real", "copies", str(options.copies)], check=True)
    for logs in ("real", "copies"):
        _compare_on(logs, scout)


def _compare_on(logs, scout):
    project = ["--project", f"{logs}.db"]
    database = f"{logs}-parquet"
    ours, our_peak = process([*ATLABEL, "import", logs, *project])
    theirs, their_peak = process([*scout, "import", logs, database])
    print(f"### {logs}: {_count(project):,} samples in {len(list(Path(logs).iterdir()))} logs")
    report(f"import, peak {our_peak:.0f} MB", ours, theirs, f"Scout's, peak {their_peak:.0f} MB")

    query = ["--where", _WORD, *project]
    search, _ = process([*ATLABEL, "list", "--json", *query])
    for place, what, our_time in (
        (database, "search", search),
        (logs, "import and search", ours + search),
    ):
        taken, _ = process([*scout, "search", place, _WORD])
        found = json.loads(Path("found.json").read_text())
        against = (
            f"Scout's search of {place}, which finds {found['matching']:,} of {found['all']:,}"
        )
        report(f"{what}, which finds {_count(query):,}", our_time, taken, against)
    start, _ = process([*scout, "start"])
    print(f"Each of Scout's times includes {start:.1f} s of starting.", flush=True)


def _count(options):
    return int(subprocess.check_output([*ATLABEL, "list", "--count", *options]))
