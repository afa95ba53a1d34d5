"""One row of a rating file, whatever the file was."""

import json
from typing import NamedTuple, TypeAlias

Cell: TypeAlias = str | tuple[str, ...]


class RatingRow(NamedTuple):
    where: str
    cells: dict[str, Cell]
    about: dict[str, str]
    """What the format itself says is no label, such as a task's data or a text box."""

    def cell(self, column: str) -> Cell:
        return self.cells.get(column) or self.about.get(column, "")


def text_of(value: object) -> str:
    """A JSON value as a table would hold it."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def cell_of(value: object) -> Cell:
    if not isinstance(value, list):
        return text_of(value)
    texts = tuple(text for text in map(text_of, value) if text)
    return texts if len(texts) > 1 else "".join(texts)
