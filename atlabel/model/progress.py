"""How slow work says how far it has got, and learns that it should stop, whoever is watching."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import NamedTuple, TypeVar

from atlabel.model.errors import AtlabelError

T = TypeVar("T")
_SECONDS_BETWEEN = 0.1


class StoppedError(AtlabelError):
    def __init__(self, message: str = "Stopped. What was saved is intact.") -> None:
        super().__init__(message)


class Stage(NamedTuple):
    doing: str
    done: int = 0
    total: int | None = None

    def __str__(self) -> str:
        if self.total:
            return f"{self.doing}: {min(self.done / self.total, 1):.0%}"
        return f"{self.doing}: {self.done:,}" if self.done else f"{self.doing}…"


class _Watcher(NamedTuple):
    show: Callable[[Stage], object] | None = None
    stop: Callable[[], bool] | None = None


_NOBODY = _Watcher()
_watcher = ContextVar("watcher", default=_NOBODY)


@contextmanager
def watched(
    show: Callable[[Stage], object] | None = None, *, stop: Callable[[], bool] | None = None
) -> Iterator[None]:
    """Work inside reports to `show`, and raises `StoppedError` soon after `stop` says so."""
    token = _watcher.set(_Watcher(show, stop))
    try:
        yield
    finally:
        _watcher.reset(token)


def should_stop() -> bool:
    stop = _watcher.get().stop
    return stop is not None and stop()


def interruption() -> BaseException:
    """Why SQLite gave a statement up. Ctrl-C raises in its progress handler, and is swallowed there."""
    return StoppedError() if should_stop() else KeyboardInterrupt()


def advance(doing: str, done: int = 0, total: int | None = None) -> None:
    if should_stop():
        raise StoppedError
    if show := _watcher.get().show:
        show(Stage(doing, done, total))


def tracked(
    items: Iterable[T], doing: str, total: int | Callable[[], int] | None = None
) -> Iterator[T]:
    """The items, with a report now and then. A quick loop makes none, and asks for no total."""
    due = monotonic() + _SECONDS_BETWEEN
    for done, item in enumerate(items):
        if monotonic() > due and _watcher.get() is not _NOBODY:
            total = total() if callable(total) else total
            advance(doing, done, total)
            due = monotonic() + _SECONDS_BETWEEN
        yield item
