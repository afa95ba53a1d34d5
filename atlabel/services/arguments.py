"""Checks and parses text, paths, lists and mappings in the ways that people write them.

This module does not import pydantic, so the quickest commands can use it too.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T", bound=str | Path)


def check_text(value: object) -> str:
    """Return text that can be stored. Anything else raises `ValueError`."""
    if not isinstance(value, str):
        raise ValueError(f"must be text, not {type(value).__name__}")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ValueError("must be valid UTF-8 text") from None
    return value


def check_path(value: object) -> str | Path:
    """Return a path with a leading `~` expanded. Anything that is no path raises `ValueError`.

    Text stays text, because "-" and a final slash can mean something.
    """
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"must be a path, not {type(value).__name__}")
    path = value if isinstance(value, str) else Path(value)
    if path == "":
        raise ValueError("must not be empty")
    if "\0" in str(path):
        raise ValueError("must not contain a NUL character")
    try:
        Path(path).expanduser()
    except RuntimeError:
        raise ValueError(
            f'must not start with the home of an unknown user, as "{path}" does'
        ) from None
    return os.path.expanduser(path) if isinstance(path, str) else path.expanduser()  # noqa: PTH111


def several(given: T | Iterable[T]) -> list[T]:
    """Return a list. A single name or path becomes a list of one, not a list of its letters."""
    return [given] if isinstance(given, str | Path) else list(given)


def names(given: str | Iterable[str]) -> list[str]:
    """Return a list of names, which may also be given with commas between them."""
    return [name.strip() for text in several(given) for name in text.split(",") if name.strip()]


def split_pair(text: str) -> tuple[str, str]:
    """Split text of the form NAME=VALUE. Anything else raises `ValueError`."""
    name, equals, value = text.partition("=")
    if not name.strip() or not equals:
        raise ValueError(f'must be written as NAME=VALUE, not "{text}"')
    return name.strip(), value.strip()


def pairs(texts: Iterable[str]) -> dict[str, str]:
    """Turn texts of the form NAME=VALUE into a dictionary. A name may have only one value."""
    found: dict[str, str] = {}
    for text in texts:
        name, value = split_pair(text)
        if found.setdefault(name, value) != value:
            raise ValueError(f"gives {name} twice")
    return found
