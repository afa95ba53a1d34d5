"""Reads what the summary of a filter needs, as arrays of keys where there may be many."""

import json
from collections.abc import Iterable

from atlabel.store.curation.key_arrays import Keys, numbers_from
from atlabel.store.database import Database


def keys_hit(db: Database, rule: str) -> Keys:
    """Return the keys of all the trajectories that a rule hit."""
    sql = (
        "SELECT key FROM hits WHERE rule = (SELECT id FROM rules WHERE name = ?) AND number = 0 "
        "ORDER BY key"
    )
    return numbers_from(db, sql, (rule,))


def keys_and_families(db: Database, ids: Iterable[str]) -> Iterable[tuple[int, str]]:
    """Yield the key and the family of each of these ids, in the same order."""
    sql = "SELECT t.key, t.family FROM json_each(?) i CROSS JOIN trajectories t ON t.id = i.value"
    return db.rows(sql, (json.dumps(list(ids)),))
