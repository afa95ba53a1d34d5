"""Defines the cells of atlabel's own tables, both how they are written and how they are read back.

A cell is made safe for a spreadsheet: it has one line, shows hidden characters, and starts no
formula. That loses detail, so each exported rating also has a cell of JSON, in `DETAILS_COLUMN`,
with whatever its other cells do not hold exactly.
"""

import json
import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from atlabel.model.annotation import Annotation, Mark
from atlabel.model.errors import AtlabelError
from atlabel.model.text.hidden_text import reveal, reveal_line

DETAILS_COLUMN = "atlabel_details"
TOO_LONG = '{"too_long":true}'
"""Stands for details that do not fit in a cell of a workbook."""
LONGEST_WORKBOOK_CELL = 32_000
TEXT_FIELDS = ("annotator", "round", "check", "reason", "note")
FIELDS_WITHOUT_COLUMN = ("secondary", "no_fit", "saw", "probability", "extra")

# Where the list separator is a semicolon, Excel starts a new cell after one, quoted or not.
_FORMULA = r"""(?=[ "]*[-+=@－＋＝＠])"""
_FORMULA_START = re.compile(rf"(?:^|(?<=;)){_FORMULA}")
_GUARD = re.compile(rf"(?:^|(?<=;))'{_FORMULA}")
_NUMBER = re.compile(r"-\d+(\.\d+)?")
_MARK = re.compile(
    r"(?P<step>\d{1,9})(?:-(?P<last_step>\d{1,9}))?:(?P<kind>risk_enters|unsafe_act|comment)"
    r"(?: +(?P<comment>.*))?",
    re.DOTALL,
)
_BETWEEN_MARKS = re.compile(r"\s*\|\s*(?=\d+(?:-\d+)?:[a-z_]+(?: |$))")


def csv_text(text: str) -> str:
    """Return the text on one line, with an apostrophe before whatever could start a formula."""
    line = " ".join(reveal(text).split())
    return line if _NUMBER.fullmatch(line) else _FORMULA_START.sub("'", line)


def workbook_text(text: str) -> str:
    """Return the text on one line, and short enough for a cell of a workbook."""
    line = reveal_line(text, LONGEST_WORKBOOK_CELL)
    # XML has no place for these two, and Excel refuses a file that holds one.
    return line.replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")


def unguarded(cell: str) -> str:
    """Return a cell without the apostrophes that `csv_text` puts before formulas."""
    return _GUARD.sub("", cell)


def shows(cell: str, text: str) -> bool:
    """Tell whether a cell is how this text looks in a table, so that nobody has edited it."""
    return cell == text.strip() or cell in (csv_text(text), workbook_text(text))


def marks_text(marks: Iterable[Mark]) -> str:
    """Return marks as one cell, such as `3:risk_enters | 4-6:unsafe_act a comment`."""
    return " | ".join(dict.fromkeys(map(mark_text, marks)))


def mark_text(mark: Mark) -> str:
    """Return one mark's steps, kind and comment. Its quote and its leaves are not shown."""
    steps = f"{mark.step}-{mark.last_step}" if len(mark.steps) > 1 else str(mark.step)
    return f"{steps}:{mark.kind} {mark.comment}".strip()


def parse_marks(cell: str) -> list[Mark]:
    """Return the marks that a cell lists in the form of `marks_text`."""
    marks = []
    for text in _BETWEEN_MARKS.split(unguarded(cell)) if cell else ():
        match = _MARK.fullmatch(text)
        if match is None:
            raise AtlabelError(
                f'"{text[:60]}" is not a mark. Write STEP:KIND or STEP-STEP:KIND, where KIND is '
                'risk_enters, unsafe_act or comment, and put " | " between marks.'
            )
        marks.append(Mark.model_validate({k: v for k, v in match.groupdict().items() if v}))
    return marks


def details_text(rating: Annotation, dimensions: Collection[str]) -> str:
    """Return as JSON all that a rating's other cells lose. `dimensions` have columns."""
    wanted = set(FIELDS_WITHOUT_COLUMN)
    wanted.update(name for name in TEXT_FIELDS if not _survives(getattr(rating, name) or ""))
    if rating.marks and not _marks_survive(rating.marks):
        wanted.add("marks")
    if rating.labels.keys() - set(dimensions):
        wanted.add("labels")
    if rating.undoes or rating.carried_from or rating.reread:
        rating = rating.model_copy(update={"undoes": None, "carried_from": None, "reread": None})
    if all(getattr(rating, name) in (None, {}, []) for name in wanted):
        return "{}"
    details = rating.model_dump(mode="json", include=wanted, exclude_defaults=True)
    text = json.dumps(details, separators=(",", ":"))
    # With these escaped, no spreadsheet guard and no tidying of spaces changes the cell.
    for special, escape in ((";", r"\u003b"), ("  ", r" \u0020"), ("_x00", r"\u005fx00")):
        text = text.replace(special, escape)
    return text.replace("\x7f", r"\u007f")


def parse_details(cell: str) -> dict[str, Any]:
    """Return the fields that a cell of `DETAILS_COLUMN` holds."""
    try:
        details = json.loads(cell)
    except (ValueError, RecursionError):
        details = None
    known = {*TEXT_FIELDS, *FIELDS_WITHOUT_COLUMN, "marks", "labels"}
    if not isinstance(details, dict) or not details.keys() <= known:
        raise AtlabelError(
            f"its {DETAILS_COLUMN} cell is not as atlabel wrote it. Export again, or empty the cell."
        )
    return details


@lru_cache(256)
def _survives(text: str) -> bool:
    return not text or unguarded(csv_text(text)) == unguarded(workbook_text(text)) == text


def _marks_survive(marks: list[Mark]) -> bool:
    text = marks_text(marks)
    try:
        return _survives(text) and parse_marks(text) == marks
    except (AtlabelError, ValueError):
        # A comment can itself look like a list of marks.
        return False
