"""The command palette: every action of a page, and all that home offers, found by typing.

Textual's own takes keys out of turn, and fails if a page key comes before its list is laid out.
"""

from collections.abc import Sequence
from functools import partial

from textual.fuzzy import FuzzySearch

from atlabel.tui.keys import ACTIONS
from atlabel.tui.screens.home import offers
from atlabel.tui.screens.page import Page
from atlabel.tui.screens.scrolling import Entry, Menu

_MOVES = {"up": "up", "down": "down", "pageup": "page_up", "pagedown": "page_down"}


class Palette(Menu):
    def __init__(self, page: Page) -> None:
        keymap = page.bench.keymap
        actions = [
            Entry(action.meaning, " ".join(keymap.keys(action.name)), handler)
            for action in ACTIONS.values()
            if action.name != "palette" and (handler := page.handler(action.name))
        ]
        self._page, self._all = page, [*actions, *offers(page)]
        super().__init__("Commands", self._all)
        self.ask("Find:", lambda _: self.do_choose()).changed = self._narrow

    def take_key(self, key: str) -> None:
        if key in _MOVES:
            self.perform(_MOVES[key])
        elif key in ("escape", "ctrl+c"):
            self.bench.close_page()
        else:
            super().take_key(key)

    def do_choose(self) -> None:
        self.bench.close_page()
        if self.entries:
            self._page.attempt(self.entries[self.list.cursor].act)

    def _narrow(self, typed: str) -> None:
        words = typed.strip().lower()
        self.offer(_matching(self._all, words) if words else self._all)


def _matching(entries: Sequence[Entry], words: str) -> list[Entry]:
    fuzzy = partial(FuzzySearch().match, words)
    scores = [
        (words in entry.title.lower(), words in entry.detail.lower(), fuzzy(entry.title)[0])
        for entry in entries
    ]
    best_first = sorted(range(len(entries)), key=scores.__getitem__, reverse=True)
    return [entries[place] for place in best_first if any(scores[place])]
