"""Reads, sorts by and counts the values that the app's list of trajectories shows."""

from array import array
from collections.abc import Sequence

from atlabel.query.fields import is_answer
from atlabel.store.database import Database
from atlabel.store.labels import tags
from atlabel.store.search.trajectory_terms import USAGE_COLUMNS
from atlabel.store.selection import Selection, with_ids
from atlabel.store.teams.queue_order import QueueOrder

Value = str | int | float | None

_EXPRESSIONS = {
    "id": "t.id",
    "steps": "t.steps",
    "calls": "t.tool_calls",
    "request": "nullif(t.request, '') COLLATE NOCASE",
    "model": "t.model COLLATE NOCASE",
    "dataset": "nullif(t.dataset, '') COLLATE NOCASE",
    "source": "t.source_id",
    "family": "t.family",
    "verdict": (
        "(SELECT group_concat(verdict, ', ') FROM (SELECT DISTINCT a.verdict "
        "FROM current_annotations a WHERE a.trajectory = t.id AND a.status = 'labelled' "
        "AND a.purpose != 'practice' ORDER BY 1))"
    ),
    "flag": (
        "(SELECT group_concat(r.name, ', ') FROM rules r CROSS JOIN hits h "
        "ON h.rule = r.id AND h.key = t.key AND h.number = 0)"
    ),
    "tag": tags.NAMES_ON_TRAJECTORY,
    **{
        name: f"(SELECT {USAGE_COLUMNS[name]} FROM usage WHERE usage.key = t.key)"
        for name in ("tokens", "cost", "duration")
    },
}
_OWN_LABEL = (
    "(SELECT coalesce(a.verdict, a.status) FROM current_annotations a WHERE a.trajectory = t.id "
    "AND a.annotator = ? AND a.kind = 'human' AND a.round = ?)"
)


def values(db: Database, ids: Sequence[str], fields: Sequence[str]) -> dict[str, dict[str, Value]]:
    """Map each of these ids to its values of some query fields."""
    wanted = with_ids(ids)
    expressions = [_expression(db, field) for field in fields]
    columns = ", ".join(["t.id", *(expression.sql for expression in expressions)])
    parameters = [value for part in (*expressions, wanted) for value in part.parameters]
    rows = db.rows(f"SELECT {columns} FROM trajectories t WHERE {wanted.sql}", parameters)
    return {id_: dict(zip(fields, found, strict=True)) for id_, *found in rows}


def sorted_keys(
    db: Database,
    queue: QueueOrder,
    field: str,
    descending: bool,
    annotator: str,
    round_name: str | None,
) -> Sequence[int]:
    """Return a queue's row keys, sorted by a field or by the person's own `label`.

    Trajectories without a value come last. Ties keep the queue's order, and never fall back on the
    order of import, which can give labels away.
    """
    parameters = queue.selection.parameters
    if field == "label":
        expression = _OWN_LABEL
        parameters += (annotator, round_name or "")
    else:
        value = _expression(db, field)
        expression = value.sql
        parameters += value.parameters
    sql = (
        f"SELECT t.key FROM {queue.source} WHERE {queue.selection.sql} "
        f"ORDER BY {expression} {'DESC' if descending else 'ASC'} NULLS LAST, {queue.order}"
    )
    return array("q", (key for (key,) in db.rows(sql, parameters)))


def counts(db: Database, queue: QueueOrder, field: str, limit: int) -> list[tuple[str, int]]:
    """Count a queue's trajectories by model, dataset, verdict, flag or tag, commonest first."""
    members = Selection(
        f"SELECT t.key FROM {queue.source} WHERE {queue.selection.sql}", queue.selection.parameters
    )
    is_member = "1" if queue == QueueOrder() else f"+x.key IN ({members.sql})"
    if field == "verdict":
        sql = (
            "SELECT x.value AS name, count(DISTINCT x.key) FROM label_index x "
            f"WHERE x.field = 'verdict' AND {is_member}"
        )
    elif field == "tag":
        sql = f"SELECT x.name AS name, count(DISTINCT x.key) FROM tagged x WHERE {is_member}"
    elif field == "flag":
        sql = (
            "SELECT r.name AS name, count(*) FROM rules r CROSS JOIN hits x ON x.rule = r.id "
            f"WHERE x.number = 0 AND {is_member}"
        )
    else:
        expression = _EXPRESSIONS[field]
        sql = (
            f"SELECT {expression} AS name, count(*) FROM {queue.source} "
            f"WHERE ({queue.selection.sql}) AND {expression} IS NOT NULL"
        )
    rows = db.rows(f"{sql} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?", (*members.parameters, limit))
    return list(rows)


def _expression(db: Database, field: str) -> Selection:
    if not is_answer(field):
        return Selection(_EXPRESSIONS[field])
    from atlabel.store.search import answer_terms

    return answer_terms.value_expression(db, field)
