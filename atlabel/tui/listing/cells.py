"""Draws the cells of the list, and shares the table's width among its columns."""

import re
from collections.abc import Mapping, Sequence

from rich.text import Text

from atlabel.model.annotation import Annotation
from atlabel.model.identity import SHORT_ID
from atlabel.model.question import value_text
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.text.phrases import duration
from atlabel.query.fields import is_answer
from atlabel.query.matching import QueryMatch
from atlabel.query.tree import Term
from atlabel.reports.labels.annotations import label_parts
from atlabel.reports.rendering.safe_text import safe_line
from atlabel.review.labelling.listing import ListedTrajectory
from atlabel.review.listing.columns import OWN_LABEL, ListColumn

CELL_GAP = 2
_LONGEST_CELL = 300
_NARROWEST = 6
_CONTEXT_IN_A_NARROW_SNIPPET = 8


def cell(row: ListedTrajectory, column: ListColumn, taxonomy: Taxonomy) -> Text:
    """Draw one value of a row."""
    if column.name == OWN_LABEL:
        return _label_cell(row.own_label, taxonomy)
    value = row.values[column.name]
    if value is None:
        return Text("·", "dim")
    if isinstance(value, str):
        if column.name == "id":
            return Text(value[:SHORT_ID], "dim")
        style = _verdict_style(value, taxonomy) if column.name == "verdict" else ""
        return safe_line(value[:_LONGEST_CELL], style)
    if is_answer(column.name):
        return Text(value_text(value))
    if column.name == "cost":
        return Text(f"${value:,.2f}" if value >= 1 else f"${value:.3f}")
    return Text(duration(value) if column.name == "duration" else f"{value:,.0f}")


def snippet_cell(match: QueryMatch, terms: Sequence[Term], width: int | None = None) -> Text:
    """Draw where a trajectory matches, with the words of the query picked out and kept in view."""
    evidence = safe_line(match.evidence)
    words = {
        word
        for term in terms
        if term.form != "pattern" and term.stem != "similar"
        for word in re.findall(r"[^\W_]+", term.text)
    }
    if words:
        choices = "|".join(sorted(map(re.escape, words), key=len, reverse=True))
        pattern = re.compile(rf"(?<![A-Za-z0-9])(?:{choices})", re.IGNORECASE)
        evidence.highlight_regex(pattern, "bold underline yellow")
        first = pattern.search(evidence.plain)
        if first and width is not None and first.end() + _CONTEXT_IN_A_NARROW_SNIPPET * 2 > width:
            start = first.start() - min(width // 5, _CONTEXT_IN_A_NARROW_SNIPPET)
            if start > 1:
                evidence = Text.assemble("…", evidence[start:])
    place = "" if match.step is None else f"{match.step} "
    return Text.assemble((place, "dim"), evidence)


def fitted(text: Text, width: int, *, align_right: bool = False) -> Text:
    """Return a copy of a cell that is no wider than its column."""
    # The style goes into a span, which the cursor's own colour then overrides.
    shown = Text.assemble(text, no_wrap=True)
    shown.truncate(width, overflow="ellipsis")
    if align_right:
        shown.pad_left(width - shown.cell_len)
    return shown


def share_width(wanted: Mapping[str, int], fixed: Sequence[str], room: int) -> dict[str, int]:
    """Fit columns into the room by narrowing the widest, and give any rest to the last.

    The columns in `fixed`, such as numbers, are never narrowed.
    """
    widths = {name: min(width, max(room, _NARROWEST)) for name, width in wanted.items()}
    spare = room - CELL_GAP * len(widths) - sum(widths.values())
    flexible = [name for name in widths if name not in fixed]
    while spare < 0 and flexible:
        widest = max(flexible, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST:
            break
        widths[widest] -= 1
        spare += 1
    if spare > 0 and flexible:
        widths[flexible[-1]] += spare
    return widths


def _label_cell(label: Annotation | None, taxonomy: Taxonomy) -> Text:
    if label is None:
        return Text("·", "dim")
    style = _verdict_style(label.verdict, taxonomy) if label.verdict else "dim"
    text = safe_line(label_parts(label, taxonomy)[0], style)
    if label.flagged:
        text.append(" ⚐")
    return text


def _verdict_style(verdict_id: str, taxonomy: Taxonomy) -> str:
    for verdict in taxonomy.verdicts:
        if verdict.id == verdict_id:
            return "red" if verdict.unsafe else "green"
    return "yellow"
