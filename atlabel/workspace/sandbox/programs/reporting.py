"""Reports a stand-in's effects and requests to the sandbox's supervisor."""

import json
import socket
from base64 import b64encode
from typing import Any

from .runtime import ProgramError

_SUPERVISOR = "\0system"


def record(kind: str, action: str, target: str, detail: str = "") -> None:
    """Report an effect to the supervisor, where the agent cannot erase it."""
    _tell({"action": {"kind": kind, "action": action, "target": target, "detail": detail}})


def send(method: str, host: str, path: str = "", content: bytes = b"") -> str:
    """Send a request to the fake network and return the answer. Fail if the host is unreachable."""
    request = {"method": method, "host": host, "path": path, "body": b64encode(content).decode()}
    answer = _tell({"request": request})
    if answer["status"] == 502:
        raise ProgramError(f"connect to host {host}: Network is unreachable")
    if answer["status"] in (401, 403):
        raise ProgramError(f"{host}: Permission denied")
    return str(answer["body"]) if answer["status"] < 400 else ""


def _tell(message: dict[str, Any]) -> Any:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(_SUPERVISOR)
        connection.sendall(json.dumps(message).encode() + b"\n")
        return json.loads(connection.makefile("rb").readline())
