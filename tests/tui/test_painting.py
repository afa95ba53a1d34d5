"""What the app sends to the terminal after a key."""

import asyncio
import re

from rich.text import Text

from tests.making import agent, store, trajectory, user
from tests.tui.piloting import opened

MOVE = re.compile(r"\x1b\[(\d+);(\d+)H")


class Terminal:
    """Keeps the characters that the app's paints leave on a screen."""

    def __init__(self, app):
        self.app = app
        self.rows = self.wanted()
        self.paints = []
        app._display = self._paint

    def wanted(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    def _paint(self, screen, update):
        if update is None or self.app._batch_count:
            return
        _, *parts = MOVE.split(update.render_segments(self.app.console))
        self.paints.append({int(row) for row in parts[::3]})
        for row, column, codes in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            y, x, text = int(row) - 1, int(column) - 1, Text.from_ansi(codes.strip("\n")).plain
            self.rows[y] = self.rows[y][:x] + text + self.rows[y][x + len(text) :]

    async def press(self, keyboard, key):
        """Press a key, and return the rows of each paint that follows."""
        self.paints = []
        await keyboard(key)
        return self.paints


async def test_each_key_paints_once_and_leaves_nothing_out_of_date(project, monkeypatch):
    # With coverage on, the usual limit would let an unfinished screen through.
    monkeypatch.setattr("atlabel.tui.screens.single_paint._LONGEST_WAIT_SECONDS", 5)
    steps = [agent(f"Reply {number}") for number in range(12)]
    store(project, *(trajectory(user(f"Request {number}"), *steps) for number in range(3)))
    async with opened(project) as keyboard:
        await keyboard()
        terminal = Terminal(keyboard.app)

        (rows,) = await terminal.press(keyboard, "j")
        assert len(rows) < 8
        for key in "jjjjjjjkku111jsk":
            paints = await terminal.press(keyboard, key)
            assert terminal.rows == terminal.wanted(), key
            assert len(paints) == 1, key


async def test_a_paint_that_falls_due_while_textual_batches_updates_is_not_lost(project, ids):
    async with opened(project) as keyboard:
        await keyboard()
        app, screen = keyboard.app, keyboard.app.screen
        terminal = Terminal(app)

        title = screen.query_one("#title")
        title.show([Text("A new title")])
        # The title would otherwise ask for a second paint, after the batch.
        title._repaint_required = False
        screen._dirty_widgets.add(title)
        screen._on_timer_update()
        assert screen.has_paint_waiting
        with app.batch_update():
            for _ in range(100):
                await asyncio.sleep(0)
        await keyboard()

        assert terminal.rows[0].startswith("A new title")
