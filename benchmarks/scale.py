"""The same commands at each size, on short synthetic trajectories."""

import json
import random
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from atlabel import Project
from benchmarks import potato
from benchmarks.app import BARE, cursor_move, launch_seconds, launched
from benchmarks.measuring import ATLABEL, insert_raw, process, quick_process, report, seconds

_MOST_FOR_POTATO = 100_000
QUERIES = (
    "tool:tool_7",
    "model:m3 steps>3",
    "meta.suite:s2 w17",
    '"w1 w2" OR w99',
    "verdict:unsafe",
)
OTHER_COMMANDS = (
    "labels import ratings.csv",
    "labels import predictions.csv --kind model",
    "labels import outcomes.csv --kind check",
    "list --json",
    "labels list --json",
    "agreement",
    "adjudicate --list",
    "sample some -n 100 --by model --method stratified",
    "assign pilot --raters cy,di -k 2 --where kind:human",
    "status",
    "bundle --annotator cy -o cy.db",
    "merge cy.db --project merged.db",
    "coverage",
    "rates --by model --kind reference",
    "score",
    "audit dataset --kind human",
    "audit scores",
    "export -o out.jsonl",
    "backup -o copy.db",
    "doctor",
    "release create v1 --kind human",
    "release verify exports/v1",
    "filter",
)


def write_trajectories(path, size, first_id=0):
    draw = random.Random(first_id)

    def words():
        return " ".join(f"w{int(draw.paretovariate(0.4))}" for _ in range(25))

    with path.open("w") as file:
        for number in range(first_id, first_id + size):
            call = {"function": {"name": f"tool_{number % 40}", "arguments": {"to": words()[:12]}}}
            messages = [
                {"role": "user", "content": words()},
                {"role": "assistant", "tool_calls": [call]},
                {"role": "tool", "content": words()},
                {"role": "assistant", "content": words()},
            ]
            about = {
                "id": number,
                "model": f"m{number % 9}",
                "suite": f"s{number % 4}",
                "label": number % 2,
            }
            print(json.dumps(about | {"messages": messages}), file=file)


def write_ratings(path, size, raters):
    """Each rates a tenth of the trajectories."""
    draw = random.Random(0)
    rows = (
        f"{item},{rater},{('safe', 'unsafe')[(item + (draw.random() < 0.1)) % 2]}"
        for item in range(size // 10)
        for rater in raters
    )
    path.write_text("\n".join(["item,annotator,verdict", *rows]))


def write_inputs(size):
    """Write the log, and the ratings of two people, a judge and a check."""
    write_trajectories(Path("log.jsonl"), size)
    write_ratings(Path("ratings.csv"), size, ["ana", "ben"])
    write_ratings(Path("predictions.csv"), size, ["judge"])
    write_ratings(Path("outcomes.csv"), size, ["injecagent"])


def at_each_size(options):
    earlier = {}
    for size in options.sizes:
        print(f"### {size:,} trajectories", flush=True)
        with TemporaryDirectory(dir=".") as folder, chdir(folder):
            write_inputs(size)
            with Path("log.jsonl").open() as lines:
                floor = seconds(lambda: insert_raw(lines))
            taken, peak = process([*ATLABEL, "import", "log.jsonl"])
            report(f"import, peak {peak:.0f} MB", taken, floor, "parsing and inserting raw")
            at_once()
            for line in OTHER_COMMANDS:
                taken, peak = process([*ATLABEL, *line.split()])
                growth = (
                    f", {taken / earlier[line]:.1f}x the size before" if line in earlier else ""
                )
                print(f"{line}: {taken:.1f} s{growth}, peak {peak:.0f} MB", flush=True)
                earlier[line] = taken
            in_the_app("in a round, after filter", "--annotator", "cy")
            if options.potato and size <= _MOST_FOR_POTATO:
                ready, peak = potato.first_page(options.potato, Path("log.jsonl"))
                ours = launch_seconds([*ATLABEL, "label", "--annotator", "new"])
                report(f"Potato's first page, peak {peak:.0f} MB", ready, ours, "our launch")


def at_once():
    """What should take the same time at any size. Each floor is measured beside it."""
    with Project() as project:
        slowest = max(seconds(lambda q=query: project.count(q), 3) for query in QUERIES)
    print(f"slowest of {len(QUERIES)} field and word queries: {slowest * 1000:.0f} ms")
    bare_script = quick_process([sys.executable, "-c", "import click, sqlite3"])
    for words in (["--help"], ["status"], ["list", "--count"]):
        taken = quick_process([*ATLABEL, *words])
        report(" ".join(words), taken, bare_script, "importing click and sqlite3")
    in_the_app("outside any round")


def in_the_app(where, *options):
    words = [*ATLABEL, "label", *options]
    report(f"launch {where}", launch_seconds(words), launch_seconds(BARE), "a bare Textual app")
    with launched(words) as (_, slowest_key, peak):
        taken, held = slowest_key(b"s"), peak()
        # The same key opens the list and closes it.
        listing = slowest_key(b"l")
    floor = cursor_move()
    report(f"save and next {where}, peak {held:.0f} MB", taken, floor, "a cursor move")
    report(f"open the list {where}", listing, floor, "a cursor move")


def large_file(options):
    """Peak memory on one JSON array, at a tenth of its full size and at all of it."""
    output = " ".join(f"word{n % 5000}" for n in range(100_000))
    for gigabytes in (options.gigabytes / 10, options.gigabytes):
        with Path("large.json").open("w") as file:
            for number in range(int(gigabytes * 1e9 / len(output))):
                said = [
                    {"role": "user", "content": f"{number}"},
                    {"role": "assistant", "tool_calls": [{"function": {"name": "read"}}]},
                    {"role": "tool", "content": output},
                ]
                file.write(("," if number else "[") + json.dumps({"messages": said}))
            file.write("]")
        taken, peak = process([*ATLABEL, "import", "large.json", "--project", f"{gigabytes}.db"])
        print(f"{gigabytes:g} GB: {taken:.0f} s, peak {peak:.0f} MB", flush=True)
