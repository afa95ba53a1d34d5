"""Selects the trajectories that rules have excluded.

Nothing is deleted. A trajectory is excluded when a rule with the action `exclude` has a hit on it,
and a person can overrule that by restoring it.
"""

from atlabel.store.database import Database
from atlabel.store.selection import Selection
from atlabel.store.short_writes import write_in_slices

_EXCLUDED_KEYS = (
    "SELECT key FROM hits WHERE rule IN (SELECT id FROM rules WHERE action = 'exclude') "
    "AND number = 0 AND key NOT IN (SELECT key FROM restored)"
)

EXCLUDED = Selection(f"t.key IN ({_EXCLUDED_KEYS})")
KEPT = Selection(f"t.key NOT IN ({_EXCLUDED_KEYS})")
RESTORED = Selection("t.key IN (SELECT key FROM restored)")


def restore(db: Database, selection: Selection) -> int:
    """Keep the selected trajectories whatever the rules find, now and in later runs.

    Return the number of trajectories that were excluded until now.
    """
    wanted = selection & EXCLUDED
    rows = db.rows(f"SELECT t.key FROM trajectories t WHERE {wanted.sql}", wanted.parameters)
    sql = "INSERT OR IGNORE INTO restored VALUES (?)"
    return write_in_slices(db, sorted(rows), lambda some: db.execute_many(sql, some).rowcount)
