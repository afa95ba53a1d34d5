"""Stores the rules that have been run, and their hits."""

import json
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from atlabel.model.progress import tracked
from atlabel.store.database import Database
from atlabel.store.selection import EVERYTHING, Selection
from atlabel.store.short_writes import delete_some, write_in_slices

Row = tuple[int, int, int, int | None, int | None, str]
"""A stored hit: rule id, trajectory key, hit number from 0, step, earlier step and evidence."""

# The plus sign has SQLite go through the hits in the range, and not look up each key for each rule.
_OF_RULES_AND_KEYS = (
    "rule IN (SELECT value FROM json_each(?)) AND key BETWEEN ? AND ? "
    "AND +key IN (SELECT value FROM json_each(?))"
)
_LARGE_TABLES = {
    "examined": "name, block",
    "hits": "rule, key, number",
    "clusters": "key",
    "signatures": "block",
}
"""The tables that grow with the project, each with the columns of its primary key."""


class StoredRule(NamedTuple):
    """The description of a rule that has been run on the project."""

    name: str
    pack: str
    reason: str
    severity: str
    action: str
    suggestion: dict[str, str]
    reads_labels: bool


class Hit(NamedTuple):
    """One place in a trajectory where a rule matched."""

    trajectory: str
    rule: str
    step: int | None
    since: int | None
    """The earlier step where the match began, for a rule about order or provenance."""
    evidence: str


def put_rule(db: Database, rule: StoredRule) -> int:
    """Store the description of a rule, and return its id."""
    (number,) = db.execute(
        "INSERT INTO rules (name, pack, reason, severity, action, suggestion, reads_labels) "
        "VALUES (?1,?2,?3,?4,?5,?6,?7) ON CONFLICT (name) DO UPDATE SET "
        "(pack, reason, severity, action, suggestion, reads_labels) = (?2,?3,?4,?5,?6,?7) "
        "RETURNING id",
        rule._replace(suggestion=json.dumps(rule.suggestion)),  # type: ignore[arg-type]
    ).fetchone()
    return int(number)


def replace(db: Database, rules: Sequence[int], keys: Sequence[int], rows: Iterable[Row]) -> None:
    """Replace all the hits of some rules on the trajectories with these keys, which must rise."""
    with db.transaction():
        db.execute(f"DELETE FROM hits WHERE {_OF_RULES_AND_KEYS}", _parameters(rules, keys))
        db.execute_many("INSERT INTO hits VALUES (?,?,?,?,?,?)", rows)


def rows_of(db: Database, rules: Sequence[int], keys: Sequence[int]) -> list[Row]:
    """List, in order, the hits that `replace` would delete."""
    sql = f"SELECT * FROM hits WHERE {_OF_RULES_AND_KEYS} ORDER BY rule, key, number"
    return list(db.rows(sql, _parameters(rules, keys)))


def _parameters(rules: Sequence[int], keys: Sequence[int]) -> tuple[object, ...]:
    return json.dumps(rules), keys[0], keys[-1], json.dumps(keys)


def rules(db: Database) -> list[StoredRule]:
    """List the rules that have been run, in the order in which they were first run."""
    rows = db.rows(f"SELECT {', '.join(StoredRule._fields)} FROM rules ORDER BY id")
    return [StoredRule._make((*row[:5], json.loads(row[5]), bool(row[6]))) for row in rows]


def list_hits(
    db: Database, selection: Selection, rule: str | None = None, *, firsts: bool = False
) -> list[Hit]:
    """List the hits on the selected trajectories, of one rule or of all rules.

    With `firsts`, only the first hit of each rule on each trajectory is listed.
    """
    rows = db.rows(
        "SELECT t.id, r.name, h.step, h.since, h.evidence FROM rules r CROSS JOIN hits h "
        "ON h.rule = r.id JOIN trajectories t USING (key) WHERE r.name = coalesce(?, r.name) "
        f"AND (h.number = 0 OR NOT ?) AND ({selection.sql}) ORDER BY h.key, h.step, r.id",
        (rule, firsts, *selection.parameters),
    )
    return list(map(Hit._make, rows))


def for_trajectory(db: Database, trajectory_id: str) -> list[Hit]:
    """List every hit on one trajectory."""
    return list_hits(
        db, Selection("h.key = (SELECT key FROM trajectories WHERE id = ?)", (trajectory_id,))
    )


def clear(db: Database) -> None:
    """Delete all rules, hits, clusters and restorations, and the record of what was examined."""

    def delete(table: str, numbers: Sequence[int]) -> int:
        # If this is stopped, the next `filter` must not rely on what is left.
        db.execute("DELETE FROM examinations")
        return delete_some(db, table, _LARGE_TABLES[table], len(numbers), EVERYTHING)

    for table in _LARGE_TABLES:
        count = db.value(f"SELECT count(*) FROM {table}")
        write_in_slices(db, tracked(range(count), "Clearing", count), partial(delete, table))
    with db.transaction():
        for table in (*_LARGE_TABLES, "rules", "restored", "examinations"):
            db.execute(f"DELETE FROM {table}")
