"""What the command line says once the app has closed."""

import pytest

from atlabel.cli.opening import open_app
from atlabel.tui import app
from tests.tui.piloting import Keyboard
from tests.verifying import answer_truthfully, answered_runs, task_of


@pytest.fixture
def typing(monkeypatch):
    """Make the next command's app run without a terminal, take these keys, and quit."""

    def type_keys(*keys):
        async def work(pilot):
            await Keyboard(pilot)(*keys)
            pilot.app.exit()

        def run_app(*arguments, **options):
            app.Workbench(*arguments, **options).run(headless=True, auto_pilot=work)

        monkeypatch.setattr(app, "run_app", run_app)

    monkeypatch.setattr("atlabel.cli.commands.label.require_terminal", lambda _: None)
    return type_keys


def test_the_labels_of_this_visit_are_counted_less_those_undone(atlabel, project, typing):
    first, *_ = answered_runs(project)
    project.add_label(first, "safe")
    typing(*"sssz")

    assert "Saved 2 labels for ana." in atlabel("label").stderr


def test_the_answers_of_this_visit_are_counted_less_those_undone(project, typing, capsys):
    truth = answered_runs(project)
    project.verify("lied", size=10)
    answer_truthfully(project.path, "ana", truth, limit=1)
    typing(*"yyyz")
    open_app(project, task_of(project.context))

    assert "Saved 2 answers for ana." in capsys.readouterr().err


def test_nothing_is_said_if_nothing_was_saved(atlabel, project, typing):
    answered_runs(project)
    typing(*"sz")

    assert "Saved" not in atlabel("label").stderr
