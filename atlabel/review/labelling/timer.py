"""Measures the time that a person actively spends on one trajectory."""

from collections.abc import Callable

LONGEST_PAUSE_SECONDS = 90


class ActiveTimer:
    """Adds up the gaps between a person's actions. A long pause counts as a short one."""

    def __init__(self, clock: Callable[[], float], seconds: float = 0.0) -> None:
        self.seconds = seconds
        self._clock = clock
        self._last_action = clock()

    def tick(self) -> None:
        """Count the time since the last action."""
        now = self._clock()
        self.seconds += min(now - self._last_action, LONGEST_PAUSE_SECONDS)
        self._last_action = now
