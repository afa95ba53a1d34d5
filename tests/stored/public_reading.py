"""Reads a project through the public API, so that what two versions read can be compared.

`PATH/TO/python tests/stored/public_reading.py`, with the Python of the release of format 1, wrote
`read-1.json.gz` from the stored projects.
"""

import gzip
import hashlib
import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from atlabel import AtlabelError, Project

STORED = Path(__file__).resolve().parent / "read-1.json.gz"
PROJECTS = ("format-1.db.gz", "misread-1.tar.gz")
QUERIES = (
    "round:*",
    "sample:*",
    "is:decided",
    "is:disputed",
    "is:duplicate",
    "verdict:unsafe",
    "kind:human",
    "tool:*",
    "agent:the",
    "result:error",
    "the",
)


def public_reading(path):
    """Return a project's trajectories, labels, rounds and query results, as JSON values."""

    def plain(value):
        return value.model_dump(mode="json", exclude_defaults=True)

    def digest(trajectory):
        return hashlib.sha256(json.dumps(plain(trajectory), sort_keys=True).encode()).hexdigest()

    with Project(path) as project:
        ids = [row.id for row in project.summaries()]
        found = {
            "summaries": [list(row) for row in project.summaries()],
            "trajectories": [digest(each) for each in project.trajectories()],
            "histories": [list(map(plain, project.history(id_))) for id_ in ids],
            "in force": sorted(label.id for label in project.labels()),
            "taxonomy": plain(project.taxonomy),
            "rounds": [[r.name, r.items, r.wanted] for r in project.status().rounds],
            "matches": {query: _matches(project, query) for query in QUERIES},
        }
    return json.loads(json.dumps(found))


def _matches(project, query):
    try:
        return sorted(row.id for row in project.summaries(query))
    except AtlabelError:
        return []


if __name__ == "__main__":
    from unpack import unpack

    readings = {}
    for name in PROJECTS:
        with TemporaryDirectory() as folder:
            os.chdir(folder)
            unpack(name)
            readings[name] = public_reading("atlabel.db")
    STORED.write_bytes(gzip.compress(json.dumps(readings).encode(), mtime=0))
