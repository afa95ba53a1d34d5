"""Arguments as callers give them."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T", bound=str | Path)


def several(given: T | Iterable[T]) -> list[T]:
    """One name or path stands for a list of one, never for its letters."""
    return [given] if isinstance(given, str | Path) else list(given)


def names(given: str | Iterable[str]) -> list[str]:
    """Also with commas between them, as on the command line."""
    return [name.strip() for each in several(given) for name in each.split(",") if name.strip()]
