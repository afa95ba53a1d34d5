"""Textual's command palette, offering the present screen's actions and all that home offers."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, cast

from textual.command import CommandList, CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from atlabel.model.text.hidden_text import reveal_line
from atlabel.tui.keys import ACTIONS
from atlabel.tui.screens.base import BaseScreen
from atlabel.tui.search_score import search_score


class PaletteEntry(NamedTuple):
    """One line of the palette."""

    title: str
    detail: str
    run: Callable[[], object]

    def content(self) -> Content:
        """Return the line as `Content`, because the palette would parse a string as markup."""
        return Content.assemble(reveal_line(self.title), (f"  {reveal_line(self.detail)}", "dim"))


class ScreenCommands(Provider):
    """Gives the palette its entries."""

    async def startup(self) -> None:
        from atlabel.tui.home_menu import home_sections

        screen = cast(BaseScreen, self.screen)
        app = screen.workbench
        bound = {active.binding.id: active for active in screen.active_bindings.values()}
        self._entries = []
        for name, action in ACTIONS.items():
            if name in bound and name != "palette" and app.user_keys.offers(name):
                run = partial(app.run_action, bound[name].binding.action, bound[name].node)
                keys = " ".join(app.user_keys.keys(name))
                self._entries.append(PaletteEntry(action.meaning, keys, run))
        with screen.showing_errors():
            for items in home_sections(screen).values():
                for item in items:
                    run_item = partial(screen.run_safely, item.run)
                    self._entries.append(PaletteEntry(item.title, item.detail, run_item))

    async def discover(self) -> Hits:
        for entry in self._entries:
            yield DiscoveryHit(entry.content(), entry.run, text=reveal_line(entry.title))

    async def search(self, query: str) -> Hits:
        for entry in self._entries:
            if score := search_score(query, entry.title, entry.detail):
                yield Hit(score, entry.content(), entry.run, text=reveal_line(entry.title))


class Palette(CommandPalette):
    """The command palette, made safe for keys that are typed ahead."""

    def __init__(self) -> None:
        super().__init__(providers=[ScreenCommands], placeholder="Find a command…")

    @property
    def is_searching(self) -> bool:
        """Whether the list does not match the typed text yet."""
        return any(worker.node is self and not worker.is_finished for worker in self.workers)

    def _action_command_list(self, action: str) -> None:
        # An OptionList raises KeyError on a page key while it has no size. The palette's has none
        # until the first layout after its matches arrive, nor ever in a very small terminal.
        if action.startswith("page_") and not self.query_one(CommandList).scrollable_content_region:
            return
        super()._action_command_list(action)
