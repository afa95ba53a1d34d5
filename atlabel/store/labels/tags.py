"""Stores tags as a log of events, and reads those that are in force."""

from __future__ import annotations

import json
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from atlabel.model.progress import tracked
from atlabel.model.timestamps import timestamp
from atlabel.store.database import Database
from atlabel.store.selection import EVERYTHING, Selection, with_keys
from atlabel.store.short_writes import write_in_slices

if TYPE_CHECKING:
    from atlabel.model.tags import TagEvent

_COLUMNS = ("trajectory", "name", "annotator", "kind", "revision", "removed_by", "created_at")
_NEXT_REVISION = (
    "1 + coalesce((SELECT max(e.revision) FROM tag_events e WHERE e.trajectory = t.id "
    "AND e.name = {0} AND e.annotator = {1} AND e.kind = {2}), 0)"
)

NAMES_ON_TRAJECTORY = (
    "(SELECT group_concat(name, ', ') FROM "
    "(SELECT DISTINCT g.name FROM tagged g WHERE g.key = t.key ORDER BY 1))"
)
"""An SQL expression for the tags of the trajectory `t`, or NULL if it has none."""

# This steps through the index from one name to the next. DISTINCT would read every row.
NAMES = """
    WITH RECURSIVE names (name) AS (
        SELECT min(name) FROM tagged
        UNION ALL
        SELECT (SELECT min(g.name) FROM tagged g WHERE g.name > names.name) FROM names
        WHERE name IS NOT NULL
    )
    SELECT name FROM names WHERE name IS NOT NULL
"""
"""An SQL query for the names of the tags that are on any trajectory."""


class TagAuthor(NamedTuple):
    """Who put a tag on, and whether that is a person or a model."""

    annotator: str
    kind: str


class TagCount(NamedTuple):
    """A tag, the number of trajectories that have it, and who put it on them."""

    name: str
    trajectories: int
    authors: list[TagAuthor]


def names(db: Database) -> list[str]:
    """Return the names of the tags that are on any trajectory, in order."""
    return [name for (name,) in db.rows(NAMES)]


def with_tag(name: str, author: TagAuthor | None = None) -> Selection:
    """Select the trajectories that have a tag, from anyone or from one author."""
    by_author = _by(author)
    sql = f"t.key IN (SELECT g.key FROM tagged g WHERE g.name = ? AND {by_author.sql})"
    return Selection(sql, (name, *by_author.parameters))


def add(db: Database, name: str, selection: Selection, author: TagAuthor) -> int:
    """Put an author's tag on the selected trajectories, and count those that lacked it."""
    sql = (
        f"INSERT INTO tag_events SELECT t.id, :name, :annotator, :kind, "
        f"{_NEXT_REVISION.format(':name', ':annotator', ':kind')}, '', :now FROM trajectories t "
        "WHERE t.key IN (SELECT value FROM json_each(:keys)) AND NOT EXISTS (SELECT 1 FROM tagged g "
        "WHERE g.name = :name AND g.key = t.key AND g.annotator = :annotator AND g.kind = :kind)"
    )
    values = {"name": name, "now": timestamp(), **author._asdict()}
    return write_in_slices(
        db,
        _keys(db, selection, "Tagging"),
        lambda keys: db.execute(sql, values | {"keys": json.dumps(keys)}).rowcount,
    )


def remove(
    db: Database, name: str, selection: Selection, remover: str, only: TagAuthor | None
) -> int:
    """Take a tag off the selected trajectories, whoever put it on or `only` one, and count them."""
    by_author = _by(only)
    now = timestamp()

    def remove_from(keys: Sequence[int]) -> int:
        batch = with_keys(keys)
        db.execute(
            "INSERT INTO tag_events SELECT t.id, g.name, g.annotator, g.kind, "
            f"{_NEXT_REVISION.format('g.name', 'g.annotator', 'g.kind')}, ?, ? "
            "FROM trajectories t CROSS JOIN tagged g ON g.key = t.key "
            f"WHERE g.name = ? AND {batch.sql} AND {by_author.sql}",
            (remover, now, name, *batch.parameters, *by_author.parameters),
        )
        return len(keys)

    tagged = _keys(db, selection & with_tag(name, only), "Removing the tag")
    return write_in_slices(db, tagged, remove_from)


def counts(db: Database, selection: Selection, only: TagAuthor | None = None) -> list[TagCount]:
    """Count the selected trajectories that have each tag, from anyone or from `only` one author."""
    wanted = _by(only)
    if selection != EVERYTHING:
        keys = f"g.key IN (SELECT t.key FROM trajectories t WHERE {selection.sql})"
        wanted &= Selection(keys, selection.parameters)
    rows = db.rows(
        "SELECT g.name, count(DISTINCT g.key), "
        "json_group_array(DISTINCT json_array(g.annotator, g.kind)) "
        f"FROM tagged g WHERE {wanted.sql} GROUP BY 1 ORDER BY 1",
        wanted.parameters,
    )
    return [
        TagCount(name, count, sorted(TagAuthor(*author) for author in json.loads(authors)))
        for name, count, authors in rows
    ]


def any_events(db: Database) -> bool:
    """Say whether anything in the project was ever tagged."""
    return db.row("SELECT 1 FROM tag_events") is not None


def history(db: Database, trajectory_id: str) -> list[TagEvent]:
    """Return every event about the tags of one trajectory."""
    from atlabel.model.tags import TagEvent

    sql = "SELECT * FROM tag_events WHERE trajectory = ? ORDER BY name, annotator, kind, revision"
    return [
        TagEvent(**dict(zip(_COLUMNS, row, strict=True))) for row in db.rows(sql, (trajectory_id,))
    ]


def add_copies(db: Database, events: Iterable[TagEvent]) -> None:
    """Store events that were made elsewhere. Those that are here already are skipped."""
    _insert(db, [[getattr(event, column) for column in _COLUMNS] for event in events])


def merge(db: Database, other: Database, respelt: Mapping[str, str]) -> int:
    """Copy another file's events in short transactions, and count those that changed this one.

    `respelt` gives this project's spelling of the people whom `other` spells differently.
    """
    rows = (
        (id_, name, respelt.get(author, author) if kind == "human" else author, kind, *rest)
        for id_, name, author, kind, *rest in other.rows("SELECT * FROM tag_events")
    )
    return write_in_slices(db, tracked(rows, "Merging tags"), lambda some: _insert(db, some))


def copy_own(bundle: Database, source: Database, annotator: str, ids: Iterable[str]) -> None:
    """Copy one person's events on these trajectories. Another's tag could give an answer away."""
    sql = (
        "SELECT * FROM tag_events WHERE trajectory IN (SELECT value FROM json_each(?)) "
        "AND annotator = ? AND kind = 'human'"
    )
    _insert(bundle, list(source.rows(sql, (json.dumps(list(ids)), annotator))))


def _insert(db: Database, rows: Iterable[Iterable[object]]) -> int:
    # Two copies of a project can each make the same change. The earlier is kept in both.
    sql = (
        "INSERT INTO tag_events VALUES (?,?,?,?,?,?,?) ON CONFLICT DO UPDATE "
        "SET (created_at, removed_by) = (excluded.created_at, excluded.removed_by) "
        "WHERE (excluded.created_at, excluded.removed_by) < (created_at, removed_by)"
    )
    return max(0, db.execute_many(sql, map(tuple, rows)).rowcount)


def _by(author: TagAuthor | None) -> Selection:
    return EVERYTHING if author is None else Selection("g.annotator = ? AND g.kind = ?", author)


def _keys(db: Database, selection: Selection, stage: str) -> Iterator[int]:
    """Yield the selection's keys. All are read first, as the query may name the tag."""
    sql = f"SELECT t.key FROM trajectories t WHERE {selection.sql} ORDER BY t.id"
    keys = array("q", (key for (key,) in db.rows(sql, selection.parameters)))
    return tracked(keys, stage, len(keys))
