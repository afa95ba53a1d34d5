"""A screen that is painted once for each key.

Textual paints whenever its timer finds something out of date. If a key changes the height of a bar,
that is three paints: one before the request for a layout has arrived, one after the layout, and one
after the widgets have heard of their new sizes. Nobody needs to see the first two.
"""

import asyncio
from time import thread_time

from textual.screen import Screen

from atlabel.tui.pending_messages import has_settled

_LONGEST_WAIT_SECONDS = 0.05
"""A screen that never comes to rest, as under a burst of keys, is painted after this long.

It is processor time, so that a busy machine does not cause more paints.
"""
_BATCH_POLL_SECONDS = 0.002


class SinglePaintScreen(Screen[None]):
    """Holds each paint back until the widgets have dealt with their messages."""

    BLANK = True
    """The widgets cover the screen, so Textual need not work out what it looks like."""

    _painting: asyncio.Task[None] | None = None

    @property
    def has_paint_waiting(self) -> bool:
        """Whether a paint is being held back."""
        return self._painting is not None and not self._painting.done()

    def _compositor_refresh(self) -> None:
        if not (self.is_active and self.app._dom_ready):
            # The first paint of all is never held back.
            super()._compositor_refresh()
            return
        # The compositor has noted the regions of these widgets, and keeps them until it paints.
        self._dirty_widgets.clear()
        if not self.has_paint_waiting:
            self._painting = asyncio.create_task(self._paint_when_settled())

    async def _paint_when_settled(self) -> None:
        # From Python 3.12 on, this task starts inside the layout that asked for the paint.
        await asyncio.sleep(0)
        try:
            await self._wait_until_settled()
            # Textual throws away whatever is painted while it batches updates.
            while self._is_shown and self.app._batch_count:
                await asyncio.sleep(_BATCH_POLL_SECONDS)
            if self._is_shown:
                self._compositor.update_widgets(self._dirty_widgets)
                super()._compositor_refresh()
        except Exception as error:
            self.app._handle_exception(error)

    async def _wait_until_settled(self) -> None:
        """Let the widgets handle their messages, and lay them out again as often as they ask."""
        deadline = thread_time() + _LONGEST_WAIT_SECONDS
        while self._is_shown and thread_time() < deadline:
            if has_settled(self):
                if not (self._layout_required or self._dirty_widgets):
                    return
                self._on_timer_update()
            await asyncio.sleep(0)

    @property
    def _is_shown(self) -> bool:
        return self.is_running and self.is_current
