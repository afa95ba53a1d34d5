"""Defines a writer, in two halves, so that other processes can do most of the work."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import IO, Any, NamedTuple

from atlabel.formats.writers.export_item import Contents, ExportItem

Encode = Callable[[ExportItem], Any]
"""A function that turns one item into plain data, such as the bytes of its line."""
Add = Callable[[Any], object]
"""A function that puts the next encoded item into a file."""
Writing = Iterator[Add]


class Writer(NamedTuple):
    """How one format is written."""

    encoder: Callable[[Contents], Encode]
    """Gives the function that encodes items. It may be used in any process, in any order."""
    open: Callable[[IO[bytes], Contents], AbstractContextManager[Add]]
    """Starts a file, gives the function that adds to it, and completes the file on leaving."""
