"""The transcript: a column of sections, such as steps, with a cursor on one of them."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.message import Message
from textual.scrollbar import ScrollDown, ScrollTo, ScrollUp

from atlabel.reports.transcript.wrapping import ReasonToKeep, Row, style_named
from atlabel.tui.widgets.line_view import LineView
from atlabel.tui.widgets.strip_cache import StyledLine
from atlabel.tui.widgets.transcript_layout import (
    RowPosition,
    Squeeze,
    TranscriptLayout,
    TranscriptPart,
)

_MARGIN_COLUMNS = 4
_NARROWEST = 8
_WHEEL_ROWS = 3
_RESULT_ROWS = 6
_ROWS_OF_A_PART_BETWEEN = 6
_MOST_PARTS_BETWEEN = 3
# The scrollbar counts a part that has not been in view as this tall.
_ASSUMED_PART_ROWS = 6


def _no_part(index: int) -> TranscriptPart:
    raise IndexError(index)


class Transcript(LineView):
    """Shows the parts of a transcript, however many and however long they are.

    It scrolls from a position in the text, not from an offset, so nothing above the view has to
    be measured. The scrollbar shows an estimate, which is exact once every part has been in view.
    """

    class CursorMoved(Message):
        """The mouse has moved the cursor, or scrolled."""

    def __init__(self, *, id: str) -> None:
        super().__init__(id=id)
        self.text = TranscriptLayout(0, _no_part)
        self.cursor = 0
        self.top = RowPosition(0)
        self.marked_range = range(0)
        """The parts that get the cursor's bar while a range is being chosen."""
        self.match_counts: dict[RowPosition, int] | None = None
        """The number of matches on each sheet that has any, once they have all been counted."""
        self._match: RowPosition | None = None
        self._match_in_row = 0
        self._placement: Callable[[], None] | None = None
        """Sets `top` after a jump. It is run again if the size changes before the reader moves."""
        self._in_view: list[tuple[RowPosition, Row]] | None = None
        self._part_rows: dict[int, int] = {}

    def open(self, count: int, part: Callable[[int], TranscriptPart], at: int = 0) -> None:
        """Show another transcript of `count` parts, with the cursor on part `at`."""
        unfolded = self.text.unfolded
        self.text = TranscriptLayout(count, part)
        self.text.unfolded = unfolded
        self.text.width = self._text_width()
        self.cursor = at
        self.top = RowPosition(at)
        self.marked_range = range(0)
        self._match = None
        self.match_counts = None
        self._part_rows.clear()
        self.clear_selection()
        self._place(partial(self._fill_the_view, at) if at else None)

    def replace_parts(
        self, count: int, part: Callable[[int], TranscriptPart], new_index: Callable[[int], int]
    ) -> None:
        """Show a later state of the transcript, keeping the view, the folds and the search.

        `new_index` says where a part of the earlier state is now.
        """
        earlier = self.text
        top = self.top
        self.open(count, part, new_index(self.cursor))
        self.text.needle = earlier.needle
        self.text.toggled = set(map(new_index, earlier.toggled))
        self.text.squeezed = {new_index(index): limit for index, limit in earlier.squeezed.items()}
        self.text.clear_rows()
        self._placement = None
        self.top = top._replace(part=new_index(top.part))
        self._repaint()

    def reload(self) -> None:
        """Ask for the parts again, because what they show has changed."""
        self.text.clear_parts()
        self.match_counts = None
        self._repaint()

    def go_to(self, index: int) -> None:
        """Move the cursor, and scroll just enough to show its part whole, or else its start."""
        if self.text.count:
            earlier_cursor, earlier_top = self.cursor, self.top
            self._placement = None
            self.cursor = max(0, min(index, self.text.count - 1))
            top_that_shows_the_end = self.text.before(self.text.end_of(self.cursor), self.rows - 1)
            self.top = min(RowPosition(self.cursor), max(self.top, top_that_shows_the_end))
            if self.top != earlier_top or self._in_view is None:
                self._repaint()
                return
            changed = (earlier_cursor, self.cursor)
            self.refresh_rows(y for y, (at, _) in enumerate(self._in_view) if at.part in changed)

    def jump_to(self, index: int, result: int | None = None, call: int = 0) -> None:
        """Put a part at the top. It is squeezed if the part `result` would not be in view too."""
        if self.text.count:
            self.cursor = max(0, min(index, self.text.count - 1))
            self._place(partial(self._put_at_the_top, self.cursor, result, call))

    def show_with_context(self, index: int) -> None:
        """Put a part at the top or, if little follows it, lower down with what came before."""

        def scroll() -> None:
            last_page = self.text.before(self.text.end_of(self.text.count - 1), self.rows - 1)
            self.top = min(RowPosition(index), last_page)

        self.cursor = index
        self._place(scroll)

    def show_first_difference(self) -> None:
        """In a comparison, scroll to the first row that differs in the cursor's part."""

        def scroll() -> None:
            self.top = RowPosition(self.cursor)
            rows = self.text.block(self.cursor, 0)
            first = next(
                (n for n, row in enumerate(rows) if ReasonToKeep.DIFFERENCE in row.kept), 0
            )
            if first > self.rows * 2 // 3:
                self.top = RowPosition(self.cursor, 0, first - self.rows // 4)

        if self.text.count:
            self._place(scroll)

    def scroll_rows(self, rows: int) -> None:
        """Scroll down by some rows, or up if the number is negative. The cursor stays in view."""
        if not self._rows_in_view():
            return
        self._placement = None
        if rows < 0:
            self.top = self.text.before(self.top, -rows)
        else:
            ahead = list(islice(self.text.after(self.top), rows + self.rows))
            self.top = ahead[max(0, len(ahead) - self.rows)][0]
        self._repaint()
        shown = self._rows_in_view()
        self.cursor = max(shown[0][0].part, min(self.cursor, shown[-1][0].part))

    def toggle_fold(self) -> None:
        """Fold or unfold the part under the cursor, if it is long."""
        if self.text.count and (self.text.is_long(self.cursor) or self.text.is_folded(self.cursor)):
            self._placement = None
            self.text.toggle(self.cursor)
            self.top = min(self.top, RowPosition(self.cursor))
            self._repaint()

    def toggle_all_folds(self) -> None:
        """Unfold every part, or fold them all again."""
        self.text.unfolded = not self.text.unfolded
        self.text.toggled.clear()
        self.text.squeeze({})
        self._placement = None
        self.text.clear_rows()
        self._part_rows.clear()
        self.top = RowPosition(self.cursor)
        self._repaint()

    def highlight(self, words: str) -> None:
        """Set the words that are searched for and highlighted. An empty text ends the search."""
        self.text.needle = re.compile(re.escape(words), re.IGNORECASE) if words else None
        self.text.clear_rows()
        self._match = None
        self.match_counts = None
        self._repaint()

    def count_matches(self) -> Iterator[None]:
        """Count the matches for `match_number`. It yields after each sheet, to let others work."""
        text = self.text
        needle = text.needle
        counts = {}
        for index in range(text.count if needle else 0):
            assert needle
            for sheet, count in enumerate(text.match_counts(needle, index)):
                if count:
                    counts[RowPosition(index, sheet)] = count
                yield
        if text is self.text and needle is text.needle:
            self.match_counts = counts

    def match_number(self) -> tuple[int, int] | None:
        """Return the number of the match that was last shown and the total, once they are known."""
        match = self._match
        if match is None or self.match_counts is None or self.text.is_folded(match.part):
            return None
        sheet = match._replace(row=0)
        earlier = sum(count for place, count in self.match_counts.items() if place < sheet)
        earlier += sum(row.found for row in self.text.block(match.part, match.sheet)[: match.row])
        return earlier + self._match_in_row + 1, sum(self.match_counts.values())

    def matching_sheets(self, *, backwards: bool) -> Iterator[RowPosition | None]:
        """Yield the sheets that hold a match, going once round from the last match.

        None is yielded after each part, so that the caller can stop a long search.
        """
        text = self.text
        start = self._match or RowPosition(self.cursor)
        direction = -1 if backwards else 1
        assert text.needle
        for distance in range(text.count + 1):
            index = (start.part + direction * distance) % text.count
            sheets = text.sheets_with(text.needle, index)
            for sheet in reversed(list(sheets)) if backwards else sheets:
                is_behind = distance == 0 and direction * (sheet - start.sheet) <= 0
                if not (self._match and is_behind):
                    yield RowPosition(index, sheet)
            yield None

    def show_nearby_match(self, *, backwards: bool) -> bool:
        """Go to the next match on the same sheet as the last one, and say whether there is one."""
        last = self._match
        if last is None or last.part != self.cursor or self.text.is_folded(last.part):
            self._match = None
            return False
        current = (last, self._match_in_row)
        if backwards:
            found = [match for match in reversed(self._matches(last)) if match < current]
        else:
            found = [match for match in self._matches(last) if match > current]
        if found:
            self._show_row(*found[0])
        return bool(found)

    def show_match(self, sheet: RowPosition, *, backwards: bool) -> None:
        """Go to the first match on a sheet, or to its last, and unfold its part."""
        if self.text.is_folded(sheet.part):
            self.text.toggle(sheet.part)
        matches = self._matches(sheet) or [(sheet, 0)]
        self._show_row(*(matches[-1] if backwards else matches[0]))

    def show_first_match(self, index: int) -> None:
        """Go to the first match in a part, if it has one."""
        if self.text.needle:
            sheet = next(self.text.sheets_with(self.text.needle, index), None)
            if sheet is not None:
                self.show_match(RowPosition(index, sheet), backwards=False)

    def line_in_view(self, y: int) -> StyledLine:
        rows = self._rows_in_view()
        if y >= len(rows):
            return Text()
        position, row = rows[y]
        is_current = position.part == self.cursor or position.part in self.marked_range
        bar = "▌ " if is_current and row.segments else "  "
        return (Segment(bar, style_named("cyan")), *row.segments)

    def on_show(self) -> None:
        self.on_resize()

    def on_resize(self) -> None:
        if self.size and self.text.width != self._text_width():
            self.text.width = self._text_width()
            self.text.clear_rows()
            self._part_rows.clear()
        self._place(self._placement)

    def on_click(self, event: events.Click) -> None:
        rows = self._rows_in_view()
        if event.y >= len(rows) or self.text_selection is not None:
            return
        index = rows[event.y][0].part
        if index == self.cursor:
            self.toggle_fold()
        self._placement = None
        self.cursor = index
        self._repaint()
        self.post_message(self.CursorMoved())

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._scroll_by_mouse(event, _WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._scroll_by_mouse(event, -_WHEEL_ROWS)

    def on_scroll_down(self, event: ScrollDown) -> None:
        self._scroll_by_mouse(event, self.rows)

    def on_scroll_up(self, event: ScrollUp) -> None:
        self._scroll_by_mouse(event, -self.rows)

    def on_scroll_to(self, event: ScrollTo) -> None:
        """Follow the scrollbar's thumb as it is dragged."""
        if event.y is not None and self.text.count:
            if event.y >= self.max_scroll_y:
                self.top = self.text.end_of(self.text.count - 1)
            else:
                self.top = self._position_at(max(0, round(event.y)))
            # Near the end, this backs up far enough to fill the view.
            last_page = list(islice(self.text.after(self.top), self.rows))
            self.top = self.text.before(self.top, self.rows - len(last_page))
        self._scroll_by_mouse(event, 0)

    def _scroll_by_mouse(self, event: Message, rows: int) -> None:
        event.prevent_default().stop()
        self._in_view = None
        self.scroll_rows(rows)
        self.post_message(self.CursorMoved())

    def _place(self, placement: Callable[[], None] | None) -> None:
        self._placement = placement
        if placement is not None:
            self.top = RowPosition(self.cursor)
            if self.display:
                placement()
        self._repaint()

    def _fill_the_view(self, index: int) -> None:
        """Put a part at the top, or lower down if everything before it fits on the screen too."""
        fits = len(list(islice(self.text.after(RowPosition(0)), self.rows + 2))) <= self.rows + 1
        self.top = RowPosition(0 if fits else index)

    def _put_at_the_top(self, index: int, result: int | None, call: int) -> None:
        self.text.squeeze({})
        if result is None or not index < result < self.text.count:
            return
        wanted = min(_RESULT_ROWS, len(self.text.block(result, 0)) - 1, self.rows // 2)
        in_view = islice(self.text.after(RowPosition(index)), self.rows)
        if sum(position.part == result for position, _ in in_view) >= wanted:
            return
        between = range(index + 1, result)
        if len(between) > _MOST_PARTS_BETWEEN:
            self.text.squeeze({index: Squeeze(self.rows, call)})
            return
        squeezed = dict.fromkeys(between, Squeeze(_ROWS_OF_A_PART_BETWEEN))
        room = self.rows - wanted - len(between) * _ROWS_OF_A_PART_BETWEEN
        self.text.squeeze({index: Squeeze(room, call), **squeezed})

    def _text_width(self) -> int:
        return max(_NARROWEST, self.columns - _MARGIN_COLUMNS)

    def _repaint(self) -> None:
        self._in_view = None
        if self.size and self.display:
            self._update_scrollbar()
        self.refresh()

    def _rows_in_view(self) -> list[tuple[RowPosition, Row]]:
        if self._in_view is None:
            if self.text.count:
                index = min(self.top.part, self.text.count - 1)
                self.top = min(self.top, self.text.end_of(index))
            self._in_view = list(islice(self.text.after(self.top), self.rows))
        return self._in_view

    def _update_scrollbar(self) -> None:
        if not self._rows_in_view():
            self.set_view(0, 0)
            return
        for index, sheet in {
            (position.part, position.sheet) for position, _ in self._rows_in_view()
        }:
            self._part_rows[index] = self.text.sheets(index) * len(self.text.block(index, sheet))
        sheet_rows = self._part_rows[self.top.part] // self.text.sheets(self.top.part)
        top = self._rows_before(self.top.part) + self.top.sheet * sheet_rows + self.top.row
        self.set_view(top, max(self._rows_before(self.text.count), top + len(self._rows_in_view())))

    def _rows_before(self, index: int) -> int:
        """Estimate the number of rows above a part."""
        measured = [rows for part, rows in self._part_rows.items() if part < index]
        return sum(measured) + (index - len(measured)) * _ASSUMED_PART_ROWS

    def _position_at(self, offset: int) -> RowPosition:
        """Return the position that the scrollbar's estimate puts at a row offset."""
        for index in range(self.text.count):
            rows = self._part_rows.get(index, _ASSUMED_PART_ROWS)
            if offset < rows:
                sheets = self.text.sheets(index)
                sheet, rest = divmod(offset * sheets, rows)
                return RowPosition(index, sheet, rest * len(self.text.block(index, sheet)) // rows)
            offset -= rows
        return self.text.end_of(self.text.count - 1)

    def _matches(self, sheet: RowPosition) -> list[tuple[RowPosition, int]]:
        """List the matches on a sheet, each as its row and its number within that row."""
        rows = self.text.block(sheet.part, min(sheet.sheet, self.text.sheets(sheet.part) - 1))
        return [
            (sheet._replace(row=number), in_row)
            for number, row in enumerate(rows)
            for in_row in range(row.found)
        ]

    def _show_row(self, position: RowPosition, match_in_row: int) -> None:
        self._match = position
        self._match_in_row = match_in_row
        self._placement = None
        self.cursor = position.part
        self.top = self.text.before(position, self.rows // 3)
        self._repaint()
