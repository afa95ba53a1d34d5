"""Lays out text and data as passages, with names in a column and nesting as indentation."""

import json
import shlex
from collections.abc import Iterator, Mapping

from atlabel.reports.transcript import code, embedded_data
from atlabel.reports.transcript.passage import Passage

_MAX_DEPTH = 12
_MAX_LABEL_WIDTH = 20
_SHORT_LIST = 100


def prose(text: str, indent: int = 0, language: str | None = None) -> Iterator[Passage]:
    """Lay out free text, including any data or code inside it."""
    if language is None and (found := embedded_data.parse(text)) is not None:
        parsed, rest = found
        yield from data(parsed, indent)
        if rest:
            yield Passage(rest, indent)
    elif len(text) > embedded_data.LARGEST_PARSED:
        yield Passage(text, indent, lexer=language or code.language_of_text(text))
    elif language := language or code.language_of_text(text):
        yield Passage(text, indent, lexer=language)
    else:
        yield from (Passage(part, indent, lexer=fenced) for part, fenced in code.split_fences(text))


def data(value: object, indent: int = 0) -> Iterator[Passage]:
    """Lay out a value of any type."""
    if isinstance(value, str):
        yield Passage(value, indent)
    elif (entries := _entries(value)) is not None:
        yield from fields(entries, indent)
    else:
        yield Passage(_scalar(value), indent)


def fields(entries: list[tuple[object, object]], indent: int = 0) -> Iterator[Passage]:
    """Lay out pairs of a name and a value, with the names in one column."""
    width = label_width(entries)
    siblings: dict[object, object] = {key: value for key, value in entries if isinstance(key, str)}
    for name, value in entries:
        yield from field(name, value, siblings, indent, width)


def label_width(entries: list[tuple[object, object]]) -> int:
    """Return the width of the column of names. Very long names get a line of their own."""
    widths = [len(str(name)) for name, _ in entries]
    return max((width for width in widths if width <= _MAX_LABEL_WIDTH), default=0)


def field(
    name: object, value: object, siblings: Mapping[object, object], indent: int, width: int
) -> Iterator[Passage]:
    """Lay out one name and its value. `siblings` are the other fields, which may name a file."""
    label = str(name)
    rest = ""
    language = code.language_of_argument(label, siblings)
    if (
        language == "bash"
        and isinstance(value, list)
        and all(isinstance(word, str) for word in value)
    ):
        value = _command_line(value)
    too_deep = indent >= 2 * _MAX_DEPTH
    if (
        isinstance(value, str)
        and not (language or too_deep)
        and (found := embedded_data.parse(value))
    ):
        value, rest = found
    entries = None if too_deep else _entries(value)
    text = "" if entries is not None else _scalar(value)
    language = code.language_of_text(text) or language
    is_block = text.count("\n", 0, 2000) > 1 and width > 6
    if entries is None and not is_block and len(label) <= _MAX_LABEL_WIDTH:
        yield Passage(text, indent, label, width, lexer=language)
    elif entries is None:
        yield Passage(label, indent, style="cyan")
        yield Passage(text, indent + 2, lexer=language)
    else:
        yield Passage(label, indent, style="cyan")
        yield from fields(entries, indent + 2)
    if rest:
        yield Passage(rest, indent + 2)


def _entries(value: object) -> list[tuple[object, object]] | None:
    """Return the parts of a value that needs several lines, or None if it fits on one."""
    if isinstance(value, dict):
        return list(value.items()) or None
    if isinstance(value, embedded_data.Pairs):
        return value or None
    if isinstance(value, list) and not _is_short(value):
        return [(f"[{index}]", item) for index, item in enumerate(value)]
    return None


def _is_short(items: list[object]) -> bool:
    if any(isinstance(item, dict | list) for item in items):
        return False
    texts = [_scalar(item) for item in items[:_SHORT_LIST]]
    return sum(len(text) + 2 for text in texts) <= _SHORT_LIST and not any(
        "\n" in text for text in texts
    )


def _scalar(value: object) -> str:
    if isinstance(value, str):
        return value or '""'
    if isinstance(value, embedded_data.Pairs) and not value:
        return "{}"
    if isinstance(value, list) and _is_short(value):
        return "[" + ", ".join(map(_scalar, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)


def _command_line(words: list[str]) -> str:
    """Join a list of arguments as one would type it. A script for `sh -c` is left unquoted."""
    if len(words) == 3 and words[1] in ("-c", "-lc"):
        return f"{words[0]} {words[1]}\n{words[2]}"
    return shlex.join(words)
