"""Carries keys from one browser tab to its app, and the screen back, until either side ends."""

import asyncio
import json
import time
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum

from aiohttp import WSMsgType, web
from pydantic import ValidationError

from atlabel.web import packets
from atlabel.web.access import Visitor
from atlabel.web.browser_messages import BROWSER_MESSAGE, BrowserMessage, TerminalSize
from atlabel.web.downloads import Downloads
from atlabel.web.launcher import SessionLauncher
from atlabel.web.limits import SECONDS_TO_STOP, InputThrottle

_SECONDS_TO_SAY_GOODBYE = 2


class Ending(Enum):
    """Why a session ended. The value is the socket's close code, which `page.js` acts on."""

    QUIT = 1000
    DISCONNECTED = 1001
    BAD_MESSAGE = 1008
    FAILED = 1011
    UNINVITED = 4001
    IDLE = 4002
    REPLACED = 4003


class BrowserSession:
    """One browser tab, and the process that runs the app for it."""

    def __init__(self, visitor: Visitor, tab: str | None) -> None:
        self.visitor = visitor
        self.tab = tab
        self.downloads = Downloads(self._tell_app)
        self.has_stopped = asyncio.Event()
        self._last_used = time.monotonic()
        self._ending: asyncio.Future[Ending] = asyncio.get_running_loop().create_future()
        self._to_app: asyncio.StreamWriter | None = None

    @property
    def idle_seconds(self) -> float:
        """The time since the person last typed, used the mouse or downloaded."""
        return time.monotonic() - self._last_used

    def end(self, ending: Ending) -> None:
        """Ask the session to end. Only the first reason counts."""
        if not self._ending.done():
            self._ending.set_result(ending)

    async def run(
        self, browser: web.WebSocketResponse, launcher: SessionLauncher, size: TerminalSize
    ) -> Ending:
        """Run the app, and return when its process has ended."""
        from_app, to_app = await launcher.launch(self.visitor.invitation, size)
        self._to_app = to_app
        tasks = [
            asyncio.create_task(self._relay_input(browser, to_app)),
            asyncio.create_task(self._relay_output(from_app, browser)),
        ]
        try:
            ending = await self._ending
        finally:
            self._to_app = None
            self.downloads.close()
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            # The app takes the end of its input as the signal to store what it holds and quit.
            with suppress(OSError):
                to_app.write_eof()
        await asyncio.gather(_say_goodbye(browser, ending), _wait_for_exit(from_app))
        to_app.close()
        return ending

    async def _relay_input(
        self, browser: web.WebSocketResponse, to_app: asyncio.StreamWriter
    ) -> None:
        throttle = InputThrottle()
        try:
            async for message in browser:
                if message.type == WSMsgType.ERROR:
                    break
                await throttle.wait_for_turn(len(message.data))
                await self._pass_on(BROWSER_MESSAGE.validate_json(message.data), browser, to_app)
        except ValidationError:
            self.end(Ending.BAD_MESSAGE)
        except ConnectionError:
            # If it is the app that has gone, the other direction finds out why.
            await asyncio.sleep(_SECONDS_TO_SAY_GOODBYE)
        finally:
            self.end(Ending.DISCONNECTED)

    async def _pass_on(
        self, message: BrowserMessage, browser: web.WebSocketResponse, to_app: asyncio.StreamWriter
    ) -> None:
        match message:
            case ("stdin", str(keys)) if keys:
                self._last_used = time.monotonic()
                to_app.write(packets.encode(packets.TERMINAL, keys.encode()))
            case ("resize", TerminalSize() as size):
                to_app.write(packets.encode_control({"type": "resize"} | size.model_dump()))
            case ("ping", value):
                await browser.send_json(["pong", value])
            case (focus_change,):
                to_app.write(packets.encode_control({"type": focus_change}))
        await to_app.drain()

    async def _relay_output(
        self, from_app: asyncio.StreamReader, browser: web.WebSocketResponse
    ) -> None:
        try:
            while packet := await packets.read(from_app):
                kind, payload = packet
                if kind == packets.TERMINAL:
                    await browser.send_bytes(payload)
                elif kind == packets.FILE_CHUNK:
                    self._last_used = time.monotonic()
                    self.downloads.receive(payload)
                else:
                    await self._act_on(json.loads(payload), browser)
        except ConnectionError:
            self.end(Ending.DISCONNECTED)
        finally:
            self.end(Ending.FAILED)

    async def _act_on(self, message: Mapping[str, object], browser: web.WebSocketResponse) -> None:
        if message["type"] == "finished":
            self.end(Ending.QUIT)
        elif message["type"] == "deliver_file_start":
            await browser.send_json(["deliver_file_start", self.downloads.offer(message)])

    def _tell_app(self, message: Mapping[str, object]) -> None:
        if self._to_app is not None:
            self._to_app.write(packets.encode_control(message))


async def _say_goodbye(browser: web.WebSocketResponse, ending: Ending) -> None:
    with suppress(TimeoutError, ConnectionError):
        async with asyncio.timeout(_SECONDS_TO_SAY_GOODBYE):
            await browser.close(code=ending.value)


async def _wait_for_exit(from_app: asyncio.StreamReader) -> None:
    """Read until the process closes its socket, so that it is never stuck in a write."""
    with suppress(TimeoutError, ConnectionError):
        async with asyncio.timeout(SECONDS_TO_STOP + 1):
            while await from_app.read(1 << 16):
                pass
