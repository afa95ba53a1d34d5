"""Backing a project up."""

import pytest

from atlabel import AtlabelError, Project
from atlabel.services.maintenance import BackupRequest, back_up


def test_a_backup_goes_beside_the_project_and_the_project_is_no_log(project, ids):
    with Project(back_up(project.context, BackupRequest()), create=False) as copy:
        assert (copy.path.name.startswith("atlabel-"), copy.count()) == (True, 6)
    with pytest.raises(AtlabelError, match="the project itself"):
        project.import_paths("atlabel.db")
