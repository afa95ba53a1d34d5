"""Runs an agent's own program, and holds its HTTP requests until the host answers them."""

import itertools
import os
import queue
import signal
import socket
import threading
from base64 import b64decode
from contextlib import suppress
from typing import Any

from atlabel.workspace.sandbox.inside.fake_services import read_request
from atlabel.workspace.sandbox.inside.network import MOST_BYTES
from atlabel.workspace.sandbox.inside.processes import Processes, memory_file
from atlabel.workspace.sandbox.inside.scanning import compress

_MOST_WAITING = 32
_TIMEOUT_SECONDS = 60


class Gateway:
    """Listens on the sandbox's loopback. Nothing leaves it unless the host asks for it."""

    def __init__(self, processes: Processes) -> None:
        self._processes = processes
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._events: queue.Queue[dict[str, Any]] = queue.Queue()
        self._waiting: dict[int, socket.socket] = {}
        self._room = threading.Semaphore(_MOST_WAITING)
        self._pid: int | None = None
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def launch(
        self, command: list[str], environment: dict[str, str], text: str, seconds: float
    ) -> None:
        """Start the program in the background, with `text` as its input. Its end is an event."""

        def remember(pid: int) -> None:
            self._pid = pid

        def run() -> None:
            with memory_file(text.encode()) as stdin:
                result = self._processes.run(
                    command, environment, seconds, stdin, on_start=remember
                )
            self._pid = None
            self._events.put(result)

        threading.Thread(target=run, daemon=True).start()

    def next_event(self, seconds: float) -> dict[str, Any] | None:
        """Return the next request or the program's result, or None if neither came in time."""
        try:
            return self._events.get(timeout=seconds)
        except queue.Empty:
            return None

    def respond(self, number: int, status: int, media_type: str, body: str) -> None:
        """Answer a request. `body` is in base64."""
        data = b64decode(body)
        head = (
            f"HTTP/1.1 {status} \r\nContent-Type: {media_type}\r\n"
            f"Content-Length: {len(data)}\r\nConnection: close\r\n\r\n"
        )
        with suppress(OSError), self._waiting.pop(number) as connection:
            connection.sendall(head.encode() + data)
        self._room.release()

    def stop(self) -> None:
        """Kill the program. Servers that its commands left in the background go on."""
        if pid := self._pid:
            with suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)

    def _accept(self) -> None:
        for number in itertools.count():
            self._room.acquire()
            try:
                connection = self._listener.accept()[0]
                threading.Thread(target=self._read, args=[number, connection], daemon=True).start()
            except (OSError, RuntimeError):
                self._room.release()

    def _read(self, number: int, connection: socket.socket) -> None:
        connection.settimeout(_TIMEOUT_SECONDS)
        head, body = read_request(connection)
        if not head or len(body) > MOST_BYTES:
            connection.close()
            self._room.release()
            return
        self._waiting[number] = connection
        self._events.put({"number": number, "head": head.decode("latin-1"), "body": compress(body)})
