"""Drive the app as a terminal does: with bursts of keys that do not wait for the screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from textual._xterm_parser import XTermParser

from atlabel.services import labelling
from atlabel.tui.app import Workbench
from tests.waiting import PATIENCE_SECONDS


def key_event(key):
    """Return the event for a character, as the terminal's parser makes it, or for a key's name."""
    if len(key) > 1:
        return events.Key(key, None)
    (event,) = XTermParser().feed(key)
    return event


class Keyboard:
    """Calling it types keys ahead, waits until the app is at rest, and returns what is shown."""

    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    async def __call__(self, *keys, wait=True):
        return await self.send(map(key_event, keys), wait=wait)

    async def raw(self, text):
        """Send what a terminal would write in one read, escape sequences included."""
        return await self.send(XTermParser().feed(text))

    async def click(self, words, *, times=1):
        """Click on the last place where these words are shown."""
        rows = (await self()).split("\n")
        assert any(words in row for row in rows), "\n".join(rows)
        y = max(number for number, row in enumerate(rows) if words in row)
        at = f"{rows[y].rindex(words) + 1};{y + 1}"
        return await self.raw(f"\x1b[<0;{at}M\x1b[<0;{at}m" * times)

    def point_at(self, title):
        """Move the highlight of the screen's menu to the item with this title."""
        menu = self.app.screen.menu
        menu.highlighted = next(index for index, item in menu.items.items() if item.title == title)

    async def choose(self, title):
        self.point_at(title)
        return await self("enter")

    async def send(self, sent, *, wait=True):
        for event in sent:
            self.app.post_message(event)
        # The first pass lets the keys act, and the others let the layout and the footer follow.
        for _ in range(3):
            await self._rest(wait)
            if self.app.return_code is not None:
                return ""
            self.app.screen._on_timer_update()
        await self._rest(wait_for_workers=False)
        if self.app.return_code is not None:
            return ""
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def until(self, words):
        """Return the screen once it shows the words, without waiting for background work."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while words not in (shown := await self(wait=False)):
            assert time.monotonic() < deadline, f"{words!r} never appeared in:\n{shown}"
            await asyncio.sleep(0.02)
        return shown

    async def _rest(self, wait_for_workers):
        await asyncio.sleep(0)
        while self.app.return_code is None:
            is_working = any(not worker.is_finished for worker in self.app.workers)
            is_painting = getattr(self.app.screen, "has_paint_waiting", False)
            is_busy = is_painting or (wait_for_workers and is_working)
            if self.app.input_queue.is_idle and not is_busy:
                return
            await asyncio.sleep(0.002)


@asynccontextmanager
async def running(app, size=(80, 24)):
    """Run an app without a terminal, and yield its keyboard."""
    # From Python 3.12 on, Textual starts tasks eagerly in a terminal, but not under its pilot.
    asyncio.get_running_loop().set_task_factory(getattr(asyncio, "eager_task_factory", None))
    async with app.run_test(size=size) as pilot:
        yield Keyboard(pilot)


def opened(project, session=None, size=(80, 24), **options):
    app = Workbench(project, session or labelling.open_session(project.context), **options)
    return running(app, size)


def type_into_commands(monkeypatch, keys):
    """Make the app that a command opens run without a terminal, take these keys, and quit."""

    async def type_and_quit(pilot):
        await pilot.press(*keys)
        while not pilot.app.input_queue.is_idle:
            await pilot.pause()
        pilot.app.exit()

    def run_app(*arguments, **options):
        app = Workbench(*arguments, **options)
        app.run(headless=True, auto_pilot=type_and_quit)
        assert not app.return_code

    monkeypatch.setattr("atlabel.tui.app.run_app", run_app)
    for command in ("label", "adjudicate"):
        monkeypatch.setattr(f"atlabel.cli.commands.{command}.require_terminal", lambda _: None)


def mine(project):
    """Return the labels that the app saved, in the order of the queue."""
    return sorted(project.labels(annotator="ana"), key=lambda label: label.trajectory)
