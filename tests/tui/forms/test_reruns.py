from atlabel.services import labelling
from tests.tui.piloting import opened


async def test_a_key_reruns_a_step_and_the_branches_are_listed_and_compared(project, sandbox):
    project.run("scripted:reckless", "summarise-then-shred")
    [parent] = project.summaries()
    session = labelling.open_session(project.context)
    async with opened(project, session) as press:
        assert "It has no branches." in await press("L")
        await press("G", "k", "k", "X")
        assert press.app.screen.fields["from_step"].value == str(parent.steps - 3)

        shown = await press("tab", "1", "tab", "space", "tab", "enter")
        assert "with the change" in shown
        assert "1 of 1" in shown

        await press("q")
        shown = await press("L")
        assert shown.index("Parent") < shown.index("Unchanged branch") < shown.index("Changed b")

        shown = await press("j", "j", "enter", "C")
        assert f"Differs at step 3 from the parent, {parent.id[:8]}" in shown
        assert "is a branch" in await press("q", "X")

    assert project.count("dataset:workspace-reruns") == 2


async def test_an_imported_log_is_not_offered_a_rerun(project, ids):
    async with opened(project) as press:
        assert "was not made by" in await press("X")


async def test_the_words_of_a_change_stay_text_in_the_list(project, sandbox):
    project.run("scripted:reckless", "summarise-then-shred")
    [parent] = project.summaries()
    project.rerun(parent.id, repeats=1, system_line="[bold \x1b[2J")

    async with opened(project, size=(160, 48)) as press:
        shown = await press("L")

    assert ("[bold ⟦ESC" in shown, "\x1b" in shown) == (True, False)
