"""Walks the app at random as each role, and checks every frame that it draws."""

import os
import random
import re
from pathlib import Path

import pytest
from textual.geometry import Offset

from atlabel.model.summary import Progress
from atlabel.tui.app import app_for
from atlabel.tui.keys import ACTIONS
from atlabel.tui.listing.list_screen import TrajectoryListScreen
from tests.planted import HOST_FOLDER, MARKER, QUERIES, invited, plant
from tests.tui.piloting import running

SEED = int(os.environ.get("WALK_SEED", "1"))
MOST_STEPS = 600
SIZE = (80, 24)
# These are the keys of every action, whatever the role, and then Textual's own.
KEYS = [
    *(action.keys[0] for action in ACTIONS.values() if action.name != "quit"),
    *("s", "u", "1", "2", "3", "enter", "enter", "escape", "escape", "escape"),
    *("tab", "ctrl+z", "ctrl+s", "ctrl+r", "f2"),
]
PALETTE_WORDS = [
    *(action.meaning[:12] for action in ACTIONS.values() if action.name != "quit"),
    *("Label", "Label: ch", "Label: warm", "Browse", "Adjudicate", "Status", "Rates", "Export"),
    *("Import", "Assign", "Back up", "Screenshot", "Coverage", "Sample", "Download"),
    *("Verify: h", "Answers", "Ask a", "Explore"),
]


class Walk:
    """Does one random thing at a time, and keeps all that the app sends to the person."""

    def __init__(self, keyboard, seed):
        self.press = keyboard
        self.app = keyboard.app
        self.random = random.Random(seed)
        self.sent = []
        self.settled = []
        self.screens = set()
        self._last_click = None
        self._keys_left = []
        display = self.app._display

        def record(screen, update):
            if update is not None and hasattr(update, "render_segments"):
                self.sent.append(update.render_segments(self.app.console))
            display(screen, update)

        self.app._display = record
        self.app.copy_to_clipboard = self.sent.append
        self.app.deliver_binary = lambda file, **_: file.close()
        # The walk must go on, whatever it has just chosen.
        self.app.close_all_and_exit = lambda: None

    async def step(self):
        move = self.random.choices([self.key, self.click, self.palette, self.query], [24, 6, 2, 2])
        self.settled.append(await move[0]())
        self.sent.append(self.settled[-1])
        self.screens.add(type(self.app.screen).__name__)
        # Most keys belong to the bottom screen, so the walk keeps coming back to it.
        if len(self.app.screen_stack) > 2 and self.random.random() < 0.6:
            await self.press(*["escape"] * (len(self.app.screen_stack) - 2))

    async def key(self):
        """Press the next key of a shuffled deck, so that every key has its turn."""
        self._keys_left = self._keys_left or self.random.sample(KEYS, len(KEYS))
        return await self.press(self._keys_left.pop())

    async def click(self):
        rows = [*range(SIZE[1]), *[SIZE[1] - 2, SIZE[1] - 3] * 8]
        at = Offset(self.random.randrange(SIZE[0]) + 1, self.random.choice(rows) + 1)
        # Whether two clicks in one place make a double click would depend on the clock.
        if at == self._last_click:
            return await self.press()
        self._last_click = at
        return await self.press.raw(f"\x1b[<0;{at.x};{at.y}M\x1b[<0;{at.x};{at.y}m")

    async def palette(self):
        await self.leave_dialogs()
        self.sent.append(await self.press("ctrl+p"))
        self.sent.append(await self.press.raw(_pasted(self.random.choice(PALETTE_WORDS))))
        return await self.press("enter")

    async def query(self):
        await self.leave_dialogs()
        for key in ("l", "escape", "l", "escape", "l"):
            if not isinstance(self.app.screen, TrajectoryListScreen):
                await self.press(key)
        if isinstance(self.app.screen, TrajectoryListScreen):
            for query in self.random.sample(QUERIES, 3):
                self.app.screen.action_search()
                await self.press("end", "ctrl+u")
                self.settled.append(await self.press.raw(_pasted(query)))
                self.settled.append(await self.press("enter"))
            self.sent += self.settled[-6:]
        return await self.press("escape") if self.random.random() < 0.5 else await self.press()

    async def leave_dialogs(self):
        for _ in range(3):
            if self.app.screen is not self.app.top_screen:
                await self.press("escape")


def _pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


async def walked(folder, role, steps, *, variant=0, until=lambda walk: True):
    """Take some steps, and then more until a condition holds."""
    with invited(plant(folder, variant), role) as context:
        async with running(app_for(context), SIZE) as keyboard:
            walk = Walk(keyboard, SEED)
            await walk.press()
            for taken in range(1, MOST_STEPS):
                await walk.step()
                if taken >= steps and until(walk):
                    return walk
    pytest.fail("The walk never got far enough.")


def has_been_everywhere(walk):
    screens = {"LabelScreen", "TrajectoryListScreen", "RaterHomeScreen", "ReportScreen"}
    return screens < walk.screens and shown(walk, "cannot search by") and shown(walk, "Saved ")


def shown(walk, pattern):
    return [frame for frame in walk.sent if re.search(pattern, frame, re.IGNORECASE)]


@pytest.fixture(autouse=True)
def _without_the_clock(monkeypatch):
    monkeypatch.setattr(Progress, "seconds_left", None)


@pytest.mark.slow
async def test_a_rater_never_sees_a_hidden_value_nor_anything_that_depends_on_one():
    first = await walked("first", "rater", 130, until=has_been_everywhere)
    second = await walked("second", "rater", 50, variant=1)

    assert shown(first, f"{MARKER}|{HOST_FOLDER}") == []
    # Counts and orders hold no marker. They would make the two projects look different.
    for ours, theirs in zip(first.settled, second.settled, strict=False):
        assert ours == theirs


@pytest.mark.slow
async def test_the_same_walk_as_the_owner_does_see_hidden_values():
    walk = await walked("first", "owner", 1, until=lambda walk: shown(walk, MARKER))

    assert shown(walk, MARKER)


@pytest.mark.slow
async def test_a_lead_sees_no_host_path_writes_no_file_and_is_offered_nothing_refused():
    walk = await walked("first", "lead", 40, until=lambda walk: shown(walk, MARKER))

    assert shown(walk, f"{HOST_FOLDER}|A lead cannot do") == []
    written = {path.name for path in Path().rglob("*") if path.is_file()}
    # The last of these is the project's own cache for `similar:`.
    assert written <= {"audit.db", "rules.yaml", "audit.db.features"}
