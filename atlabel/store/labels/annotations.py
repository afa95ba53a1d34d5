"""Reads and appends to the log of annotations. No event in it is ever changed or deleted."""

import json
import uuid
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from atlabel.model.annotation import Annotation
from atlabel.model.batches import batched
from atlabel.model.identity import content_id, content_id_with
from atlabel.model.label_history import (
    LabelHistory,
    Slot,
    id_from_fingerprint,
    imported_id,
    says_the_same,
    slot_of,
)
from atlabel.model.progress import tracked
from atlabel.model.timestamps import timestamp
from atlabel.store.database import Database
from atlabel.store.labels import annotators
from atlabel.store.selection import EVERYTHING, Selection

# These fields have a column of their own. The others share the JSON column `details`.
_PLAIN = (
    "id",
    "trajectory",
    "annotator",
    "kind",
    "purpose",
    "taxonomy",
    "status",
    "verdict",
    "flagged",
    "seconds",
    "supersedes",
    "revision",
)
_NEVER_NULL = {"round": "round", "check": "check_name", "created_at": "created_at"}
_NAMES = (*_PLAIN, *_NEVER_NULL.values(), "labels", "details")
_FIELDS = (*_PLAIN, *_NEVER_NULL, "labels", "details")
_IN_COLUMNS = frozenset(_FIELDS)
_ID = _NAMES.index("id")
_TRAJECTORY = _NAMES.index("trajectory")
_COLUMNS = ", ".join(f"a.{name}" for name in _NAMES)
_ONE_ROW = f"({', '.join('?' * len(_NAMES))})"
_ROWS_A_STATEMENT = 500
_SEQS_A_STATEMENT = 50_000
_as_json = json.JSONEncoder(ensure_ascii=False).encode
Row = list[object]

# Some indexes hold only one kind, so SQLite would compile a plain `kind = ?` again on every use.
_OWN_EVENTS = "trajectory = ? AND annotator = ? AND kind = +?"
_IN_SLOT = f"{_OWN_EVENTS} AND round = ? AND check_name = ?"


def record(db: Database, annotation: Annotation) -> Annotation:
    """Append a label that was made just now. It supersedes whatever is in force in its slot."""
    now = timestamp()
    with db.transaction():
        stamp = {"id": uuid.uuid4().hex, "created_at": now}
        event = annotation.model_copy(update=stamp | _succeeding(in_force(db, annotation)))
        insert_rows(db, [_to_row(event)])
    return event


def add(db: Database, annotations: Iterable[Annotation]) -> int:
    """Append labels that a program or a file supplies, and count those that were new.

    An annotation with an id is stored as it is. One without gets an id from its content, and is
    new unless its slot already has the same label in force.
    """
    added = 0
    pending: dict[Slot, Row] = {}
    with db.transaction():
        for annotation in annotations:
            # What comes next in a slot depends on what is stored there.
            if slot_of(annotation) in pending or len(pending) == _ROWS_A_STATEMENT:
                added += insert_rows(db, list(pending.values()))
                pending.clear()
            if row := _to_row(annotation) if annotation.id else _next_row(db, annotation):
                pending[slot_of(annotation)] = row
        return added + insert_rows(db, list(pending.values()))


def add_copies(db: Database, events: Sequence[Annotation]) -> list[Annotation]:
    """Store events from another copy of the project, and return those that were new.

    They keep their ids, so that merging is a set union.
    """
    sql = "SELECT id FROM annotations WHERE id IN (SELECT value FROM json_each(?))"
    with db.transaction():
        known = {id_ for (id_,) in db.rows(sql, (json.dumps([event.id for event in events]),))}
        new = [event for event in events if event.id not in known]
        insert_rows(db, [_to_row(event) for event in new])
        rank_carry_overs(db, {event.trajectory for event in events})
    return new


def rank_carry_overs(db: Database, trajectory_ids: Iterable[str]) -> None:
    """Put the right event in force in the slots of these trajectories that hold a carry-over.

    The trigger that fills a slot goes by revision alone. That is right until events arrive from
    another copy, where an annotator's own edit can have a lower revision than a carry-over here.
    """
    sql = (
        f"SELECT {_COLUMNS} FROM annotations a "
        "WHERE trajectory IN (SELECT value FROM json_each(?)) "
        "AND (instr(details, '\"carried_from\"') OR instr(details, '\"reread\"'))"
    )
    rows = db.rows(sql, (json.dumps(list(trajectory_ids)),))
    carried = {slot_of(event): event for event in map(from_row, rows)}
    for slot, event in carried.items():
        winner = slot_history(db, event).in_force()
        db.execute(
            f"UPDATE slots SET seq = (SELECT seq FROM annotations WHERE id = ?) WHERE {_IN_SLOT}",
            (winner.id, *slot),
        )


def first_row(annotation: Annotation) -> Row:
    """Return the row that would store this annotation in an empty slot. It needs no database."""
    fields = annotation.fingerprinted_fields()
    row = _to_row(annotation, fields)
    row[_ID] = annotation.id or id_from_fingerprint(content_id(fields), None)
    return row


class RepeatedLabel:
    """A label without an id that many trajectories have. Their rows are made by copying one."""

    def __init__(self, label: Annotation) -> None:
        fields = label.fingerprinted_fields()
        self._row = _to_row(label, fields)
        self._fingerprint_on = content_id_with(fields, "trajectory")

    def first_row_on(self, trajectory_id: str) -> Row:
        """Return what `first_row` gives for this label on a trajectory."""
        row = self._row.copy()
        row[_ID] = id_from_fingerprint(self._fingerprint_on(trajectory_id), None)
        row[_TRAJECTORY] = trajectory_id
        return row


def without_ids(row: Row) -> tuple[object, ...]:
    """Return a row without its own id and its trajectory's, which are its first two columns."""
    return tuple(row[2:])


def ids_in(row: Row) -> dict[str, object]:
    """Return the two fields that `without_ids` leaves out."""
    return {"id": row[0], "trajectory": row[1]}


def place_of(column: str) -> int:
    """Return the position of a column in a `Row`."""
    return _NAMES.index(column)


def trajectories_in(rows: Iterable[Row]) -> set[str]:
    """Return the ids of the trajectories that these rows are about."""
    return {str(row[_TRAJECTORY]) for row in rows}


def slot_history(db: Database, like: Annotation) -> LabelHistory:
    """Return every event in the slot of this annotation."""
    rows = db.rows(f"SELECT {_COLUMNS} FROM annotations a WHERE {_IN_SLOT}", slot_of(like))
    return LabelHistory(map(from_row, rows))


def events_by(db: Database, annotator: str, kind: str, trajectory: str) -> list[Annotation]:
    """Return one annotator's events of one kind on a trajectory, in every round."""
    sql = f"SELECT {_COLUMNS} FROM annotations a WHERE {_OWN_EVENTS}"
    return [from_row(row) for row in db.rows(sql, (trajectory, annotator, kind))]


def events_of_person(db: Database, annotator: str, ids: Sequence[str]) -> Iterator[Annotation]:
    """Return one person's events on each of these trajectories, in the order of their arrival."""
    sql = (
        f"SELECT {_COLUMNS} FROM json_each(?) j CROSS JOIN annotations a ON a.trajectory = j.value "
        "WHERE +a.annotator = ? AND +a.kind = 'human' ORDER BY j.key, a.seq"
    )
    return map(from_row, db.rows(sql, (json.dumps(ids), annotator)))


def in_force(db: Database, like: Annotation) -> Annotation | None:
    """Return the event in force in the slot of this annotation, even if it is a withdrawal."""
    sql = (
        f"SELECT {_COLUMNS} FROM annotations a WHERE seq = (SELECT seq FROM slots WHERE {_IN_SLOT})"
    )
    row = db.row(sql, slot_of(like))
    return None if row is None else from_row(row)


def in_force_on(db: Database, trajectory_id: str) -> list[Annotation]:
    """Return the event in force in each slot of a trajectory, withdrawals included."""
    sql = f"SELECT {_COLUMNS} FROM slots s JOIN annotations a USING (seq) WHERE s.trajectory = ?"
    return [from_row(row) for row in db.rows(sql, (trajectory_id,))]


def any_in_round(db: Database, round_name: str) -> bool:
    """Say whether any label is filed under this round."""
    return bool(db.value("SELECT EXISTS (SELECT 1 FROM slots WHERE round = ?)", (round_name,)))


def any_at_all(db: Database) -> bool:
    """Tell whether the project has any annotation."""
    return bool(db.value("SELECT EXISTS (SELECT 1 FROM annotations)"))


def last_seq(db: Database) -> int:
    """Return the sequence number of the event that arrived last, or 0."""
    return int(db.value("SELECT coalesce(max(seq), 0) FROM annotations"))


def ids_after(db: Database, trajectory_id: str, seq: int) -> set[str]:
    """Return the ids of the events on a trajectory that arrived after the one with this number."""
    sql = "SELECT id FROM annotations WHERE trajectory = ? AND seq > ?"
    return {id_ for (id_,) in db.rows(sql, (trajectory_id, seq))}


def arrived_after(db: Database, seq: int) -> Iterator[Annotation]:
    """Return the events that arrived after the one with this number, apart from withdrawals."""
    sql = f"SELECT {_COLUMNS} FROM annotations a WHERE seq > ? AND status != 'withdrawn'"
    return map(from_row, db.rows(sql, (seq,)))


def labels_after(db: Database, annotator: str, seq: int) -> int:
    """Count a person's labels in force that arrived after the event with this number."""
    sql = (
        "SELECT count(*) FROM current_annotations "
        "WHERE annotator = ? AND kind = 'human' AND seq > ? "
        "AND status NOT IN ('skipped', 'flag_only')"
    )
    return int(db.value(sql, (annotator, seq)))


def get(db: Database, event_id: str) -> Annotation | None:
    """Return the event with this id, if there is one."""
    row = db.row(f"SELECT {_COLUMNS} FROM annotations a WHERE id = ?", (event_id,))
    return None if row is None else from_row(row)


def current(
    db: Database,
    selection: Selection = EVERYTHING,
    *,
    trajectory: str | None = None,
    annotator: str | None = None,
    kind: str | None = None,
) -> Iterator[Annotation]:
    """Return the events in force, grouped by trajectory. Withdrawals are left out."""
    rows = db.rows(*query_in_force(db, _COLUMNS, selection, trajectory, annotator, kind))
    return map(from_row, tracked(rows, "Reading labels"))


def query_in_force(
    db: Database,
    columns: str,
    selection: Selection,
    trajectory: str | None = None,
    annotator: str | None = None,
    kind: str | None = None,
) -> tuple[str, Sequence[object]]:
    """Return the SQL and the parameters that read some columns of `current`'s events.

    The event is `a`, and its ordered slot is `o`.
    """
    if annotator is not None:
        annotator = annotators.spelling(db, annotator, kind)
    wanted = selection.on_column("o.key")
    conditions = {
        "o.key = (SELECT key FROM trajectories WHERE id = ?)": trajectory,
        "o.annotator = ?": annotator,
        "o.kind = ?": kind,
    }
    for condition, value in conditions.items():
        if value is not None:
            wanted &= Selection(condition, (value,))
    sql = (
        f"SELECT {columns} FROM ordered_slots o CROSS JOIN annotations a ON a.seq = o.seq "
        f"WHERE ({wanted.sql}) AND a.status != 'withdrawn' "
        "ORDER BY o.key, o.kind, o.annotator, o.round, o.check_name"
    )
    return sql, wanted.parameters


def current_rows(
    db: Database, keys: Iterable[int], *, only_with_leaves_or_marks: bool = False
) -> dict[int, list[Row]]:
    """Return `current`'s events as rows for `from_row`, by the key of their trajectory."""
    wanted = "1"
    if only_with_leaves_or_marks:
        wanted = "a.labels != '{}' OR instr(a.details, '\"marks\"')"
    rows = db.rows(
        f"SELECT o.key, {_COLUMNS} FROM json_each(?) j CROSS JOIN ordered_slots o "
        "ON o.key = j.value CROSS JOIN annotations a ON a.seq = o.seq "
        f"WHERE a.status != 'withdrawn' AND ({wanted}) "
        "ORDER BY j.key, o.kind, o.annotator, o.round, o.check_name",
        (json.dumps(list(keys)),),
    )
    found: dict[int, list[Row]] = {}
    for key, *row in rows:
        found.setdefault(key, []).append(row)
    return found


def history_rows(db: Database, keys: Iterable[int]) -> dict[int, list[tuple[Row, bool]]]:
    """Return `history`'s events as rows, by trajectory key, each with whether it is in force."""
    in_force = "EXISTS (SELECT 1 FROM ordered_slots o WHERE o.key = t.key AND o.seq = a.seq)"
    rows = db.rows(
        f"SELECT t.key, {in_force}, {_COLUMNS} FROM trajectories t "
        "CROSS JOIN annotations a ON a.trajectory = t.id "
        "WHERE t.key IN (SELECT value FROM json_each(?)) ORDER BY t.key, a.seq",
        (json.dumps(list(keys)),),
    )
    found: dict[int, list[tuple[Row, bool]]] = {}
    for key, is_in_force, *row in rows:
        found.setdefault(key, []).append((row, bool(is_in_force)))
    return found


def with_seqs(db: Database, seqs: Sequence[int]) -> Iterator[Annotation]:
    """Return the events with these sequence numbers, in the order given."""
    return map(from_row, columns_at(db, _COLUMNS, seqs))


def columns_at(db: Database, columns: str, seqs: Sequence[int]) -> Iterator[Any]:
    """Return some columns of the events `a` with these sequence numbers, in the order given."""
    sql = f"SELECT {columns} FROM json_each(?) j CROSS JOIN annotations a ON a.seq = j.value"
    for start in range(0, len(seqs), _SEQS_A_STATEMENT):
        yield from db.rows(sql, (json.dumps(seqs[start : start + _SEQS_A_STATEMENT]),))


def history(db: Database, trajectory: str | None = None) -> Iterator[Annotation]:
    """Return every event, or every event on one trajectory, in the order of their arrival."""
    wanted = Selection("trajectory = ?", (trajectory,)) if trajectory else EVERYTHING
    sql = f"SELECT {_COLUMNS} FROM annotations a WHERE {wanted.sql} ORDER BY seq"
    rows = db.rows(sql, wanted.parameters)
    return map(from_row, rows)


def latest_by(db: Database, annotator: str, round_name: str | None) -> Iterator[Annotation]:
    """Return a person's events in a round, newest first."""
    sql = (
        f"SELECT {_COLUMNS} FROM annotations a "
        "WHERE annotator = ? AND kind = 'human' AND round = ? ORDER BY seq DESC"
    )
    return map(from_row, db.rows(sql, (annotator, round_name or "")))


def insert_rows(db: Database, rows: Sequence[Row]) -> int:
    """Store rows as they are, and count those whose id was new."""
    # Many rows go in one statement, since the triggers make SQLite journal each statement's pages.
    added = 0
    for some in batched(rows, _ROWS_A_STATEMENT):
        sql = (
            f"INSERT INTO annotations ({', '.join(_NAMES)}) "
            f"VALUES {', '.join([_ONE_ROW] * len(some))} ON CONFLICT (id) DO NOTHING"
        )
        added += db.execute(sql, [value for row in some for value in row]).rowcount
    return added


def _next_row(db: Database, label: Annotation) -> Row | None:
    """Return the row that puts a label without an id in force, or None if it is in force already."""
    previous = in_force(db, label)
    if previous is None and label.supersedes is None and label.revision == 1:
        return first_row(label)
    if previous is not None and says_the_same(previous, label):
        return None
    return _to_row(imported_after(previous, label))


def imported_after(previous: Annotation | None, label: Annotation) -> Annotation:
    """Return a label from a file as the event that supersedes `previous`.

    It takes over the time of that event, because an annotator's latest round is found by time.
    """
    stamp = _succeeding(previous)
    stamp["id"] = imported_id(label, stamp["supersedes"])
    if previous is not None and label.created_at is None:
        stamp["created_at"] = previous.created_at
    return label.model_copy(update=stamp)


def _succeeding(previous: Annotation | None) -> dict[str, Any]:
    if previous is None:
        return {"supersedes": None, "revision": 1}
    return {"supersedes": previous.id, "revision": previous.revision + 1}


def _to_row(event: Annotation, fingerprinted: dict[str, Any] | None = None) -> Row:
    """Return an event's row. A caller that has its `fingerprinted_fields` can save making them again."""
    fields = fingerprinted or event.fingerprinted_fields()
    details = {name: value for name, value in fields.items() if name not in _IN_COLUMNS}
    values = vars(event)
    return [
        *[values[field] for field in _PLAIN],
        *[values[field] or "" for field in _NEVER_NULL],
        _as_json(event.labels) if event.labels else "{}",
        _as_json(details) if details else "{}",
    ]


def from_row(row: Sequence[Any]) -> Annotation:
    """Return the annotation that a row stores."""
    fields = dict(zip(_FIELDS, row, strict=True))
    for field in _NEVER_NULL:
        fields[field] = fields[field] or None
    labels, details = fields["labels"], fields.pop("details")
    fields["labels"] = {} if labels == "{}" else json.loads(labels)
    if details != "{}":
        fields |= json.loads(details)
    return Annotation.model_validate(fields)
