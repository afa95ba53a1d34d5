"""Counts the rows of the list by a field, and narrows a query to one of the values."""

import re
from typing import NamedTuple

from atlabel.query.fields import FIELDS
from atlabel.query.tokens import quoted
from atlabel.query.tree import InOrder, Or, terms
from atlabel.store.database import Database
from atlabel.store.search import compiler, label_terms, list_values
from atlabel.store.teams import queue_order
from atlabel.store.teams.queue_order import QueueOrder

COUNTED_FIELDS = {
    "model": "Model",
    "dataset": "Dataset",
    "verdict": "Verdict",
    "flag": "Flag",
    "tag": "Tag",
}
"""Maps each field that the list can be counted by to its title."""
MOST_VALUES = 50


class ValueCount(NamedTuple):
    """The number of rows that have one value, and the query term that finds them."""

    value: str
    term: str
    rows: int


def revealed_by_counts(field: str) -> str:
    """Return what the counts by a field give away."""
    return FIELDS[field].reveals


def count_by(
    db: Database, order: QueueOrder, field: str, query: str, annotator: str
) -> list[ValueCount]:
    """Count the rows of a listing, which `query` chose, by the commonest values of a field."""
    counts = [
        ValueCount(value, f"{field}:{quoted(value)}", rows)
        for value, rows in list_values.counts(db, order, field, MOST_VALUES)
    ]
    if field != "verdict" or not query:
        return counts
    if not any(map(label_terms.narrows, terms(compiler.parse_with_views(db, query)))):
        return counts
    # A term such as annotator:ana changes whose verdict the added term would ask about.
    exact = []
    for count in counts:
        narrower = compiler.select(db, with_term(db, query, count.term), annotator)
        if rows := queue_order.size(db, order.within(narrower)):
            exact.append(count._replace(rows=rows))
    return exact


def with_term(db: Database, query: str, term: str) -> str:
    """Return a query that matches only what both this query and this term match."""
    if query and isinstance(compiler.parse_with_views(db, query), Or | InOrder):
        query = f"({query})"
    return f"{query} {term}".strip()


def without_term(query: str, term: str) -> str | None:
    """Return the query without a term that `with_term` added, or None if it has no such term."""
    if re.search(r"\b(OR|NOT|AND|THEN|WITHOUT)\b", query.rpartition(")")[2]):
        return None
    match = re.search(rf"(^|\s){re.escape(term)}(?=(\s[^()]*)?$)", query)
    return None if match is None else (query[: match.start()] + query[match.end() :]).strip()
