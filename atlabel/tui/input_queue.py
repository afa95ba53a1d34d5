"""Hand keys, pastes and clicks to the app one at a time, so that typing ahead is safe.

Textual sends a key to whichever widget has the focus when the key arrives, and the key then
climbs through several message queues before its binding runs. In a burst, every key is therefore
routed before the first has had any effect: `w` opens the note box, but the text behind it goes to
the label screen, where `s` saves a verdict.

This module is the one place that prevents that. It holds each event back until everything that
the previous one set off has finished, so a burst does just what the same keys do when typed
slowly. Screens and widgets need no care of their own, as long as work that changes the meaning
of the next key is done in a handler or with `BaseScreen.run_job`.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

from textual import events
from textual.app import App

from atlabel.tui.palette import Palette
from atlabel.tui.pending_messages import has_messages, has_settled
from atlabel.tui.screens.base import BaseScreen

_ORDERED_EVENTS = (events.Key, events.Paste, events.MouseDown, events.MouseUp)
_INTERRUPT_KEYS = ("escape", "ctrl+c", "ctrl+q")
_WORKER_POLL_SECONDS = 0.002


class InputQueue:
    """The input that has arrived and has not been delivered yet."""

    def __init__(self, app: App[None], deliver: Callable[[events.Event], Awaitable[None]]) -> None:
        self._app = app
        self._deliver = deliver
        self._waiting: deque[events.Event] = deque()

    @property
    def is_idle(self) -> bool:
        """Whether all input has been delivered and dealt with."""
        return not self._waiting and self._has_settled()

    @staticmethod
    def accepts(event: events.Event) -> bool:
        """Say whether an event is fresh input, and not one that is bubbling back up."""
        return isinstance(event, _ORDERED_EVENTS) and not event.is_forwarded

    async def put(self, event: events.Event) -> None:
        """Deliver an event now if the app is ready for it, and otherwise in its turn."""
        self._waiting.append(event)
        if len(self._waiting) == 1:
            await self._deliver_next()

    async def _deliver_next(self) -> None:
        """Try the first waiting event. This always runs as one of the app's own messages."""
        if self._app.return_code is not None:
            # Keys that were typed after the one that quits must not label anything.
            self._waiting.clear()
            return
        delay = 0.0
        if self._has_settled():
            if self._is_waiting_for_a_worker():
                delay = _WORKER_POLL_SECONDS
                self._interrupt_if_asked()
            else:
                await self._deliver(self._waiting.popleft())
        if self._waiting:
            asyncio.get_running_loop().call_later(delay, self._app.call_later, self._deliver_next)

    def _has_settled(self) -> bool:
        """Say whether the active screen is mounted, and no message is on its way through it."""
        return not has_messages(self._app) and has_settled(self._app.screen)

    def _is_waiting_for_a_worker(self) -> bool:
        screen = self._app.screen
        if isinstance(screen, Palette):
            # More text may follow at once, but Enter must wait for the matches of that text.
            event = self._waiting[0]
            is_text = isinstance(event, events.Key) and event.is_printable
            return screen.is_searching and not is_text
        return isinstance(screen, BaseScreen) and screen.holds_input

    def _interrupt_if_asked(self) -> None:
        """Let Escape stop a slow job. The keys before it counted on the job, and are dropped."""
        screen = self._app.screen
        if not (isinstance(screen, BaseScreen) and screen.job_is_slow):
            return
        for position, event in enumerate(self._waiting):
            if isinstance(event, events.Key) and event.key in _INTERRUPT_KEYS:
                for _ in range(position + 1):
                    self._waiting.popleft()
                screen.interrupt_job()
                return
