"""Lists the labels in force as text, without making an annotation of every one.

Labels with the same pattern and no details differ only in a few fields of their own. So the text that they
share is made once, from one of them.
"""

import json
import uuid
from collections.abc import Callable, Iterator
from json.encoder import encode_basestring_ascii as quoted
from typing import Any, NamedTuple, TypeVar

from atlabel.model.annotation import Annotation
from atlabel.model.batches import batched
from atlabel.model.progress import advance
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.selection import Selection

T = TypeVar("T")

# These are in the order in which an annotation has them.
_OWN_FIELDS = ("seconds", "id", "trajectory", "supersedes", "revision", "created_at")
_LABELS_AT_A_TIME = 500
_MOST_PATTERNS_KEPT = 10_000
# No label holds this, so it can mark the places of the own fields in a label's JSON.
_GAP = uuid.uuid4().hex


class LabelFilter(NamedTuple):
    """Which labels in force to list."""

    selection: Selection
    trajectory: str | None = None
    annotator: str | None = None
    kind: str | None = None


def as_json(db: Database, wanted: LabelFilter) -> Iterator[list[str]]:
    """Yield lists of labels, each as `json.dumps` would write its `model_dump()`."""
    for batch in _with_shared(db, wanted, _json_around_own_fields):
        yield [
            f"{part[0]}{seconds!r}{part[1]}{quoted(id_)}{part[2]}{quoted(trajectory)}"
            f"{part[3]}{'null' if supersedes is None else quoted(supersedes)}{part[4]}{revision}"
            f"{part[5]}{quoted(time) if time else 'null'}{part[6]}"
            for part, (_, _, seconds, id_, trajectory, supersedes, revision, time) in batch
        ]


def described(
    db: Database, wanted: LabelFilter, describe: Callable[[Annotation], str]
) -> Iterator[list[tuple[str, str]]]:
    """Yield lists of labels, each as the id of its trajectory and a description.

    `describe` must not read a label's id, trajectory, seconds or place in the history.
    """
    for batch in _with_shared(db, wanted, describe):
        yield [(trajectory, text) for text, (_, _, _, _, trajectory, *_) in batch]


def _json_around_own_fields(label: Annotation) -> list[str]:
    fields = label.model_dump() | dict.fromkeys(_OWN_FIELDS, _GAP)
    return json.dumps(fields, allow_nan=False).split(f'"{_GAP}"')


def _with_shared(
    db: Database, wanted: LabelFilter, prepare: Callable[[Annotation], T]
) -> Iterator[Iterator[tuple[T, Any]]]:
    """Pair each label's row with what `prepare` makes of it, or of another that says the same.

    A row has a number for what the label says, its sequence number, and then its own fields.
    """
    # A label with details shares nothing, so it gets a number of its own, below zero.
    says = "CASE WHEN a.details = '{}' THEN o.pattern ELSE -a.seq END"
    columns = ", ".join([says, "a.seq", *(f"a.{name}" for name in _OWN_FIELDS)])
    prepared: dict[int, T] = {}
    batches = batched(annotations.rows_in_force(db, columns, *wanted), _LABELS_AT_A_TIME)
    for number, rows in enumerate(batches):
        advance("Reading labels", number * _LABELS_AT_A_TIME)
        if len(prepared) > _MOST_PATTERNS_KEPT:
            prepared.clear()
        if new := {row[0]: row[1] for row in rows if row[0] not in prepared}:
            examples = annotations.with_seqs(db, list(new.values()))
            prepared.update(zip(new, map(prepare, examples), strict=True))
        yield zip([prepared[row[0]] for row in rows], rows, strict=True)
