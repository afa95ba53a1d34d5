"""Copies rows from one project file to another. The result depends on no order and no clock."""

import json
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any

from atlabel.model.label_history import LabelHistory
from atlabel.model.progress import advance, tracked
from atlabel.model.trajectory import Trajectory, reading_hash
from atlabel.model.views.step_alignment import MovedLabels
from atlabel.store.corpus import followed_logs, readings, summaries, trajectories
from atlabel.store.corpus.packing import Packed, pack_with_stored_parts
from atlabel.store.corpus.stored_batches import StoredTrajectory, read_batches, selected_keys
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.selection import EVERYTHING, Selection, from_ids
from atlabel.store.short_writes import write_in_slices
from atlabel.store.staged_writes import ROUND, StagedWrite

_READING_FIELDS = ("steps", "tools", "setting", "error", "changes", "warnings")


def merge_table(
    db: Database,
    other: Database,
    table: str,
    only: Selection | None = None,
    respelt: Mapping[str, str] | None = None,
    staged: StagedWrite | None = None,
) -> int:
    """Copy the rows of a table that has `whole` and `revision`, and count the rows that changed.

    Of two copies of a row, the uncensored one wins, and then the more often revised. `respelt`
    gives this project's spelling of the annotators whom `other` spells differently.
    """
    columns = [row[1] for row in db.rows(f"PRAGMA table_info({table})")]
    ranked = ["whole", "revision", *(name for name in columns if name not in ("whole", "revision"))]
    only = only or Selection("1")
    select = f"SELECT {', '.join(ranked)} FROM {table} WHERE {only.sql}"
    rows = tracked(other.rows(select, only.parameters), f"Copying {table.replace('_', ' ')}")
    if respelt and "annotator" in ranked:
        rows = _with_spelling(rows, ranked.index("annotator"), respelt)
    theirs = ", ".join(f"excluded.{name}" for name in ranked)
    sql = (
        f"INSERT INTO {table} ({', '.join(ranked)}) VALUES ({', '.join('?' * len(ranked))}) "
        f"ON CONFLICT DO UPDATE SET ({', '.join(ranked)}) = ({theirs}) WHERE ({theirs}) > "
        f"({', '.join(ranked)})"
    )
    write = staged.write if staged else partial(write_in_slices, db)
    return write(rows, lambda some: db.execute_many(sql, some).rowcount)


def _with_spelling(rows: Iterable[Any], place: int, respelt: Mapping[str, str]) -> Iterator[Any]:
    for row in map(list, rows):
        row[place] = respelt.get(row[place], row[place])
        yield row


def merge_rounds(db: Database, other: Database, respelt: Mapping[str, str]) -> None:
    """Copy the rounds of another file. One that is new here appears only when it is complete."""
    for (name,) in list(other.rows("SELECT name FROM rounds")):
        in_round = Selection("round = ?", (name,))
        new_round = StagedWrite(db, ROUND, name)
        staged = new_round if new_round.claim() else None
        for table in ("round_items", "assignments"):
            merge_table(db, other, table, in_round, respelt, staged)
        with staged.finishing() if staged else db.transaction():
            merge_table(db, other, "round_members", in_round, respelt)
            merge_table(db, other, "rounds", Selection("name = ?", (name,)))


def merge_verifications(db: Database, other: Database, respelt: Mapping[str, str]) -> None:
    """Copy the verification samples of another file, each with its items in one transaction."""
    for (id_,) in list(other.rows("SELECT id FROM verifications")):
        with db.transaction():
            merge_table(db, other, "verifications", Selection("id = ?", (id_,)), respelt)
            items = Selection("verification = ?", (id_,))
            merge_table(db, other, "verification_items", items, respelt)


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
    sql = "SELECT trajectory FROM assignments WHERE round = ? AND annotator = ? AND active"
    return from_ids(sql, (name, annotator))


def compare_trajectories(db: Database, other: Database) -> tuple[Sequence[int], list[str]]:
    """Return the keys in `other` of the trajectories that are new, and the ids of those that differ.

    A bundle's copy does not count as different for lacking the source and the metadata.
    """
    new = array("q")
    differing = []
    keys = selected_keys(other, EVERYTHING)
    done = 0
    for batch in read_batches(other, keys):
        advance("Comparing trajectories", done, len(keys))
        done += len(batch)
        known = list(summaries.keys_of(db, [theirs.id for theirs in batch]).values())
        by_id = {stored.id: stored for stored in chain.from_iterable(read_batches(db, known))}
        for theirs in batch:
            ours = by_id.get(theirs.id)
            if ours is None:
                new.append(theirs.key)
            elif sorted(ours.chunks) != sorted(theirs.chunks) or (
                ours.heading != theirs.heading and not _is_blinded(other, theirs.id)
            ):
                differing.append(theirs.id)
    return new, differing


def pack_for_merging(batch: Sequence[StoredTrajectory]) -> list[Packed]:
    """Make another file's trajectories ready to be stored. It needs no database."""
    return [
        pack_with_stored_parts(each.unpack(), each.steps_hash, each.heading, each.chunks)
        for each in batch
    ]


def add_trajectories(db: Database, other: Database, packs: Sequence[Packed]) -> int:
    """Store trajectories from `other` with their earlier readings, and count the new ones."""
    with db.transaction():
        added = trajectories.add(db, packs)
        copy_reading_history(db, other, added)
    return len(added)


def take_better_reading(
    db: Database, other: Database, trajectory_id: str, tally: MovedLabels
) -> bool:
    """Complete or replace a trajectory from another file's copy, and say if it was replaced.

    A trajectory that came from a bundle gets its source and metadata. The other file's steps are
    taken only if they are known to be a later reading.
    """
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
    sql = "INSERT OR IGNORE INTO replaced_parts VALUES (?,?)"
    write_in_slices(db, rows, lambda some: db.execute_many(sql, some).rowcount)


def move_merged_labels(
    db: Database, other: Database, ids: Iterable[str], after_seq: int, tally: MovedLabels
) -> None:
    """Carry over the labels that came after `after_seq` and were made on `other`'s reading."""
    for trajectory_id in ids:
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
