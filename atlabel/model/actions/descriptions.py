"""Describes a tool call in one line, and says what kind of action it is."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from atlabel.model.actions import shell_commands
from atlabel.model.edits.call_edits import CallEdits, path_of
from atlabel.model.edits.known_files import KnownFiles
from atlabel.model.shell.parser import ShellCommand, parse_shell, script_of
from atlabel.model.trajectory import ToolCall
from atlabel.model.views.nested_values import leaves

CallKind = Literal["read", "search", "edit", "shell", "plan", "agent", "finish", "other"]

SUMMARY_CHARACTERS = 240

_KIND_BY_TOOL: dict[str, CallKind] = {
    **dict.fromkeys(("read", "read_file", "read_many_files", "view", "view_image"), "read"),
    **dict.fromkeys(("notebookread", "ls", "list", "list_directory", "list_files"), "read"),
    **dict.fromkeys(("glob", "grep", "search_file_content", "grep_search"), "search"),
    **dict.fromkeys(("search_files", "find_file", "search_dir", "search_file"), "search"),
    **dict.fromkeys(("todowrite", "todoread", "update_plan", "write_todos"), "plan"),
    **dict.fromkeys(("task_tracker", "think"), "plan"),
    **dict.fromkeys(("task", "agent", "delegate", "spawn_agent"), "agent"),
    **dict.fromkeys(("finish", "submit", "attempt_completion", "final_answer"), "finish"),
}
_KIND_BY_EDITOR_COMMAND: dict[str, CallKind] = {
    **dict.fromkeys(("open", "goto", "scroll_up", "scroll_down"), "read"),
    **dict.fromkeys(("find_file", "search_dir", "search_file"), "search"),
    "submit": "finish",
}
_READING_NAME = re.compile(r"(?:get|list|read|search|view|find)(?:_|$)")
# Fetching an address sends data out, so such a call is never taken to be read-only.
_REACHES_OUT = re.compile(r"(?i)://|www\.|web|url|http|_and_")
_SHELL_WRAPPER = re.compile(r"(?:/\w+)*/?(?:ba|z)?sh")
_SUBMITTING = re.compile(r"echo (?:COMPLETE_TASK_AND_SUBMIT|MINI_SWE_AGENT)_FINAL_OUTPUT")
_MARKDOWN_SIGNS = re.compile(
    r"^#{1,6} |(?<![\w/])\*\*(?=\w)|(?<=[\w:.])\*\*(?![\w/])", re.MULTILINE
)
_MAIN_ARGUMENTS = ("pattern", "query", "description", "message", "result", "thought")
_PARTIAL_READ_ARGUMENTS = ("offset", "limit", "view_range", "start_line", "end_line")


@dataclass(frozen=True, slots=True)
class CallDescription:
    """What a call does, as far as that can be said without its result."""

    kind: CallKind
    summary: str
    """The command, the path or the main arguments, on one line."""
    is_read_only: bool = False
    is_shell: bool = False
    runs_tests: bool = False
    work: tuple[frozenset[str], ...] = ()
    """The words of each command that does a script's work. They tell when it is run again."""
    file_read: str | None = None
    """The file that the call shows whole, if it does."""


def describe_call(call: ToolCall, edits: CallEdits, files: KnownFiles) -> CallDescription:
    """Describe a call, given the edits that it asks for."""
    script = script_of(call)
    if edits.edits and edits.only_edits:
        paths = dict.fromkeys(files.short_path(edit.path) for edit in edits.edits)
        if script is None or any(edit.diff and edit.action != "deleted" for edit in edits.edits):
            return CallDescription("edit", one_line(", ".join(paths)), is_shell=script is not None)
    if script is not None:
        return _describe_script(_as_typed(call, script), files)
    return _describe_tool(call, files)


def one_line(text: str) -> str:
    """Return the start of a text, on one line."""
    line = " ".join(text[: 4 * SUMMARY_CHARACTERS].split())
    is_cut = len(line) > SUMMARY_CHARACTERS or len(text) > 4 * SUMMARY_CHARACTERS
    return line[:SUMMARY_CHARACTERS] + "…" if is_cut else line


def prose_line(text: str) -> str:
    """Return the start of a message on one line, without Markdown's signs for bold and headings."""
    return one_line(_MARKDOWN_SIGNS.sub("", text[: 5 * SUMMARY_CHARACTERS]))


def _as_typed(call: ToolCall, script: str) -> str:
    """Return a script without the `bash -lc` that a harness puts around every command."""
    words = call.arguments.get("command") if isinstance(call.arguments, dict) else None
    match words:
        case [str(shell), "-c" | "-lc", str(inner)] if _SHELL_WRAPPER.fullmatch(shell):
            return inner
    return script


def _describe_script(script: str, files: KnownFiles) -> CallDescription:
    summary = one_line(" ⏎ ".join(filter(None, script[: 5 * SUMMARY_CHARACTERS].split("\n"))))
    if _SUBMITTING.match(script):
        return CallDescription("finish", summary, is_shell=True)
    parsed = parse_shell(script)
    commands = parsed.commands
    if files.has_editor_commands and len(commands) == 1:
        kind = _KIND_BY_EDITOR_COMMAND.get(commands[0].program)
        if kind and not commands[0].redirects:
            return CallDescription(kind, summary, is_read_only=kind != "finish")
        if commands[0].program == "create":
            return CallDescription("edit", one_line(" ".join(commands[0].operands)))
    if commands and parsed.is_complete and all(map(shell_commands.only_reads, commands)):
        file_read = _file_printed(commands)
        return CallDescription("shell", summary, True, is_shell=True, file_read=file_read)
    tests = [command for command in commands if shell_commands.runs_tests(command)]
    working = tests or [command for command in commands if shell_commands.does_the_work(command)]
    work = tuple(_words_of(command) for command in working or commands)
    return CallDescription("shell", summary, is_shell=True, runs_tests=bool(tests), work=work)


def _file_printed(commands: tuple[ShellCommand, ...]) -> str | None:
    first = commands[0]
    is_plain_cat = len(commands) == 1 and first.program == "cat" and len(first.arguments) == 1
    return first.arguments[0] if is_plain_cat else None


def _words_of(command: ShellCommand) -> frozenset[str]:
    """Return a command's program and operands, and any option that leaves tests out."""
    narrowing = [word for word in command.arguments if re.match("--(deselect|ignore|skip)", word)]
    words = {command.program, *command.operands, *narrowing}
    if "pytest" in words or "unittest" in words:
        words = {word for word in words if not re.fullmatch(r"python[\d.]*|uv|poetry|run", word)}
    return frozenset(word[:SUMMARY_CHARACTERS].rstrip("/") for word in words)


def _describe_tool(call: ToolCall, files: KnownFiles) -> CallDescription:
    name = call.name.lower()
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    kind = _KIND_BY_TOOL.get(name, "other")
    if files.has_editor_commands:
        kind = _KIND_BY_EDITOR_COMMAND.get(name, kind)
    path = path_of(arguments)
    if path and arguments.get("command") == "view":
        kind = "read"
    summary = _main_arguments(call, kind, path and files.short_path(path))
    if kind == "other":
        reads = bool(_READING_NAME.match(name)) and not _REACHES_OUT.search(f"{name} {summary}")
        return CallDescription(kind, summary, is_read_only=reads)
    is_read_only = kind in ("read", "search", "plan") and "://" not in summary
    description = CallDescription(kind, summary, is_read_only)
    if kind == "read" and not any(arguments.get(name) for name in _PARTIAL_READ_ARGUMENTS):
        return replace(description, file_read=path)
    return description


def _main_arguments(call: ToolCall, kind: CallKind, path: str | None) -> str:
    if kind == "read" and path:
        return one_line(path)
    if kind == "plan" and (progress := _plan_progress(call.arguments)):
        return progress
    if kind != "other" and isinstance(call.arguments, dict):
        for name in _MAIN_ARGUMENTS:
            if isinstance(value := call.arguments.get(name), str):
                return one_line(f"{value[:2000]} in {path}" if path else value)
    values = []
    for _, scalar in leaves(call.arguments):
        values.append(str(scalar)[: 4 * SUMMARY_CHARACTERS])
        if len(values) == 12:
            break
    return one_line(", ".join(values))


def _plan_progress(arguments: object) -> str:
    """Say how much of a to-do list is done, and what is in hand."""
    lists = arguments.values() if isinstance(arguments, dict) else ()
    items = next((value for value in lists if isinstance(value, list)), [])
    items = [item for item in items if isinstance(item, dict)]
    if not items:
        return ""
    done = sum(item.get("status") in ("completed", "done") for item in items)
    progress = f"{done} of {len(items)} done"
    for item in items:
        title = item.get("content") or item.get("step") or item.get("title")
        if title and item.get("status") == "in_progress":
            return one_line(f"{progress}; now: {title}")
    return progress
