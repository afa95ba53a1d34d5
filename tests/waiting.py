"""Lets a test wait for a condition, so that none depends on how fast the machine is."""

import asyncio
import time

PATIENCE_SECONDS = 90
_POLL_SECONDS = 0.02


def wait_for(condition):
    """Block until the condition holds."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "The condition never became true."
        time.sleep(_POLL_SECONDS)


async def eventually(condition):
    """Let other tasks run until the condition holds."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "The condition never became true."
        await asyncio.sleep(_POLL_SECONDS)
