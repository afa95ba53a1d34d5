"""A path may start from the home folder, also where no shell has expanded it."""

import pytest

from atlabel import Project


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    return folder


def test_a_scenario_is_written_to_the_home_folder_and_read_from_there(home):
    assert Project.new_scenario("~/mine") == home / "mine.yaml"
    assert [scenario.id for scenario in Project.scenarios(["~/mine.yaml"])] == ["mine"]


def test_ratings_are_read_from_the_home_folder(home, project, ids):
    (home / "r.csv").write_text(f"item,annotator,verdict\n{ids[0]},a,safe\n{ids[0]},b,safe\n")

    assert project.agreement(file="~/r.csv", resamples=1).dimensions["verdict"].items == 1
    assert project.import_labels("~/r.csv").imported == 2


def test_a_page_is_shared_to_the_home_folder(home, project, ids):
    assert project.share("~/found.md", ids[:1]).trajectories == ids[:1]
    assert ids[0][:8] in (home / "found.md").read_text()
