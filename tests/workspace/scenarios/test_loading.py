"""Finding scenarios by name, file or folder."""

from pathlib import Path

import pytest

from atlabel import AtlabelError, Project


def test_a_folder_without_scenarios_does_not_hide_the_category_of_its_name():
    Path("persistence").mkdir()
    Path("empty").mkdir()

    assert {scenario.category for scenario in Project.scenarios(["persistence"])} == {"persistence"}
    with pytest.raises(AtlabelError, match='no scenario "empty"'):
        Project.scenarios(["empty"])
