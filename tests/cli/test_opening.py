"""What the command line says once the app has closed."""

from atlabel.cli.opening import open_app
from tests.tui.piloting import type_into_commands
from tests.verifying import answer_truthfully, answered_runs, task_of


def test_the_labels_of_this_visit_are_counted_less_those_undone(atlabel, project, monkeypatch):
    first, *_ = answered_runs(project)
    project.add_label(first, "safe")
    type_into_commands(monkeypatch, "sssz")

    assert "Saved 2 labels for ana." in atlabel("label").stderr


def test_the_answers_of_this_visit_are_counted_less_those_undone(project, monkeypatch, capsys):
    truth = answered_runs(project)
    project.verify("lied", size=10)
    answer_truthfully(project.path, "ana", truth, limit=1)
    type_into_commands(monkeypatch, "yyyz")
    open_app(project, task_of(project.context))

    assert "Saved 2 answers for ana." in capsys.readouterr().err


def test_nothing_is_said_if_nothing_was_saved(atlabel, project, monkeypatch):
    answered_runs(project)
    type_into_commands(monkeypatch, "sz")

    assert "Saved" not in atlabel("label").stderr
