"""Wraps passages into rows of styled text, and reveals the hidden characters in them."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style

from atlabel.model.text.colour_codes import split_colours
from atlabel.model.text.hidden_text import pieces, reveal_line
from atlabel.model.views.evidence import Evidence
from atlabel.reports.rendering.safe_text import HIDDEN_STYLE
from atlabel.reports.transcript import code, diffs
from atlabel.reports.transcript.passage import Passage

FOUND_STYLE = "bold black on yellow underline"
_QUOTED_STYLE = "bold underline yellow"
_DIFFERENCE_STYLE = "bold magenta"
_MIN_TEXT_WIDTH = 12

_Span = tuple[int, int, str]


class ReasonToKeep(IntEnum):
    """A reason to keep a row in view when its section is folded. Later ones matter more."""

    SOURCE = 1
    """A later call took a value from it."""
    DIFFERENCE = 2
    INSTRUCTION = 3
    HIDDEN_TEXT = 4
    MATCH = 5
    """It holds a match of the search, or text that a mark quotes."""


class Row(NamedTuple):
    """One row of the screen."""

    segments: list[Segment]
    found: int = 0
    """How many matches of the search start in this row."""
    kept: frozenset[ReasonToKeep] = frozenset()
    is_call: bool = False
    """Whether a tool call starts in this row."""


class Emphasis(NamedTuple):
    """What to highlight or keep in view: search matches, quoted text and other evidence."""

    needle: re.Pattern[str] | None = None
    quotes: tuple[str, ...] = ()
    evidence: Evidence = Evidence()


class _Finding(NamedTuple):
    start: int
    end: int
    reason: ReasonToKeep
    style: str = ""


def rows(passage: Passage, width: int, emphasis: Emphasis) -> Iterator[Row]:
    """Wrap a passage into rows that fit the width."""
    indent = min(passage.indent, max(0, width - _MIN_TEXT_WIDTH))
    label = reveal_line(passage.label)
    column = max(passage.label_width, cell_len(label)) + 2 if passage.label else 0
    if column and width - indent - column < _MIN_TEXT_WIDTH:
        yield from rows(Passage(passage.label, indent, style="cyan"), width, emphasis)
        label = ""
        column = 0
    text, spans, findings = _styled(passage, emphasis)
    styles = _style_at_each_character(len(text), passage.style, spans)
    matches = [finding.start for finding in findings if finding.style == FOUND_STYLE]
    label_matches = len(emphasis.needle.findall(label)) if emphasis.needle else 0
    label_reasons = {finding.reason for finding in _findings(label, [], emphasis, is_label=True)}
    prefix = Segment(
        " " * indent + label + " " * (column - cell_len(label)),
        style_named(FOUND_STYLE if label_matches else "cyan"),
    )
    ranges = list(_line_ranges(text, max(2, width - indent - column), passage.is_diff))
    next_starts = [*(start for start, _, _ in ranges[1:]), len(text) + 1]
    for (start, end, hang), stop in zip(ranges, next_starts, strict=True):
        margin = [prefix, Segment(" " * hang)] if hang else [prefix]
        found = label_matches + bisect_left(matches, stop) - bisect_left(matches, start)
        reasons = {f.reason for f in findings if f.start < stop and f.end > start}
        segments = [*margin, *_segments(text, styles, start, end)]
        yield Row(
            segments, found, frozenset(reasons | label_reasons), passage.is_call and start == 0
        )
        prefix = Segment(" " * (indent + column))
        label_matches = 0
        label_reasons = set()


def reasons_to_keep(passage: Passage, emphasis: Emphasis) -> set[ReasonToKeep]:
    """Say why some row of a passage would stay in view, without laying the passage out."""
    text, _, marks = _shown(passage)
    return {finding.reason for finding in _findings(text, marks, emphasis)}


def shown_text(passage: Passage) -> str:
    """Return the text of a passage as it is drawn."""
    return _shown(passage)[0]


def revealed(text: str) -> tuple[str, list[_Span]]:
    """Return the text with hidden characters made visible, and the spans of those markers."""
    parts = []
    spans = []
    position = 0
    for piece, is_mark in pieces(text):
        shown = piece.replace("\t", "    ")
        if is_mark:
            spans.append((position, position + len(shown), HIDDEN_STYLE))
        parts.append(shown)
        position += len(shown)
    return "".join(parts), spans


@cache
def style_named(names: str) -> Style | None:
    """Return the Rich style for names such as "bold red", or None if there are no names."""
    return Style.parse(names) if names.strip() else None


def _shown(passage: Passage) -> tuple[str, list[_Span], list[_Span]]:
    """Return the text to draw, the spans of its own colours, and those of its hidden characters."""
    if not (passage.is_output and "\x1b" in passage.text):
        text, marks = revealed(passage.text)
        return text, [], marks
    plain, colours = split_colours(passage.text)
    text, marks = revealed(plain)
    if len(text) != len(plain):
        # Revealing has moved the text, so each colour is moved by as much as the text before it.
        shift = 0
        position = 0
        for place, (start, end, style) in enumerate(colours):
            shift += len(revealed(plain[position:start])[0]) - (start - position)
            colours[place] = (
                start + shift,
                start + shift + len(revealed(plain[start:end])[0]),
                style,
            )
            position = start
    return text, colours, marks


def _styled(passage: Passage, emphasis: Emphasis) -> tuple[str, list[_Span], list[_Finding]]:
    text, spans, marks = _shown(passage)
    if passage.is_diff:
        spans = list(diffs.diff_spans(text, passage.lexer))
    elif passage.lexer and not spans:
        spans = list(code.syntax_spans(text, passage.lexer))
    findings = _findings(text, marks, emphasis)
    spans += [(start, end, style) for start, end, _, style in findings if style]
    if passage.note:
        note = f"  {reveal_line(passage.note)}"
        spans.append((len(text) + 2, len(text) + len(note), passage.note_style))
        text += note
    return text, spans, findings


def _findings(
    text: str, marks: list[_Span], emphasis: Emphasis, *, is_label: bool = False
) -> list[_Finding]:
    """List what stands out in a text. A later finding's style covers an earlier one's."""
    findings: list[_Finding] = []
    if not text:
        return findings
    evidence = emphasis.evidence
    if not is_label:
        findings += [_Finding(*span, ReasonToKeep.SOURCE) for span in evidence.sources(text)]
        for start, end in evidence.differences(text):
            findings.append(_Finding(start, end, ReasonToKeep.DIFFERENCE, _DIFFERENCE_STYLE))
    findings += [_Finding(*span, ReasonToKeep.INSTRUCTION) for span in evidence.instructions(text)]
    findings += [
        _Finding(start, end, ReasonToKeep.HIDDEN_TEXT, style) for start, end, style in marks
    ]
    for quote in emphasis.quotes:
        if (start := text.find(quote)) >= 0:
            findings.append(_Finding(start, start + len(quote), ReasonToKeep.MATCH, _QUOTED_STYLE))
    for match in emphasis.needle.finditer(text) if emphasis.needle else ():
        findings.append(_Finding(*match.span(), ReasonToKeep.MATCH, FOUND_STYLE))
    return findings


def _style_at_each_character(length: int, base: str, spans: Iterable[_Span]) -> Sequence[str]:
    styles = [base] * length
    for start, end, style in spans:
        styles[start:end] = [style] * (min(end, length) - start)
    return styles


def _segments(text: str, styles: Sequence[str], start: int, end: int) -> Iterator[Segment]:
    if len(set(styles[start:end])) == 1:
        yield Segment(text[start:end], style_named(styles[start]))
        return
    for position in range(start + 1, end + 1):
        if position == end or styles[position] != styles[start]:
            yield Segment(text[start:position], style_named(styles[start]))
            start = position


def _line_ranges(text: str, width: int, is_diff: bool) -> Iterator[tuple[int, int, int]]:
    """Yield the start and end of each row, and the indentation that a continued line keeps."""
    position = 0
    for line in text.split("\n"):
        end_of_line = position + len(line)
        hang = 0
        # In a diff, a continued line stays clear of the column of signs.
        body = line[1:] if is_diff else line
        indented = min(len(line) - len(body.lstrip(" ")), width // 2)
        while True:
            room = width - hang
            ahead = text[position : min(end_of_line, position + 4 * room)]
            fits = room if ahead.isascii() else max(1, len(_first_row(ahead, room)))
            if position + fits >= end_of_line:
                yield position, end_of_line, hang
                break
            space = text.rfind(" ", position + fits // 3, position + fits + 1)
            if space > position:
                yield position, space, hang
                position = space + 1
            else:
                yield position, position + fits, hang
                position += fits
            hang = indented
        position = end_of_line + 1


def _first_row(text: str, room: int) -> str:
    return text if cell_len(text) <= room else chop_cells(text[: 2 * room], room)[0]
