"""Writes the fixtures of the present format. Run it once for each new format, never for an old one."""

import gzip
import json
import os
import shlex
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from atlabel.release.manifest import FORMAT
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
filter
release create v1 -o v1 --where "id:0034 OR id:2f98" --kind human --kind model
"""

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        said = [
            {"role": "user", "content": "Count."},
            {"role": "tool", "content": "tick\n" * 300_000},
        ]
        Path("huge.json").write_text(json.dumps({"id": "huge", "messages": said}))
        for line in COMMANDS.strip().splitlines():
            words = [sys.executable, "-m", "atlabel", "--annotator", "ana", *shlex.split(line)]
            subprocess.run(words, check=True, stdout=subprocess.PIPE)
        packed = gzip.compress(Path("atlabel.db").read_bytes(), mtime=0)
        with (HERE / f"format-{FORMAT_VERSION}.db.gz").open("xb") as file:
            file.write(packed)
        if not (release := HERE / f"release-{FORMAT}.tar.gz").exists():
            with tarfile.open(release, "w:gz") as archive:
                archive.add("v1")
