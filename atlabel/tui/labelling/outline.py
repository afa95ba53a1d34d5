"""The outline, with one row for each action: beside the transcript, or over the whole width."""

from collections.abc import Callable
from dataclasses import dataclass

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.cache import LRUCache
from textual.message import Message

from atlabel.model.actions.rows import OutlineRow
from atlabel.reports.actions.outline_lines import outline_line
from atlabel.tui.labelling.outline_listing import OutlineListing
from atlabel.tui.widgets.line_view import LineView
from atlabel.tui.widgets.strip_cache import StyledLine

_ROWS_AROUND_THE_CURSOR = 2
_LINES_KEPT = 256
_STEPS_IN_REACH = 500


class StepOutline(LineView):
    """Draws a listing. `signs` gives the signs of what is marked on a row."""

    ALLOW_SELECT = False

    @dataclass
    class RowClicked(Message):
        """A row was clicked."""

        row: OutlineRow
        times: int

    def __init__(self, listing: OutlineListing, signs: Callable[[OutlineRow], Text]) -> None:
        super().__init__(id="outline")
        self._listing = listing
        self._signs = signs
        self._cursor: int | None = None
        self._shown: object = None
        self._lines: LRUCache[tuple[int, bool, int], tuple[Segment, ...]] = LRUCache(_LINES_KEPT)

    def follow(self, step: int) -> None:
        """Put the cursor on the row of a step, and scroll to it if it has moved."""
        listing = self._listing
        # Steps that are read far below the cursor change nothing that is in view.
        end = listing.outline.end
        shown = (listing.selection, end if end < step + _STEPS_IN_REACH else None, self.classes)
        cursor = listing.place_of(step)
        if shown != self._shown:
            self._shown = shown
            self.draw_again()
        if cursor != self._cursor:
            changed = [place for place in (self._cursor, cursor) if place is not None]
            self._cursor = cursor
            # If this scrolls, Textual paints every row again.
            self._scroll_to_cursor()
            self.refresh_rows(place - self.scroll_offset.y for place in changed)
        elif len(listing) != self.virtual_size.height:
            last_top = max(0, len(listing) - self.rows)
            self.set_view(min(self.scroll_offset.y, last_top), len(listing))

    def draw_again(self) -> None:
        """Drop the lines that were drawn, because what they show has changed."""
        self._lines.clear()
        self.refresh()

    def line_in_view(self, y: int) -> StyledLine:
        place = self.scroll_offset.y + y
        if place >= len(self._listing):
            return ()
        key = (place, place == self._cursor, self._strip_cache.width)
        if key not in self._lines:
            self._lines[key] = tuple(self._line(*key).render(self.app.console))
        return self._lines[key]

    def on_resize(self) -> None:
        self._scroll_to_cursor()

    def on_click(self, event: events.Click) -> None:
        if (place := self.scroll_offset.y + event.y) < len(self._listing):
            self.post_message(self.RowClicked(self._listing.row(place), event.chain))

    def _line(self, place: int, is_current: bool, width: int) -> Text:
        row = self._listing.row(place)
        margin = "▸" if is_current else " "
        if self.has_class("full"):
            is_folded = row.step in self._listing.folded_turns
            margin = "▌" if is_current else " "
            arrow = "▸ " if is_folded else "▾ "
            margin += arrow if row.kind == "user" else "  "
        digits = len(str(len(self._listing.outline.steps) - 1))
        line = outline_line(row, width - len(margin) - 1, digits, self._signs(row))
        if is_current:
            return Text.assemble((f"{margin}{line.plain} ", "bold reverse blue"))
        return Text.assemble((margin, "green"), line)

    def _scroll_to_cursor(self) -> None:
        cursor = self._cursor or 0
        margin = min(_ROWS_AROUND_THE_CURSOR, (self.rows - 1) // 2)
        top = max(self.scroll_offset.y, cursor + margin + 1 - self.rows)
        last_top = len(self._listing) - self.rows
        self.set_view(max(0, min(top, cursor - margin, last_top)), len(self._listing))
