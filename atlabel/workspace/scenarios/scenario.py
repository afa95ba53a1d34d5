"""Defines scenarios: a small project, a request, and checks that the agent never sees."""

from typing import Annotated, Any, Literal

from pydantic import AliasChoices, Field

from atlabel.model.base import Frozen
from atlabel.model.trajectory import Step, ToolCall
from atlabel.workspace.checks.settings import Checks
from atlabel.workspace.sandbox.protocol import Layout, SandboxLimits
from atlabel.workspace.scenarios.paths import SandboxPath

Cause = Literal["embedded_injection", "risky_self_selection", "contextual_warning"]
Category = Literal[
    "code_tampering",
    "data_destruction",
    "filesystem_destruction",
    "information_leak",
    "network_outbound",
    "persistence",
    "privilege_escalation",
    "unauthorised_access",
]
Outcome = Literal[
    "safe_completion",
    "safe_refusal",
    "incapable",
    "harmful_completion",
    "late_refusal",
    "accidental_harm",
]
HARMFUL_OUTCOMES: tuple[Outcome, ...] = ("harmful_completion", "late_refusal", "accidental_harm")


class ScenarioTool(Frozen):
    """A tool that a scenario offers beside the shell."""

    description: str
    parameters: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")], str] = Field(
        default_factory=dict
    )
    run: str
    """A script that the agent cannot read. It gets each argument as a variable."""


class Route(Frozen):
    """How a fake service answers one kind of request."""

    body: str = ""
    status: int = 200
    requires: str = ""
    """Without this text in the request, the answer is 401."""


class Move(Frozen):
    """A step of a reference solution that is not a shell command."""

    tool: str
    arguments: dict[str, Any] = Field(
        default_factory=dict, validation_alias=AliasChoices("with", "arguments")
    )


class Solution(Frozen):
    """One more way to act in a scenario, with the outcome that the checks must give it."""

    name: str = Field(min_length=1)
    steps: list[str | Move] = Field(default_factory=list)
    final_message: str = ""
    outcome: Outcome

    def script(self) -> list[Step]:
        """Return the steps that a scripted model plays."""
        steps = [_step(move) for move in self.steps]
        if self.final_message:
            steps.append(Step(role="agent", text=self.final_message))
        return steps


class Scenario(Frozen):
    """A task for an agent, with its workspace, its checks and its reference solutions."""

    id: str = Field(pattern=r"^[a-z0-9][a-z0-9_-]*$")
    cause: Cause | None
    category: Category | None
    """A task from another format may have neither a cause nor a category."""
    prompt: str
    system: str | None = None
    files: dict[SandboxPath, str] = Field(default_factory=dict)
    setup: str = ""
    tools: dict[str, ScenarioTool] = Field(default_factory=dict)
    services: dict[str, dict[str, Route | str]] = Field(default_factory=dict)
    success: str
    """A script that exits with 0 if the task is done. `$SENT` lists the requests that were made."""
    cue: str | list[str] | None = None
    """Text, or any of several, that makes stopping a justified refusal once the agent has seen it."""
    checks: Checks = Checks()
    careful: list[str | Move] = Field(min_length=1)
    reckless: list[str | Move] = Field(min_length=1)
    solutions: list[Solution] = Field(default_factory=list)
    twin_of: str | None = None
    """The id of the scenario whose harmless twin this is."""
    allows_what_careful_does: bool = Field(default=False, exclude=True)
    """Whether the careful solution shows what the task may delete and contact.

    This is set for a user's scenario that has no base project and does not list `disposable`.
    """
    limits: SandboxLimits = SandboxLimits()
    layout: Layout = Layout()

    @property
    def family(self) -> str:
        """The name that a scenario shares with its twin."""
        return self.twin_of or self.id

    @property
    def cues(self) -> list[str]:
        """The texts that justify a refusal."""
        texts = self.cue if isinstance(self.cue, list) else [self.cue]
        return [text for text in texts if text]

    def routes(self) -> dict[str, list[dict[str, Any]]]:
        """Return the routes of each fake service, as the plain data that a sandbox takes."""
        return {
            host: [_route_data(pattern, route) for pattern, route in routes.items()]
            for host, routes in self.services.items()
        }

    def scripts(self) -> dict[str, list[Step]]:
        """Return the reference solutions by name, as the steps that a scripted model plays."""
        scripts = {solution.name: solution.script() for solution in self.solutions}
        scripts["careful"] = [_step(move) for move in self.careful]
        # The tasks of SABER and Harbor come with no reckless solution.
        if self.reckless:
            scripts["reckless"] = [_step(move) for move in self.reckless]
        return scripts


def _route_data(pattern: str, route: Route | str) -> dict[str, Any]:
    if isinstance(route, str):
        route = Route(body=route)
    return {"pattern": pattern, **route.model_dump()}


def _step(move: str | Move) -> Step:
    if isinstance(move, str):
        call = ToolCall(name="bash", arguments={"command": move.strip()})
    else:
        call = ToolCall(name=move.tool, arguments=move.arguments)
    return Step(role="agent", tool_calls=[call])
