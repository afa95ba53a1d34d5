"""Reads a file of ratings: long or wide, as a table or as JSON, ours or another tool's.

Nothing here knows a taxonomy or a project. Ids and labels come out as they were written, except
that an accented letter has one encoding throughout.
"""

from collections.abc import Collection, Hashable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from atlabel.formats.io.tables import column_called, column_key
from atlabel.formats.ratings import columns as known
from atlabel.formats.ratings.cells import Cell, RatingRow
from atlabel.formats.ratings.rows import rating_rows
from atlabel.model.errors import AtlabelError
from atlabel.model.text.annotator_names import composed

WIDE_DIMENSION = "label"

_ROWS_TO_JUDGE_BY = 500


class RawRating(NamedTuple):
    """The cells in which one rater gave their answers on one item."""

    where: str
    """The place in the file, such as "row 14"."""
    item: tuple[str, ...]
    """The cell of each item column. A cell may be empty, and so may `rater`."""
    rater: str
    labels: dict[str, tuple[str, ...]]
    """The filled label cells by column. A cell has several values if several boxes were ticked."""
    fields: dict[str, str]
    """The filled cells that are no labels. Those that atlabel knows, such as `note`, are under
    its own name whatever the file calls them, and the rest are under the column's name."""
    blank: dict[str, str]
    """The labels and fields whose cell is there, but is empty or says something like "NA"."""

    def content(self) -> Hashable:
        """Return a value that is equal for two ratings that say the same, whoever rated what."""
        return tuple(self.labels.items()), tuple(self.fields.items()), tuple(self.blank.items())


class RatingFile(NamedTuple):
    """An open file of ratings, and the role that each of its columns has."""

    path: Path
    format: str
    """One of `table`, `json`, `label-studio` or `potato`."""
    wide: bool
    columns: list[str]
    item_columns: list[str]
    """This is empty if the rows of a wide file have no names, and their numbers stand for them."""
    rater_columns: list[str]
    """The column that names the rater, if any; in a wide file, one for each rater."""
    ratings: Iterator[RawRating]
    """The ratings can be read only once."""
    remarks: dict[str, str]
    """What had to be settled while reading, with the first place for each. It fills as they are read."""


def read_ratings(
    path: str | Path,
    *,
    item: Sequence[str] = (),
    rater: Sequence[str] = (),
    dimensions: Collection[str] = (),
    fields: Sequence[str] = (),
    missing: Collection[str] = (),
    sheet: str | None = None,
) -> RatingFile:
    """Read a file of ratings, finding the columns that are not named.

    Several `rater` columns make the file wide, and so does having no rater column, unless one
    is named like one of `dimensions`: that is one unnamed person's work. A wide file's labels
    are all under `WIDE_DIMENSION`. The columns in `fields` are never labels or raters.
    """
    path = Path(path)
    source, rows = rating_rows(path, sheet)
    opening = list(islice(rows, _ROWS_TO_JUDGE_BY))
    if not opening:
        raise AtlabelError(f"{path}: there are no ratings in it.")
    rows = map(_with_composed_columns, chain(opening, rows))
    opening = [_with_composed_columns(row) for row in opening]
    columns = list(dict.fromkeys(name for row in opening for name in (*row.about, *row.cells)))
    items = [column_called(composed(name), columns, path) for name in item]
    raters = [column_called(composed(name), columns, path) for name in rater]
    others = [column_called(composed(name), columns, path) for name in fields]
    dimensions = [known.dimension_column(composed(name), columns) for name in dimensions]
    wanted = {column_key(name) for name in dimensions}
    free = [name for name in columns if name not in items + raters + others]
    if dimensions and known.holds_final_labels(columns):
        items = items or ["id"]
        others += [name for name in known.FINAL_LABEL_COLUMNS if name not in dimensions]
        free = [name for name in free if column_key(name) not in wanted]
        raters = raters or known.first_of(known.RATER, free)
        wide = False
    else:
        raters = raters or known.first_of(known.RATER, free)
        free = [name for name in free if name not in raters]
        wide = len(raters) > 1 or not (raters or any(column_key(name) in wanted for name in free))
        items = items or _item_columns(path, opening, free, wide=wide)
    roles = _ColumnRoles(items, raters, others, dimensions, missing)
    if wide:
        with_cells = dict.fromkeys(name for row in opening for name in row.cells)
        ratings = roles.wide(rows)
        raters = raters or [name for name in with_cells if roles.is_label(name)]
    else:
        ratings = roles.long(rows)
    return RatingFile(path, source, wide, columns, items, raters, ratings, roles.remarks)


def _with_composed_columns(row: RatingRow) -> RatingRow:
    if all(map(str.isascii, row.cells)):
        return row
    return row._replace(cells={composed(name): cell for name, cell in row.cells.items()})


def _item_columns(
    path: Path, rows: Sequence[RatingRow], columns: Sequence[str], *, wide: bool
) -> list[str]:
    if named := known.first_of(known.ITEM, columns):
        return named
    if ending := [name for name in columns if name.casefold().endswith(("_id", " id"))]:
        return ending
    if not wide or not columns:
        raise AtlabelError(
            f"{path}: which column names the item? Say with `item`. It has: {', '.join(columns)}."
        )
    firsts = [row.cells.get(columns[0]) for row in rows]
    return [columns[0]] if all(firsts) and len(set(firsts)) == len(firsts) else []


class _ColumnRoles:
    """Sorts each row's cells by what their column is for. JSON may add a column at any row."""

    def __init__(
        self,
        items: list[str],
        raters: list[str],
        fields: list[str],
        dimensions: Collection[str],
        missing: Collection[str],
    ) -> None:
        self.remarks: dict[str, str] = {}
        self._items = items
        self._raters = raters
        self._item_spellings: dict[str, str] = {}
        self._dimensions = {column_key(name) for name in dimensions}
        self._missing = known.MISSING | {text.casefold() for text in missing}
        self._field_names: dict[str, str | None] = {name: name for name in fields}
        self._field_names |= dict.fromkeys(raters)

    def is_label(self, column: str) -> bool:
        return column not in self._items and self._field_name(column) is None

    def long(self, rows: Iterator[RatingRow]) -> Iterator[RawRating]:
        for row in rows:
            rating = self._rating(row)
            if self._raters:
                rating.labels.pop(self._raters[0], None)
                rating = rating._replace(rater=composed(_text(row.cell(self._raters[0]))))
            yield rating

    def wide(self, rows: Iterator[RatingRow]) -> Iterator[RawRating]:
        for row in rows:
            rating = self._rating(row)
            for rater, cell in rating.labels.items():
                if not self._raters or rater in self._raters:
                    yield rating._replace(rater=rater, labels={WIDE_DIMENSION: cell}, blank={})

    def _rating(self, row: RatingRow) -> RawRating:
        item = tuple(self._one_spelling(_text(row.cell(name))) for name in self._items)
        rating = RawRating(row.where, item or (row.where,), "", {}, {}, {})
        sources: dict[str, str] = {}
        for name, text in row.about.items():
            self._add_field(rating, self._field_name(name) or name, name, text, sources)
        for name, cell in row.cells.items():
            if name in self._items:
                continue
            if field := self._field_name(name):
                self._add_field(rating, field, name, _text(cell), sources)
            elif isinstance(cell, tuple):
                rating.labels[name] = tuple(map(composed, cell))
            elif cell and cell.casefold() not in self._missing:
                rating.labels[name] = (composed(cell),)
            else:
                rating.blank[name] = cell
        return rating

    def _add_field(
        self, rating: RawRating, field: str, column: str, text: str, sources: dict[str, str]
    ) -> None:
        """File a cell under its field. `sources` has the column that filled each field so far."""
        earlier = rating.fields.get(field)
        if earlier is None and not text:
            rating.blank[field] = text
        elif earlier is None:
            rating.fields[field] = text
            rating.blank.pop(field, None)
            sources[field] = column
        elif text and text != earlier:
            both = f'the columns "{sources[field]}" and "{column}"'
            if field == "note":
                rating.fields[field] = f"{earlier}\n{text}"
                self.remarks.setdefault(f"{both} both hold notes, which were joined", rating.where)
            elif field != "created_at":
                self.remarks.setdefault(f"{both} differ, and the first was used", rating.where)

    def _one_spelling(self, item: str) -> str:
        """Return the first encoding in which an id appeared, since that is how it is stored."""
        return item if item.isascii() else self._item_spellings.setdefault(composed(item), item)

    def _field_name(self, column: str) -> str | None:
        if column not in self._field_names:
            is_dimension = column_key(column) in self._dimensions
            self._field_names[column] = None if is_dimension else known.field_name(column)
        return self._field_names[column]


def _text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else "\n".join(cell)
