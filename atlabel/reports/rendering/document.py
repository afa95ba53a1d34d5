"""The blocks that a report is made of, which the terminal, the app, Markdown and HTML all draw."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from atlabel.stats.estimate import Estimate


class Title(NamedTuple):
    """The heading of a section."""

    text: str


class Paragraph(NamedTuple):
    """A paragraph. Text between backticks is a command, which a page sets as code."""

    text: str
    tone: Literal["plain", "quiet", "warning"] = "plain"


class Grid(NamedTuple):
    """A table. One without rows is not drawn."""

    headers: Sequence[str]
    rows: Sequence[Sequence[object]]


class Intervals(NamedTuple):
    """A plot of estimates, drawn only in HTML. Its axis runs from `least` to 1."""

    caption: str
    rows: Sequence[tuple[str, Estimate]]
    least: float = 0.0
    form: str = ".2f"


class HeatMap(NamedTuple):
    """A matrix of counts, shaded by their size."""

    caption: str
    rows: Sequence[str]
    columns: Sequence[str]
    counts: Sequence[Sequence[int]]


class RankChart(NamedTuple):
    """A chart of each name's rank in each column, drawn only in HTML. A missing rank is None."""

    columns: Sequence[str]
    ranks: dict[str, Sequence[float | None]]


class Link(NamedTuple):
    """A list of trajectories that the app can open from the report, and that a page links to."""

    title: str
    ids: Sequence[str]


class Examples(NamedTuple):
    """Links to trajectories on the shared `page` beside a report. Only files have them."""

    page: str
    rows: Sequence[tuple[str, Sequence[str]]]
    """Each row has a title, and the anchors of its trajectories."""


Block = Title | Paragraph | Grid | Intervals | HeatMap | RankChart | Examples


class Document(NamedTuple):
    """A whole report."""

    title: str
    blocks: Sequence[Block]
    links: Sequence[Link] = ()
