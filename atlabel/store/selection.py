"""Represents a set of trajectories as an SQL condition."""

import json
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple


class KeyQuery(NamedTuple):
    """A query for distinct row keys that indexes answer without reading the table `trajectories`."""

    sql: str
    parameters: tuple[object, ...] = ()
    parts: int = 1


class Selection(NamedTuple):
    """An SQL condition on the table `trajectories t`.

    Selections are combined with `&`, `|` and `~`. Values always go in `parameters`, never in `sql`.
    """

    sql: str
    parameters: tuple[object, ...] = ()
    keys: KeyQuery | None = None
    """The same trajectories as a query of their own, where there is one. It is quicker to count."""

    def __and__(self, other: "Selection") -> "Selection":
        if EVERYTHING in (self, other):
            return other if self == EVERYTHING else self
        sql = f"({self.sql}) AND ({other.sql})"
        keys = _compound(self.keys, "INTERSECT", other.keys)
        return Selection(sql, self.parameters + other.parameters, keys)

    def __or__(self, other: "Selection") -> "Selection":
        return any_of([self, other])

    def __invert__(self) -> "Selection":
        return Selection(f"({self.sql}) IS NOT TRUE", self.parameters)

    def on_column(self, column: str) -> "Selection":
        """Return the same condition for another table, in which this column holds row keys."""
        if self == EVERYTHING:
            return self
        if self.keys is not None:
            return Selection(f"{column} IN ({self.keys.sql})", self.keys.parameters)
        sql = f"{column} IN (SELECT t.key FROM trajectories t WHERE {self.sql})"
        return Selection(sql, self.parameters)


EVERYTHING = Selection("1")


def any_of(selections: Sequence[Selection]) -> Selection:
    """Join many selections with OR. Chained `|` would nest deeper than SQLite can parse."""
    sql = " OR ".join(f"({selection.sql})" for selection in selections)
    keys = reduce(lambda a, b: _compound(a, "UNION", b), [s.keys for s in selections])
    return Selection(f"({sql})", tuple(value for s in selections for value in s.parameters), keys)


def from_index(sql: str, parameters: tuple[object, ...] = ()) -> Selection:
    """Select the trajectories whose row keys a simple query gives. It must give each only once."""
    return Selection(f"t.key IN ({sql})", parameters, KeyQuery(sql, parameters))


def one_of(column: str, values: Sequence[object]) -> Selection:
    """Return the condition that a column has one of these values."""
    if len(values) == 1:
        # With a single value, SQLite knows that an index gives the rows in the order of their keys.
        return Selection(f"{column} = ?", (values[0],))
    return Selection(f"{column} IN (SELECT value FROM json_each(?))", (json.dumps(values),))


def with_ids(ids: Iterable[str]) -> Selection:
    """Select the trajectories that have these ids."""
    return from_ids("SELECT value FROM json_each(?)", (json.dumps(list(ids)),))


def from_ids(sql: str, parameters: tuple[object, ...] = ()) -> Selection:
    """Select the trajectories whose ids a query gives."""
    # Given lists of both `t.id` and `t.key`, SQLite would look up every pair of the two.
    return from_index(f"SELECT key FROM trajectories WHERE id IN ({sql})", parameters)


def with_keys(keys: Iterable[int]) -> Selection:
    """Select the trajectories that have these row keys."""
    return Selection("t.key IN (SELECT value FROM json_each(?))", (json.dumps(list(keys)),))


def in_datasets(names: Iterable[str]) -> Selection:
    """Select the trajectories of these datasets."""
    return Selection("t.dataset IN (SELECT value FROM json_each(?))", (json.dumps(list(names)),))


def in_family(family: str) -> Selection:
    """Select the trajectories of one family."""
    return Selection("t.family = ?", (family,))


def by_model(model: str | None) -> Selection:
    """Select one model's trajectories. None selects those that name no model."""
    return Selection("t.model IS ?", (model,))


def with_id_prefix(prefix: str) -> Selection:
    """Select the trajectories whose ids start with a prefix."""
    # Ids are hexadecimal, so "g" sorts after anything that can follow the prefix.
    return Selection("t.id >= ? AND t.id < ?", (prefix, f"{prefix}g"))


RATED_BY_SEVERAL = from_ids(
    "SELECT trajectory FROM slots WHERE kind = 'human' GROUP BY 1 "
    "HAVING count(DISTINCT annotator) > 1"
)
"""The trajectories that two or more people have annotated."""


def rated_by(kinds: Iterable[str]) -> Selection:
    """Select the trajectories that have an annotation of one of these kinds."""
    named = tuple(kinds)
    listed = ", ".join("?" * len(named))
    return from_index(f"SELECT DISTINCT key FROM ordered_slots WHERE +kind IN ({listed})", named)


def _compound(one: KeyQuery | None, operator: str, other: KeyQuery | None) -> KeyQuery | None:
    """Join two queries, if SQL can. It has no brackets for this, and works from left to right."""
    if one is None or other is None:
        return None
    longer, shorter = (other, one) if other.parts > one.parts else (one, other)
    if shorter.parts > 1:
        return None
    sql = f"{longer.sql} {operator} {shorter.sql}"
    return KeyQuery(sql, longer.parameters + shorter.parameters, longer.parts + 1)
