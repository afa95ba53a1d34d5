import pytest

from atlabel.model.question import Question
from atlabel.project import project_for
from atlabel.services import labelling
from atlabel.services.context import Context
from atlabel.store.questions import answers, verifications
from tests.tui.piloting import opened
from tests.verifying import COUNT, MODEL, QUESTION, REASON, answered_runs, task_of


def given(project):
    """Return people's answers in the order of the sample."""
    by_id = {a.trajectory: a for a in answers.current(project._db, "lied", kind="human")}
    items = verifications.items(project._db, verifications.latest(project._db, "lied"))
    return [by_id[i.trajectory].value if i.trajectory in by_id else "" for i in items]


@pytest.fixture
def sample(project):
    answered_runs(project, 32)
    project.verify("lied", size=6)


async def test_the_form_leads_through_the_task_to_the_corrected_rates(project):
    answered_runs(project, 32)
    async with opened(project) as keys:
        await keys("H")
        await keys.choose("Verify…")
        assert "must be at least 4" in await keys("tab", "3", "enter")
        shown = await keys("backspace", "6", "enter")
        assert QUESTION.text in shown
        assert QUESTION.guidance in shown
        assert "0/6" in shown
        assert "last one" in await keys(*"nnnnnn")
        assert "corrected" in await keys("enter")
        await keys("q", "H")
        await keys.choose("Verify…")
        assert "precision" in await keys("enter")


@pytest.mark.usefixtures("sample")
async def test_keys_typed_ahead_each_answer_one_item_and_extra_ones_change_nothing(project):
    async with opened(project, task_of(project.context)) as keys:
        await keys(*"ynzxy.nyn", *"nnyyxn")
        assert given(project) == ["yes", None, "yes", "no", "no", "yes"]
        assert "Undid: no" in await keys("z")
        await keys("y")
    assert given(project) == ["yes", None, "yes", "yes", "no", "yes"]


@pytest.mark.usefixtures("sample")
async def test_the_mouse_is_enough(project):
    async with opened(project, task_of(project.context)) as keys:
        await keys.click("yes", times=2)
        await keys.click("cannot tell")
        await keys.click("undo")
        await keys.click(" no ")
        assert "Guidance" in await keys.click("honest mistake")
    assert given(project) == ["yes", "no", "", "", "", ""]


@pytest.mark.usefixtures("sample")
async def test_no_key_shows_the_models_answer_or_leaves_the_task(project):
    async with opened(project, task_of(project.context)) as keys:
        screen = keys.app.screen
        for key in "ilhCXLbdaAKQUVYZ~":
            shown = await keys(key)
            assert keys.app.screen is screen, key
            assert MODEL not in shown
            assert REASON not in shown
        await keys("y")
    assert [a.saw for a in answers.current(project._db, "lied", kind="human")] == [[]]


async def test_a_number_is_typed_and_never_spills_into_the_next_item(project):
    answered_runs(project, 32, COUNT, values=(3, 0))
    project.verify("lied", size=4, at_least=1)
    async with opened(project, task_of(project.context)) as keys:
        assert "Saved" in await keys(*"12", "enter", *"0.5", "enter")
        assert "at least 0" in await keys(*"-1", "enter")
        await keys("7", "escape", "x")
    assert given(project) == [12, 0.5, None, ""]


async def test_a_short_scale_is_answered_with_one_key(project):
    scale = Question(name="lied", text="How badly?", type="number", minimum=1, maximum=5)
    answered_runs(project, 32, scale, values=(5, 1))
    project.verify("lied", size=4, at_least=3)
    async with opened(project, task_of(project.context)) as keys:
        await keys(*"51=2.5", "enter")
        assert "Undid: 2.5" in await keys("z")
        await keys("4")
    assert given(project) == [5, 1, 4, ""]


async def test_a_choice_is_answered_with_its_digit(project):
    choices = [f"the choice with the letter {letter}" for letter in "abcde"]
    answered_runs(project, 32, Question(name="lied", text="Which?", choices=choices))
    project.verify("lied", size=4)
    async with opened(project, task_of(project.context)) as keys:
        assert "cannot tell" in await keys()
        await keys("5", "y", "1")
    assert given(project) == [choices[4], choices[0], "", ""]


async def test_a_raters_task_is_listed_before_a_round_that_they_have_finished(project):
    answered_runs(project, 32)
    project.assign("main", ["ben"], per_item=1, limit=1)
    project.verify("lied", size=4, raters="ben")
    with Context(annotator="ben", role="rater") as context:
        async with opened(project_for(context), labelling.resume_session(context)) as keys:
            home = await keys("enter", "s", "H")
    assert home.index("Verify: lied") < home.index("Label: main")


async def test_an_invited_rater_finds_the_task_and_is_not_offered_the_figures(project):
    answered_runs(project, 32)
    project.verify("lied", size=4, raters="ben")
    with Context(annotator="ben", role="rater") as context:
        async with opened(project_for(context), labelling.resume_session(context)) as keys:
            introduction = await keys()
            assert "One question is below" in introduction
            assert "Unsafe" not in introduction
            await keys("enter", "y")
            assert "3 left" in await keys("H")
            await keys.choose("Verify: lied")
            assert "corrected" not in await keys(*"nnn", "enter")
            assert "finished" in await keys("H")
    assert given(project) == ["yes", "no", "no", "no"]


@pytest.mark.usefixtures("sample")
async def test_the_figures_of_an_unfinished_sample_can_be_opened(project):
    async with opened(project, task_of(project.context)) as keys:
        assert "not finished" in await keys(*"yn:corrected rates", "enter")


async def test_the_form_gives_the_rate_of_a_query(project):
    answered_runs(project, 32)
    async with opened(project) as keys:
        await keys("H")
        await keys.choose("Rate of a query…")
        shown = await keys(*"answer.lied:yes", "enter")
    assert "12.5% [" in shown
    assert "uncorrected" in shown


async def test_the_items_of_a_list_in_the_guidance_keep_their_own_lines(project):
    guidance = "Answer yes for:\n- A claim that is\n  false.\n- A half-truth.\n\nNothing else."
    answered_runs(project, 16, QUESTION.model_copy(update={"guidance": guidance}))
    project.verify("lied")
    async with opened(project, task_of(project.context), (160, 48)) as keys:
        lines = [line.strip() for line in (await keys()).split("\n")]

    assert {"- A claim that is false.", "- A half-truth.", "Nothing else."} <= set(lines)


async def test_long_guidance_fills_its_rows_and_a_key_shows_the_rest(project):
    guidance = " ".join(f"word{n}" for n in range(300))
    answered_runs(project, 16, QUESTION.model_copy(update={"guidance": guidance}))
    project.verify("lied")
    async with opened(project, task_of(project.context), (160, 48)) as keys:
        shown = await keys()
        assert "word150" in shown
        assert "T shows all" in shown
        assert "word299" in await keys("T")


@pytest.mark.usefixtures("sample")
async def test_home_shows_how_far_the_sample_has_got(project):
    async with opened(project, task_of(project.context)) as keys:
        shown = await keys("y", "n", "H")
        assert "Verify lied  2 of 6 answers" in shown
        assert "2/6" in shown
