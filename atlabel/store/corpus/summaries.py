"""Finds, lists and counts trajectories without decompressing them."""

import re
from collections.abc import Iterable, Iterator

from atlabel.model.batches import batched
from atlabel.model.errors import AtlabelError, NotFoundError
from atlabel.model.summary import Summary
from atlabel.store.corpus import running_counts
from atlabel.store.database import Database
from atlabel.store.selection import EVERYTHING, Selection, with_ids

COLUMNS = ", ".join(f"t.{name}" for name in Summary._fields)
_NAMES_A_STATEMENT = 500


def list_summaries(
    db: Database, selection: Selection = EVERYTHING, limit: int | None = None
) -> Iterator[Summary]:
    """Yield the summaries of the selected trajectories, in import order."""
    sql = f"SELECT {COLUMNS} FROM trajectories t WHERE {selection.sql} ORDER BY t.key LIMIT ?"
    rows = db.rows(sql, (*selection.parameters, -1 if limit is None else limit))
    return map(Summary._make, rows)


def keys_and_ids(db: Database, selection: Selection) -> list[tuple[int, str]]:
    """List the row key and the id of each selected trajectory, in import order."""
    sql = f"SELECT t.key, t.id FROM trajectories t WHERE {selection.sql} ORDER BY t.key"
    return list(db.rows(sql, selection.parameters))


def get(db: Database, trajectory_id: str) -> Summary:
    """Return the summary of the trajectory that has this full id."""
    sql = f"SELECT {COLUMNS} FROM trajectories t WHERE t.id = ?"
    return Summary._make(db.row(sql, (trajectory_id,)))


def count(db: Database, selection: Selection = EVERYTHING) -> int:
    """Count the selected trajectories."""
    if selection == EVERYTHING:
        return sum(running_counts.dataset_sizes(db).values())
    if (keys := selection.keys) is not None:
        # The order makes SQLite merge the parts as it reads them, and the limit makes it keep the order.
        in_order = f"{keys.sql} ORDER BY 1 LIMIT -1" if keys.parts > 1 else keys.sql
        return int(db.value(f"SELECT count(*) FROM ({in_order})", keys.parameters))
    return int(
        db.value(f"SELECT count(*) FROM trajectories t WHERE {selection.sql}", selection.parameters)
    )


def datasets_of(db: Database, ids: Iterable[str]) -> dict[str, str]:
    """Map each of these ids to its dataset, leaving out ids that are not in the project."""
    wanted = with_ids(ids)
    return dict(
        db.rows(f"SELECT id, dataset FROM trajectories t WHERE {wanted.sql}", wanted.parameters)
    )


def keys_of(db: Database, ids: Iterable[str]) -> dict[str, int]:
    """Map each of these ids to its row key, leaving out ids that are not in the project."""
    return {id_: key for key, id_ in keys_and_ids(db, with_ids(ids))}


def with_source_ids(
    db: Database, source_ids: Iterable[str], dataset: str | None
) -> dict[str, list[Summary]]:
    """Map each source id to up to two trajectories that have it, enough to tell if it is unique."""
    found: dict[str, list[Summary]] = {source_id: [] for source_id in source_ids}
    # The names are not sent as JSON, in which SQLite would cut them short at a NUL.
    for some in batched(found, _NAMES_A_STATEMENT):
        rows = db.rows(
            f"SELECT {COLUMNS} FROM (VALUES {', '.join(['(?)'] * len(some))}) wanted "
            "CROSS JOIN trajectories t WHERE t.key IN (SELECT key FROM trajectories "
            "WHERE source_id = wanted.column1 AND dataset = coalesce(?, dataset) LIMIT 2)",
            (*some, dataset),
        )
        for summary in map(Summary._make, rows):
            assert summary.source_id is not None
            found[summary.source_id].append(summary)
    return found


def source_ids_near(db: Database, name: str) -> list[str]:
    """List the source ids that sort next to a name, as candidates for a mistyped one."""
    sql = "SELECT source_id FROM trajectories WHERE source_id {} ? ORDER BY source_id {} LIMIT 100"
    sides = (sql.format(">=", "ASC"), sql.format("<", "DESC"))
    return [source_id for side in sides for (source_id,) in db.rows(side, (name,))]


def resolve(db: Database, name: str) -> str:
    """Return the full id of the one trajectory that has this id prefix or this source id.

    Source ids are often short numbers, which can be id prefixes too. If the name fits several
    trajectories it is an error, because a guess could put a label on the wrong one.
    """
    name = name.strip()
    found = []
    if re.fullmatch(r"[0-9a-fA-F]+", name):
        sql = "SELECT id FROM trajectories WHERE id >= ?1 AND id < ?1 || 'g' LIMIT 4"
        found += [match for (match,) in db.rows(sql, (name.lower(),))]
    if name.lower() not in found:
        sql = "SELECT id FROM trajectories WHERE source_id = ? LIMIT 4"
        found += [match for (match,) in db.rows(sql, (name,)) if match not in found]
    if not found:
        raise NotFoundError(f'No trajectory has the id "{name}". `atlabel list` shows the ids.')
    if len(found) > 1:
        examples = ", ".join(match[:12] for match in found[:3])
        raise AtlabelError(f'"{name}" fits several trajectories ({examples}). Give more of the id.')
    return str(found[0])
