"""Suggests what a person at a shell may be typing. It never migrates a project to do so."""

from atlabel.model.identity import SHORT_ID
from atlabel.services.context import Context
from atlabel.store import migrations
from atlabel.store.corpus import summaries
from atlabel.store.search.completion import completions
from atlabel.store.selection import Selection

_MOST_IDS = 40


def suggest_queries(context: Context, typed: str) -> list[str]:
    """Return the query once for each way in which its last word can be completed."""
    return completions(context.db, typed) if migrations.is_current(context.path) else []


def suggest_values(context: Context, field: str, typed: str) -> list[str]:
    """Return the values of a query field that start with what was typed."""
    terms = suggest_queries(context, f"{field}:{typed}")
    return [term.removeprefix(f"{field}:") for term in terms]


def suggest_ids(context: Context, typed: str) -> list[str]:
    """Return some short ids that start with what was typed."""
    if not migrations.is_current(context.path):
        return []
    starting = Selection("t.id >= ? AND t.id < ?", (typed, f"{typed}g"))
    return [row.id[:SHORT_ID] for row in summaries.list_summaries(context.db, starting, _MOST_IDS)]
