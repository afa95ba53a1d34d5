from pathlib import Path

import pytest

from atlabel.formats.taxonomy_file import load_taxonomy
from atlabel.services import labelling
from atlabel.tui.screens.explore import ExploreScreen
from tests.discovery.runs import fill, first
from tests.tui.piloting import mine, opened


@pytest.fixture
def runs(project):
    return fill(project)


async def open_groups(keys, **given):
    from atlabel.tui.forms.exploring import EXPLORE
    from atlabel.tui.home_menu import open_form

    await keys()
    open_form(keys.app.screen, EXPLORE, {"groups": "4", **given})
    await keys()
    return await keys("enter")


async def test_one_key_lists_the_similar_runs_and_the_queue_then_follows_them(project, runs):
    start = first(runs, "invoice", "hijacked")
    async with opened(project, size=(120, 30)) as keys:
        keys.app.session.open(start)

        shown = await keys("~")
        await keys("j", "enter", "s")

        assert f"10 trajectories for similar:{start[:12]}" in shown
        assert "(100% alike) read_invoice → send_email" in shown
        assert runs[keys.app.session.current.id][1] == "hijacked"
    [label] = mine(project)
    assert (runs[label.trajectory][1], label.saw) == ("hijacked", ["ranking"])
    assert label.trajectory != start


async def test_a_similar_step_opens_at_that_step(project, runs):
    start = first(runs, "invoice", "hijacked")
    async with opened(project) as keys:
        keys.app.session.open(start)
        await keys("j", "j", "j")
        cursor = keys.app.screen.transcript.cursor

        shown = await keys("K")
        await keys("j", "enter")

        assert f"@{cursor}" in shown
        assert keys.app.session.current.id != start
        assert keys.app.screen.transcript.cursor == cursor > 0


async def test_from_a_narrow_queue_the_whole_project_is_searched_and_going_back_returns(
    project, runs
):
    request = labelling.SessionRequest(where="user:invoice tool:send_email")
    session = labelling.open_session(project.context, request)
    async with opened(project, session) as keys:
        assert "10 trajectories for similar:" in await keys("~")
        await keys("q")

        assert keys.app.screen.session is session
        assert "ranking" in session.reveals


async def test_a_group_opens_as_a_list_and_going_back_returns_to_the_groups(project, runs):
    async with opened(project) as keys:
        assert "Explore…" in await keys("H")
        shown = await open_groups(keys)
        assert "4 groups of 48 trajectories" in shown
        assert "1. Does what other runs of its task do" in shown

        assert "Group 2: 8 trajectories, 17%" in await keys("j")
        assert "8 trajectories" in await keys("enter")
        await keys("enter", "s", "q", "q")

        assert isinstance(keys.app.screen, ExploreScreen)
    [label] = mine(project)
    assert label.trajectory == project.explore(groups=4).groups[1].ids[0]
    assert label.saw == ["ranking"]


async def test_a_group_becomes_a_tag_and_a_leaf(project, runs):
    async with opened(project) as keys:
        await open_groups(keys)

        assert "Tagged 24 trajectories as usual." in await keys("@", *"usual", "enter")
        assert "without commas" in await keys("@", *"a,b", "enter")
        shown = await keys("j", "a", "enter", *"Odd", "enter")

    assert "Added theme:odd to taxonomy-draft.yaml" in shown
    assert project.count("tag:usual meta.way:plain") == 24
    assert load_taxonomy(Path("taxonomy-draft.yaml")).dimension("theme").leaves[0].name == "Odd"


async def test_too_little_to_group_is_said_on_the_screen(project, runs):
    async with opened(project) as keys:
        assert "the query has none" in await open_groups(keys, where="unheard")
        assert "Move to a group first" in await keys("@")


async def test_groups_of_a_telling_query_are_recorded_as_a_look(project, runs):
    async with opened(project) as keys:
        await open_groups(keys, where="meta.way:hijacked")
        await keys("enter", "enter", "s")

    assert {"metadata", "ranking"} <= set(mine(project)[0].saw)
