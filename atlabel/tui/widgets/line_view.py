"""The base of the scrolling widgets that draw only the lines in view."""

from collections.abc import Iterable

from rich.cells import cell_len
from rich.style import Style
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

from atlabel.tui.widgets.strip_cache import StripCache, StyledLine

_SIZE_BEFORE_LAYOUT = Size(80, 20)
_SELECTED = Style(reverse=True)


class LineView(ScrollView, can_focus=False):
    """A scroll view with a scrollbar and text selection. A subclass defines `line_in_view`.

    It takes no focus: the screen's bindings drive it, so that users can remap them.
    """

    ALLOW_SELECT = True

    def __init__(self, *, id: str) -> None:
        super().__init__(id=id)
        self._strip_cache = StripCache()

    @property
    def columns(self) -> int:
        """The width that is left for text beside the scrollbar."""
        return (self.size.width or _SIZE_BEFORE_LAYOUT.width) - self.styles.scrollbar_size_vertical

    @property
    def rows(self) -> int:
        """The number of lines in view."""
        return self.size.height or _SIZE_BEFORE_LAYOUT.height

    def line_in_view(self, y: int) -> StyledLine:
        """Return the line that is `y` rows below the top of the widget."""
        raise NotImplementedError

    def set_view(self, top: int, total: int) -> None:
        """Say that line `top` of `total` is the first in view."""
        if total != self.virtual_size.height:
            # Plain assignment would lay the whole screen out again, for nothing: the scrollbar
            # always has its column.
            self.set_reactive(Widget.virtual_size, Size(0, total))
            if self.is_mounted:
                self.vertical_scrollbar.window_virtual_size = total
        self.scroll_target_y = self.scroll_y = top

    def refresh_rows(self, rows: Iterable[int]) -> None:
        """Paint only these rows of the view again, which sends far less to the terminal."""
        width = self.size.width
        if regions := [Region(0, y, width, 1) for y in rows]:
            self.refresh(*regions)

    def clear_selection(self) -> None:
        """Drop the text selection, which belongs to the rows in view and not to their text."""
        if self.is_mounted and self.text_selection is not None:
            self.screen.clear_selection()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        self.clear_selection()
        super().watch_scroll_y(old_value, new_value)

    def render_lines(self, crop: Region) -> list[Strip]:
        """Paint the lines in view.

        Textual's own method works out borders, padding and opacity afresh for every line. This
        widget has none of them, and painting is much quicker without that.
        """
        self._strip_cache.prepare(self.columns, self.rich_style)
        selection = self.text_selection
        line_filters = self.get_line_filters()
        background = self.background_colors[1]
        strips = []
        for y in crop.line_range:
            strip = self._strip_at(y)
            if selection is not None and (span := selection.get_span(y)):
                strip = _with_selection(strip, *span)
            for line_filter in line_filters:
                strip = strip.apply_filter(line_filter, background)
            strips.append(strip.crop_extend(crop.x, crop.right, None))
        return strips

    def render_line(self, y: int) -> Strip:
        """Return a line with the offsets by which Textual finds the character under the mouse."""
        return self._strip_at(y).apply_offsets(0, y)

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        text = "\n".join(self._strip_at(y).text.replace("▌", " ") for y in range(self.rows))
        return "\n".join(line.rstrip() for line in selection.extract(text).split("\n")), "\n"

    def _strip_at(self, y: int) -> Strip:
        return self._strip_cache.strip(self.line_in_view(y), self.app.console)


def _with_selection(strip: Strip, first_character: int, last_character: int) -> Strip:
    """Highlight a span of characters. A last character of -1 stands for the end of the line."""
    text = strip.text
    start = cell_len(text[:first_character])
    end = cell_len(text.rstrip() if last_character == -1 else text[:last_character])
    if end <= start:
        return strip
    selected = strip.crop(start, end).apply_style(_SELECTED)
    return Strip.join([strip.crop(0, start), selected, strip.crop(end)])
