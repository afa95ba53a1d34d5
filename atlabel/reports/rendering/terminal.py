"""Draws a document for a terminal, with Rich."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from atlabel.reports.rendering.document import Document, Grid, HeatMap, Paragraph, Title
from atlabel.reports.rendering.safe_text import safe_line, safe_text, table

_TONES = {"plain": "", "quiet": "dim", "warning": "yellow"}
_SHADES = ("", "bold", "bold reverse")


def drawn(document: Document) -> Iterator[RenderableType]:
    """Draw each block. Plots are left out, because a table beside each gives the same figures."""
    yield safe_line(document.title, "bold underline")
    for block in document.blocks:
        if isinstance(block, Title):
            yield from (Text(), safe_line(block.text, "bold cyan"))
        elif isinstance(block, Paragraph):
            yield safe_text(
                ("! " if block.tone == "warning" else "") + block.text, _TONES[block.tone]
            )
        elif isinstance(block, Grid) and block.rows:
            yield table(block.headers, block.rows)
        elif isinstance(block, HeatMap) and block.rows:
            yield from _heat_map(block)


def _heat_map(heat: HeatMap) -> Iterator[RenderableType]:
    """Draw a matrix. Its columns are numbered where their names would not fit."""
    is_narrow = sum(len(name) + 2 for name in heat.columns) <= 48
    is_square = list(heat.rows) == list(heat.columns)
    most = max(max(row, default=0) for row in heat.counts) or 1
    grid = Table(box=None, pad_edge=False, padding=(0, 1, 0, 0), header_style="bold")
    grid.add_column(no_wrap=True, max_width=28)
    for number, name in enumerate(heat.columns, 1):
        grid.add_column(
            safe_line(name if is_narrow else number), justify="right", no_wrap=True, min_width=2
        )
    for number, (name, row) in enumerate(zip(heat.rows, heat.counts, strict=True), 1):
        cells = (Text(str(n), _SHADES[round(2 * n / most)]) if n else Text("·", "dim") for n in row)
        grid.add_row(safe_line(f"{number} {name}" if is_square and not is_narrow else name), *cells)
    yield from (safe_text(heat.caption, "dim"), grid)
    if not (is_narrow or is_square):
        yield safe_text("  ".join(f"{n}={name}" for n, name in enumerate(heat.columns, 1)), "dim")
