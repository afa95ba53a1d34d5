"""A row of buttons that run the screen's actions, for people who work with the mouse."""

from collections.abc import Mapping

from rich.cells import cell_len
from rich.text import Text
from textual import events

from atlabel.tui.widgets.text_lines import TextLines

_NOT_TWICE = ("skip", "undo", "mark", "flag")
"""The actions on which a double click counts once, since the second would act unseen."""


class ButtonRow(TextLines):
    """Shows as many buttons as fit. `titles` maps the name of each action to its button's text."""

    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__(id="button-row")
        self._titles = titles
        self._columns: dict[str, range] = {}
        self.styles.height = 1

    def on_resize(self) -> None:
        line = Text(" ")
        self._columns = {}
        fitting = self._fitting_actions()
        for action, title in self._titles.items():
            if action in fitting:
                start = line.cell_len
                self._columns[action] = range(start - 1, start + cell_len(title) + 1)
                line.append(title, "bold underline blue").append("  ")
        line.rstrip()
        self.show([line])

    def _fitting_actions(self) -> set[str]:
        """Choose the buttons. The palette's comes first, since it leads to all that are left out."""
        room = self.size.width - 1
        fitting = set()
        for action in sorted(self._titles, key=lambda action: action != "palette"):
            if (width := cell_len(self._titles[action])) <= room:
                fitting.add(action)
                room -= width + 2
        return fitting

    async def on_click(self, event: events.Click) -> None:
        bound = {active.binding.id: active for active in self.screen.active_bindings.values()}
        for action, columns in self._columns.items():
            is_repeat = event.chain > 1 and action in _NOT_TWICE
            if event.x in columns and action in bound and not is_repeat:
                active = bound[action]
                self.screen.call_later(self.app.run_action, active.binding.action, active.node)
