"""Draws shared trajectories as one HTML page, which has no scripts and loads nothing."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from atlabel.model.actions.changes import CAVEAT
from atlabel.reports.actions import outline_lines
from atlabel.reports.labels.annotations import MARK_SIGNS
from atlabel.reports.rendering.pages import template
from atlabel.reports.sharing.layout import TrajectoryLayout
from atlabel.reports.sharing.questions import HELD_BACK
from atlabel.reports.transcript.passage import Passage
from atlabel.reports.transcript.wrapping import Row

_COLOURS = {1: "red", 2: "green", 3: "yellow", 4: "blue", 5: "magenta", 6: "cyan"}
_DIFF_CLASSES = {"+": "added", "-": "removed"}


def html_page(layouts: Sequence[TrajectoryLayout], notice: str) -> str:
    """Draw the page."""
    console = Console()

    def styled(text: Text) -> list[tuple[str, str]]:
        return _pieces(Text.assemble(text).render(console))

    return template("sharing/page.html").render(
        title=layouts[0].title if len(layouts) == 1 else f"{len(layouts)} trajectories",
        layouts=layouts,
        notice=notice,
        caveat=CAVEAT,
        held_back=HELD_BACK,
        mark_signs=MARK_SIGNS,
        outline_lines=outline_lines,
        styled=styled,
        pieces=_pieces,
        line_class=_line_class,
    )


def _pieces(segments: Iterable[Segment]) -> list[tuple[str, str]]:
    """Pair each piece of text with the CSS classes that stand for its style."""
    return [(segment.text, _classes(segment.style)) for segment in segments if segment.text]


def _classes(style: Style | None) -> str:
    """Name a style with fixed words only, so that a log's colour codes cannot hide its text."""
    if style is None:
        return ""
    if style.bgcolor is not None or style.reverse:
        return "hidden-text" if style.reverse else "quoted"
    names = [name for name in ("bold", "dim", "italic", "underline") if getattr(style, name)]
    number = style.color.number if style.color else None
    if number is not None and number < 16 and number % 8 in _COLOURS:
        names.append(_COLOURS[number % 8])
    return " ".join(names)


def _line_class(passage: Passage, row: Row) -> str:
    if not (passage.is_diff or passage.lexer == "diff"):
        return ""
    return _DIFF_CLASSES.get("".join(segment.text for segment in row.segments)[:1], "")
