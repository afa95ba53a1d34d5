"""Copies rows from one project file to another. The result depends on no order and no clock."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence

from atlabel.model.label_history import LabelHistory
from atlabel.model.trajectory import Trajectory, reading_hash
from atlabel.model.views.step_alignment import MovedLabels
from atlabel.store.corpus import followed_logs, readings, summaries, trajectories
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.selection import Selection

SHARED_TABLES = (
    "rounds",
    "round_members",
    "round_items",
    "assignments",
    "rulings",
    "taxonomy_steps",
    "verifications",
    "verification_items",
    "prompts",
)
_READING_FIELDS = ("steps", "tools", "setting", "error", "changes", "warnings")


def merge_table(
    db: Database,
    other: Database,
    table: str,
    only: Selection | None = None,
    respelt: Mapping[str, str] | None = None,
) -> int:
    """Copy the rows of one shared table from `other`, and count the rows that changed.

    Of two copies of a row, the uncensored one wins, and then the more often revised. `respelt`
    gives this project's spelling of the annotators whom `other` spells differently.
    """
    assert table in SHARED_TABLES
    columns = [row[1] for row in db.rows(f"PRAGMA table_info({table})")]
    ranked = ["whole", "revision", *(name for name in columns if name not in ("whole", "revision"))]
    only = only or Selection("1")
    select = f"SELECT {', '.join(ranked)} FROM {table} WHERE {only.sql}"
    rows = [list(row) for row in other.rows(select, only.parameters)]
    if respelt and "annotator" in ranked:
        place = ranked.index("annotator")
        for row in rows:
            row[place] = respelt.get(row[place], row[place])
    theirs = ", ".join(f"excluded.{name}" for name in ranked)
    sql = (
        f"INSERT INTO {table} ({', '.join(ranked)}) VALUES ({', '.join('?' * len(ranked))}) "
        f"ON CONFLICT DO UPDATE SET ({', '.join(ranked)}) = ({theirs}) WHERE ({theirs}) > "
        f"({', '.join(ranked)})"
    )
    return max(0, db.execute_many(sql, rows).rowcount)


def copy_share(db: Database, source: Database, annotator: str, names: Iterable[str]) -> None:
    """Copy one person's part in these rounds, leaving out what would reveal gold items or answers."""
    for name in names:
        (row,) = source.rows(
            "SELECT name, kind, seed, json_object('reveals', json(coalesce(json_extract(recipe, "
            "'$.reveals'), '[]'))), created_at, closed FROM rounds WHERE name = ?",
            (name,),
        )
        db.execute("INSERT INTO rounds VALUES (?,?,0,0,?,?,?,?,0,1)", row)
        own = Selection("round = ? AND annotator = ? AND active", (name, annotator))
        merge_table(db, source, "round_members", own)
        merge_table(db, source, "assignments", own)
        items = source.rows(
            "SELECT round, trajectory, proposal, iif(?3 = 'practice', answer, '') FROM round_items "
            "WHERE round = ?1 AND trajectory IN (SELECT trajectory FROM assignments "
            "WHERE round = ?1 AND annotator = ?2 AND active)",
            (name, annotator, row[1]),
        )
        db.execute_many("INSERT INTO round_items VALUES (?,?,1,0,?,?,0,1)", list(items))


def assigned_to(annotator: str, name: str) -> Selection:
    """Select the trajectories that a person holds in the named round."""
    sql = (
        "t.id IN (SELECT trajectory FROM assignments WHERE round = ? AND annotator = ? AND active)"
    )
    return Selection(sql, (name, annotator))


def take_better_reading(
    db: Database, other: Database, trajectory_id: str, tally: MovedLabels
) -> bool:
    """Complete or replace a trajectory from another file's copy, and say if it was replaced.

    A trajectory that came from a bundle gets its source and metadata. The other file's steps are
    taken only if they are known to be a later reading.
    """
    same_steps = _has_same_steps(db, other, trajectory_id)
    headings = [trajectories.packed_heading(file, trajectory_id) for file in (db, other)]
    if same_steps and (headings[0] == headings[1] or _is_blinded(other, trajectory_id)):
        return False
    with db.transaction():
        ours = trajectories.load(db, trajectory_id)
        theirs = trajectories.load(other, trajectory_id)
        is_later = _is_later_reading(db, other, ours, theirs)
        reading = theirs if is_later else ours
        source = theirs if theirs.dataset and (is_later or not ours.dataset) else ours
        best = source.model_copy(update={name: getattr(reading, name) for name in _READING_FIELDS})
        if ours.dataset:
            best = best.model_copy(update={"dataset": ours.dataset, "previous": ours.previous})
        if best == ours:
            return False
        readings.replace(db, ours, best, tally)
        if is_later:
            copy_reading_history(db, other, [trajectory_id])
        return is_later


def copy_reading_history(
    db: Database, source: Database, ids: Sequence[str], *, blind: bool = False
) -> None:
    """Copy what is known of the earlier readings of these trajectories.

    With `blind`, only their hashes are copied, which is enough to tell which of two is the later.
    """
    wanted = "trajectory IN (SELECT value FROM json_each(?))"
    parameters = (json.dumps(list(ids)),)
    body = "NULL" if blind else "body"
    sql = f"SELECT trajectory, reading, {body} FROM earlier_readings WHERE {wanted}"
    rows = source.rows(sql, parameters)
    db.execute_many("INSERT OR IGNORE INTO earlier_readings VALUES (?,?,?)", rows)
    if blind:
        return
    sql = f"SELECT id, trajectory FROM followed_versions WHERE {wanted} ORDER BY is_latest"
    for log_hash, trajectory_id in source.rows(sql, parameters):
        followed_logs.record(db, trajectory_id, log_hash)


def copy_replaced_parts(db: Database, other: Database) -> None:
    """Copy the record of which trajectories are now read as part of another."""
    rows = other.rows("SELECT trajectory, whole FROM replaced_parts")
    db.execute_many("INSERT OR IGNORE INTO replaced_parts VALUES (?,?)", rows)


def move_merged_labels(db: Database, other: Database, after_seq: int, tally: MovedLabels) -> None:
    """Carry over the labels that came after `after_seq` and were made on `other`'s reading."""
    sql = "SELECT DISTINCT trajectory FROM annotations WHERE seq > ?"
    for (trajectory_id,) in list(db.rows(sql, (after_seq,))):
        if not _has_same_steps(db, other, trajectory_id):
            copy = trajectories.load(other, trajectory_id)
            readings.move_arrived_labels(db, copy, after_seq, tally)


def _has_same_steps(db: Database, other: Database, trajectory_id: str) -> bool:
    ours = trajectories.packed_chunks(db, trajectory_id)
    return ours == trajectories.packed_chunks(other, trajectory_id)


def _is_blinded(db: Database, trajectory_id: str) -> bool:
    return not summaries.get(db, trajectory_id).dataset


def _is_later_reading(db: Database, other: Database, ours: Trajectory, theirs: Trajectory) -> bool:
    """Go by which file has replaced the other's reading, and else by the readers' generation."""
    we_replaced = readings.was_replaced(db, ours.id, reading_hash(theirs))
    they_replaced = readings.was_replaced(other, ours.id, reading_hash(ours))
    if we_replaced != they_replaced:
        return they_replaced
    if ours.origin is None or theirs.origin is None:
        return False
    return theirs.origin.reader_version > ours.origin.reader_version


def forks(db: Database) -> Iterator[tuple[str, str]]:
    """Yield each trajectory and person for whom two copies of the project hold different edits."""
    candidates = db.rows(
        "SELECT min(a.id) FROM annotations a WHERE a.kind = 'human' AND NOT EXISTS "
        "(SELECT 1 FROM annotations b WHERE b.trajectory = a.trajectory AND b.supersedes = a.id) "
        "GROUP BY a.trajectory, a.annotator, a.round HAVING count(*) > 1 "
        "ORDER BY a.trajectory, a.annotator"
    )
    for (event_id,) in candidates:
        event = annotations.get(db, event_id)
        if event is not None and _has_rival_edits(annotations.slot_history(db, event)):
            yield event.trajectory, event.annotator


def _has_rival_edits(history: LabelHistory) -> bool:
    return len({event.fingerprint() for event in history.last_own_events()}) > 1


def count_drafts(db: Database) -> int:
    """Count the labels that were begun in a file and never saved. A merge does not take them."""
    return int(db.value("SELECT count(*) FROM drafts"))
