"""Writes an Excel workbook, with a sheet of final labels and a sheet of individual ratings."""

from collections.abc import Iterable
from contextlib import contextmanager
from typing import IO, Any

from atlabel.formats.ratings.exported_cells import LONGEST_WORKBOOK_CELL, TOO_LONG, workbook_text
from atlabel.formats.writers.columns import Cell, label_columns, rating_header, rating_rows
from atlabel.formats.writers.export_item import Contents, ExportItem
from atlabel.formats.writers.writer import Encode, Writer, Writing
from atlabel.model.errors import AtlabelError

_MOST_ROWS = 1_048_575

_Rows = tuple[list[Cell], list[list[Cell]]]
"""A trajectory's row of the sheet `labels`, and its rows of the sheet `ratings`."""


def _encoder(contents: Contents) -> Encode:
    columns = label_columns(contents)

    def encode(item: ExportItem) -> _Rows:
        ratings = [
            [*cells, details if len(str(details)) <= LONGEST_WORKBOOK_CELL else TOO_LONG]
            for *cells, details in rating_rows(item, contents)
        ]
        return [column.value(item) for column in columns], ratings

    return encode


@contextmanager
def _open(file: IO[bytes], contents: Contents) -> Writing:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def cell(value: Cell) -> Any:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(labels, workbook_text(value))
        text.data_type = "s"  # It is never a formula, whatever it starts with.
        return text

    def append(sheet: Any, row: Iterable[Cell]) -> None:
        rows[sheet.title] += 1
        if max(rows[sheet.title], contents.total) > _MOST_ROWS:
            raise AtlabelError(
                f"A sheet holds at most {_MOST_ROWS:,} rows. Export to .csv instead."
            )
        sheet.append([*map(cell, row)])

    def add(encoded: _Rows) -> None:
        label_row, rows_of_ratings = encoded
        append(labels, label_row)
        for row in rows_of_ratings:
            append(ratings, row)

    book = Workbook(write_only=True)
    labels = book.create_sheet("labels")
    ratings = book.create_sheet("ratings")
    # The header is not counted as a row.
    rows = {"labels": -1, "ratings": -1}
    labels.freeze_panes = ratings.freeze_panes = "B2"
    try:
        append(labels, (column.name for column in label_columns(contents)))
        append(ratings, rating_header(contents))
        yield add
    except BaseException:
        for sheet in (labels, ratings):
            sheet.close()
        raise
    book.save(file)


WORKBOOK = Writer(_encoder, _open)
"""Writes the sheets `labels` and `ratings`, which have the columns of the two CSV formats."""
