"""Represents a set of trajectories as an SQL condition."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Selection(NamedTuple):
    """An SQL condition on the table `trajectories t`.

    Selections are combined with `&`, `|` and `~`. Values always go in `parameters`, never in `sql`.
    """

    sql: str
    parameters: tuple[object, ...] = ()

    def __and__(self, other: "Selection") -> "Selection":
        if EVERYTHING in (self, other):
            return other if self == EVERYTHING else self
        return Selection(f"({self.sql}) AND ({other.sql})", self.parameters + other.parameters)

    def __or__(self, other: "Selection") -> "Selection":
        return Selection(f"(({self.sql}) OR ({other.sql}))", self.parameters + other.parameters)

    def __invert__(self) -> "Selection":
        return Selection(f"({self.sql}) IS NOT TRUE", self.parameters)

    def on_column(self, column: str) -> "Selection":
        """Return the same condition for another table, in which this column holds row keys."""
        if self == EVERYTHING:
            return self
        sql = f"{column} IN (SELECT t.key FROM trajectories t WHERE {self.sql})"
        return Selection(sql, self.parameters)


EVERYTHING = Selection("1")


def any_of(selections: Sequence[Selection]) -> Selection:
    """Join many selections with OR. Chained `|` would nest deeper than SQLite can parse."""
    sql = " OR ".join(f"({selection.sql})" for selection in selections)
    return Selection(f"({sql})", tuple(value for s in selections for value in s.parameters))


def with_ids(ids: Iterable[str]) -> Selection:
    """Select the trajectories that have these ids."""
    return Selection("t.id IN (SELECT value FROM json_each(?))", (json.dumps(list(ids)),))


def with_keys(keys: Iterable[int]) -> Selection:
    """Select the trajectories that have these row keys."""
    return Selection("t.key IN (SELECT value FROM json_each(?))", (json.dumps(list(keys)),))


def in_datasets(names: Iterable[str]) -> Selection:
    """Select the trajectories of these datasets."""
    return Selection("t.dataset IN (SELECT value FROM json_each(?))", (json.dumps(list(names)),))


RATED_BY_SEVERAL = Selection(
    "t.id IN (SELECT trajectory FROM slots WHERE kind = 'human' GROUP BY 1 "
    "HAVING count(DISTINCT annotator) > 1)"
)
"""The trajectories that two or more people have annotated."""


def rated_by(kinds: Iterable[str]) -> Selection:
    """Select the trajectories that have an annotation of one of these kinds."""
    sql = "t.key IN (SELECT key FROM ordered_slots WHERE kind IN (SELECT value FROM json_each(?)))"
    return Selection(sql, (json.dumps(list(kinds)),))
