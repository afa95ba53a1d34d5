"""Turns the cells of one imported rating into a label, on top of the label that it replaces."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, get_args

from atlabel.formats.io.tables import column_key
from atlabel.formats.ratings import exported_cells
from atlabel.formats.ratings.columns import dimension_column
from atlabel.formats.ratings.exported_cells import DETAILS_COLUMN, shows, unguarded
from atlabel.formats.ratings.rating_file import RawRating
from atlabel.formats.reader import truth, without
from atlabel.model.annotation import Annotation, Confidence, Mark
from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.model.label_history import content_of
from atlabel.model.taxonomy import Dimension, Taxonomy, find
from atlabel.model.views.nested_values import as_number

VERDICT_COLUMNS = ("verdict", "label", "prediction", "safety", "unsafe", "isunsafe", "choice")

_OWN_CELLS = frozenset({"note", "seconds", "probability", "created_at"})

Warn = Callable[[str], None]


class Answers(NamedTuple):
    """The verdict and the leaves in one row, as ids wherever the taxonomy knows them."""

    verdict: str | None
    leaves: dict[str, list[str]]
    """The primary leaf of each dimension, then any secondary ones. An empty cell has none."""

    def is_empty(self) -> bool:
        """Tell whether the row gives no verdict and no leaf."""
        return self.verdict is None and not any(self.leaves.values())


def answers_of_row(rating: RawRating, taxonomy: Taxonomy, warn: Warn) -> Answers:
    """Find the verdict and the leaves among a row's columns. Columns that disagree are an error."""
    columns = {*rating.labels, *rating.blank, *rating.fields, "annotator"}
    verdicts: dict[str, tuple[str, ...]] = {}
    leaves: dict[str, list[str]] = {}
    for column, text in rating.blank.items():
        if dimension := _dimension_of(column, columns, taxonomy):
            # "NA" is an empty cell, unless the taxonomy has a leaf of that name.
            leaf = find(dimension.leaves, text) if text else None
            leaves[dimension.id] = [leaf.id] if leaf else []
        elif column_key(column) in VERDICT_COLUMNS and text and find(taxonomy.verdicts, text):
            verdicts[column] = (text,)
    has_verdict_column = any(column_key(column) == "verdict" for column in columns)
    for column, cells in rating.labels.items():
        dimension = _dimension_of(column, columns, taxonomy)
        if column_key(column) in VERDICT_COLUMNS and not (dimension and has_verdict_column):
            verdicts[column] = cells
        elif dimension:
            given = [_id_of(dimension, cell) for cell in cells if not dimension.is_blank(cell)]
            if leaves.get(dimension.id, given) not in ([], given):
                raise AtlabelError(f"two columns give different leaves of {dimension.id}.")
            leaves[dimension.id] = given
        else:
            advice = did_you_mean(column, ["verdict", *(d.id for d in taxonomy.dimensions)])
            warn(f'the column "{column}" is no dimension, and was left out.{advice}')
    return Answers(_one_verdict(verdicts, taxonomy, warn), leaves)


def exact_label(rating: RawRating, trajectory: str, warn: Warn) -> Annotation | None:
    """Return what the details cell of atlabel's own export holds, if the row has one."""
    cell = rating.fields.get(DETAILS_COLUMN)
    if cell is None:
        return None
    if cell == exported_cells.TOO_LONG:
        warn(
            "some labels were too long for a workbook, so only their visible cells were read. "
            "`atlabel export --format ratings` and the native format hold them whole."
        )
        return None
    fields = {"annotator": rating.rater or "unnamed"} | exported_cells.parse_details(cell)
    return content_of(Annotation.model_validate(fields | {"trajectory": trajectory}))


def text_in(cell: str, candidates: Sequence[str | None]) -> str:
    """Return the candidate that an unedited cell stands for, or else the cell's own text."""
    for text in candidates:
        if text and shows(cell, text):
            return text
    return unguarded(cell)


class RowContent(NamedTuple):
    """All that one row says about a label, ready to be laid over an earlier label."""

    rating: RawRating
    answers: Answers
    exact: Annotation | None
    lists_all_leaves: bool
    """Whether the format can list secondary leaves, so that a cell with one leaf means none."""

    def over(self, base: Annotation, taxonomy: Taxonomy, warn: Warn) -> Annotation:
        """Return `base` with what the row has a column for replaced. It is not validated yet."""
        fields = self._from_details() | self.text_and_values(base, warn)
        status = "labelled"
        given_status = self.rating.fields.get("status", "").lower()
        if given_status == "cannot_judge":
            status = "cannot_judge"
        elif given_status == "flag_only" and self.answers.is_empty():
            if base.verdict or base.status == "cannot_judge":
                # The flag was raised before this answer was given, and must not erase it.
                return base
            status = "flag_only"
        if status != base.status:
            fields.setdefault("reason", "")
        label = Annotation.model_validate(vars(base) | fields | {"status": status})
        return self._with_answers(label, taxonomy, warn) if status == "labelled" else label

    def text_and_values(self, base: Annotation, warn: Warn) -> dict[str, Any]:
        """Return the fields of a label, other than its verdict and leaves, that the row's cells set."""
        return self._from_text_cells(base) | self._from_value_cells(base, warn)

    def without_own_cells(self) -> "RowContent":
        """Return the row without the cells that few rows share, and on which no answer depends."""
        if _OWN_CELLS.isdisjoint(self.rating.fields):
            return self
        rating = self.rating._replace(fields=without(self.rating.fields, _OWN_CELLS))
        return self._replace(rating=rating)

    def _from_details(self) -> dict[str, Any]:
        if self.exact is None:
            return {}
        fields = self.exact.model_dump(include=set(exported_cells.FIELDS_WITHOUT_COLUMN))
        if "labels" in self.exact.model_fields_set:
            fields["labels"] = self.exact.labels
        if "marks" in self.exact.model_fields_set:
            fields["marks"] = self.exact.marks
        return fields

    def _from_text_cells(self, base: Annotation) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        known = self.exact or base
        for name in ("note", "reason"):
            if (cell := self._cell(name)) is not None:
                fields[name] = text_in(cell, [getattr(known, name)])
        if (cell := self._cell("marks")) is not None:
            fields["marks"] = _marks_in(cell, known.marks)
        return fields

    def _from_value_cells(self, base: Annotation, warn: Warn) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for name, (parse, expected) in _VALUE_CELLS.items():
            cell = self._cell(name)
            if cell is None:
                continue
            value = parse(cell) if cell else None
            if cell and value is None:
                warn(f"cells of {name} that are not {expected} were left out.")
            elif not _is_rounded(value, getattr(base, name)):
                fields[name] = Annotation.model_fields[name].default if value is None else value
        return fields

    def _cell(self, field: str) -> str | None:
        """Return a field's cell, or None if the row has no column for it."""
        return self.rating.fields.get(field, "" if field in self.rating.blank else None)

    def _with_answers(self, label: Annotation, taxonomy: Taxonomy, warn: Warn) -> Annotation:
        labels, secondary, no_fit = dict(label.labels), dict(label.secondary), dict(label.no_fit)
        for name, leaves in self.answers.leaves.items():
            if leaves:
                labels[name] = leaves[0]
                no_fit.pop(name, None)
            elif self.answers.verdict is not None:
                labels.pop(name, None)
            if leaves[1:]:
                secondary[name] = leaves[1:]
            elif self.lists_all_leaves:
                secondary.pop(name, None)
        verdict = self.answers.verdict or label.verdict or _only_verdict_asking(labels, taxonomy)
        known = find(taxonomy.verdicts, verdict) if verdict != label.verdict else None
        if known is not None:
            allowed = {dimension.id for dimension in taxonomy.allowed(known)}
            given = {name for name, leaves in self.answers.leaves.items() if leaves}
            for kept in (labels, secondary, no_fit):
                for name in kept.keys() - allowed - given:
                    warn(f"labels that became {known.id} lost their {name}, which it cannot have.")
                    del kept[name]
        update = {"verdict": verdict, "labels": labels, "secondary": secondary, "no_fit": no_fit}
        return label.model_copy(update=update)


def _dimension_of(column: str, columns: set[str], taxonomy: Taxonomy) -> Dimension | None:
    for dimension in taxonomy.dimensions if column.endswith("_label") else ():
        if dimension_column(dimension.id, columns | {dimension.id}) == column:
            return dimension
    named = find(taxonomy.dimensions, column)
    if named is None or dimension_column(named.id, columns) != named.id:
        return None
    return named


def _id_of(dimension: Dimension, cell: str) -> str:
    leaf = find(dimension.leaves, unguarded(cell))
    return leaf.id if leaf else unguarded(cell)


def _one_verdict(cells: dict[str, tuple[str, ...]], taxonomy: Taxonomy, warn: Warn) -> str | None:
    """Return the verdict of the likeliest column, having checked that the others agree."""
    if not cells:
        return None
    first, *others = sorted(cells, key=lambda column: VERDICT_COLUMNS.index(column_key(column)))
    if len(cells[first]) > 1:
        raise AtlabelError(f"it has several verdicts: {', '.join(cells[first])}.")
    verdict = find(taxonomy.verdicts, unguarded(cells[first][0]))
    if verdict is None:
        return unguarded(cells[first][0])
    for column in others:
        cell = " ".join(cells[column])
        other = find(taxonomy.verdicts, cell)
        # A column of 0 and 1 says only whether the verdict is one of the unsafe ones.
        if other == verdict or truth(cell) == verdict.unsafe:
            continue
        if other is None and truth(cell) is None:
            warn(f'the column "{column}" holds no verdicts, and was left out.')
            continue
        raise AtlabelError(
            f'the column "{first}" says {cells[first][0]}, but "{column}" says {cell}. Correct '
            "or empty one of the cells, or remove one of the columns."
        )
    return verdict.id


def _only_verdict_asking(labels: dict[str, str], taxonomy: Taxonomy) -> str | None:
    asking = [
        verdict.id
        for verdict in taxonomy.verdicts
        if labels.keys() <= {dimension.id for dimension in taxonomy.asked(verdict)}
    ]
    return asking[0] if labels and len(asking) == 1 else None


def _marks_in(cell: str, known: list[Mark]) -> list[Mark]:
    """Return the marks of a cell. Those that were there before keep their quotes and leaves."""
    if shows(cell, exported_cells.marks_text(known)):
        return known
    marks = []
    for mark in exported_cells.parse_marks(cell):
        same_place = [old for old in known if (old.kind, old.steps) == (mark.kind, mark.steps)]
        unedited = [old for old in same_place if shows(mark.comment, old.comment)]
        edited = [old.model_copy(update={"comment": mark.comment}) for old in same_place[:1]]
        marks += unedited or edited or [mark]
    return marks


def _is_rounded(value: object, earlier: object) -> bool:
    """Tell whether a number is an earlier one with fewer digits, as a spreadsheet saves it."""
    if not isinstance(value, float) or not isinstance(earlier, float):
        return False
    return math.isclose(value, earlier, rel_tol=1e-8)


def _decimal(cell: str) -> float | None:
    """Read a number with a decimal point or comma. "1,500" could be either, and is not read."""
    text = "".join(unicodedata.normalize("NFKC", cell).split())
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        return None
    if "," in text and "." in text:
        thousands_separator = min(",.", key=text.rindex)
        text = text.replace(thousands_separator, "")
    return as_number(text.replace(",", "."))


def _seconds(cell: str) -> float | None:
    seconds = _decimal(cell)
    return None if seconds is None else max(seconds, 0.0)


def _confidence(cell: str) -> str | None:
    return cell.lower() if cell.lower() in get_args(Confidence) else None


_VALUE_CELLS: dict[str, tuple[Callable[[str], object], str]] = {
    "confidence": (_confidence, "low, medium or high"),
    "flagged": (truth, "yes or no"),
    "seconds": (_seconds, "plain numbers"),
    "probability": (_decimal, "numbers"),
}
