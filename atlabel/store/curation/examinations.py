"""Remembers which version of which rule has examined which trajectories.

Each rule has one bit for each trajectory. A bit stops counting when the rule's version changes, or
when the trajectory turns up in the log of changes. For a rule that reads labels, the log of
annotations counts too.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from atlabel.model.errors import AtlabelError
from atlabel.store.curation.key_arrays import KeyMask, Keys, by_block, mask_of, queried_key_array
from atlabel.store.database import Database

_BLOCK = 4096


class LogPosition(NamedTuple):
    """How far the log of changed trajectories and the log of annotations went at one moment."""

    last_change: int
    last_annotation: int


class Examination(NamedTuple):
    """One version of a rule, or of other work on each trajectory, as a run carries it out."""

    name: str
    version: str
    began: LogPosition
    reads_labels: bool = False


class PastWork(NamedTuple):
    """What earlier runs of the same version did."""

    examined: KeyMask
    outdated: KeyMask
    """Those of the examined trajectories that have changed since."""


def log_position(db: Database) -> LogPosition:
    """Return the position of the logs now."""
    sql = (
        "SELECT (SELECT coalesce(max(seq), 0) FROM changed_trajectories), "
        "(SELECT coalesce(max(seq), 0) FROM annotations)"
    )
    return LogPosition._make(db.row(sql))


def past_work(db: Database, examination: Examination) -> PastWork:
    """Return what this version has examined, in masks that cover every key of the project."""
    with db.snapshot():
        last_key = db.value("SELECT coalesce(max(key), 0) FROM trajectories")
        blocks = np.zeros((last_key // _BLOCK + 1, _BLOCK), np.bool_)
        changed = np.zeros(0, np.int64)
        sql = "SELECT last_change, last_annotation FROM examinations WHERE name = ? AND version = ?"
        if position := db.row(sql, (examination.name, examination.version)):
            sql = "SELECT block, bits FROM examined WHERE name = ?"
            for block, bits in db.rows(sql, (examination.name,)):
                blocks[block] = _unpacked(bits)
            changed = _changed_since(db, LogPosition._make(position), examination.reads_labels)
    examined = blocks.ravel()
    return PastWork(examined, examined & mask_of(changed, len(examined)))


def start(db: Database, examination: Examination, examined: KeyMask | None = None) -> None:
    """Make this the version in force, and state all that it has examined so far."""
    name = examination.name
    with db.transaction():
        db.execute(
            "REPLACE INTO examinations VALUES (?,?,?,?)",
            (name, examination.version, *examination.began),
        )
        db.execute("DELETE FROM examined WHERE name = ?", (name,))
        if examined is not None:
            whole_blocks = np.pad(examined, (0, -len(examined) % _BLOCK))
            blocks = enumerate(np.packbits(whole_blocks).reshape(-1, _BLOCK // 8))
            rows = [(name, block, bits.tobytes()) for block, bits in blocks if bits.any()]
            db.execute_many("INSERT INTO examined VALUES (?,?,?)", rows)


def confirm(db: Database, examinations: Sequence[Examination]) -> None:
    """Check that no other run has taken over. Call this in the transaction that stores results.

    The results may predate a change that a run beside this one has dealt with already, so the
    position in the logs is set back to where this run began.
    """
    updated = db.execute_many(
        "UPDATE examinations SET last_change = min(last_change, ?), "
        "last_annotation = min(last_annotation, ?) WHERE name = ? AND version = ?",
        [(*each.began, each.name, each.version) for each in examinations],
    )
    if updated.rowcount < len(examinations):
        raise AtlabelError(
            "Another `atlabel filter` changed or cleared these rules meanwhile. "
            "Let it finish, and run this one again."
        )


def add(db: Database, examinations: Sequence[Examination], keys: Keys) -> None:
    """Note that some trajectories were examined, in the transaction that stores the results."""
    confirm(db, examinations)
    sql = "SELECT bits FROM examined WHERE name = ? AND block = ?"
    rows = []
    for block, places in by_block(keys, _BLOCK):
        added = np.packbits(mask_of(keys[places] % _BLOCK, _BLOCK))
        for name in (examination.name for examination in examinations):
            stored = db.value(sql, (name, block))
            bits = added if stored is None else added | np.frombuffer(stored, np.uint8)
            rows.append((name, block, bits.tobytes()))
    db.execute_many("REPLACE INTO examined VALUES (?,?,?)", rows)


def _unpacked(bits: bytes) -> KeyMask:
    return np.unpackbits(np.frombuffer(bits, np.uint8)).astype(np.bool_)


def _changed_since(db: Database, position: LogPosition, with_labels: bool) -> Keys:
    sql = "SELECT key FROM changed_trajectories WHERE seq > :last_change"
    if with_labels:
        sql += (
            " UNION ALL SELECT t.key FROM annotations a "
            "CROSS JOIN trajectories t ON t.id = a.trajectory WHERE a.seq > :last_annotation"
        )
    return queried_key_array(db, sql, position._asdict())
