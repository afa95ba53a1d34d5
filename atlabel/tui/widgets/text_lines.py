"""A widget that shows a few lines of styled text."""

from collections.abc import Sequence

from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from atlabel.tui.widgets.strip_cache import StripCache


class TextLines(Widget):
    """Shows lines of Rich text, and is as tall as they are.

    Unlike `Static`, it asks for a new layout only when the number of lines changes. That matters
    for the bars that are redrawn after every key.
    """

    ALLOW_SELECT = False

    def __init__(self, *, id: str) -> None:
        super().__init__(id=id)
        self.lines: Sequence[Text] = ()
        self.styles.height = 0
        self._strip_cache = StripCache()
        self._is_prepared = False

    def show(self, lines: Sequence[Text]) -> None:
        """Replace the lines."""
        if len(lines) != len(self.lines):
            self.styles.height = len(lines)
        if lines != self.lines:
            self.lines = lines
            self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual asks at every paint of the screen, but renders lines only if they have changed.
        self._is_prepared = False
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if not self._is_prepared:
            self._is_prepared = True
            self._strip_cache.prepare(self.size.width, self.rich_style)
        line = self.lines[y] if y < len(self.lines) else Text()
        return self._strip_cache.strip(line, self.app.console)
