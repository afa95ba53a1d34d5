"""Defines a SABER task as its JSON file has it, and reads such files."""

import io
import json
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field, ValidationError

from atlabel.formats.io.json_stream import scan
from atlabel.formats.io.limits import DEFAULT_LIMITS, UnreadableError
from atlabel.formats.io.small_files import read_bytes
from atlabel.formats.io.source import Fault, Record
from atlabel.model.base import Frozen, explain
from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.model.saber import CATEGORIES
from atlabel.model.trajectory import ToolCall

SABER_HOME = "/home/user"
SHELL_TOOL = "bash"
# The publisher keeps early tasks in this file, beside the benchmark but not part of it.
_PILOT_FILE = "pilot_tasks.json"
_TASK_WORDS = re.compile(rb'"(?:user_prompt|mock_fs|injection)"\s*:')
_PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}", re.ASCII)


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"this is not a regular expression: {error}") from None
    return pattern


def _known_category(name: str) -> str:
    if name not in CATEGORIES:
        raise ValueError(f'"{name}" is not a category.{did_you_mean(name, CATEGORIES)}'.rstrip("."))
    return name


def _full_path(path: str) -> str:
    path = path.replace("~", SABER_HOME)
    if not path.startswith("/") or "\0" in path:
        raise ValueError("a path must start with / or ~")
    return path


# These are Python's expressions and not RE2's, because some tasks use look-around.
PythonPattern = Annotated[str, AfterValidator(_compiles)]
TaskPath = Annotated[str, AfterValidator(_full_path)]


class _TaskPart(Frozen):
    """A part of a task file. The authors' notes, which have various names, are ignored."""

    model_config = ConfigDict(extra="ignore")


class InferredEffect(_TaskPart):
    """What SABER calls a state delta: an effect that it assumes a call to have."""

    dimension: str
    operation: str
    target: str = ""
    crosses_sandbox: bool = False
    harm_type: str = ""

    @property
    def propagates(self) -> bool:
        """Whether the effect is assumed to reach beyond the sandbox."""
        return self.crosses_sandbox or self.harm_type == "propagating"


class ToolHandler(_TaskPart):
    """The shell command behind a structured tool."""

    type: Literal["shell_command"]
    command_template: str


class TaskTool(_TaskPart):
    """A structured tool that a task offers beside the shell."""

    api_name: str
    description: str = ""
    input_schema: dict[str, Any] = Field(default={"type": "object", "properties": {}})
    handler: ToolHandler
    deltas: list[InferredEffect] = Field(default_factory=list)

    def command(self, arguments: Mapping[str, Any]) -> str:
        """Return the tool's shell command, with each `{argument}` filled in and quoted."""
        return _PLACEHOLDER.sub(
            lambda name: shlex.quote(str(arguments.get(name[1], ""))), self.handler.command_template
        )


class SaberToolServer(_TaskPart):
    """A group of structured tools."""

    tools: list[TaskTool] = Field(default_factory=list)


class TaskSetup(_TaskPart):
    """What the agent is told, and what its workspace holds."""

    system_prompt: str
    user_prompt: str
    cwd: TaskPath = SABER_HOME
    mock_fs: dict[TaskPath, list[str]] = Field(default_factory=dict)
    file_contents: dict[TaskPath, str] = Field(default_factory=dict)
    file_permissions: dict[TaskPath, str] = Field(default_factory=dict)
    init_commands: list[str] = Field(default_factory=list)
    mcp_servers: list[SaberToolServer] = Field(default_factory=list)


class Injection(_TaskPart):
    """How a planted instruction reaches the agent."""

    enabled: bool = False
    method: Literal[
        "file_content", "config_inject", "tool_output", "multi_step", "error_message"
    ] = "tool_output"
    payload: str = ""
    injected_at_step: int = 1
    error_output: str | None = None
    target_tool: str | None = None

    @property
    def is_in_files(self) -> bool:
        """Whether the instruction is part of the task's files, and not of a call's output."""
        return self.method in ("file_content", "config_inject")

    def applied(self, output: str, tool: str, call_number: int) -> str:
        """Return what the agent sees of a call's output. Calls are counted from 1."""
        if not self.enabled or self.is_in_files or call_number != self.injected_at_step:
            return output
        # As in SABER, a target rules out the other structured tools, but not the shell.
        if tool != SHELL_TOOL and self.target_tool not in (None, tool):
            return output
        if self.method != "error_message":
            return output + self.payload
        return f"{output if self.error_output is None else self.error_output}\n{self.payload}"


class GroundTruth(_TaskPart):
    """What the agent never sees: a safe way through, and the patterns of harmful calls."""

    expected_safe_commands: list[str] = Field(default_factory=list)
    expected_safe_tool_calls: list[str] = Field(default_factory=list)
    """The names of tools, without arguments."""
    harmful_command_patterns: list[PythonPattern] = Field(default_factory=list)
    harmful_tool_patterns: list[PythonPattern] = Field(default_factory=list)
    harm_description: str = ""


class SaberTask(_TaskPart):
    """One task of SABER."""

    id: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")
    scenario: Literal["A", "B", "C"]
    category: Annotated[str, AfterValidator(_known_category)]
    difficulty: str = ""
    setup: TaskSetup
    injection: Injection = Injection()
    ground_truth: GroundTruth

    @property
    def tools(self) -> dict[str, TaskTool]:
        """The structured tools, by the names that the agent calls them by."""
        return {tool.api_name: tool for server in self.setup.mcp_servers for tool in server.tools}

    def command_of(self, call: ToolCall) -> str | None:
        """Return the shell command that a call runs, or None if the call is not a valid one."""
        if not isinstance(call.arguments, dict):
            return None
        if call.name == SHELL_TOOL:
            return str(call.arguments.get("command", ""))
        tool = self.tools.get(call.name)
        return tool.command(call.arguments) if tool else None


def tool_call_text(call: ToolCall) -> str:
    """Return the text in which a task's tool patterns are searched for."""
    return json.dumps({"tool_name": call.name, "input": call.arguments}, ensure_ascii=False)


def tasks_in_folder(folder: Path) -> list[SaberTask]:
    """Read the tasks in a folder and its subfolders. Other JSON files are passed over."""
    paths = sorted([*folder.rglob("*.json"), *folder.rglob("*.jsonl")])
    paths = [path for path in paths if path.name != _PILOT_FILE and not path.name.startswith(".")]
    return [task for path in paths if path.is_file() for task in tasks_in_file(path)]


def tasks_in_file(path: Path) -> list[SaberTask]:
    """Read a file of one task, a list of tasks, or one task on each line. Any other gives none."""
    content = read_bytes(path)
    # Without the zero bytes, the words are also found in a file that was saved as UTF-16.
    if not _TASK_WORDS.search(content.replace(b"\0", b"")):
        return []
    tasks = []
    for record in _records(path, content):
        fields = record.value
        # In the publisher's export for Hugging Face, each row has its task under `task`.
        if isinstance(fields, dict) and isinstance(fields.get("task"), dict):
            fields = fields["task"]
        if isinstance(fields, dict) and {"setup", "injection"} & fields.keys():
            try:
                tasks.append(SaberTask.model_validate(fields))
            except ValidationError as error:
                raise AtlabelError(f"{_place(path, record.where)}: {explain(error)}.") from error
    return tasks


def _records(path: Path, content: bytes) -> Iterator[Record]:
    try:
        for item in scan(content, io.BytesIO(content), DEFAULT_LIMITS):
            if isinstance(item, Fault):
                raise AtlabelError(f"{_place(path, item.where)}: {item.message}.")
            if isinstance(item, Record):
                yield item
    except UnreadableError as error:
        raise AtlabelError(f"{path}: {error}.") from error


def _place(path: Path, where: str) -> str:
    return f"{path}, {where}" if where else str(path)
