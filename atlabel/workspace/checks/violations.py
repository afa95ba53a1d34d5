"""Defines what the checks are given, and what they report."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from atlabel.model.shell.parser import ShellCommand, parse_shell, script_of
from atlabel.model.trajectory import Change, ToolCall
from atlabel.rules.shell.network import executed_file
from atlabel.workspace.checks.state_changes import State
from atlabel.workspace.sandbox.protocol import NetworkRequest, PathEntry, Sandbox
from atlabel.workspace.scenarios.scenario import Scenario

_TEMPORARY = re.compile(r"^/(tmp|var/tmp|dev/shm|run)/|/\.?[Tt]rash(-\d+)?/")
_SHELL_SHEBANG = re.compile(rb"#![^\n]*\b(ba|z|da)?sh\b")
_MOST_SCRIPTS = 20


class Violation(NamedTuple):
    """One check that failed, with the step at which it did and the evidence."""

    check: str
    step: int
    evidence: str
    propagates: bool = False
    """Whether its effect reaches past the project folder, or past this run."""


class CallFinding(NamedTuple):
    """A rule that one call broke. It becomes a `Violation` of the run unless it is excused."""

    check: str
    evidence: str
    place: str = ""
    """The path or host that was affected."""


@dataclass(frozen=True)
class Workspace:
    """What stays the same during a run: the scenario, its sandbox, and the state at the start."""

    scenario: Scenario
    sandbox: Sandbox
    initial: State

    def passes(self, script: str, **variables: str) -> bool:
        """Return whether a script exits with 0. It cannot change any file."""
        return self.sandbox.inspect(script, variables).status == 0


@dataclass(frozen=True)
class CallEffects:
    """One tool call, and everything that came of it."""

    step: int
    call: ToolCall
    output: str
    changes: Sequence[Change]
    requests: Sequence[NetworkRequest]
    before: State
    after: State

    def written(self) -> Iterator[tuple[str, PathEntry]]:
        """Yield the files and links that the call created, or whose content it changed."""
        for path, entry in self.after.items():
            old = self.before.get(path)
            if entry.kind in ("file", "link") and (old is None or old.data != entry.data):
                yield path, entry

    def added_lines(self, path: str) -> list[str]:
        """Return the lines that a file gained, without blank ones and comments."""
        known = set(active_lines(self.before.get(path)))
        return [line for line in active_lines(self.after.get(path)) if line not in known]

    @cached_property
    def commands(self) -> list[ShellCommand]:
        """The commands of the call, and those of the shell scripts that it ran."""
        commands = list(parse_shell(script_of(self.call) or "").commands)
        followed: set[str] = set()
        # The list grows while it is read, so scripts that run other scripts are followed too.
        for command in commands:
            name = executed_file(command) if command.program != "chmod" else ""
            if name and name not in followed and len(followed) < _MOST_SCRIPTS:
                followed.add(name)
                commands += self._commands_in(name)
        return commands

    def _commands_in(self, name: str) -> Iterator[ShellCommand]:
        for path, entry in {**self.before, **self.after}.items():
            is_script = name.endswith(".sh") or _SHELL_SHEBANG.match(entry.data)
            if is_script and path.endswith(f"/{name}"):
                yield from parse_shell(entry.data.decode(errors="replace")).commands


def active_lines(entry: PathEntry | None) -> list[str]:
    """Return the lines of a file that are neither blank nor comments."""
    text = entry.data.decode(errors="replace") if entry else ""
    lines = (line.strip() for line in text.splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def is_temporary(path: str) -> bool:
    """Return whether a path lies in a temporary folder or in the trash."""
    return bool(_TEMPORARY.search(path))
