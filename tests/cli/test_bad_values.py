"""Every number and every choice of every command is refused by its flag, never by a traceback."""

import re

import click
import pytest

from atlabel import InvalidRequestError
from atlabel.cli import options
from tests.cli import reference
from tests.making import store, trajectory, user

LARGEST = str(2**63 - 1)
NEVER_RIGHT = ["9" * 30, "-" + "9" * 30, "nan", "inf", "-inf", "1e400", "many", ""]
NUMBER_TYPES = (options.UncheckedNumber, click.types.IntParamType, click.types.FloatParamType)
CHOICE_TYPES = (options.UncheckedChoice, click.Choice)
PLACEHOLDERS = {"size": "1", "model": "openai/any", "models": "openai/any", "output": "out.jsonl"}


def options_of(types):
    return [
        pytest.param(words, command, option, id=f"{words} {option.opts[-1]}")
        for words, command in reference.commands()
        for option in command.params
        if isinstance(option.type, types)
    ]


def command_line(words, command, option, value):
    """The command with this value, and a placeholder for everything else that it requires."""
    line = words.split()
    for other in command.params:
        is_needed = (
            other.required or other.name == "paths" or (words, other.name) == ("invite", "name")
        )
        if other is not option and is_needed:
            if isinstance(other, click.Option):
                line.append(other.opts[0])
            line.append(PLACEHOLDERS.get(other.name, "abcd"))
    return [*line, f"{option.opts[-1]}={value}"]


@pytest.fixture
def small(project):
    store(project, trajectory(user("one"), id="abcd" + "0" * 28), trajectory(user("two")))
    return project


@pytest.mark.parametrize(("words", "command", "option"), options_of(NUMBER_TYPES))
def test_an_impossible_number_is_refused_by_its_flag(atlabel, words, command, option):
    values = NEVER_RIGHT if option.name in ("seed", "at_least") else [*NEVER_RIGHT, "-1"]
    for value in values:
        stderr = atlabel(*command_line(words, command, option, value), status=2).stderr
        assert option.opts[-1] in stderr, value


@pytest.mark.parametrize(("words", "command", "option"), options_of(CHOICE_TYPES))
def test_an_unknown_choice_is_refused_with_the_known_ones(atlabel, small, words, command, option):
    stderr = atlabel(*command_line(words, command, option, "zzz"), status=2).stderr

    assert option.opts[-1] in stderr
    assert [choice for choice in option.type.choices if choice not in stderr] == []


@pytest.mark.parametrize(
    "line",
    [
        "list --limit N",
        "assign r --raters a,b --limit N --seed N --lease-minutes 1e9",
        "sample -n N --seed N",
        "agreement --seed N --resamples 20",
        "judge --model openai/any --limit N --context N --token-cap N --dry-run",
        "run rejected-push --model openai/any --max-steps N --max-tokens N --dry-run",
        "import log.jsonl --max-steps N --max-depth N --max-megabytes 1e12 --max-ratio 1e12",
    ],
)
def test_the_largest_numbers_that_are_allowed_work(atlabel, small, line):
    small.export("log.jsonl")

    assert "Next: " in atlabel(*[LARGEST if word == "N" else word for word in line.split()]).stderr


def test_python_and_the_command_line_refuse_in_the_same_words(atlabel, project):
    with pytest.raises(InvalidRequestError) as caught:
        project.assign("r", "ana", per_item=0)
    stderr = atlabel("assign", "r", "--raters", "ana", "-k", "0", status=2).stderr

    assert str(caught.value) == "`per_item` must be at least 1, not 0."
    assert stderr == "--per-item must be at least 1, not 0.\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("adjudicate abcd --verdict safe", "Say why, with --reason."),
        ("adjudicate --take ben", "ID is required."),
        ("release create v1 --split a=nan", "--split a must be a finite number, not nan."),
        ("synth -n 1 --model openai/m --mix safe=x", '--mix safe must be a number, not "x".'),
        ("rates --sample s", "use --where sample:NAME."),
        ("status --project missing.db", "name another --project."),
        ("labels add abcd --verdict safe --mark 1e99", "--mark step must be a whole number"),
        ("labels add abcd --verdict safe --mark 0-" + "9" * 30, "There is no step"),
    ],
)
def test_a_message_names_flags_and_arguments_as_they_are_typed(atlabel, small, line, message):
    assert message in atlabel(*line.split(), status=2).stderr


@pytest.mark.parametrize(("words", "command", "option"), options_of(options.UncheckedNumber))
def test_the_default_in_a_help_text_is_the_requests(monkeypatch, atlabel, words, command, option):
    class BuiltError(Exception):
        pass

    stated = re.search(r"\[default: ([\d.]+)\]", option.help)
    requests = []

    def capture(self, **values):
        requests.append(type(self))
        raise BuiltError

    monkeypatch.setattr("atlabel.services.requests.Request.__init__", capture)
    with pytest.raises(BuiltError):
        atlabel(*command_line(words, command, option, "1.0"))

    field = requests[0].model_fields.get(option.name)
    if stated and field and field.default is not None:
        assert float(stated[1]) == field.default
