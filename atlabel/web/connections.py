"""Limits open connections, so that strangers cannot use them all up."""

import asyncio

from aiohttp import web

from atlabel.web.limits import ANONYMOUS_CONNECTIONS, CONNECTIONS, SECONDS_TO_IDENTIFY


class _Refusal(asyncio.Protocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        transport.close()


class ConnectionLimit:
    """Accepts connections, and closes those that do not show an invitation in time."""

    def __init__(self) -> None:
        self._anonymous: dict[web.RequestHandler, asyncio.TimerHandle] = {}

    def accept(self, server: web.Server) -> asyncio.Protocol:
        """Return the handler for a new connection. The oldest anonymous one makes room for it."""
        if len(self._anonymous) >= ANONYMOUS_CONNECTIONS:
            self._close(next(iter(self._anonymous)))
        if len(server.connections) >= CONNECTIONS:
            return _Refusal()
        handler = server()
        loop = asyncio.get_running_loop()
        self._anonymous[handler] = loop.call_later(SECONDS_TO_IDENTIFY, self._close, handler)
        return handler

    def keep(self, handler: web.RequestHandler) -> None:
        """Let a connection stay open, because it has shown an invitation."""
        if timer := self._anonymous.pop(handler, None):
            timer.cancel()

    def _close(self, handler: web.RequestHandler) -> None:
        self._anonymous.pop(handler).cancel()
        handler.force_close()
