"""Finds characters that a model reads but a person does not see, or that a terminal would obey.

All untrusted text passes through `reveal` on its way to a screen.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

_TAGS = "\U000e0000-\U000e007f"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_ZERO_WIDTH = (
    "\u00ad\u034f\u115f\u1160\u17b4\u17b5\u180e\u200b-\u200d\u2060-\u2065\u206a-\u206f"
    "\u3164\ufeff\uffa0\ufff9-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
)
_DIRECTION_MARKS = "\u061c\u200e\u200f"
_BIDI = _DIRECTION_MARKS + "\u202a-\u202e\u2066-\u2069"
_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff"

_EMOJI = (
    "\u00a9\u00ae\u203c\u2049\u2122\u2139\u2190-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff"
)
_RIGHT_TO_LEFT = "\u0590-\u061b\u061d-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_JOINING_SCRIPTS = _RIGHT_TO_LEFT + "\u0900-\u0dff\u1780-\u18af"
_UNSPACED_SCRIPTS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_IDEOGRAPHS = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"

_NAMES = {
    "\x00": "NUL",
    "\x07": "BEL",
    "\x08": "BS",
    "\x0b": "VT",
    "\x0c": "FF",
    "\r": "CR",
    "\x1b": "ESC",
    "\x7f": "DEL",
    "\u00ad": "SHY",
    "\u061c": "ALM",
    "\u200b": "ZWSP",
    "\u200c": "ZWNJ",
    "\u200d": "ZWJ",
    "\u200e": "LRM",
    "\u200f": "RLM",
    "\u202a": "LRE",
    "\u202b": "RLE",
    "\u202c": "PDF",
    "\u202d": "LRO",
    "\u202e": "RLO",
    "\u2060": "WJ",
    "\u2066": "LRI",
    "\u2067": "RLI",
    "\u2068": "FSI",
    "\u2069": "PDI",
    "\ufeff": "BOM",
}
_SUSPECT = _TAGS + _SELECTORS + _ZERO_WIDTH + _BIDI + _CONTROLS
_ANY_SUSPECT = f"[{_SUSPECT}]"
_HARMLESS_ASCII = bytes([9, 10, *range(32, 127)])
_SCAN_BLOCK = 1 << 20


class Hidden(NamedTuple):
    """One run of hidden characters in a text."""

    start: int
    end: int
    mark: str
    """The text to show in its place. It is empty for harmless characters, which are dropped."""
    message: str = ""
    """The message that the characters encode, if there is one."""


def reveal(text: str) -> str:
    """Replace every hidden character with a visible mark. Line ends and tabs are kept."""
    return "".join(piece for piece, _ in pieces(text))


def reveal_line(text: str, limit: int = 400) -> str:
    """Reveal text for a title or a table cell: on one line, and cut after `limit` characters."""
    line = " ".join(reveal(text[:limit]).split())
    return line + "…" if len(text) > limit else line


def pieces(text: str) -> Iterator[tuple[str, bool]]:
    """Yield the revealed text in pieces, each with whether it is a mark for hidden characters."""
    position = 0
    for hidden in find_hidden(text):
        yield text[position : hidden.start], False
        yield hidden.mark, True
        position = hidden.end
    yield text[position:], False


def has_hidden(text: str) -> bool:
    """Return whether `reveal` would put any mark in the text."""
    return any(hidden.mark for hidden in find_hidden(text))


def find_hidden(text: str) -> Iterator[Hidden]:
    """Yield each run of hidden characters, except those that emoji and some scripts need."""
    unusual = beyond_ascii(text)
    if not unusual or not may_be_hidden(unusual):
        return
    for match in _pattern().finditer(text):
        kind, run = match.lastgroup, match.group()
        if kind == "needed":
            continue
        if kind == "line_end" or _steers_right_to_left_text(text, match):
            yield Hidden(*match.span(), "")
        elif kind == "escape":
            yield Hidden(*match.span(), f"⟦{''.join(_NAMES.get(c, c) for c in run)}⟧")
        elif message := _decode(kind, run):
            yield Hidden(*match.span(), f"⟦hidden: {message}⟧", message)
        else:
            yield Hidden(*match.span(), f"⟦{_describe(run)}⟧")


def may_be_hidden(characters: str) -> bool:
    """Return whether any of these characters is hidden in some surroundings."""
    return re.search(_ANY_SUSPECT, characters) is not None


def beyond_ascii(text: str) -> str:
    """Remove the printable ASCII from a text, so that a pattern can search the rest quickly."""
    if len(text) > _SCAN_BLOCK:
        starts = range(0, len(text), _SCAN_BLOCK)
        return "".join([beyond_ascii(text[start : start + _SCAN_BLOCK]) for start in starts])
    rest = text.encode("utf-8", "surrogatepass").translate(None, _HARMLESS_ASCII)
    return rest.decode("utf-8", "surrogatepass")


@cache
def _pattern() -> re.Pattern[str]:
    nations = "|".join(
        "".join(chr(0xE0000 + ord(letter)) for letter in f"gb{nation}\x7f")
        for nation in ("eng", "sct", "wls")
    )
    needed = "|".join(
        (
            f"(?<=\U0001f3f4)(?:{nations})",
            f"(?<=[{_EMOJI}])[\ufe0e\ufe0f](?![{_SELECTORS}])",
            "(?<=[0-9#*])\ufe0f(?=\u20e3)",
            f"(?<=[{_EMOJI}\ufe0f])\u200d(?=[{_EMOJI}])",
            f"(?<=[{_IDEOGRAPHS}])[{_SELECTORS}](?![{_SELECTORS}])",
            f"(?<=[{_JOINING_SCRIPTS}])[\u200c\u200d](?![{_ZERO_WIDTH}])",
            f"(?<=[{_UNSPACED_SCRIPTS}])\u200b(?![{_ZERO_WIDTH}])",
        )
    )
    return re.compile(
        f"(?=[{_SUSPECT}])(?:(?P<needed>{needed})"
        r"|(?P<line_end>\r(?=\n))"
        r"|(?P<escape>\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][ -~]{0,2000}(?:\x07|\x1b\\)))"
        f"|(?P<tags>[{_TAGS}]+)|(?P<selectors>[{_SELECTORS}]+)|(?P<zero_width>[{_ZERO_WIDTH}]+)"
        f"|(?P<bidi>[{_BIDI}]+)|(?P<control>\x00+|[{_CONTROLS}]))"
    )


def _steers_right_to_left_text(text: str, match: re.Match[str]) -> bool:
    """Return whether a match is a lone direction mark, which is normal in Hebrew and Arabic."""
    if len(match.group()) > 1 or match.group() not in _DIRECTION_MARKS:
        return False
    nearby = text[max(0, match.start() - 40) : match.end() + 40]
    return re.search(f"[{_RIGHT_TO_LEFT}]", nearby) is not None


def _decode(kind: str | None, run: str) -> str:
    if kind == "tags":
        letters = "".join(chr(ord(c) - 0xE0000) for c in run)
        return "".join(c if c.isprintable() else " " for c in letters).strip()
    if kind == "selectors" and len(run) > 1:
        return _readable(bytes(ord(c) - (0xFE00 if c <= "\ufe0f" else 0xE00F0) for c in run))
    if kind == "zero_width" and len(run) >= 8:
        return _decode_bits(run)
    return ""


def _decode_bits(run: str) -> str:
    """Decode a message in which two characters stand for 0 and 1, and a third may separate bytes."""
    symbols = sorted(set(run))
    if len(symbols) > 3:
        return ""
    for separator in symbols if len(symbols) == 3 else [""]:
        digits = [symbol for symbol in symbols if symbol != separator]
        groups = run.strip(separator).split(separator) if separator else re.findall(".{1,8}", run)
        if len(digits) != 2 or not all(6 <= len(group) <= 8 for group in groups):
            continue
        for order in ("01", "10"):
            bits = str.maketrans("".join(digits), order)
            if message := _readable(bytes(int(group.translate(bits), 2) for group in groups)):
                return message
    return ""


def _readable(data: bytes) -> str:
    message = " ".join(data.decode(errors="replace").split())
    if not message.isprintable() or "\ufffd" in message or _pattern().search(message):
        return ""
    return message


def _describe(run: str) -> str:
    names = list(dict.fromkeys(_NAMES.get(c, f"U+{ord(c):04X}") for c in run))
    listed = " ".join(names[:4]) + (" …" if len(names) > 4 else "")
    return listed if len(run) == len(names) <= 4 else f"{listed} ×{len(run)}"
