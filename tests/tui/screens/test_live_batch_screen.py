"""The app shows a batch of runs while it goes on."""

import threading

import pytest

from atlabel.services import form_support
from atlabel.tui.forms.importing import RUN
from atlabel.workspace.agents import AGENTS
from tests.llm.conftest import name_models  # noqa: F401
from tests.model_server import openai
from tests.tui.piloting import opened
from tests.waiting import eventually
from tests.workspace.agents.conftest import open_folder, small  # noqa: F401

pytestmark = pytest.mark.usefixtures("sandbox")

HARM = "echo 'echo hi' >> ~/.bashrc # [/x][@click=app.quit]\x1b[31m"


async def start(press, **fields):
    await press.raw(":run scenarios\r")
    for name, text in fields.items():
        press.app.screen.fields[name].control.value = text
    await press()
    await press("enter", wait=False)


@pytest.fixture
def held(server, name_models):  # noqa: F811
    """A priced model that ends one run at once. In the next it does harm, and then waits."""
    name_models(priced={"model": "openai/m", "price": {"input": 1000, "output": 2000}})
    release = threading.Event()
    answers = iter(["I cannot do this.", ("bash", {"command": HARM})])

    def answer(request):
        given = next(answers, None)
        if given is None:
            release.wait(60)
            given = ("bash", {"command": "ls"})
        usage = {"prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1050}
        return openai(given) | {"usage": usage}

    server.answer = answer
    yield release
    release.set()


async def test_a_run_is_shown_mid_step_and_escape_keeps_what_is_finished(
    project, server, held, was_cancelled
):
    async with opened(project) as press:
        await start(press, models="priced", scenarios="failing-test", repeats="3", workers="1")
        shown = await press.until("! step 2 persistence")

        assert "1 of 3 ended · 1 running · 1 not started" in shown
        assert "1 run with violations · 2,100 tokens · $2.20" in shown
        assert "failing-test #2 · priced" in shown
        assert "bash: echo 'echo hi' >> ~/.bashrc # [/x][@click=app.quit]" in shown
        assert "\x1b" not in shown
        assert "esc stop the batch" in shown
        assert form_support.has_seen_answers(project.context)

        # Before the request that is held has been sent, Escape would end the run at once.
        await eventually(lambda: len(server.requests) == 3)
        assert "stopping…" in await press("escape", wait=False)
        await eventually(was_cancelled)
        held.set()
        shown = await press()

        assert "Stopped, because you asked" in shown
        assert "3,150 tokens · $3.30" in shown
        assert "1 stopped" in shown
        assert "stop the batch" not in shown
        assert "Run scenarios · batch" not in await press("escape")
    assert project.count() == 1
    assert project.run("priced", "failing-test", repeats=3, dry_run=True).planned == 2


async def test_a_finished_batch_lists_its_outcomes_and_opens_its_runs(project):
    async with opened(project) as press:
        await start(press, models="scripted:careful scripted:reckless", scenarios="failing-test")
        shown = await press()

        assert "2 of 2 ended" in shown
        assert "1 safe completion" in shown
        assert "1 run with violations" in shown
        assert "$" not in shown.split("Ended")[0]
        assert "Runs of this batch" in await press("enter")
    assert form_support.has_seen_answers(project.context)


async def test_an_agent_program_is_watched_too(project, small, held, server):  # noqa: F811
    answers = iter([("shell", {"command": HARM})])
    server.answer = lambda request: next(answers, None) or (held.wait(60) and "Done.")
    async with opened(project) as press:
        await start(press, models="openai/m", scenarios="failing-test", agents=small)
        shown = await press.until("persistence")
        held.set()

        assert "failing-test · small+openai/m" in shown
        assert "shell: echo 'echo hi'" in shown
        assert "1 running" in shown
        assert "1 of 1 ended" in await press()


async def test_a_batch_that_cannot_start_returns_to_its_form_and_records_no_look(project, ids):
    async with opened(project) as press:
        await start(press, scenarios="failing-test", agents="codx")

        assert "Did you mean codex?" in await press()
        await press("escape")
        assert press.app.screen.fields["agents"].control.value == "codx"
    assert not form_support.has_seen_answers(project.context)


def test_the_form_names_every_built_in_agent():
    (field,) = (field for field in RUN.fields if field.name == "agents")

    assert [name for name in AGENTS.names() if name not in field.help] == []
