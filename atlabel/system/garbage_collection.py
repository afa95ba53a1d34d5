"""Makes Python look for reference cycles less often, during work that makes many objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def collect_rarely() -> None:
    """Look for cycles less often from now on."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Look for cycles less often until the block ends."""
    usual, *_ = gc.get_threshold()
    collect_rarely()
    try:
        yield
    finally:
        gc.set_threshold(usual)
