"""Reads and appends to the log of answers. No event in it is ever changed or deleted."""

import json
import uuid
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from atlabel.model.errors import NotFoundError
from atlabel.model.progress import tracked
from atlabel.model.question import Answer, AnswerKind, AskedQuestion
from atlabel.model.timestamps import timestamp
from atlabel.store.database import Database
from atlabel.store.questions import versions
from atlabel.store.selection import EVERYTHING, Selection
from atlabel.store.short_writes import write_in_slices

# These fields have a column of their own. The others share the JSON column `details`.
_PLAIN = (
    "id",
    "question",
    "version",
    "trajectory",
    "annotator",
    "kind",
    "status",
    "value",
    "steps_hash",
    "revision",
    "created_at",
)
_COLUMNS = ", ".join(f"a.{name}" for name in (*_PLAIN, "details"))
_INSERT = (
    f"INSERT OR IGNORE INTO answers ({', '.join(_PLAIN)}, details, misquoted) "
    f"VALUES ({', '.join('?' * (len(_PLAIN) + 2))})"
)

MODEL_SLOTS = "s.question = ? AND s.kind = 'model' AND s.version = ? AND s.annotator = ?"
"""A condition on `answer_slots s` for the answers that count. See `model_slot_parameters`."""


def model_slot_parameters(asked: AskedQuestion) -> tuple[str, str, str]:
    """Return the parameters of `MODEL_SLOTS`."""
    return asked.question.name, asked.question.version, asked.model


def record(db: Database, answer: Answer) -> Answer:
    """Append an answer that was given just now. It supersedes whatever is in force in its slot.

    To take an answer back, record one with the status `withdrawn`.
    """
    with db.transaction():
        steps_hash = db.value(
            "SELECT steps_hash FROM trajectories WHERE id = ?", (answer.trajectory,)
        )
        if steps_hash is None:
            raise NotFoundError(f"There is no trajectory {answer.trajectory} in this project.")
        last_revision = db.value(
            "SELECT coalesce(max(revision), 0) FROM answers WHERE trajectory = ? AND question = ? "
            "AND version = ? AND kind = ? AND annotator = ?",
            (answer.trajectory, answer.question, answer.version, answer.kind, answer.annotator),
        )
        stamp = {
            "id": uuid.uuid4().hex,
            "created_at": timestamp(),
            "revision": last_revision + 1,
            "steps_hash": answer.steps_hash or steps_hash,
        }
        event = answer.model_copy(update=stamp)
        db.execute(_INSERT, _to_row(event))
    return event


def add_copies(db: Database, events: Iterable[Answer]) -> int:
    """Store events from another copy of the project, and count those that were new.

    They keep their ids. Their trajectories must be stored first.
    """
    return max(0, db.execute_many(_INSERT, [_to_row(event) for event in events]).rowcount)


def current(
    db: Database,
    name: str,
    selection: Selection = EVERYTHING,
    *,
    kind: AnswerKind,
    version: str | None = None,
    annotator: str | None = None,
) -> Iterator[Answer]:
    """Yield the answers in force to a question, leaving out those that were withdrawn.

    With no `version`, a person who answered two versions has an answer to each.
    """
    conditions = {"question": name, "kind": kind, "version": version, "annotator": annotator}
    given = {column: value for column, value in conditions.items() if value is not None}
    rows = db.rows(
        f"SELECT {_COLUMNS} FROM answer_slots s JOIN trajectories t ON t.key = s.key "
        f"JOIN answers a ON a.seq = s.seq WHERE {' AND '.join(f's.{c} = ?' for c in given)} "
        f"AND s.status != 'withdrawn' AND ({selection.sql})",
        (*given.values(), *selection.parameters),
    )
    return map(_from_row, rows)


def of_model(
    db: Database, asked: AskedQuestion, selection: Selection = EVERYTHING
) -> Iterator[Answer]:
    """Yield the answers of the model that was last asked this version. Queries read these."""
    name, version, model = model_slot_parameters(asked)
    return current(db, name, selection, kind="model", version=version, annotator=model)


def attempts(db: Database, asked: AskedQuestion) -> dict[str, int]:
    """Map the id of each trajectory that a model was asked about to 0 if that needs no repeat.

    Otherwise the value is the number of attempts so far. A repeat is needed if the last attempt
    failed, or if the trajectory's steps have changed since.
    """
    rows = db.rows(
        "SELECT t.id, iif(s.status IN ('failed', 'withdrawn') OR a.steps_hash != t.steps_hash, "
        "a.revision, 0) FROM answer_slots s JOIN trajectories t ON t.key = s.key "
        f"JOIN answers a ON a.seq = s.seq WHERE {MODEL_SLOTS}",
        model_slot_parameters(asked),
    )
    return dict(rows)


def on_trajectory(db: Database, trajectory_id: str) -> list[Answer]:
    """Return the answers in force on one trajectory: of every question, version and annotator."""
    rows = db.rows(
        f"SELECT {_COLUMNS} FROM answers a JOIN trajectories t ON t.id = a.trajectory "
        "JOIN answer_slots s ON (s.question, s.kind, s.version, s.annotator, s.key, s.seq) "
        "= (a.question, a.kind, a.version, a.annotator, t.key, a.seq) "
        "WHERE a.trajectory = ? AND a.status != 'withdrawn' "
        "ORDER BY a.question, a.kind, a.annotator, a.created_at",
        (trajectory_id,),
    )
    return [_from_row(row) for row in rows]


def last_seq(db: Database) -> int:
    """Return the number of the latest event, or 0 if there is none."""
    return int(db.value("SELECT coalesce(max(seq), 0) FROM answers"))


def count_after(db: Database, annotator: str, seq: int) -> int:
    """Count a person's answers in force that arrived after the event with this number."""
    sql = (
        "SELECT count(*) FROM answers a CROSS JOIN trajectories t ON t.id = a.trajectory "
        "CROSS JOIN answer_slots s USING (question, kind, version, annotator, key) "
        "WHERE a.seq > ? AND s.seq = a.seq "
        "AND a.kind = 'human' AND a.annotator = ? AND a.status != 'withdrawn'"
    )
    return int(db.value(sql, (seq, annotator)))


def history(db: Database, trajectory_id: str | None = None) -> Iterator[Answer]:
    """Yield every event, or every event on one trajectory, in the order in which they arrived."""
    if trajectory_id is None:
        return map(_from_row, db.rows(f"SELECT {_COLUMNS} FROM answers a ORDER BY seq"))
    sql = f"SELECT {_COLUMNS} FROM answers a WHERE trajectory = ? ORDER BY seq"
    return map(_from_row, db.rows(sql, (trajectory_id,)))


def merge(db: Database, other: Database, respelt: Mapping[str, str]) -> int:
    """Copy the questions and answers of another file, and count the answers that were new.

    `respelt` gives this project's spelling of the people whom `other` spells differently.
    """
    versions.merge(db, other)
    events = tracked(history(other), "Merging answers")
    rows = (_to_row(_with_spelling(event, respelt)) for event in events)
    return write_in_slices(db, rows, lambda some: db.execute_many(_INSERT, some).rowcount)


def _with_spelling(event: Answer, respelt: Mapping[str, str]) -> Answer:
    if event.kind != "human" or event.annotator not in respelt:
        return event
    return event.model_copy(update={"annotator": respelt[event.annotator]})


def _to_row(event: Answer) -> list[object]:
    details = event.model_dump(exclude=set(_PLAIN), exclude_defaults=True)
    return [*(getattr(event, name) for name in _PLAIN), json.dumps(details), event.is_misquoted]


def _from_row(row: tuple[Any, ...]) -> Answer:
    return Answer(**dict(zip(_PLAIN, row, strict=False)), **json.loads(row[-1]))
