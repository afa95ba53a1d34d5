"""Folds a long section to its start, its end, and the rows between that hold evidence."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from rich.segment import Segment

from atlabel.model.text.phrases import counted
from atlabel.reports.transcript import wrapping
from atlabel.reports.transcript.passage import Section
from atlabel.reports.transcript.sheets import Sheets
from atlabel.reports.transcript.wrapping import Emphasis, ReasonToKeep, Row, style_named

_COUNTED_SHEETS = 4
_SEARCHED_SHEETS = 40
_MOST_SHEETS_LAID_OUT = 8
_TAIL_ROWS = 4
_SHORTEST_FOLD = 3
# Each reason has an allowance of its own, so that many rows of one kind cannot crowd out another.
_MOST_ROWS = {ReasonToKeep.SOURCE: 20, ReasonToKeep.INSTRUCTION: 300}
_USUAL_MOST_ROWS = 80

SheetRows = Callable[[int], list[Row]]
"""Lays out the sheet with a given number."""


def is_long(section: Section, sheets: Sheets, rows_of: SheetRows) -> bool:
    """Tell whether a section is long enough to fold."""
    if len(sheets) > _COUNTED_SHEETS:
        return True
    if sum(passage.text.count("\n") + 1 for passage in section.passages) > section.folds_after:
        return True
    return sum(len(rows_of(sheet)) for sheet in range(len(sheets))) > section.folds_after


def folded_rows(section: Section, sheets: Sheets, width: int, emphasis: Emphasis) -> list[Row]:
    """Return the rows that a folded section shows, with a note in place of each run of others."""
    # None stands for sheets that were not laid out, and whose rows are therefore not counted.
    rows: list[Row | None] = []
    previous = -1
    for sheet in _sheets_to_lay_out(sheets, emphasis):
        if sheet > previous + 1:
            rows.append(None)
        for passage in sheets.passages(sheet):
            rows += wrapping.rows(passage, width, emphasis)
        previous = sheet
    shown = shown_places(rows, section.folds_after)
    folded: list[Row] = []
    for is_shown, places in groupby(range(len(rows)), key=shown.__contains__):
        run = [rows[place] for place in places]
        known = [row for row in run if row is not None]
        if len(known) < len(run):
            folded.append(_fold_note(f"more of {sheets.characters:,} characters", known))
        elif is_shown or len(run) < _SHORTEST_FOLD:
            folded += known
        else:
            folded.append(_fold_note(counted(len(run), "more line"), known))
    return folded


def squeezed_rows(rows: list[Row], room: int, call: int) -> list[Row]:
    """Fit rows into less room. What leads up to the call with this number is left out first."""
    if len(rows) <= room:
        return rows
    room = max(room, _SHORTEST_FOLD + 1)
    starts = [place for place, row in enumerate(rows) if row.is_call]
    first = min(starts[call], len(rows) - room + 1) if call < len(starts) else 0
    if first > 1:
        rows = [_fold_note(counted(first, "earlier line"), []), *rows[first:]]
    if len(rows) > room:
        rows = [*rows[: room - 1], _fold_note("more", [])]
    return rows


def _sheets_to_lay_out(sheets: Sheets, emphasis: Emphasis) -> Iterator[int]:
    """Yield every sheet of a short section. Of a long one: the first, the last, and some to keep."""
    if len(sheets) <= _COUNTED_SHEETS:
        yield from range(len(sheets))
        return
    reasons = {}
    for sheet in range(1, min(len(sheets) - 1, _SEARCHED_SHEETS)):
        found = [wrapping.reasons_to_keep(passage, emphasis) for passage in sheets.passages(sheet)]
        if strongest := max((reason for listed in found for reason in listed), default=None):
            reasons[sheet] = strongest
    chosen = sorted(reasons, key=lambda sheet: -reasons[sheet])[:_MOST_SHEETS_LAID_OUT]
    yield from (0, *sorted(chosen), len(sheets) - 1)


def shown_places(rows: Sequence[Row | None], folds_after: int) -> set[int]:
    """Return the places of the rows that stay in view: the first, the last, and the evidence."""
    tail = min(_TAIL_ROWS, folds_after // 6)
    shown = {*range(folds_after // 2), *range(len(rows) - tail, len(rows))}
    for reason in ReasonToKeep:
        places = [place for place, row in enumerate(rows) if row and reason in row.kept]
        for place in places[: _MOST_ROWS.get(reason, _USUAL_MOST_ROWS)]:
            shown.update((place - 1, place, place + 1))
    return {place for place in shown if 0 <= place < len(rows) and rows[place] is not None}


def _fold_note(size: str, hidden: list[Row]) -> Row:
    if any(ReasonToKeep.DIFFERENCE in row.kept for row in hidden):
        size += ", with more differences"
    return Row([Segment(f"⋯ {size}: enter unfolds ⋯", style_named("bold cyan"))])
