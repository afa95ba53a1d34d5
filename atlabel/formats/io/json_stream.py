"""Streams the records of a JSON file of any size: an array, JSON Lines, or joined values.

Streaming parsers stop for good at the first error, and refuse NaN and lone surrogates. This module
therefore moves the standard parser along a window of text, and looks for the next record after a
bad one. It can also cut JSON Lines into runs of unparsed lines, for other processes to parse.
"""

import io
import json
import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from atlabel.formats.io.json_values import value_at
from atlabel.formats.io.limits import Limits, UnreadableError
from atlabel.formats.io.source import Fault, Record, Remark
from atlabel.formats.io.text import text_stream

_BLOCK_SIZE = 1 << 18
_LONGEST_TOKEN = 16
_OVERLAP = 512
# Besides commas, this skips NULs from a crash, the BOMs of joined files, record separators, and
# the Markdown fence round JSON that was copied from a chat.
_BETWEEN_RECORDS = re.compile(r"(?:[\s,\x00\x1a\x1e\ufeff]++|```[A-Za-z]*+)*+")
_FIRST_KEY = re.compile(r'\{\s{0,200}("[^"\\]{1,80}")')
_INVALID_BYTE = re.compile("[\udc00-\udcff]")
_NOT_UTF8 = "some bytes are not UTF-8, and are shown as \\udcNN. Was it saved in another encoding?"
# No valid value runs across this, not even a string that holds raw line ends.
_BETWEEN_LINES = re.compile(r'\}\n\{"\w')

Scanned = Record | Fault | Remark


class UnparsedLines(NamedTuple):
    """Consecutive lines of a JSON Lines file, each of which looks like one object."""

    text: str
    """The lines, and then the start of what follows, which the message for a fault may quote."""
    first_line: int
    lines: int
    first_key: str
    """The first key of the file's first record, by which the record after a broken one is found."""

    def scan(self, limits: Limits) -> Iterator[Scanned]:
        """Yield what a scan of the whole file yields for these lines."""
        return Scanner(io.StringIO(), limits).scan_lines(self)


def scan(
    head: bytes, stream: IO[bytes], limits: Limits, *, split_arrays: bool = True
) -> Iterator[Scanned]:
    """Yield the records of a stream that starts with `head`, and a fault for each broken one.

    Each element of a top-level array is a record of its own, unless `split_arrays` is false.
    """
    return Scanner(text_stream(head, stream), limits, split_arrays=split_arrays).parse()


class Scanner:
    """Holds the window of text and the position in it while a stream is scanned.

    `split` may take over from `parse` after any item.
    """

    def __init__(self, stream: IO[str], limits: Limits, *, split_arrays: bool = True) -> None:
        self._stream = stream
        self._limits = limits
        self._split_arrays = split_arrays
        self._text = ""
        self._position = 0
        self._ended = False
        self._line = 1
        self._indent: str | None = ""
        """The current record's indentation, or None if other text precedes it on its line."""
        self._array_number = 0
        self._element_number = 0
        self._in_array = False
        self._after_comma = False
        self._first_key = ""
        self._invalid_bytes = False
        self._damage: UnreadableError | None = None
        self._after_fault = False
        self._last_irregular_line = 0

    def parse(self) -> Iterator[Scanned]:
        """Yield everything that the stream holds, in order."""
        while character := self._next_character():
            if item := self._next_item(character):
                yield item
        yield from self._closing_items()

    def split(self) -> Iterator[Scanned | UnparsedLines]:
        """Yield the rest of the stream as `parse` does, but leave regular JSON Lines unparsed."""
        while character := self._next_character():
            if item := self._take_lines() or self._next_item(character):
                yield item
        yield from self._closing_items()

    def scan_lines(self, unparsed: UnparsedLines) -> Iterator[Scanned]:
        """Parse lines that `split` gave, in place of the stream."""
        self._text = unparsed.text
        self._line = unparsed.first_line
        self._first_key = unparsed.first_key
        self._ended = True
        end = unparsed.first_line + unparsed.lines
        while (character := self._next_character()) and self._line < end:
            if item := self._next_item(character):
                yield item
        yield from self._closing_items()

    def _next_item(self, character: str) -> Record | Fault | None:
        """Read the record or the bracket that starts with this character."""
        item: Record | Fault | None = None
        if character == "[" and self._opens_array():
            if self._in_array and not self._after_fault:
                item = Fault(f"line {self._line - 1}", "the array is cut short")
            self._in_array = True
            self._array_number += 1
            self._element_number = 0
            self._skip_bracket()
        elif character == "]" and self._in_array:
            self._in_array = False
            self._skip_bracket()
        else:
            item = self._record()
            self._after_fault = isinstance(item, Fault)
        return item

    def _closing_items(self) -> Iterator[Scanned]:
        """Yield what is only known at the end of the stream, and only once."""
        damage, self._damage = self._damage, None
        was_in_array, self._in_array = self._in_array, False
        had_invalid_bytes, self._invalid_bytes = self._invalid_bytes, False
        if damage is not None:
            raise damage
        if was_in_array and not self._after_fault:
            message = "the file is cut short: its array is never closed"
            yield Fault(f"line {self._line}", message, cut_short=True)
        if had_invalid_bytes:
            yield Remark(_NOT_UTF8)

    def _take_lines(self) -> UnparsedLines | None:
        """Move past the whole lines in the window, if each of them looks like one object."""
        if self._in_array or self._indent != "" or self._line <= self._last_irregular_line:
            return None
        if len(self._text) - self._position < _BLOCK_SIZE:
            self._read(0)
        text, start = self._text, self._position
        cut = text.rfind("\n", start, max(len(text) - _OVERLAP, 0))
        if cut < 0 or text[start] != "{":
            return None
        lines = text.count("\n", start, cut + 1)
        if lines != text.count("}\n{", start, cut + 2) or not _BETWEEN_LINES.match(text, cut - 1):
            self._last_irregular_line = self._line + lines
            return None
        unparsed = UnparsedLines(text[start : cut + _OVERLAP], self._line, lines, self._first_key)
        self._position = cut + 1
        self._line += lines
        self._after_fault = False
        return unparsed

    def _opens_array(self) -> bool:
        # In JSON Lines of arrays, a line's first bracket also ends an array left open before.
        is_new_line = self._indent == "" and self._element_number > 0 and not self._after_comma
        return self._split_arrays and (not self._in_array or is_new_line)

    def _record(self) -> Record | Fault:
        self._element_number += 1
        where = f"line {self._line}"
        if self._in_array:
            where = f"record {self._element_number}, {where}"
        try:
            value, end = self._value()
        except UnreadableError as error:
            self._skip_record()
            return Fault(where, str(error))
        except json.JSONDecodeError as error:
            return self._syntax_fault(where, error)
        size = end - self._position
        if not self._first_key and (key := _FIRST_KEY.match(self._text, self._position)):
            self._first_key = key[1]
        self._advance(end)
        self._indent = None
        if size > self._limits.size:
            return Fault(where, self._limits.too_large())
        return Record(value, where, size, self._array_number if self._in_array else 0)

    def _value(self) -> tuple[object, int]:
        while True:
            try:
                value, end = value_at(self._text, self._position, self._limits)
                if self._ended or end < len(self._text):
                    return value, end
            except json.JSONDecodeError as error:
                if self._ended or not self._needs_more_text(error):
                    raise
            buffered = len(self._text) - self._position
            if buffered > self._limits.size:
                raise UnreadableError(self._limits.too_large())
            self._read(min(3 * buffered, self._limits.size - buffered))

    def _needs_more_text(self, error: json.JSONDecodeError) -> bool:
        near_the_end = len(self._text) - error.pos < _LONGEST_TOKEN
        return near_the_end or error.msg.startswith("Unterminated")

    def _syntax_fault(self, where: str, error: json.JSONDecodeError) -> Fault:
        line = self._line + self._text.count("\n", self._position, error.pos)
        place = f" on line {line}" if line != self._line else ""
        found = self._text[error.pos : error.pos + 20].partition("\n")[0]
        ran_out = self._needs_more_text(error) and not self._text[error.pos :].rstrip().endswith(
            ("}", "]")
        )
        is_last = not self._skip_record()
        if ran_out and is_last:
            return Fault(where, "the file is cut short in the middle of this record", True)
        if line >= self._line and not is_last and place:
            return Fault(where, "not valid JSON: the record is cut short or a bracket is missing")
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        return Fault(where, f"not valid JSON: {cause[0].lower()}{cause[1:]} at {found!a}{place}")

    def _skip_record(self) -> bool:
        """Move to what looks like the start of the next record, and tell whether there is one."""
        own_key = _FIRST_KEY.match(self._text, self._position)
        key = self._first_key or (own_key[1] if own_key else "")
        starts = [r"\n(?=[{\[])"]
        if self._indent:
            starts.append(rf"\n(?={self._indent}[{{\[])")
        if self._indent is None and key:
            starts.append(rf"(?<=[}},\[\s])(?=\{{\s{{0,200}}{re.escape(key)})")
        pattern = re.compile("|".join(starts))
        self._advance(self._position + 1)
        while (found := pattern.search(self._text, self._position)) is None and not self._ended:
            self._advance(max(self._position, len(self._text) - _OVERLAP))
            self._read(0)
        self._advance(len(self._text) if found is None else found.start())
        self._indent = None
        return found is not None

    def _next_character(self) -> str:
        """Move past separators and return the next character, or "" at the end of the stream."""
        self._after_comma = False
        while True:
            gap = _BETWEEN_RECORDS.match(self._text, self._position)
            assert gap is not None
            before, newline, indent = gap[0].rpartition("\n")
            self._after_comma |= "," in before or "," in indent
            if newline or self._indent is not None:
                indent = indent if newline else f"{self._indent}{indent}"
                self._indent = None if indent.strip(" \t") or len(indent) > 200 else indent
            self._advance(gap.end())
            if self._position < len(self._text) or self._ended:
                return self._text[self._position : self._position + 1]
            self._read(0)

    def _skip_bracket(self) -> None:
        self._position += 1
        self._indent = None

    def _advance(self, to: int) -> None:
        self._line += self._text.count("\n", self._position, to)
        self._position = to

    def _read(self, at_least: int) -> None:
        """Drop the text that has been parsed, and read at least this many more characters."""
        blocks = [self._text[self._position :]]
        wanted = max(at_least, _BLOCK_SIZE)
        while wanted > 0 and not self._ended:
            try:
                block = self._stream.read(_BLOCK_SIZE)
            except UnreadableError as error:
                # The error is raised later, because what came before the damage is still good.
                self._damage = error
                block = ""
            self._ended = len(block) < _BLOCK_SIZE
            self._invalid_bytes |= not block.isascii() and bool(_INVALID_BYTE.search(block))
            blocks.append(block)
            wanted -= len(block)
        self._text = "".join(blocks)
        self._position = 0
