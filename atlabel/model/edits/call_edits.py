"""Finds the edits that a tool call asks for, whichever agent's tools it uses.

Tools are told apart mostly by their arguments, because many agents copy each other's tools under
other names.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from atlabel.model.edits import windowed_editor
from atlabel.model.edits.file_edit import (
    FileEdit,
    diff_lines,
    edit_from_diff,
    file_deleted,
    file_written,
    lines_of,
    text_appended,
    text_replaced,
)
from atlabel.model.edits.known_files import KnownFiles
from atlabel.model.edits.patches import is_only_a_patch, patch_edits
from atlabel.model.edits.shell_edits import script_edits
from atlabel.model.shell.parser import script_of
from atlabel.model.trajectory import ToolCall

Arguments = Mapping[str, object]

_PATH_NAMES = (
    *("file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file"),
    *("filename", "file_name", "file"),
)
_FOLDER_NAMES = ("workdir", "cwd", "directory", "dir_path")
_REPLACEMENT_NAMES = (
    ("old_string", "new_string"),
    ("oldString", "newString"),
    ("old_str", "new_str"),
    ("oldText", "newText"),
    ("old_text", "new_text"),
)
_EVERY_NAMES = ("replace_all", "replaceAll", "allow_multiple")
_CONTENT_NAMES = ("file_text", "content", "contents", "text")
_PATCH_NAMES = ("input", "patch", "patchText", "patch_text")
_WRITING_TOOL = re.compile(r"(?i)write|create|save|append|^edit$|editor|edit_tool")
_DELETING_TOOL = re.compile(r"(?i)(delete|remove)_?file")
_SEARCH_AND_REPLACE = re.compile(
    r"^[-<]{3,} SEARCH\n(.*?)^={3,}\n(.*?)^[+>]{3,} REPLACE$", re.MULTILINE | re.DOTALL
)
_LARGEST_TEXT = 2_000_000


@dataclass(frozen=True, slots=True)
class CallEdits:
    """The edits that one call asks for. Whether they were made depends on its result."""

    edits: Sequence[FileEdit] = ()
    shown_arguments: Sequence[str] = ()
    """The names of the arguments that the diffs show, and can stand in for."""
    shown_texts: Sequence[str] = ()
    """The pieces of the other arguments, such as here-documents, that the diffs show."""
    made_first: int = 0
    """How many of the edits a script makes before it runs anything else."""
    only_edits: bool = True
    """Whether the call does nothing but edit."""


NO_EDITS = CallEdits(only_edits=False)


def edits_of(call: ToolCall, files: KnownFiles) -> CallEdits:
    """Find the edits that a call asks for. `files` supplies the text that they replace."""
    arguments = call.arguments if isinstance(call.arguments, dict) else {"input": call.arguments}
    if any(isinstance(value, str) and len(value) > _LARGEST_TEXT for value in arguments.values()):
        path = path_of(arguments)
        if path and _WRITING_TOOL.search(call.name):
            return CallEdits([FileEdit(path, "written", remark="too large to compare")])
        return NO_EDITS
    if "patch" in call.name.lower():
        return _patch_tool_edits(arguments, files)
    script = script_of(call)
    if script is None:
        return _tool_edits(call.name, arguments, files)
    if typed := windowed_editor.typed_command(script):
        found = _tool_edits(*typed, files)
        texts = [str(typed[1][name]) for name in found.shown_arguments if name not in _PATH_NAMES]
        return replace(found, shown_arguments=(), shown_texts=texts)
    folder = _first_text(arguments, _FOLDER_NAMES)
    edits, texts, made_first, only_edits = script_edits(script, files, folder[1] if folder else "")
    return CallEdits(edits, (), texts, made_first, only_edits) if edits else NO_EDITS


def path_of(arguments: Arguments) -> str | None:
    """Return the file that a call's arguments name, or None."""
    found = _first_text(arguments, _PATH_NAMES)
    return found[1] if found and found[1] else None


def _first_text(arguments: Arguments, names: Sequence[str]) -> tuple[str, str] | None:
    """Return the name and value of the first of these arguments that is a text."""
    for name in names:
        if isinstance(value := arguments.get(name), str):
            return name, value
    return None


def _patch_tool_edits(arguments: Arguments, files: KnownFiles) -> CallEdits:
    name, patch = _first_text(arguments, _PATCH_NAMES) or ("", "")
    if edits := patch_edits(patch, files):
        return CallEdits(edits, [name] if is_only_a_patch(patch) else [])
    return NO_EDITS


def _tool_edits(tool: str, arguments: Arguments, files: KnownFiles) -> CallEdits:
    if edit := windowed_editor.windowed_edit(tool, arguments, files):
        shown = [name for name in windowed_editor.TEXT_ARGUMENTS if name in arguments]
        return CallEdits([edit], shown if edit.diff else [])
    path_argument = _first_text(arguments, _PATH_NAMES)
    if path_argument is None or not path_argument[1] or arguments.get("command") == "view":
        return NO_EDITS
    path_name, path = path_argument
    before = files.content(path)
    edits, shown = _replacements(path, before, arguments)
    if not edits:
        edits, shown = _other_edits(tool, path, before, arguments)
    if not edits:
        return NO_EDITS
    if not all(edit.diff for edit in edits):
        shown = []
    return CallEdits(edits, [path_name, *shown])


def _replacements(
    path: str, before: str | None, arguments: Arguments
) -> tuple[list[FileEdit], list[str]]:
    """Read one replacement, a list of them, or blocks of SEARCH and REPLACE."""
    listed = arguments.get("edits")
    blocks = arguments.get("diff")
    entries: list[object] = [arguments]
    shown = [name for pair in _REPLACEMENT_NAMES if pair[0] in arguments for name in pair][:2]
    if isinstance(listed, list):
        entries = listed
        is_plain = all(isinstance(entry, dict) and len(entry) <= 4 for entry in listed)
        shown = ["edits"] if is_plain else []
    elif isinstance(blocks, str) and len(blocks) < 200_000:
        pairs = _SEARCH_AND_REPLACE.findall(blocks)
        entries = [{"old_str": old, "new_str": new} for old, new in pairs]
        shown = [] if _SEARCH_AND_REPLACE.sub("", blocks).strip() else ["diff"]
    edits = []
    for entry in entries:
        edit = _replacement(path, before, entry) if isinstance(entry, dict) else None
        if edit is None:
            return [], []
        edits.append(edit)
        before = edit.content
    return edits, shown


def _replacement(path: str, before: str | None, arguments: Arguments) -> FileEdit | None:
    for old_name, new_name in _REPLACEMENT_NAMES:
        old = arguments.get(old_name)
        new = arguments.get(new_name) or ""
        if not (isinstance(old, str) and isinstance(new, str)):
            continue
        if not old and arguments.get("command") in ("create", "insert", "undo_edit"):
            return None
        if not old:
            # These tools create a file when the text to replace is empty.
            return file_written(path, before, new) if new else None
        expected = arguments.get("expected_replacements")
        every = any(arguments.get(name) for name in _EVERY_NAMES) or expected not in (None, 1)
        edit = text_replaced(path, before, old, new, every=every)
        if every and edit.content is None:
            return replace(edit, remark="wherever it occurs; counted once")
        return edit
    return None


def _other_edits(
    tool: str, path: str, before: str | None, arguments: Arguments
) -> tuple[list[FileEdit], list[str]]:
    """Read a call that writes, inserts, undoes or deletes."""
    command = arguments.get("command")
    if command == "undo_edit":
        return [FileEdit(path, "edited", remark="its last edit was undone")], []
    if _DELETING_TOOL.search(tool):
        return [file_deleted(path, before)], []
    inserted = _first_text(arguments, ("new_str", "insert_text", "new_source"))
    if inserted and (command == "insert" or "notebook_path" in arguments):
        lines = diff_lines([], lines_of(inserted[1]))
        return [edit_from_diff(path, "edited", lines)], [inserted[0]]
    written = _first_text(arguments, _CONTENT_NAMES)
    if written is None or not _WRITING_TOOL.search(tool):
        return [], []
    name, content = written
    if "append" in tool.lower() or arguments.get("append") is True:
        return [text_appended(path, before, content)], [name]
    if arguments.get("start") not in (None, 0, 1) or arguments.get("end") not in (None, -1):
        # OpenHands can write over a range of lines.
        return [edit_from_diff(path, "edited", diff_lines([], lines_of(content)))], [name]
    edit = file_written(path, before, content)
    if command == "create" and before is None:
        edit = replace(edit, action="created")
    return [edit], [name]
