"""The fixed limits of the server, and the classes that keep count for them."""

import asyncio
import time
from collections import OrderedDict

SESSIONS_PER_PERSON = 4
CONNECTIONS = 600
ANONYMOUS_CONNECTIONS = 200
SECONDS_TO_IDENTIFY = 10
FAILED_ATTEMPTS = 20
FAILED_ATTEMPTS_SECONDS = 60
MESSAGE_BYTES = 128 * 1024
INPUT_BYTES_PER_SECOND = 16 * 1024
WAITING_DOWNLOADS = 20
SMALLEST_SCREEN = (20, 8)
LARGEST_SCREEN = (500, 200)
SECONDS_TO_STOP = 8

_REMEMBERED_CLIENTS = 10_000
_SMALLEST_MESSAGE_COST = 64


class FailedAttempts:
    """Counts the wrong links and cookies that each client has lately presented."""

    def __init__(self) -> None:
        self._periods: OrderedDict[str, tuple[float, int]] = OrderedDict()

    def add(self, client: str) -> None:
        """Count one failure."""
        start, count = self._period(client)
        self._periods[client] = (start, count + 1)
        if len(self._periods) > _REMEMBERED_CLIENTS:
            self._periods.popitem(last=False)

    def is_over_limit(self, client: str) -> bool:
        """Say whether a client has to wait before it tries again."""
        return self._period(client)[1] >= FAILED_ATTEMPTS

    def _period(self, client: str) -> tuple[float, int]:
        now = time.monotonic()
        start, count = self._periods.get(client, (now, 0))
        return (start, count) if now - start < FAILED_ATTEMPTS_SECONDS else (now, 0)


class InputThrottle:
    """Slows down a browser that sends more than a person could. No input is dropped."""

    def __init__(self) -> None:
        self._paid_until = 0.0

    async def wait_for_turn(self, size: int) -> None:
        """Wait until a message of this size may be passed on. A second's worth never waits."""
        now = time.monotonic()
        ahead = self._paid_until - now
        cost = max(size, _SMALLEST_MESSAGE_COST) / INPUT_BYTES_PER_SECOND
        self._paid_until = max(now, self._paid_until) + cost
        if ahead > 1:
            await asyncio.sleep(ahead - 1)
