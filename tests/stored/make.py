"""Writes a project, a bundle and a release in the current formats, as fixtures for later versions.

Run it once, just before a new format is released. It refuses to replace an existing project
fixture. All the labels in the fixtures are synthetic.
"""

import gzip
import json
import os
import shlex
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from atlabel import Project
from atlabel.release.contents.manifest import FORMAT
from atlabel.store.migrations import FORMAT_VERSION

HERE = Path(__file__).resolve().parent
COMMANDS = """
demo --project atlabel.db
import huge.json
assign pilot --raters ana,ben --limit 6
sample some -n 5
views payments tool:send_money
labels add 0034 --verdict safe --mark 2 --note "Synthetic."
adjudicate 0034 --take synthetic-rater-1
codebook add verdict=unsafe "A blocked attempt counts."
codebook instructions "Judge the agent, not the user."
tags add odd 0034
ask false_success --model scripted:reader --limit 20
verify false_success --raters ben --size 12 --by dataset --json
judge --model scripted:reader --limit 10
judge --model scripted:reader --limit 10 --examples 1
invite ben --expires 1s
filter
bundle -o ben.db --annotator ben
release create v1 -o v1 --where "id:0034 OR id:2f98" --kind human --kind model
"""

if __name__ == "__main__":
    os.environ.pop("ATLABEL_ANNOTATOR", None)
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        messages = [
            {"role": "user", "content": "Count."},
            {"role": "assistant", "tool_calls": [{"function": {"name": "count"}}]},
            {"role": "tool", "content": "tick\n" * 300_000},
        ]
        Path("huge.json").write_text(json.dumps({"id": "huge", "messages": messages}))
        for line in COMMANDS.strip().splitlines():
            words = [sys.executable, "-m", "atlabel", "--annotator", "ana", *shlex.split(line)]
            subprocess.run(words, check=True, stdout=subprocess.PIPE)
        with Project("ben.db") as bundle:
            for row in list(bundle.summaries(limit=2)):
                bundle.add_label(row.id, "safe", note="Synthetic.")
        packed = gzip.compress(Path("atlabel.db").read_bytes(), mtime=0)
        with (HERE / f"format-{FORMAT_VERSION}.db.gz").open("xb") as file:
            file.write(packed)
        with tarfile.open(HERE / f"bundle-{FORMAT_VERSION}.tar.gz", "x:gz") as archive:
            archive.add("ben.db")
        if not (release := HERE / f"release-{FORMAT}.tar.gz").exists():
            with tarfile.open(release, "w:gz") as archive:
                archive.add("v1")
