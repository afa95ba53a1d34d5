"""Writes final labels or individual ratings as CSV that is safe to open in a spreadsheet."""

import csv
from collections.abc import Iterable
from contextlib import contextmanager
from functools import lru_cache
from io import StringIO
from typing import IO

from atlabel.formats.ratings.exported_cells import csv_text
from atlabel.formats.writers.columns import Cell, label_columns, rating_header, rating_rows
from atlabel.formats.writers.export_item import Contents
from atlabel.formats.writers.writer import Encode, Writer, Writing

# Most cells repeat: verdicts, kinds, leaves, and the names of raters and datasets.
_cached_csv_text = lru_cache(256)(csv_text)


def csv_lines(rows: Iterable[Iterable[Cell]]) -> bytes:
    """Return rows as lines of CSV."""
    text = StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [_cached_csv_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode()


def _labels_encoder(contents: Contents) -> Encode:
    columns = label_columns(contents)
    return lambda item: csv_lines([[column.value(item) for column in columns]])


@contextmanager
def _open_labels(file: IO[bytes], contents: Contents) -> Writing:
    file.write(csv_lines([[column.name for column in label_columns(contents)]]))
    yield file.write


def _ratings_encoder(contents: Contents) -> Encode:
    return lambda item: csv_lines(rating_rows(item, contents))


@contextmanager
def _open_ratings(file: IO[bytes], contents: Contents) -> Writing:
    file.write(csv_lines([rating_header(contents)]))
    yield file.write


LABELS_CSV = Writer(_labels_encoder, _open_labels)
"""Writes one row for each trajectory, with its final label."""
RATINGS_CSV = Writer(_ratings_encoder, _open_ratings)
"""Writes one row for each rating that counts."""
