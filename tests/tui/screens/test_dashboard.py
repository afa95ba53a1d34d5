import pytest

from atlabel import Project
from atlabel.services import labelling
from atlabel.services.teams import dashboard
from tests.making import store, trajectory, user
from tests.tui.piloting import mine, opened
from tests.tui.snapshot_files import assert_matches_snapshot


@pytest.fixture
def items(project):
    """A round that `lead` made. Ana has rated all but one item, and differs from ben on the gold."""
    for id_ in store(project, *(trajectory(user(f"Task {n}")) for n in range(7))):
        project.add_label(id_, "safe", annotator="bench", kind="reference")
    with Project(annotator="lead") as lead:
        lead.assign("pilot", ["ana", "ben"], gold=1)
    (gold,) = [row.id for row in project.summaries("is:gold")]
    others = [row.id for row in project.summaries("-is:gold")]
    for n, id_ in enumerate(others):
        for person in ("ana", "ben") if n else ("ben",):
            project.add_label(id_, "unsafe" if n % 2 else "safe", annotator=person)
    project.add_label(gold, "safe", annotator="ben")
    project.add_label(gold, "unsafe", annotator="ana")
    return others


@pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=str)
async def test_the_lead_sees_progress_agreement_and_disputes_and_is_led_to_the_gold(items, size):
    with Project(annotator="lead") as lead:
        alpha = lead.agreement().dimensions["verdict"].krippendorff_alpha
        async with opened(lead, size=size) as press:
            shown = await press("H")
            assert f"α {alpha.value:.2f} ({alpha.low:.2f} to {alpha.high:.2f}), 6 items" in shown
            assert_matches_snapshot(f"dashboard-{size[0]}", shown)
            shown = await press.click("There is no decision yet on 1 item")
            assert "★ gold item" in shown
            assert "3 ★ Gold answer, pilot" in shown
            await press("3")
            assert "pilot waits for 1 rating" in await press("H")


async def test_agreement_on_very_many_items_is_said_to_be_of_a_sample(items, monkeypatch):
    monkeypatch.setattr(dashboard, "_MOST_MEASURED", 5)
    with Project(annotator="lead") as lead:
        async with opened(lead, size=(100, 24)) as press:
            assert "a sample of 5" in await press("H")


async def test_a_rater_is_not_told_how_their_labels_fared_until_they_ask(project, items):
    async with opened(project) as press:
        shown = await press("H")
        assert "You have 1 item left" in shown
        assert not any(words in shown for words in ("α", "disputed", "gold"))
        assert "not blind" not in await press("escape", "p")

        await press("H")
        shown = await press.click("shows them")
        assert "1 disputed" in shown
        assert "α" in shown
        assert "gold" not in shown
        await press("enter", "N", "s")

    (newest,) = [label for label in mine(project) if label.trajectory == items[0]]
    assert newest.saw == []
    session = labelling.open_session(project.context)
    session.open(items[1])
    assert not session.is_blind


async def test_a_rater_sees_their_own_gold_accuracy_once_the_lead_allows_it(project, items):
    with Project(annotator="lead") as lead:
        async with opened(lead) as press:
            await press.raw(":change a round\r")
            press.app.screen.fields["show_gold"].control.value = "yes"
            await press("enter")
    async with opened(project) as press:
        assert "gold" not in await press("H")
        shown = await press("i")

    assert "gold 0/1" in shown
    assert "gold 1/1" not in shown


async def test_enter_typed_ahead_on_home_does_what_is_next(project, items):
    outside = labelling.open_session(project.context, labelling.SessionRequest(round=""))
    async with opened(project, outside) as press:
        await press.raw("H\rs")

    assert project.status().round("pilot").done == 14


async def test_a_finished_bundle_says_to_send_it_back(project, items):
    project.bundle("ben.db", "ben")
    with Project("ben.db", annotator="ben") as bundle:
        async with opened(bundle) as press:
            shown = await press("H")

    assert "Send this file back" in shown
    assert "gold" not in shown
