"""Lists the labels in force as text, without making an annotation of every one.

Labels with the same pattern and no details differ only in a few fields of their own. So the text that they
share is made once, from one of them.
"""

import json
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from json.encoder import encode_basestring_ascii as quoted
from typing import Any, NamedTuple, TypeVar

from atlabel.model.annotation import Annotation
from atlabel.model.progress import advance
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.selection import Selection

T = TypeVar("T")

# These are in the order in which an annotation has them.
_OWN_FIELDS = ("seconds", "id", "trajectory", "supersedes", "revision", "created_at")
_OWN_COLUMNS = ", ".join(f"a.{name}" for name in _OWN_FIELDS)
_DEFAULTS = {"seconds": 0.0, "supersedes": None, "revision": 1, "created_at": None}
_HAS_DEFAULTS = "a.seconds = 0 AND a.supersedes IS NULL AND a.revision = 1 AND a.created_at = ''"
# The text of many more would be too large for the allocator to reuse its memory.
_LABELS_AT_A_TIME = 100
_MOST_PATTERNS_KEPT = 10_000
# No label holds this, so it can mark the places of the own fields in a label's JSON.
_GAP = uuid.uuid4().hex


class LabelFilter(NamedTuple):
    """Which labels in force to list."""

    selection: Selection
    trajectory: str | None = None
    annotator: str | None = None
    kind: str | None = None


class _SharedJson:
    """The JSON of the labels that say the same as one example, cut where they differ."""

    def __init__(self, example: Annotation) -> None:
        self._fields = example.model_dump() | _DEFAULTS

    @cached_property
    def around_own_fields(self) -> list[str]:
        return self._around(_OWN_FIELDS)

    @cached_property
    def around_ids(self) -> list[str]:
        """The text around the two ids of a label whose other own fields have their defaults."""
        return self._around(("id", "trajectory"))

    def _around(self, names: Iterable[str]) -> list[str]:
        fields = self._fields | dict.fromkeys(names, _GAP)
        return json.dumps(fields, allow_nan=False).split(f'"{_GAP}"')


def as_json(db: Database, wanted: LabelFilter) -> Iterator[list[str]]:
    """Yield lists of labels, each as `json.dumps` would write its `model_dump()`."""
    for prepared, rows in _with_shared(db, wanted, _SharedJson):
        seqs = [seq for _, _, _, seq in rows if seq is not None]
        own_fields = annotations.columns_at(db, _OWN_COLUMNS, seqs)
        texts = []
        for says, id_, trajectory, seq in rows:
            if seq is None:
                start, middle, end = prepared[says].around_ids
                # A trajectory's id is hexadecimal, so it needs no escapes.
                texts.append(f'{start}{quoted(id_)}{middle}"{trajectory}"{end}')
            else:
                texts.append(_filled(prepared[says].around_own_fields, next(own_fields)))
        yield texts


def described(
    db: Database, wanted: LabelFilter, describe: Callable[[Annotation], T]
) -> Iterator[list[tuple[str, T]]]:
    """Yield lists of labels, each as the id of its trajectory and a description.

    `describe` must not depend on a label's id, trajectory, seconds or place in the history.
    """
    for prepared, rows in _with_shared(db, wanted, describe):
        yield [(trajectory, prepared[says]) for says, _, trajectory, _ in rows]


def _filled(part: list[str], own_fields: Sequence[Any]) -> str:
    seconds, id_, trajectory, supersedes, revision, time = own_fields
    return (
        f"{part[0]}{seconds!r}{part[1]}{quoted(id_)}{part[2]}{quoted(trajectory)}"
        f"{part[3]}{'null' if supersedes is None else quoted(supersedes)}{part[4]}{revision}"
        f"{part[5]}{quoted(time) if time else 'null'}{part[6]}"
    )


def _with_shared(
    db: Database, wanted: LabelFilter, prepare: Callable[[Annotation], T]
) -> Iterator[tuple[dict[int, T], list[Any]]]:
    """Yield batches of rows, each with what `prepare` makes of one label for each thing they say.

    A row has a number for what the label says, the label's id and its trajectory's. Last comes its
    sequence number, or None if its other own fields have their defaults, as an imported label's do.
    Those fields are not read, because most of the time goes into handing columns to Python.
    """
    # A label with details shares nothing, so it gets a number of its own, below zero.
    number = "CASE WHEN a.details = '{}' THEN o.pattern ELSE -a.seq END"
    columns = f"{number}, a.id, a.trajectory, CASE WHEN {_HAS_DEFAULTS} THEN NULL ELSE a.seq END"
    prepared: dict[int, T] = {}
    query = annotations.query_in_force(db, columns, *wanted)
    for done, rows in enumerate(db.row_batches(*query, _LABELS_AT_A_TIME)):
        advance("Reading labels", done * _LABELS_AT_A_TIME)
        if len(prepared) > _MOST_PATTERNS_KEPT:
            prepared.clear()
        for says, id_, _, _ in rows:
            if says not in prepared and (example := annotations.get(db, id_)):
                prepared[says] = prepare(example)
        yield prepared, rows
