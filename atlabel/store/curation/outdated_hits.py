"""Keeps track of the rule hits that were found in a reading which has since been replaced."""

from collections.abc import Iterable

from atlabel.model.views.step_alignment import StepAlignment
from atlabel.store.database import Database
from atlabel.store.selection import Selection
from atlabel.store.short_writes import write_in_slices

OUTDATED = Selection("t.key IN (SELECT key FROM outdated_hits)")
"""Selects the trajectories on which the rules have to be run again."""

_EXACT_DUPLICATES = "SELECT id FROM rules WHERE pack = 'duplicates' AND name = 'exact_duplicate'"


def mark(db: Database, trajectory_id: str, alignment: StepAlignment | None) -> None:
    """Note that a trajectory has changed, and meanwhile move its hits with their steps."""
    if not db.value("SELECT EXISTS (SELECT 1 FROM rules)"):
        return
    key = db.value("SELECT key FROM trajectories WHERE id = ?", (trajectory_id,))
    db.execute("INSERT OR IGNORE INTO outdated_hits VALUES (?)", (key,))
    if alignment is None:
        return
    sql = "SELECT rule, number, step, since FROM hits WHERE rule IN (SELECT id FROM rules) AND key = ?"
    for rule, number, *steps in list(db.rows(sql, (key,))):
        moved = [None if step is None else alignment.nearest_step(step) for step in steps]
        db.execute(
            "UPDATE hits SET step = ?, since = ? WHERE rule = ? AND key = ? AND number = ?",
            (*moved, rule, key, number),
        )


def drop_former_duplicates(db: Database) -> None:
    """Delete the hits that call a trajectory an exact duplicate if no other has its steps now."""
    alone = "SELECT min(key) FROM trajectories GROUP BY steps_hash HAVING count(*) = 1"
    sql = f"SELECT rule, key FROM hits WHERE rule IN ({_EXACT_DUPLICATES}) AND +key IN ({alone})"
    delete = "DELETE FROM hits WHERE rule = ? AND key = ?"
    write_in_slices(db, list(db.rows(sql)), lambda some: db.execute_many(delete, some).rowcount)


def clear(db: Database, keys: Iterable[int]) -> None:
    """Note that the rules have been run again on the trajectories with these keys."""
    sql = "DELETE FROM outdated_hits WHERE key = ?"
    rows = ((key,) for key in keys)
    write_in_slices(db, rows, lambda some: db.execute_many(sql, some).rowcount)
