"""Turns untrusted text into Rich text and tables, for the command line and the app alike."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from atlabel.model.text.hidden_text import pieces, reveal_line

HIDDEN_STYLE = "bold reverse magenta"
_GAP = 2
_BETWEEN_COLUMNS = Segment(" " * _GAP)
_BOLD = Style(bold=True)


def safe_text(text: str, style: str = "") -> Text:
    """Show text as it is, with hidden characters turned into marks that stand out."""
    shown = Text(style=style)
    for piece, is_mark in pieces(text):
        shown.append(piece, HIDDEN_STYLE if is_mark else None)
    return shown


def safe_line(value: object, style: str = "") -> Text:
    """Show any value on one line, for a title or a cell. None is blank."""
    return Text("" if value is None else reveal_line(str(value)), style=style)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> RenderableType:
    """Make a table without rules. Numbers are aligned right, and a `Text` is taken as it is."""
    return _Table(headers, list(rows))


class _Table:
    """Lays out its own rows, because Rich's table takes half a millisecond for each."""

    def __init__(self, headers: Sequence[str], rows: list[Sequence[object]]) -> None:
        self._headers = headers
        self._rows = rows

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        cells = [[*map(_cell, row)] for row in (self._headers, *self._rows)]
        room = options.max_width - _GAP * (len(self._headers) - 1)
        widths = _widths([*zip(*cells, strict=True)], room)
        numeric = [
            any(isinstance(row[place], int | float) for row in self._rows)
            for place in range(len(widths))
        ]
        for number, row in enumerate(cells):
            columns = [
                _lines(console, cell, width, is_numeric)
                for cell, width, is_numeric in zip(row, widths, numeric, strict=True)
            ]
            if number == 0:
                yield from Segment.apply_style(_side_by_side(columns, widths, at_foot=True), _BOLD)
            else:
                yield from _side_by_side(columns, widths, at_foot=False)


def _lines(console: Console, cell: Text, width: int, is_numeric: bool) -> list[list[Segment]]:
    """Draw a cell as lines of exactly this width."""
    spare = width - cell.cell_len
    has_style = bool(cell.plain and (cell.spans or cell.style))
    if spare >= 0 and not has_style and cell.plain.isprintable():
        return [[Segment(" " * spare + cell.plain if is_numeric else cell.plain + " " * spare)]]
    justify: Literal["left", "right"] = "right" if is_numeric else "left"
    options = console.options.update(width=width, justify=justify, overflow="fold", height=None)
    return console.render_lines(cell, options)


def _side_by_side(
    columns: list[list[list[Segment]]], widths: list[int], *, at_foot: bool
) -> Iterator[Segment]:
    """Yield the lines of one row. A shorter cell is at its top, or else at its foot."""
    height = max(map(len, columns))
    for number in range(height):
        for place, (lines, width) in enumerate(zip(columns, widths, strict=True)):
            own = number - (height - len(lines)) if at_foot else number
            if place:
                yield _BETWEEN_COLUMNS
            yield from lines[own] if 0 <= own < len(lines) else [Segment(" " * width)]
        yield Segment.line()


def _widths(columns: list[tuple[Text, ...]], room: int) -> list[int]:
    """Fit the columns by wrapping at spaces first, so that names are broken only as a last resort."""
    widths = [
        max(cell_len(line) for cell in column for line in cell.plain.split("\n"))
        for column in columns
    ]
    words = ({word for cell in column for word in cell.plain.split()} for column in columns)
    longest_words = [max(map(cell_len, in_column), default=1) for in_column in words]
    for least in (longest_words, [1] * len(columns)):
        while sum(widths) > room and (loose := [n for n, w in enumerate(widths) if w > least[n]]):
            widths[max(loose, key=lambda n: widths[n] - least[n])] -= 1
    return widths


def _cell(value: object) -> Text:
    if isinstance(value, Text):
        return value
    return safe_line(f"{value:,}" if isinstance(value, int) else value)
