"""Turns bytes into text, and makes text safe to store.

A log's id is a hash of its decoded text. The way in which invalid bytes are decoded here therefore
cannot change without changing the ids of logs that people have already imported.
"""

import codecs
import io
import json
import re
from collections.abc import Iterator
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import IO

from atlabel.formats.io.limits import UnreadableError

_ONE_CHARACTER_A_BYTE = "latin-1"
_HELD_IN_MEMORY = 1 << 22
_SURROGATE = re.compile("[\ud800-\udfff]")


def decode_file(data: bytes) -> str:
    """Return the text of a whole file, as `decoded_lines` reads it."""
    return "".join(decoded_lines(data, io.BytesIO(data)))


def decoded_lines(head: bytes, stream: IO[bytes]) -> Iterator[str]:
    """Return the lines of a stream that starts with `head`, with `\\n` line ends.

    The file may be in UTF-8, UTF-16 or UTF-32, and an invalid byte is written as `\\xNN`. If none
    of its bytes above 127 is valid UTF-8, it is read as Windows-1252, which Excel calls ANSI.
    """
    encoding = json.detect_encoding(head)
    lines: Iterator[str]
    if encoding == "utf-8":
        lines = _as_utf8_or_ansi(io.TextIOWrapper(stream, _ONE_CHARACTER_A_BYTE))
    else:
        lines = io.TextIOWrapper(stream, encoding, "backslashreplace")
    # Only the last line can end in this padding, since the others end in a line end.
    opening, lines = opening_of(filter(None, (line.rstrip("\x00\x1a") for line in lines)), 4096)
    if opening.count("\x00") > 8:
        raise UnreadableError("this is not a text file")
    return lines


def opening_of(lines: Iterator[str], length: int) -> tuple[str, Iterator[str]]:
    """Return the first characters of some lines, and an iterator over all the lines."""
    first = []
    size = 0
    while size < length and (line := next(lines, "")):
        first.append(line)
        size += len(line)
    return "".join(first)[:length], chain(first, lines)


def _as_utf8_or_ansi(undecoded: Iterator[str]) -> Iterator[str]:
    """Decode lines. Those from the first byte above 127 on wait until the encoding is known."""
    for line in undecoded:
        if not line.isascii():
            break
        yield line
    else:
        return
    # Detection libraries take UTF-8 with one stray byte for Windows-1252, and garble all of it.
    encoding = "cp1252"
    with SpooledTemporaryFile(_HELD_IN_MEMORY) as held:
        rest = (text.encode(_ONE_CHARACTER_A_BYTE) for text in chain([line], undecoded))
        for data in rest:
            held.write(data)
            if not data.decode("utf-8", "ignore").isascii():
                encoding = "utf-8"
                break
        held.seek(0)
        for data in chain(held, rest):
            yield data.decode(encoding, "backslashreplace")


def preview_text(head: bytes) -> str:
    """Return the first bytes of a file as text without invalid bytes, to tell its format by."""
    return head.decode(json.detect_encoding(head), "ignore")


def text_stream(head: bytes, stream: IO[bytes]) -> IO[str]:
    """Decode a stream that starts with `head` as it is read. Invalid bytes become surrogates."""
    return io.TextIOWrapper(stream, json.detect_encoding(head), _ESCAPE_INVALID_BYTES)


def escape_surrogates(text: str) -> str:
    """Return the text with each lone surrogate written as an escape, since none can be stored."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def has_surrogates(text: str) -> bool:
    """Tell whether the text holds a lone surrogate."""
    return not text.isascii() and _SURROGATE.search(text) is not None


def _as_surrogates(error: UnicodeError) -> tuple[str, int]:
    # Python's "surrogateescape" refuses bytes under 128, which damaged UTF-16 has.
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


_ESCAPE_INVALID_BYTES = "atlabel.escape"
codecs.register_error(_ESCAPE_INVALID_BYTES, _as_surrogates)
