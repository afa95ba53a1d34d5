"""Frames what the server and a session's process send each other, as Textual's web driver does.

A packet is one byte for its type, four for its length, and then its payload.
"""

import asyncio
import json
from collections.abc import Mapping

TERMINAL = b"D"
"""Keys on their way to the app, or what the app draws."""
CONTROL = b"M"
"""A JSON object, whose `type` says what it is about."""
FILE_CHUNK = b"F"
"""The next part of a download. An empty one ends the file."""


def encode(kind: bytes, payload: bytes) -> bytes:
    """Return one packet."""
    return kind + len(payload).to_bytes(4, "big") + payload


def encode_control(message: Mapping[str, object]) -> bytes:
    """Return a control packet."""
    return encode(CONTROL, json.dumps(message).encode())


async def read(stream: asyncio.StreamReader) -> tuple[bytes, bytes] | None:
    """Return the type and payload of the next packet, or None if the other side has gone."""
    try:
        header = await stream.readexactly(5)
        return header[:1], await stream.readexactly(int.from_bytes(header[1:], "big"))
    except (asyncio.IncompleteReadError, ConnectionError):
        return None
