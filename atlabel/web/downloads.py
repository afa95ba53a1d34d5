"""Streams the files that one session's app offers to its browser."""

import asyncio
import re
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import PurePath
from typing import Any, NamedTuple
from urllib.parse import quote

from aiohttp import web

from atlabel.web.limits import WAITING_DOWNLOADS

_CHUNK_BYTES = 256 * 1024


class _Offer(NamedTuple):
    delivery_key: str
    delivery_name: str | None
    file_name: str


class Downloads:
    """The files that a session has offered. Each can be fetched once, while the session lasts."""

    def __init__(self, tell_app: Callable[[Mapping[str, object]], None]) -> None:
        self._tell_app = tell_app
        self._offers: dict[str, _Offer] = {}
        self._chunks: asyncio.Queue[bytes | None] = asyncio.Queue()
        # A chunk does not say which file it is from, so only one is asked for at a time.
        self._turn = asyncio.Lock()
        self._is_closed = False

    def __contains__(self, key: str) -> bool:
        return key in self._offers

    def offer(self, delivery: Mapping[str, Any]) -> str:
        """Take note of a file that the app wants to deliver, and return the key for its address."""
        key = secrets.token_urlsafe(16)
        file_name = PurePath(delivery["path"]).name
        self._offers[key] = _Offer(delivery["key"], delivery["name"], file_name)
        if len(self._offers) > WAITING_DOWNLOADS:
            del self._offers[next(iter(self._offers))]
        return key

    def receive(self, chunk: bytes) -> None:
        """Take the chunk that was last asked for."""
        self._chunks.put_nowait(chunk)

    def close(self) -> None:
        """Withdraw every offer, and break off the downloads that are under way."""
        self._is_closed = True
        self._offers.clear()
        self._chunks.put_nowait(None)

    async def send(self, key: str, request: web.Request) -> web.StreamResponse:
        """Answer a request with an offered file. It is always saved, and never shown as a page."""
        offer = self._offers.pop(key)
        plain_name = re.sub(r"[^\w.-]", "_", offer.file_name, flags=re.ASCII)
        full_name = quote(offer.file_name, safe="", errors="replace")
        disposition = f"attachment; filename=\"{plain_name}\"; filename*=UTF-8''{full_name}"
        response = web.StreamResponse(headers={"Content-Disposition": disposition})
        response.content_type = "application/octet-stream"
        await response.prepare(request)
        with suppress(ConnectionError):
            while chunk := await self._next_chunk(offer):
                await response.write(chunk)
            if chunk is None and request.transport:
                # Ending the response in the usual way would pass a part off as the whole file.
                request.transport.abort()
        return response

    async def _next_chunk(self, offer: _Offer) -> bytes | None:
        async with self._turn:
            if self._is_closed:
                return None
            self._tell_app(
                {
                    "type": "deliver_chunk_request",
                    "key": offer.delivery_key,
                    "name": offer.delivery_name,
                    "size": _CHUNK_BYTES,
                }
            )
            return await self._chunks.get()
