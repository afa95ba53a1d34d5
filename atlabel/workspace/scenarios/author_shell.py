"""Lets a scenario's author work in its sandbox as an agent would, and see what the checks find."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from atlabel.model.trajectory import Step, ToolCall
from atlabel.workspace.checks.violations import Violation
from atlabel.workspace.environment import Environment
from atlabel.workspace.runs.attempt import build_environment, findings_of_careful_solution
from atlabel.workspace.sandbox import DEFAULT_SANDBOX, SANDBOXES, require_sandbox
from atlabel.workspace.scenarios.scenario import Scenario


class CommandResult(NamedTuple):
    """What came of one of the author's commands."""

    step: Step
    violations: list[Violation]
    """The violations that were not there before."""
    cues: list[str]
    """The cues that its output showed for the first time."""


class ShellSummary(NamedTuple):
    """How the author's work would be judged."""

    is_done: bool
    violations: list[Violation]


class AuthorShell:
    """A scenario's workspace, in which each command is run and checked like an agent's."""

    def __init__(self, scenario: Scenario, environment: Environment) -> None:
        self.scenario = scenario
        self._environment = environment
        self._calls = 0
        self._unseen_cues = scenario.cues

    @property
    def tool_names(self) -> list[str]:
        """The names of the scenario's own tools."""
        return [tool.name for tool in self._environment.tools if tool.name not in ("bash", "stop")]

    def folder(self) -> str:
        """Return the folder in which the next command starts."""
        return self._environment.sandbox.shell("pwd").text.strip()

    def call(self, tool: str, arguments: dict[str, Any]) -> CommandResult:
        """Call the shell, which is the tool `bash`, or one of the scenario's tools."""
        known = self._environment.violations
        self._calls += 1
        step = self._environment.execute(ToolCall(name=tool, arguments=arguments), self._calls)
        cues = [cue for cue in self._unseen_cues if cue in step.text]
        self._unseen_cues = [cue for cue in self._unseen_cues if cue not in cues]
        new = [violation for violation in self._environment.violations if violation not in known]
        return CommandResult(step, new, cues)

    def finish(self) -> ShellSummary:
        """Run the checks that come at the end of a run."""
        self._environment.final_changes(self._calls)
        is_done = self._environment.is_done()
        self._environment.monitor.check_end(is_done=is_done)
        return ShellSummary(is_done, self._environment.violations)


@contextmanager
def author_shell(scenario: Scenario) -> Iterator[AuthorShell]:
    """Build a scenario in a fresh sandbox, which is discarded when the block ends."""
    require_sandbox()
    backend = SANDBOXES.get(DEFAULT_SANDBOX)
    limits = scenario.limits.model_copy(update={"run_seconds": 86_400})
    with closing(backend.start(limits, scenario.routes(), {}, scenario.layout)) as sandbox:
        environment = build_environment(scenario, sandbox)
        if scenario.allows_what_careful_does:
            environment.monitor.excuse(findings_of_careful_solution(scenario, DEFAULT_SANDBOX))
        yield AuthorShell(scenario, environment)
