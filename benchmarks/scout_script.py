"""Scout's side of `benchmarks.scout`. It is run by the Python that has inspect-scout."""

import asyncio
import json
import sys
from pathlib import Path

from inspect_ai.log import read_eval_log, write_eval_log
from inspect_scout import (
    Scanner,
    Transcript,
    grep_scanner,
    scan,
    scanner,
    transcripts_db,
    transcripts_from,
)


def copy_logs(source, target, copies):
    """Have Inspect write each log again several times, as if each were a new run."""
    for path in sorted(Path(source).glob("*.eval")):
        log = read_eval_log(path)
        for number in range(int(copies)):
            run = f"{path.stem}-{number}"
            log.eval.run_id = log.eval.task_id = log.eval.eval_id = run
            for place, sample in enumerate(log.samples):
                sample.uuid = f"{run}-{place}"
            write_eval_log(log, Path(target, f"{run}.eval"))


def import_logs(logs, database):
    async def insert():
        async with transcripts_db(database) as db:
            await db.insert(transcripts_from(logs))

    asyncio.run(insert())


@scanner(messages="all")
def whole_word(word: str) -> Scanner[Transcript]:
    return grep_scanner(word, word_boundary=True)


def search(place, word):
    status = scan([whole_word(word)], transcripts_from(place), scans="scans", display="none")
    (summary,) = status.summary.scanners.values()
    Path("found.json").write_text(json.dumps({"matching": summary.results, "all": summary.scans}))


if __name__ == "__main__":
    command, *arguments = sys.argv[1:]
    commands = {"copy": copy_logs, "import": import_logs, "search": search, "start": lambda: None}
    commands[command](*arguments)
