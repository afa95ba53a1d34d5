"""Maintains the index behind the query fields `tool:`, `has:`, `format:`, `file:` and `meta.`.

A facet is a field name with one value. The table `facets` has each distinct facet once, and the
table `faceted` says which trajectories have it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from atlabel.model.views.nested_values import Scalar, leaves
from atlabel.query.fields import features_of

if TYPE_CHECKING:
    from atlabel.model.trajectory import Trajectory
    from atlabel.store.database import Database

Facet = tuple[str, Scalar]

UNINDEXED = "unindexed"
"""The facet that names a `meta` key too large to index. Queries load these trajectories."""

_RUN_ERROR: Facet = ("run", "error")
_LONGEST_VALUE = 100
_MAX_VALUES_PER_KEY = 12


def extract(trajectory: Trajectory) -> list[Facet]:
    """List the distinct facets of a trajectory."""
    found: list[Facet] = [("tool", c.name) for step in trajectory.steps for c in step.tool_calls]
    if trajectory.error:
        found.append(_RUN_ERROR)
    found += [("has", name) for name in features_of(trajectory)]
    if origin := trajectory.origin:
        found += [("format", origin.format), ("file", origin.file)]
        if origin.reader_version > 1:
            found.append(("reader_version", origin.reader_version))
    for key, value in trajectory.meta.items():
        name = f"meta.{key}"
        if type(value) is str:
            found.append((UNINDEXED, name) if len(value) > _LONGEST_VALUE else (name, value))
            continue
        for count, leaf in enumerate(islice(leaves(value, name), _MAX_VALUES_PER_KEY + 1)):
            too_long = isinstance(leaf[1], str) and len(leaf[1]) > _LONGEST_VALUE
            found.append((UNINDEXED, name) if too_long or count == _MAX_VALUES_PER_KEY else leaf)
    return list(dict.fromkeys(found))


def add(db: Database, batch: Iterable[tuple[int, Sequence[Facet]]]) -> None:
    """Index the facets of new trajectories, given by row key, inside the caller's transaction."""
    keys_by_facet: dict[Facet, list[int]] = defaultdict(list)
    for key, found in batch:
        for facet in found:
            keys_by_facet[facet].append(key)
    connection = db.connection
    connection.executemany("INSERT OR IGNORE INTO facets (name, value) VALUES (?,?)", keys_by_facet)
    # A list of integers prints as JSON.
    connection.executemany(
        "INSERT OR IGNORE INTO faceted SELECT f.id, keys.value "
        "FROM facets f CROSS JOIN json_each(?) keys WHERE f.name = ? AND f.value = ?",
        [(str(keys), *facet) for facet, keys in keys_by_facet.items()],
    )


def remove(db: Database, key: int, found: Sequence[Facet]) -> None:
    """Take a trajectory's facets out of the index, and forget those that no other one has."""
    named = "SELECT id FROM facets WHERE name = ? AND value = ?"
    db.execute_many(
        f"DELETE FROM faceted WHERE facet = ({named}) AND key = ?",
        [(*facet, key) for facet in found],
    )
    db.execute_many(
        f"DELETE FROM facets WHERE id = ({named}) "
        "AND NOT EXISTS (SELECT 1 FROM faceted WHERE facet = facets.id)",
        found,
    )


def meta_names(db: Database) -> list[str]:
    """List the name of every `meta.` field in the project."""
    # The query jumps from name to name, because a field can have a row for every trajectory.
    rows = db.rows(
        """WITH RECURSIVE names (name) AS (
            SELECT min(name) FROM facets UNION ALL
            SELECT (SELECT min(name) FROM facets WHERE name > names.name) FROM names
            WHERE name IS NOT NULL)
        SELECT name FROM names WHERE name LIKE 'meta.%'
        UNION SELECT value FROM facets WHERE name = ? ORDER BY 1""",
        (UNINDEXED,),
    )
    return [name for (name,) in rows]


def values(db: Database, name: str) -> Iterator[str]:
    """Yield the distinct values of a field, in sorted order."""
    rows = db.rows("SELECT value FROM facets WHERE name = ? ORDER BY value", (name,))
    return (str(value) for (value,) in rows)


def keys_with_run_error(db: Database) -> list[int]:
    """List the row keys of the runs that ended in an error."""
    sql = "SELECT key FROM facets f JOIN faceted h ON h.facet = f.id WHERE name = ? AND value = ?"
    return [key for (key,) in db.rows(sql, _RUN_ERROR)]
