"""Lists and counts trajectories.

These services take bare values, because `list` must start without importing pydantic. A request
is built only for a limit that is not plainly right, so that it is refused in the usual words.
"""

import re
from collections.abc import Iterator

from atlabel.model.summary import Neighbour, Summary
from atlabel.services.context import Context
from atlabel.services.roles import open_to
from atlabel.store.corpus import summaries


def list_summaries(
    context: Context, where: str | None = None, limit: int | str | None = None
) -> Iterator[Summary]:
    """Yield a short summary of each trajectory that matches a query.

    They come in the order of import, or nearest first if the query has `similar:`.
    """
    checked_limit = _checked(limit)
    selection = context.select(where)
    nearest = rank_by_likeness(context, where)
    if not nearest:
        return summaries.list_summaries(context.db, selection, checked_limit)
    matches = {row.id: row for row in summaries.list_summaries(context.db, selection)}
    return iter([matches[id_] for id_ in nearest if id_ in matches][:checked_limit])


def rank_by_likeness(context: Context, where: str | None) -> dict[str, Neighbour]:
    """Return by id, nearest first, what a query's `similar:` term finds. Most queries have none."""
    if not where:
        return {}
    from atlabel.store.search import compiler

    return {found.id: found for found in compiler.ranking(context.db, where)}


@open_to("lead")
def count_trajectories(
    context: Context, where: str | None = None, limit: int | str | None = None
) -> int:
    """Count the trajectories that `list_summaries` would yield."""
    checked_limit = _checked(limit)
    total = summaries.count(context.db, context.select(where))
    return total if checked_limit is None else min(total, checked_limit)


def _checked(limit: int | str | None) -> int | None:
    """Return a limit as a number, or refuse it."""
    if limit is None:
        return None
    if isinstance(limit, str) and re.fullmatch(r"[0-9]{1,18}", limit):
        return int(limit)
    from atlabel.services.requests import LimitRequest

    return LimitRequest(limit=limit).limit
