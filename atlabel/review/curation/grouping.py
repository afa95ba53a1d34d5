"""Groups trajectories by any field or label, for the options `--by` and `--stratify`."""

import re
from collections.abc import Sequence

import numpy as np

from atlabel.model.annotation import Kind
from atlabel.model.taxonomy import find
from atlabel.review.labels.ground_truth import ALL_KINDS, settled_labels
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.stats.arrays import Ints, renumbered
from atlabel.store.corpus.columns import TrajectoryColumn, covering
from atlabel.store.corpus.field_values import NONE, blank_column, field_column
from atlabel.store.database import Database
from atlabel.store.selection import Selection

EVERYONE = "all"

_NUMBER = re.compile(r"(\d[\d,]*(?:\.\d+)?)")


def group_order(name: str) -> list[str | float]:
    """Return a sort key that puts the numbers in group names in order, so that 20 precedes 100."""
    parts = _NUMBER.split(name)
    return [float(part.replace(",", "")) if place % 2 else part for place, part in enumerate(parts)]


def groups_of(
    db: Database, selection: Selection, fields: str, kinds: Sequence[Kind] = ALL_KINDS
) -> dict[str, str]:
    """Map the id of each selected trajectory to the name of its group."""
    return group_column(db, selection, fields, kinds).by_id


def groups_at(db: Database, row_keys: Ints, fields: str) -> TrajectoryColumn[str]:
    """Name the group of each of the trajectories with these ascending row keys."""
    return group_column(db, covering(row_keys), fields).at(row_keys)


def members_by_group(db: Database, row_keys: Ints, by: str | None) -> dict[str, Ints]:
    """Divide the places of these trajectories into groups by the value of a field."""
    if not by:
        return {EVERYONE: np.arange(len(row_keys))} if len(row_keys) else {}
    in_order_of_import = sorted(groups_at(db, row_keys, by).places(), key=lambda group: group[1][0])
    return dict(sorted(in_order_of_import, key=lambda group: group_order(group[0])))


def group_column(
    db: Database, selection: Selection, fields: str, kinds: Sequence[Kind] = ALL_KINDS
) -> TrajectoryColumn[str]:
    """Name the group of each selected trajectory. Those in one group get the same code.

    `fields` names one field, or several separated by commas. For a verdict or a dimension, the
    final label from the first of `kinds` that the trajectory has is used.
    """
    with db.snapshot():
        groups, *others = (
            _values(db, selection, name.strip(), kinds) for name in fields.split(",")
        )
    for other in others:
        codes, firsts = renumbered(groups.codes * len(other.choices) + other.codes)
        names = [
            f"{groups.choices[groups.codes[place]]} / {other.choices[other.codes[place]]}"
            for place in firsts
        ]
        groups = TrajectoryColumn(db, groups.row_keys, codes, names).map(str)
    return groups


def _values(
    db: Database, selection: Selection, field: str, kinds: Sequence[Kind]
) -> TrajectoryColumn[str]:
    dimensions = taxonomy_of(db).dimensions
    dimension = next((d for d in dimensions if d.id == field), None)
    # These two are fields of every trajectory, even if a dimension has one of them as an alias.
    if dimension is None and field not in ("source", "model"):
        dimension = find(dimensions, field)
    if field != "verdict" and dimension is None:
        return field_column(db, selection, field, ("verdict", *(d.id for d in dimensions)))
    labels = settled_labels(db, selection, kinds).map(
        lambda final: (final.labels.get(dimension.id) if dimension else final.verdict) or NONE
    )
    return blank_column(db, selection).updated(labels).map(str)
