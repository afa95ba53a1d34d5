"""Writes JSON values one at a time."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from pydantic_core import to_json

# JSON allows these raw, but Python's splitlines() and JavaScript take them for line ends.
_LINE_BREAKS = {c.encode(): b"\\u%04x" % ord(c) for c in "\x85\u2028\u2029"}


def json_line(value: object) -> bytes:
    """Return a value as JSON that no program will take for more than one line."""
    line = to_json(value, inf_nan_mode="null")
    if not line.isascii():
        for raw, escaped in _LINE_BREAKS.items():
            line = line.replace(raw, escaped)
    return line


def json_text(value: object) -> str:
    """Return a value as JSON text, for formats that keep JSON inside a string."""
    return json.dumps(value, ensure_ascii=False)


def json_document(value: object) -> bytes:
    """Return a value as an indented JSON file."""
    return json.dumps(value, ensure_ascii=False, indent=2).encode() + b"\n"


@contextmanager
def json_records(file: IO[bytes], *, array: bool) -> Iterator[Callable[[bytes], None]]:
    """Yield a function that writes what `json_line` gave as a line, or as the next element of an array."""
    before = b"[\n" if array else b""
    after = b"" if array else b"\n"

    def write(line: bytes) -> None:
        nonlocal before
        file.write(before + line + after)
        before = b",\n" if array else b""

    yield write
    if array:
        file.write(b"\n]\n" if before == b",\n" else b"[]\n")
