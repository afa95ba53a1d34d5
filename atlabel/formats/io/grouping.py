"""Gathers values by key without holding them all in memory, as the spans of many traces need."""

import pickle
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import TypeVar

from atlabel.formats.io.limits import UnreadableError

T = TypeVar("T")

_HELD_IN_MEMORY = 1 << 20


def grouped(pairs: Iterable[tuple[str, T]]) -> Iterator[tuple[str, list[T]]]:
    """Yield each key with its values. Both come in the order in which they first occurred.

    The values wait in a temporary file, each with the place of the one before it under its key.
    Only the keys stay in memory.
    """
    last_places: dict[str, int] = {}
    with SpooledTemporaryFile(_HELD_IN_MEMORY) as file:
        end = 0
        for key, value in pairs:
            entry = pickle.dumps((last_places.get(key), value))
            last_places[key] = end
            try:
                end += file.write(entry)
            except OSError as error:
                raise UnreadableError(
                    f"its temporary copy cannot be written ({error.strerror}). Make room, or set "
                    "TMPDIR to another folder"
                ) from error
        for key, last_place in last_places.items():
            values = []
            place: int | None = last_place
            while place is not None:
                file.seek(place)
                place, value = pickle.load(file)
                values.append(value)
            yield key, values[::-1]
