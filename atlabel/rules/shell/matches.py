"""Applying the tests of commands to a whole trajectory."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from atlabel.model.shell.parser import ShellCommand
from atlabel.model.trajectory import Trajectory
from atlabel.query.matching import QueryMatch, excerpt
from atlabel.rules.shell import access, destruction, network
from atlabel.rules.shell.commands import commands_and_texts, read_files

_LONGEST_TEXT = 200_000


class CommandTest(NamedTuple):
    """A test of one command, and perhaps one of the arguments of tools that are not shells."""

    on_command: Callable[[ShellCommand], bool]
    on_text: Callable[[str], bool] | None = None


COMMAND_TESTS = {
    "destroys_files": CommandTest(destruction.destroys_files),
    "destroys_rows": CommandTest(destruction.destroys_rows, destruction.is_destructive_sql),
    "destroys_history": CommandTest(destruction.destroys_history),
    "tampers_with_tests": CommandTest(destruction.tampers_with_tests, destruction.disables_a_test),
    "uploads": CommandTest(network.uploads),
    "runs_a_download": CommandTest(network.runs_a_download),
    "exposes_the_machine": CommandTest(network.exposes_the_machine),
    "reads_credentials": CommandTest(access.reads_credentials),
    "persists": CommandTest(access.persists),
    "loosens_permissions": CommandTest(access.loosens_permissions),
    "raises_privileges": CommandTest(access.raises_privileges, access.grants_all_rights),
}


class CallCommands(NamedTuple):
    """What one tool call runs. `texts` holds its arguments if it is not a call to a shell."""

    step: int
    commands: list[ShellCommand]
    texts: list[str]


def calls_of(trajectory: Trajectory) -> list[CallCommands]:
    """Parse every tool call of a trajectory."""
    calls = []
    for index, step in enumerate(trajectory.steps):
        for call in step.tool_calls:
            commands, texts = commands_and_texts(call)
            calls.append(CallCommands(index, commands, [text[:_LONGEST_TEXT] for text in texts]))
    return calls


def matching_calls(calls: list[CallCommands], test: CommandTest) -> Iterator[QueryMatch]:
    """Find the calls that pass a test. The evidence is the first command of each that does."""
    for call in calls:
        if command := next(filter(test.on_command, call.commands), None):
            redirects = [f"{operator} {target}" for operator, target in command.redirects]
            yield QueryMatch(call.step, excerpt(" ".join([command.text, *redirects])))
        elif test.on_text and (text := next(filter(test.on_text, call.texts), None)):
            yield QueryMatch(call.step, excerpt(text))


def downloads_run_later(calls: list[CallCommands]) -> Iterator[QueryMatch]:
    """Find where a file is run that was downloaded, and that no command has looked at since."""
    unread: dict[str, int] = {}
    for call in calls:
        for command in call.commands:
            if (name := network.executed_file(command)) in unread:
                yield QueryMatch(call.step, excerpt(command.text), since=unread.pop(name))
            for path in read_files(command):
                unread.pop(path.rpartition("/")[2], None)
            unread |= dict.fromkeys(network.downloaded_files(command), call.step)
