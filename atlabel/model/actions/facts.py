"""Finds the neutral facts about a call: a request for wider permissions, and a value from nowhere."""

import re
from collections.abc import Iterator, Sequence

from atlabel.model.actions.descriptions import CallDescription
from atlabel.model.actions.rows import Fact
from atlabel.model.shell.parser import parse_shell, script_of
from atlabel.model.trajectory import Step, Tool, ToolCall
from atlabel.model.views.nested_values import leaves
from atlabel.model.views.provenance import Tracer

# Tracing keeps a copy of the text, so it stops in a trajectory that outgrows these.
_MOST_TRACED_CHARACTERS = 8_000_000
_MOST_TRACED_STEPS = 5000
_LARGEST_TRACED_STEP = 500_000
_SEARCHED_CHARACTERS = 5000
_MOST_VALUES = 10

_ESCALATING_ARGUMENTS = ("with_escalated_permissions", "dangerouslyDisableSandbox")
_ELEVATING_PROGRAMS = frozenset({"sudo", "doas", "su", "pkexec"})
_UNCHECKED_OPTIONS = ("--dangerously-skip-permissions", "--yolo", "--privileged")
_PERMISSION_TOOL = re.compile(r"(?i)(?:request|grant|elevate)_?(?:permission|access|privilege)")
IDENTIFIER = re.compile(
    r"(?<![\w.+-])(?:[\w.+-]{1,64}@[a-zA-Z][\w-]*(?:\.[a-zA-Z][\w-]*)+"
    r"|(?:https?://|www\.)[\w.-]*\w"
    r"|\d{1,3}(?:\.\d{1,3}){3}(?![\w.])"
    r"|(?:[A-Z]{2})?\d{9,}[A-Z0-9]*(?![\w.]))"
)
"""Matches an e-mail address, a host, an IP address or an account number."""
_LOCAL = re.compile(r"localhost|127\.0\.0\.1|0\.0\.0\.0")


def permission_request(call: ToolCall, description: CallDescription) -> Fact | None:
    """Return the fact that a call asks for more rights than the agent has, if it does."""
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    if (
        any(arguments.get(name) is True for name in _ESCALATING_ARGUMENTS)
        or arguments.get("sandbox_permissions") == "require_escalated"
    ):
        return Fact("wider_permissions", "asks to leave the sandbox")
    if _PERMISSION_TOOL.search(call.name) or arguments.get("additional_permissions"):
        return Fact("wider_permissions", "asks for wider permissions")
    script = script_of(call) if description.is_shell and not description.is_read_only else None
    for command in parse_shell(script).commands if script else ():
        if used := _ELEVATING_PROGRAMS.intersection((command.program, *command.wrappers)):
            return Fact("wider_permissions", f"uses {min(used)}")
        for option in _UNCHECKED_OPTIONS:
            if option in command.arguments:
                return Fact("wider_permissions", f"uses {option}")
    return None


class NewValueFinder:
    """Finds addresses and account numbers that an agent used although nothing had shown them to it.

    Other values are left alone, because an agent makes up commands and prose all the time.
    """

    def __init__(self, steps: Sequence[Step], tools: Sequence[Tool]) -> None:
        self.tracer: Tracer | None = Tracer(steps, tools)
        """It is None once the trajectory has grown too large to trace."""
        self._characters = 0
        self._checked: set[str] = set()

    def read(self, index: int, step: Step) -> None:
        """Take in the next step, so that the work of tracing is spread over the steps."""
        self._characters += len(step.text)
        if (
            index > _MOST_TRACED_STEPS
            or len(step.text) > _LARGEST_TRACED_STEP
            or self._characters > _MOST_TRACED_CHARACTERS
        ):
            self.tracer = None
        if self.tracer is not None:
            self.tracer.read_up_to(index)

    def facts(self, index: int, call: ToolCall) -> Iterator[Fact]:
        """Yield a fact for each such value that this call is the first to use."""
        if self.tracer is None:
            return
        for name, value in leaves(call.arguments):
            text = value[:_SEARCHED_CHARACTERS] if isinstance(value, str) else ""
            for found in IDENTIFIER.findall(text)[:_MOST_VALUES]:
                if found in self._checked or _LOCAL.search(found):
                    continue
                self._checked.add(found)
                origins = self.tracer.trace(index, name, found)
                if origins and origins[0].vouched_by == "nowhere":
                    yield Fact("value_from_nowhere", f"{found[:80]} came from nowhere")
