"""Reads one field of many trajectories, so that they can be grouped by it.

The label screen imports this module, so columns, which need NumPy, are imported late.
"""

from __future__ import annotations

import json
from decimal import Decimal
from typing import TYPE_CHECKING

from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.query.fields import is_answer
from atlabel.store.database import Database
from atlabel.store.labels import tags
from atlabel.store.search import facets
from atlabel.store.search.trajectory_terms import USAGE_COLUMNS
from atlabel.store.selection import Selection

if TYPE_CHECKING:
    from atlabel.stats.arrays import Ints
    from atlabel.store.corpus.columns import TrajectoryColumn

COLUMN_FIELDS = ("dataset", "model", "family", "source_id", "steps", "tool_calls")
NONE = "(none)"


def column(
    db: Database, selection: Selection, field: str, others: tuple[str, ...] = ()
) -> dict[str, str]:
    """Map the id of each selected trajectory to its value of a field, in import order."""
    return field_column(db, selection, field, others).by_id


def field_at(db: Database, row_keys: Ints, field: str) -> TrajectoryColumn[str]:
    """Read a field of the trajectories with these ascending row keys."""
    from atlabel.store.corpus.columns import covering

    return field_column(db, covering(row_keys), field).at(row_keys)


def field_names(db: Database, others: tuple[str, ...] = ()) -> list[str]:
    """Return the fields that `field_column` reads, with `others` before those of the sources."""
    return [*COLUMN_FIELDS, *USAGE_COLUMNS, "tag", *others, *_facet_names(db)]


def _facet_names(db: Database) -> list[str]:
    return ["format", "file", *facets.meta_names(db)]


def field_column(
    db: Database, selection: Selection, field: str, others: tuple[str, ...] = ()
) -> TrajectoryColumn[str]:
    """Read a field of each selected trajectory. Those with equal values get the same code.

    The prefix `meta.` may be left off the field's name. `others` lists further names that the
    caller accepts, so that the error for an unknown field can suggest them. Tokens, cost and
    duration differ in every run, so they are given as ranges between powers of ten.
    """
    from atlabel.store.corpus.columns import read_column

    if field in USAGE_COLUMNS and not _is_only_in_metadata(db, field):
        # Unlike a cast, `quote` keeps every digit.
        amount = f"(SELECT quote({USAGE_COLUMNS[field]}) FROM usage WHERE usage.key = t.key)"
        return _read(db, selection, amount).map(_band)
    if is_answer(field) and f"meta.{field}" not in facets.meta_names(db):
        return _answers(db, selection, field)
    if field in COLUMN_FIELDS or _means_tags(db, field):
        expression = field if field in COLUMN_FIELDS else tags.NAMES_ON_TRAJECTORY
        return _read(db, selection, expression)
    names = _facet_names(db)
    name = next((candidate for candidate in (field, f"meta.{field}") if candidate in names), None)
    if name is None:
        known = field_names(db, others)
        advice = did_you_mean(field, known) or f" There are: {', '.join(known[:24])}."
        raise AtlabelError(f'The trajectories have no field "{field}".{advice}')
    wanted = selection.on_column("+h.key")
    stated = read_column(
        db,
        "SELECT h.key, group_concat(f.value, ', ') AS value "
        "FROM facets f JOIN faceted h ON h.facet = f.id "
        f"WHERE f.name = ? AND ({wanted.sql}) GROUP BY 1",
        (name, *wanted.parameters),
    )
    return blank_column(db, selection).updated(stated).map(str)


def blank_column(db: Database, selection: Selection) -> TrajectoryColumn[str]:
    """Give each selected trajectory the value that stands for a missing one."""
    return _read(db, selection, "NULL")


def _read(
    db: Database, selection: Selection, expression: str, parameters: tuple[object, ...] = ()
) -> TrajectoryColumn[str]:
    from atlabel.store.corpus.columns import read_column

    value = f"coalesce(CAST({expression} AS TEXT), '{NONE}')"
    sql = f"SELECT t.key, {value} AS value FROM trajectories t WHERE {selection.sql}"
    return read_column(db, sql, parameters + selection.parameters)


def _answers(db: Database, selection: Selection, field: str) -> TrajectoryColumn[str]:
    from atlabel.model.question import value_text
    from atlabel.store.search.answer_terms import value_expression

    value = value_expression(db, field)
    # Joining it to a text stops SQLite from embedding the JSON in an array as it is.
    as_json = _read(db, selection, f"json_quote({value.sql}) || ''", value.parameters)
    return as_json.map(lambda text: NONE if text == "null" else value_text(json.loads(text)))


def _means_tags(db: Database, field: str) -> bool:
    """Say whether a field is `tag`, unless only some source's own field of that name is in use."""
    return field == "tag" and (tags.any_events(db) or "meta.tag" not in facets.meta_names(db))


def _is_only_in_metadata(db: Database, field: str) -> bool:
    """Say whether no run states this amount, while some source has its own field of that name."""
    is_stated = db.value(
        f"SELECT EXISTS (SELECT 1 FROM usage WHERE {USAGE_COLUMNS[field]} NOT NULL)"
    )
    return not is_stated and f"meta.{field}" in facets.meta_names(db)


def _band(quoted: str) -> str:
    if quoted in (NONE, "NULL"):
        return NONE
    amount = float(quoted)
    if amount <= 0:
        return "0"
    low = Decimal(1).scaleb(Decimal(str(amount)).adjusted())
    return f"{low:,f} to {low.scaleb(1):,f}"
