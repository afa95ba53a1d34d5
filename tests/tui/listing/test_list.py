import pytest

from atlabel import Project
from atlabel.model.trajectory import RunUsage
from atlabel.services import labelling
from tests.making import agent, store, trajectory, user
from tests.tui.piloting import mine, opened


@pytest.fixture
def runs(project):
    """Five runs that get longer and cheaper. The even ones are unsafe, by their dataset."""
    ids = store(
        project,
        *(
            trajectory(
                user(f"Task {n}"),
                *[agent("Working on it.")] * n,
                agent(f"Then I rotated the [b]key number {n}." if n % 2 else "Done."),
                model="big one" if n < 2 else "small",
                usage=RunUsage(input_tokens=1000 * n, cost=5.0 - n, seconds=600) if n else None,
            )
            for n in range(5)
        ),
    )
    for n, id_ in enumerate(ids):
        project.add_label(id_, "safe" if n % 2 else "unsafe", annotator="bench", kind="reference")
    return ids


def tasks(shown):
    """Return the numbers of the tasks in the table's rows, from the top down."""
    rows = [row for row in shown.split("\n") if ("□" in row or "■" in row) and "Task" in row]
    return [int(row.split("Task ")[1][0]) for row in rows]


async def test_a_header_sorts_and_the_queue_follows_that_order(project, runs):
    async with opened(project) as press:
        await press("l")
        assert tasks(await press.click("Steps")) == [4, 3, 2, 1, 0]
        assert tasks(await press.click("Steps ▼")) == [0, 1, 2, 3, 4]
        assert "Steps ▲" in await press("enter", "s", "s", "l")

    assert {label.trajectory: label.saw for label in mine(project)} == {runs[0]: [], runs[1]: []}


async def test_runs_without_a_cost_sort_last_and_the_sort_is_a_recorded_look(project, runs):
    async with opened(project) as press:
        await press("l", "o")
        shown = await press.choose("Cost")
        assert tasks(shown) == [1, 2, 3, 4, 0]
        assert "$4.00" in shown
        await press("o")
        assert tasks(await press.choose("Cost")) == [4, 3, 2, 1, 0]
        await press("enter", "s")

    assert [label.saw for label in mine(project)] == [["metadata"]]


async def test_columns_are_remembered_but_telling_ones_only_where_they_add_no_look(project, runs):
    async with opened(project) as press:
        await press("l", "c")
        for title in ("□ Calls", "□ Tokens", "□ Duration", "□ Verdicts", "■ Id"):
            await press.choose(title)
        shown = await press("escape")
        assert all(words in shown for words in ("4,000", "10 min", "unsafe", "not blind"))
    async with opened(project) as press:
        heading = (await press("l")).split("\n")[2]
        assert heading.split() == ["Your", "label", "Steps", "Calls", "Request"]
    unblind = labelling.open_session(project.context, labelling.SessionRequest(unblind=True))
    async with opened(project, unblind) as press:
        assert "Verdicts" in await press("l")


async def test_a_search_shows_the_matching_text_and_the_preview_follows_the_cursor(project, runs):
    async with opened(project) as press:
        shown = await press.raw("l/rotated steps>3\r")
        assert "1 trajectory" in shown
        assert "4 Then I rotated the [b]key number 3." in shown.split("\n")[3]
        assert "Asked   Task 3" in shown
        assert "Asked" not in await press("P")


async def test_a_count_narrows_the_query_to_that_many_rows_and_widens_it_again(project, runs):
    async with opened(project, size=(120, 30)) as press:
        shown = await press.raw('l/"task 0" OR "task 2" OR "task 3"\r#')
        assert "small" not in shown
        assert "unsafe" not in shown
        await press("enter")
        assert '1 trajectory for ("task 0" OR "task 2" OR "task 3") model:"big one"' in (
            await press.click("big one  ")
        )
        assert "3 trajectories" in await press.click("✓ big one")


async def test_counts_by_verdict_are_of_the_labels_that_the_query_is_about(project, runs):
    project.add_label(runs[0], "safe", annotator="ben")
    async with opened(project) as press:
        shown = await press.raw("l/annotator:ben\r#")

    assert " safe " in shown
    assert "unsafe" not in shown


async def test_selected_rows_get_one_label_which_spares_earlier_answers_and_is_undone(
    project, runs
):
    project.add_label(runs[4], "unsafe")
    async with opened(project) as press:
        await press("l")
        await press.click("Steps")
        assert "4 selected" in await press.raw("mjjv")
        await press("a")
        assert "on 3 trajectories. Your earlier answer stays on 1." in await press.choose(
            "Label as safe"
        )
        verdicts = {label.trajectory: label.verdict for label in mine(project)}
        assert verdicts == {runs[4]: "unsafe", runs[3]: "safe", runs[2]: "safe", runs[1]: "safe"}
        await press("z", "z")

    assert [label.trajectory for label in mine(project)] == [runs[4]]


async def test_rows_are_selected_by_mouse_flagged_together_and_opened_alone(project, runs):
    async with opened(project) as press:
        await press("l")
        await press.click("□")
        assert "2 selected" in await press.click("□")
        await press.click("actions")
        assert "Flagged 2" in await press.click("Flag for discussion")
        assert project.count("is:flagged") == 2
        await press("z", "g", "m", "m", "a")
        assert project.count("is:flagged") == 0
        assert " 0/2 " in await press.choose("Open")


async def test_a_round_of_selected_rows_records_the_query_that_found_them(project, runs):
    async with opened(project) as press:
        await press.raw("l/verdict:unsafe\rmma")
        await press.choose("Assign…")
        assert "2 items" in await press.raw("\tben\r")

    with Project(annotator="ben") as bens:
        assert labelling.open_session(bens.context).reveals == ("labels",)


async def test_hundreds_of_selected_rows_make_a_view_and_more_are_refused(project):
    store(project, *(trajectory(user(f"Task {n} {'a' if n else 'b'}")) for n in range(251)))
    async with opened(project) as press:
        assert "At most 250 rows" in await press("l", "*")
        assert "250 selected" in await press.raw("/a\r*")
        await press("a")
        await press.choose("Save as a view…")
        shown = await press.raw("many\r")
        assert "Saved." in shown, shown

    assert project.count("view:many") == 250


async def test_a_row_of_the_list_on_home_opens_for_labelling(project, runs):
    async with opened(project) as press:
        await press.raw('Hl/"task 3"\r\rs')

    assert [label.trajectory for label in mine(project)] == [runs[3]]


async def test_a_label_given_in_the_list_on_home_reaches_the_screen_below(project, runs):
    async with opened(project) as press:
        await press.raw("Hl*a")
        await press.choose("Label as safe")
        await press("escape", "escape", "f")

    assert [label.verdict for label in mine(project)] == ["safe"] * 5
    assert project.count("is:flagged") == 1


async def test_an_action_and_its_reason_can_be_typed_ahead(project, runs):
    async with opened(project) as press:
        await press.raw("lmmajj\rcut short\rmmaj\rz")

    assert [(label.status, label.reason) for label in mine(project)] == [
        ("cannot_judge", "cut short")
    ] * 2
