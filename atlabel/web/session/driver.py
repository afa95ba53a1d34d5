"""Adapts Textual's web driver to a session, whose standard input is a socket to the server."""

import os
import select
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from textual import constants, events
from textual.app import App
from textual.drivers.web_driver import WebDriver
from textual.message import Message

from atlabel.tui.app import Workbench
from atlabel.web import packets
from atlabel.web.limits import SECONDS_TO_STOP

_GREETING = b"__GANGLION__\n"
_SETTLE_POLL_SECONDS = 0.02


class _SleepingReader:
    """Reads the socket without polling, so that an idle session uses no processor time."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection

    def __iter__(self) -> Iterator[bytes]:
        with suppress(ConnectionError):
            while data := self._connection.recv(1 << 16):
                yield data
                # The parser needs one call after a pause, to tell Escape from a longer sequence.
                if not select.select([self._connection], [], [], constants.ESCAPE_DELAY * 2)[0]:
                    yield b""

    def close(self) -> None:
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_RD)


class SessionDriver(WebDriver):
    """A web driver that ends its process when the server hangs up or dies."""

    def __init__(self, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        self._connection = socket.socket(fileno=os.dup(0))
        self._input_reader = _SleepingReader(self._connection)  # type: ignore[assignment]
        self._write = self._send  # type: ignore[assignment]
        # The screen and downloads are written by different threads.
        self._write_lock = threading.Lock()

    def start_application_mode(self) -> None:
        super().start_application_mode()
        # Textual assumes that the page has no focus yet, but ours takes it at once.
        self._app.call_later(self._app.post_message, events.AppFocus())

    def process_message(self, message: Message) -> None:
        # A size can also be typed as an escape sequence, which would avoid the server's limits.
        if not isinstance(message, events.Resize):
            super().process_message(message)

    def write_binary_encoded(self, data: tuple[str | bytes, ...]) -> None:
        _, _, chunk = data
        if isinstance(chunk, str):
            chunk = chunk.encode(errors="backslashreplace")
        self._send(packets.encode(packets.FILE_CHUNK, chunk))

    def run_input_thread(self) -> None:
        super().run_input_thread()
        # The alarm's default action ends the process, even if the app is stuck.
        signal.alarm(SECONDS_TO_STOP)
        if not self.exit_event.is_set():
            self._loop.call_soon_threadsafe(self._app.call_later, self._quit_when_settled)

    def _quit_when_settled(self) -> None:
        """Quit once the keys that have arrived are dealt with, since one may save a label."""
        app = self._app
        assert isinstance(app, Workbench)
        if app.input_queue.is_idle:
            # The screens stay open, so that the person keeps their item of an open queue.
            app.exit()
        else:
            self._loop.call_later(_SETTLE_POLL_SECONDS, app.call_later, self._quit_when_settled)

    def _send(self, data: bytes) -> None:
        # If the server has gone, the input thread notices and ends the session.
        if data != _GREETING:
            with self._write_lock, suppress(ConnectionError):
                self._connection.sendall(data)
