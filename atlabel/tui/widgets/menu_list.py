"""A menu of things to do, in sections."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from rich.cells import cell_len
from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from atlabel.model.roles import Role, includes
from atlabel.model.text.hidden_text import reveal_line

_WIDEST_TITLE = 60


class MenuItem(NamedTuple):
    """One line of a menu, and what choosing it does."""

    title: str
    detail: str
    run: Callable[[], object]
    open_to: Role = "owner"
    """The lowest role that is offered it, in a menu that goes through `offered_to`."""


def offered_to(role: Role, sections: Mapping[str, Sequence[MenuItem]]) -> dict[str, list[MenuItem]]:
    """Return the items that a role is offered, without the sections that are left empty."""
    kept = {
        name: [item for item in items if includes(role, item.open_to)]
        for name, items in sections.items()
    }
    return {name: items for name, items in kept.items() if items}


class MenuList(OptionList, inherit_bindings=False):
    """Textual's `OptionList`. The screen's bindings drive it, so that users can remap them."""

    def __init__(self, *, details: Literal["left", "right", "hidden"] = "left") -> None:
        """`details` says how the items' details are aligned, or that they are not shown."""
        super().__init__(markup=False, compact=True)
        self._details = details
        self.items: dict[int, MenuItem] = {}
        """The items by their index in the list, which also counts the section headings."""

    def show(self, sections: Mapping[str, Sequence[MenuItem]]) -> None:
        """Replace the items. A section whose name is empty gets no heading."""
        highlighted = self.highlighted
        titles = [reveal_line(item.title) for items in sections.values() for item in items]
        width = min(max(map(cell_len, titles), default=0), _WIDEST_TITLE)
        details = [item.detail for items in sections.values() for item in items]
        detail_width = max(map(len, details), default=0)
        self.items = {}
        options = []
        for name, items in sections.items():
            if name:
                options.append(Option(Content.styled(name, "bold $text-primary"), disabled=True))
            for item in items:
                self.items[len(options)] = item
                line = Content(f"  {reveal_line(item.title)}")
                if self._details != "hidden" and item.detail:
                    gap = " " * (2 + max(0, width + 2 - line.cell_length))
                    if self._details == "right":
                        gap += " " * (detail_width - len(item.detail))
                    line = Content.assemble(line, gap, (reveal_line(item.detail), "dim"))
                options.append(Option(line))
        self.set_options(options)
        self.highlighted = (
            highlighted if highlighted in self.items else min(self.items, default=None)
        )

    def move_by(self, places: int) -> None:
        """Move the highlight over some items, and stop at either end."""
        indexes = list(self.items)
        if self.highlighted in self.items:
            position = indexes.index(self.highlighted) + places
            self.highlighted = indexes[max(0, min(position, len(indexes) - 1))]
            if position <= 0:
                self.scroll_home(animate=False)
