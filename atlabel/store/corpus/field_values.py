"""Reads one field of many trajectories, so that they can be grouped by it."""

from decimal import Decimal

from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.query.fields import is_answer
from atlabel.store.database import Database
from atlabel.store.labels import tags
from atlabel.store.search import facets
from atlabel.store.search.trajectory_terms import USAGE_COLUMNS
from atlabel.store.selection import Selection

COLUMN_FIELDS = ("dataset", "model", "family", "source_id", "steps", "tool_calls")
NONE = "(none)"


def column(
    db: Database, selection: Selection, field: str, others: tuple[str, ...] = ()
) -> dict[str, str]:
    """Map the id of each selected trajectory to its value of a field, in import order.

    The prefix `meta.` may be left off the field's name. `others` lists further names that the
    caller accepts, so that the error for an unknown field can suggest them. Tokens, cost and
    duration differ in every run, so they are given as ranges between powers of ten.
    """
    if field in USAGE_COLUMNS and not _is_only_in_metadata(db, field):
        return _usage_bands(db, selection, field)
    if is_answer(field) and f"meta.{field}" not in facets.meta_names(db):
        return _answers(db, selection, field)
    expression = field if field in COLUMN_FIELDS else "NULL"
    if _means_tags(db, field):
        expression = tags.NAMES_ON_TRAJECTORY
    sql = f"SELECT t.id, {expression} FROM trajectories t WHERE {selection.sql} ORDER BY t.key"
    found = {id_: NONE if v is None else str(v) for id_, v in db.rows(sql, selection.parameters)}
    if expression != "NULL":
        return found
    names = ["format", "file", *facets.meta_names(db)]
    name = next((candidate for candidate in (field, f"meta.{field}") if candidate in names), None)
    if name is None:
        known = [*COLUMN_FIELDS, *USAGE_COLUMNS, "tag", *others, *names]
        advice = did_you_mean(field, known) or f" There are: {', '.join(known[:24])}."
        raise AtlabelError(f'The trajectories have no field "{field}".{advice}')
    rows = db.rows(
        "SELECT t.id, group_concat(f.value, ', ') FROM facets f JOIN faceted h ON h.facet = f.id "
        f"JOIN trajectories t ON t.key = h.key WHERE f.name = ? AND ({selection.sql}) GROUP BY 1",
        (name, *selection.parameters),
    )
    return found | dict(rows)


def _answers(db: Database, selection: Selection, field: str) -> dict[str, str]:
    from atlabel.model.question import value_text
    from atlabel.store.search.answer_terms import value_expression

    value = value_expression(db, field)
    rows = db.rows(
        f"SELECT t.id, {value.sql} FROM trajectories t WHERE {selection.sql} ORDER BY t.key",
        value.parameters + selection.parameters,
    )
    return {id_: NONE if answer is None else value_text(answer) for id_, answer in rows}


def _means_tags(db: Database, field: str) -> bool:
    """Say whether a field is `tag`, unless only some source's own field of that name is in use."""
    return field == "tag" and (tags.any_events(db) or "meta.tag" not in facets.meta_names(db))


def _is_only_in_metadata(db: Database, field: str) -> bool:
    """Say whether no run states this amount, while some source has its own field of that name."""
    is_stated = db.value(
        f"SELECT EXISTS (SELECT 1 FROM usage WHERE {USAGE_COLUMNS[field]} NOT NULL)"
    )
    return not is_stated and f"meta.{field}" in facets.meta_names(db)


def _usage_bands(db: Database, selection: Selection, field: str) -> dict[str, str]:
    rows = db.rows(
        f"SELECT t.id, (SELECT {USAGE_COLUMNS[field]} FROM usage WHERE usage.key = t.key) "
        f"FROM trajectories t WHERE {selection.sql} ORDER BY t.key",
        selection.parameters,
    )
    return {id_: _band(amount) for id_, amount in rows}


def _band(amount: float | None) -> str:
    if amount is None:
        return NONE
    if amount <= 0:
        return "0"
    low = Decimal(1).scaleb(Decimal(str(amount)).adjusted())
    return f"{low:,f} to {low.scaleb(1):,f}"
