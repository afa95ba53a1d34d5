"""Reads CSV, TSV and Excel tables as people save them, with any separator, titles and gaps."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, time
from itertools import chain, islice
from pathlib import Path
from statistics import median_high
from typing import IO, NamedTuple

from atlabel.formats.io.compression import is_zip
from atlabel.formats.io.limits import UnreadableError
from atlabel.formats.io.small_files import read_bytes
from atlabel.formats.io.text import decoded_lines, opening_of
from atlabel.model.errors import AtlabelError, did_you_mean

_SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 40
_SAMPLE_LENGTH = 1 << 17
_OLD_OR_LOCKED_WORKBOOK = b"\xd0\xcf\x11\xe0"
_LONGEST_CELL = 2**31 - 1


class TableRow(NamedTuple):
    """One row of a table."""

    number: int
    """The row's number, as a spreadsheet shows it."""
    cells: list[str]
    """The text of each column, without surrounding spaces. An empty cell is an empty string."""


class Table(NamedTuple):
    """A table's header and rows, with its path for use in messages."""

    path: Path
    header: list[str]
    rows: Iterator[TableRow]
    """The rows under the header that are not empty. They can be iterated only once."""

    def column(self, name: str) -> int:
        """Return the index of a column, however its name is capitalised or spaced."""
        return self.header.index(column_called(name, self.header, self.path))

    def where(self, row: TableRow) -> str:
        """Return the file and the number of a row, for the start of a message."""
        return f"{self.path}, row {row.number}"


def read_table(
    path: str | Path, *, sheet: str | None = None, content: bytes | None = None
) -> Table:
    """Read a table that has a header.

    From a workbook it reads the named sheet, or else the first visible one that is not empty. If
    `content` is given, it is read in place of the file, and `path` is used only in messages.
    """
    path = Path(path)
    data = read_bytes(path) if content is None else content
    if data.startswith(_OLD_OR_LOCKED_WORKBOOK):
        raise AtlabelError(f"{path}: this is an .xls file, or has a password. Save it as .xlsx.")
    if is_zip(data):
        return _table_of(path, _workbook_rows(path, data, sheet))
    return stream_table(path, data, io.BytesIO(data))


def stream_table(path: Path, head: bytes, stream: IO[bytes]) -> Table:
    """Read a text table of any size from a stream that starts with `head`, a row at a time."""
    return _table_of(path, _text_rows(path, head, stream))


def _table_of(path: Path, lines: Iterator[list[str]]) -> Table:
    filled = (TableRow(number, cells) for number, cells in enumerate(lines, 1) if any(cells))
    first_rows = list(islice(filled, _SAMPLE_ROWS))
    if not first_rows:
        raise AtlabelError(f"{path}: the file is empty.")
    start = _header_index(first_rows)
    written = first_rows[start].cells[: _used_width(first_rows[start].cells)]
    header = [name or f"column {index}" for index, name in enumerate(written, 1)]
    for name, uses in Counter(header).items():
        if uses > 1:
            where = f"{path}, row {first_rows[start].number}"
            raise AtlabelError(f'{where}: {uses} columns are called "{name}". Rename one.')
    return Table(
        path, header, _fit_to_header(path, written, chain(first_rows[start + 1 :], filled))
    )


def column_key(name: str) -> str:
    """Normalise a column's name, so that "Task ID" and "task_id" compare as equal."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def column_called(name: str, columns: Sequence[str], path: Path) -> str:
    """Return the column that a person means by a name, or raise an error that suggests one."""
    if name in columns:
        return name
    for column in columns:
        if column_key(column) == column_key(name):
            return column
    advice = did_you_mean(name, columns) or f" It has: {', '.join(columns[:20])}."
    raise AtlabelError(f'{path}: there is no column "{name}".{advice}')


def _text_rows(path: Path, head: bytes, stream: IO[bytes]) -> Iterator[list[str]]:
    try:
        opening, lines = opening_of(decoded_lines(head, stream), _SAMPLE_LENGTH)
    except UnreadableError as error:
        raise AtlabelError(f"{path}: {error}.") from error
    declared = re.match(r'"?sep=(.)"?\n', opening)
    separator = (
        declared[1]
        if declared
        else max(_SEPARATORS, key=lambda candidate: _separator_score(opening, candidate))
    )
    csv.field_size_limit(_LONGEST_CELL)
    number = 0
    try:
        for number, cells in enumerate(_split(lines, separator, strict=True), 1):
            is_markup = (declared and number == 1) or (len(cells) == 1 and cells[0][:3] == "```")
            yield [] if is_markup else [cell.strip() for cell in cells]
    except csv.Error as error:
        raise AtlabelError(
            f"{path}, row {number + 1}: a quotation mark is not closed, or text follows it "
            f'({error}). Inside a quoted cell, write "" for a quotation mark.'
        ) from error


def _split(lines: Iterable[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _separator_score(text: str, separator: str) -> tuple[int, int]:
    """Count the first rows that a separator splits into the same number of cells."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        rows = islice(_split(io.StringIO(text, newline=""), separator, strict=False), _SAMPLE_ROWS)
        widths.update(len(cells) for cells in rows if len(cells) > 1)
    return max(((rows, width) for width, rows in widths.items()), default=(0, 0))


def _workbook_rows(path: Path, data: bytes, sheet: str | None) -> Iterator[list[str]]:
    from openpyxl import load_workbook

    # It warns of styles and drop-down lists that it would lose on saving.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = {worksheet.title: worksheet for worksheet in book.worksheets}
        if sheet is not None and sheet not in sheets:
            raise AtlabelError(f'{path}: no sheet is "{sheet}". It has: {", ".join(sheets)}.')
        for worksheet in sheets.values():
            # Some programs record the wrong size, which would cut the table short.
            worksheet.reset_dimensions()
        shown = (worksheet for worksheet in sheets.values() if worksheet.sheet_state == "visible")
        filled = (worksheet for worksheet in shown if any(map(any, worksheet.values)))
        chosen = next(filled, None) if sheet is None else sheets[sheet]
        if chosen is None:
            return
        for values in chosen.values:
            yield [_cell_text(value) for value in values]
    except AtlabelError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise AtlabelError(
            f"{path}: this is not an .xlsx workbook, or it is damaged ({error})."
        ) from error


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, date | time):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value).strip()


def _header_index(rows: Sequence[TableRow]) -> int:
    """Find the header: the first row that is as full as the data. Titles have fewer cells."""
    usual = median_high(sum(map(bool, row.cells)) for row in rows[len(rows) // 2 :])
    for index, row in enumerate(rows):
        filled = sum(map(bool, row.cells))
        # Data frames are saved with no name above their index.
        if not row.cells[0] and filled > 1 and filled == _used_width(row.cells) - 1:
            filled += 1
        if filled >= usual:
            return index
    return 0


def _used_width(cells: Sequence[str]) -> int:
    return max((index for index, cell in enumerate(cells, 1) if cell), default=0)


def _fit_to_header(path: Path, header: list[str], rows: Iterable[TableRow]) -> Iterator[TableRow]:
    width = len(header)
    for row in rows:
        if len(row.cells) != width:
            if any(row.cells[width:]):
                raise AtlabelError(
                    f"{path}, row {row.number}: {_used_width(row.cells)} cells stand under {width} "
                    "column names. Name each column, and quote cells that hold the separator."
                )
            row = TableRow(row.number, (row.cells + [""] * width)[:width])
        # Files that were joined repeat their header.
        if row.cells != header:
            yield row
