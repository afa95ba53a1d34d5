from pathlib import Path

import pytest

from tests.making import store, trajectory, user
from tests.tui.piloting import mine, opened


@pytest.fixture
def labelled(project):
    made = (trajectory(user(f"Task {n}"), model=f"m{n % 3}") for n in range(12))
    for n, id_ in enumerate(store(project, *made)[:10]):
        project.add_label(id_, "unsafe" if n < 3 else "safe", annotator="bench", kind="reference")


async def fill(press, **values):
    for name, value in values.items():
        press.app.screen.fields[name].control.value = value
    return await press()


async def test_a_round_is_previewed_as_it_is_then_made(project, labelled):
    async with opened(project) as press:
        assert 'Name the raters with "Raters"' in await press.raw(":assign\r")
        shown = await fill(press, raters="ben, cy, dee", overlap="0.5", gold="2", limit="8")
        assert "Would assign 8 items and 2 gold items, for 18 ratings: ben 6, cy 6, dee 6." in shown
        assert project.status().rounds == []
        await press("enter")
        await press("q")
        assert [share.assigned for share in project.status().round("round-1").people] == [6, 6, 6]

        shown = await press.raw(":assign\r")
        assert "round-2" in shown
        assert "ben, cy, dee" in shown
        assert 'There is a round "round-1" already' in await fill(press, name="round-1")


async def test_a_sample_by_verdict_is_previewed_only_on_request_and_recorded(project, labelled):
    async with opened(project) as press:
        await press.raw(":sample\r")
        assert "By model: m0 2, m1 2, m2 2." in await fill(press, size="6", by="model")
        assert "unsafe" not in await fill(press, by="verdict", size="12")
        assert "safe 7, unsafe 3" in await press.click("Full preview")
        await press("escape", "s")

    assert [label.saw for label in mine(project)] == [["reports"]]
    assert project.count("sample:*") == 0


async def test_a_trial_of_a_filter_stores_nothing_and_finds_what_the_filter_finds(
    project, labelled
):
    Path("pack.yaml").write_text(
        "rules: [{name: first, reason: Too early., when: /Task 1/, action: exclude}]"
    )
    async with opened(project) as press:
        await press.raw(":filter\r")
        shown = await fill(press, packs="pack.yaml")
        assert "Would run 1 rule on 12 trajectories" in shown
        assert "trial" not in shown
        assert "they hit 3 and exclude 3" in await press("ctrl+r")
        assert project.count("is:excluded") == 0
        assert "9 kept, 3 excluded" in await press("enter")


async def test_runs_are_counted_and_a_wrong_scenario_is_refused_before_the_start(project, labelled):
    async with opened(project) as press:
        await press.raw(":run scenarios\r\trejected-push\t3")
        assert "Would do 3 runs" in await press()
        assert "Did you mean rejected-push?" in await fill(press, scenarios="rejected-pusj")

    assert project.count() == 12


@pytest.mark.slow
async def test_a_release_is_previewed_with_its_splits_and_its_gates(project, labelled):
    Path("recipe.yaml").write_text("gates: {min_raters: 2}")
    async with opened(project) as press:
        await press.raw(":release\r")
        shown = await fill(press, splits="train=0.8,test=0.2")
        assert "Would write 10 trajectories to exports/v1: train 8, test 2." in shown
        assert "It leaves out 2" in shown
        assert "would fail" not in await fill(press, recipe="recipe.yaml")
        assert "It would fail min_raters" in await press("ctrl+r")
        assert not Path("exports").exists()
        await fill(press, recipe="")
        shown = await press("enter")
        assert "train 8" in shown
        assert "test 2" in shown
