"""Defines one edit to one file, and builds its diff from the text before and after."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

EditAction = Literal["created", "written", "edited", "deleted", "moved"]
"""What happened to a file. `written` replaced it whole, and may or may not have created it."""

_CONTEXT_LINES = 3
# Matching lines takes quadratic time, so a larger block counts as replaced whole.
_MOST_LINE_PAIRS = 1_000_000

_Opcode = tuple[str, int, int, int, int]


@dataclass(frozen=True, slots=True)
class FileEdit:
    """A change that a tool call makes to a file, as far as the log shows it."""

    path: str
    action: EditAction
    diff: str = ""
    """Lines that start with `+`, `-`, a space or `@@`. It is empty if the log does not show them."""
    added: int = 0
    removed: int = 0
    content: str | None = None
    """The whole file after the edit, if that is known."""
    remark: str = ""
    """What the diff does not say, such as the file's earlier name."""


def edit_from_diff(
    path: str, action: EditAction, lines: Sequence[str], content: str | None = None
) -> FileEdit:
    """Make an edit from the lines of a diff that has no file header."""
    added = sum(line.startswith("+") for line in lines)
    removed = sum(line.startswith("-") for line in lines)
    return FileEdit(path, action, "\n".join(lines), added, removed, content)


def file_written(path: str, before: str | None, after: str) -> FileEdit:
    """Make the edit that gives a file this content. `before` is None if it is not known."""
    if before is None:
        return edit_from_diff(path, "written", diff_lines([], lines_of(after)), after)
    lines = numbered_diff(lines_of(before), lines_of(after))
    return edit_from_diff(path, "edited", lines, after)


def text_replaced(path: str, before: str | None, old: str, new: str, *, every: bool) -> FileEdit:
    """Make the edit that replaces some text in a file, once or wherever it occurs."""
    if before is not None and old and old in before:
        return file_written(path, before, before.replace(old, new, -1 if every else 1))
    return edit_from_diff(path, "edited", diff_lines(lines_of(old), lines_of(new)))


def text_appended(path: str, before: str | None, text: str) -> FileEdit:
    """Make the edit that adds text to the end of a file."""
    if before is not None:
        return file_written(path, before, before + text)
    return edit_from_diff(path, "edited", diff_lines([], lines_of(text)))


def file_deleted(path: str, before: str | None) -> FileEdit:
    """Make the edit that deletes a file. Its lines are counted only if they are known."""
    return edit_from_diff(path, "deleted", diff_lines(lines_of(before or ""), []))


def file_moved(source: str, target: str) -> list[FileEdit]:
    """Make the two edits that record a move, so that both names are listed."""
    return [
        FileEdit(source, "moved", remark=f"to {target}"),
        FileEdit(target, "written", remark=f"moved from {source}"),
    ]


def lines_of(text: str) -> list[str]:
    """Split text at line feeds only, as a diff does. A final line feed adds no line."""
    return text.removesuffix("\n").split("\n") if text else []


def diff_lines(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """Compare two pieces of a file, and keep every line that they share."""
    return [line for opcode in _opcodes(old, new) for line in _signed(opcode, old, new)]


def numbered_diff(old: Sequence[str], new: Sequence[str], first_line: int = 1) -> list[str]:
    """Compare two versions of a file, in hunks that each start with their line number."""
    lines: list[str] = []
    opcodes = _opcodes(old, new)
    for place, (tag, old_start, old_end, new_start, new_end) in enumerate(opcodes):
        signed = list(_signed((tag, old_start, old_end, new_start, new_end), old, new))
        is_last = place == len(opcodes) - 1
        if tag != "equal":
            lines += signed if lines else [f"@@ line {first_line + new_start}", *signed]
        elif is_last:
            lines += signed[:_CONTEXT_LINES] if lines else []
        elif lines and len(signed) <= 2 * _CONTEXT_LINES + 1:
            lines += signed
        else:
            leading = signed[-_CONTEXT_LINES:]
            lines += signed[:_CONTEXT_LINES] if lines else []
            lines += [f"@@ line {first_line + new_end - len(leading)}", *leading]
    return lines


def _opcodes(old: Sequence[str], new: Sequence[str]) -> list[_Opcode]:
    """Match two lists of lines. Their shared start and end are set aside first, for speed."""
    shorter = min(len(old), len(new))
    start = 0
    while start < shorter and old[start] == new[start]:
        start += 1
    tail = 0
    while tail < shorter - start and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    old_end = len(old) - tail
    new_end = len(new) - tail
    opcodes: list[_Opcode] = [("equal", 0, start, 0, start)]
    if 0 < (old_end - start) * (new_end - start) <= _MOST_LINE_PAIRS:
        matcher = SequenceMatcher(None, old[start:old_end], new[start:new_end], autojunk=False)
        for tag, a, b, c, d in matcher.get_opcodes():
            opcodes.append((tag, start + a, start + b, start + c, start + d))
    else:
        opcodes.append(("replace", start, old_end, start, new_end))
    opcodes.append(("equal", old_end, len(old), new_end, len(new)))
    return [(tag, a, b, c, d) for tag, a, b, c, d in opcodes if a < b or c < d]


def _signed(opcode: _Opcode, old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    tag, old_start, old_end, new_start, new_end = opcode
    if tag == "equal":
        yield from (f" {line}" for line in old[old_start:old_end])
    else:
        yield from (f"-{line}" for line in old[old_start:old_end])
        yield from (f"+{line}" for line in new[new_start:new_end])
