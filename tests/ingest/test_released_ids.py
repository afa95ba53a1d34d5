"""A log that is imported again keeps its id.

`released_ids.json` holds the ids that the first release gave. Never regenerate it: add to it.
"""

import hashlib
import json
from pathlib import Path

import pytest

from tests.ingest.saved_logs import SAVED_LOGS
from tests.paths import PRODUCED

RELEASED = json.loads(Path(__file__).with_name("released_ids.json").read_text())


def imported_ids(project, path):
    project.import_paths(path)
    return sorted(row.id for row in project.summaries())


@pytest.mark.parametrize("name", RELEASED["produced"])
def test_a_produced_log_keeps_its_released_ids(project, name):
    assert imported_ids(project, PRODUCED / name) == RELEASED["produced"][name]


@pytest.mark.parametrize("folder", RELEASED["shared"])
def test_real_files_keep_their_released_ids(project, shared_data, folder):
    ids = imported_ids(project, shared_data / folder)

    digest = hashlib.sha256(" ".join(ids).encode()).hexdigest()
    assert {"count": len(ids), "sha256": digest} == RELEASED["shared"][folder]


@pytest.mark.parametrize("name", SAVED_LOGS)
def test_a_log_in_any_encoding_keeps_its_released_id(project, name):
    Path("log").write_bytes(SAVED_LOGS[name])

    assert imported_ids(project, "log") == RELEASED["encodings"][name]
