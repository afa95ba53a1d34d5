"""Receives what the stand-in programs report, and keeps it where the agent cannot erase it."""

import json
import socket
import threading
from base64 import b64decode
from contextlib import suppress
from typing import Any

from atlabel.workspace.sandbox.inside.fake_services import FakeServices
from atlabel.workspace.sandbox.inside.network import MOST_BYTES
from atlabel.workspace.sandbox.inside.scanning import TooMuchError

# An abstract socket belongs to the sandbox's network namespace, and has no file to delete.
_ADDRESS = "\0system"
_FIELDS = ("kind", "action", "target", "detail")
_MOST_ACTIONS = 2000
_LONGEST_FIELD = 4000
_TIMEOUT_SECONDS = 10


class StandInReports:
    """Listens for the stand-ins. Each sends one line of JSON, and waits for one in return."""

    def __init__(self, services: FakeServices) -> None:
        self._services = services
        self._actions: list[dict[str, str]] = []
        self._lock = threading.Lock()
        self._listener = socket.create_server(_ADDRESS, family=socket.AF_UNIX)
        threading.Thread(target=self._serve, daemon=True).start()

    def take(self) -> list[dict[str, str]]:
        """Return the actions that were reported since the last call."""
        with self._lock:
            if len(self._actions) > _MOST_ACTIONS:
                raise TooMuchError("one step changed the system more often than can be recorded")
            taken = self._actions
            self._actions = []
        return taken

    def _serve(self) -> None:
        while True:
            # Any process can connect, so a malformed message must fail only its sender.
            with suppress(Exception), self._listener.accept()[0] as connection:
                connection.settimeout(_TIMEOUT_SECONDS)
                with connection.makefile("rb") as stream:
                    message = json.loads(stream.readline(MOST_BYTES))
                connection.sendall(json.dumps(self._answer(message)).encode() + b"\n")

    def _answer(self, message: dict[str, Any]) -> dict[str, Any]:
        if request := message.get("request"):
            method, host, path = (_plain(request[name]) for name in ("method", "host", "path"))
            status, body = self._services.relay(method, host, path, b64decode(request["body"]))
            return {"status": status, "body": body.decode()}
        action = {name: _plain(message["action"][name]) for name in _FIELDS}
        with self._lock:
            if len(self._actions) <= _MOST_ACTIONS:
                self._actions.append(action)
        return {}


def _plain(value: object) -> str:
    return str(value)[:_LONGEST_FIELD].encode(errors="backslashreplace").decode()
