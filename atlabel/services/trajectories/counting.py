"""Counts trajectories by any field or label."""

from collections import Counter

from atlabel.services.context import Context
from atlabel.services.requests import SelectionRequest, Text
from atlabel.store.corpus import summaries


class CountRequest(SelectionRequest):
    """The field to group `by`. Without one, there is a single group named `all`."""

    by: Text | None = None


def count_groups(context: Context, request: CountRequest) -> Counter[str]:
    """Count the trajectories that match the query in each group."""
    from atlabel.review.curation.grouping import groups_of

    selection = context.select(request.where)
    if not request.by:
        return Counter(all=summaries.count(context.db, selection))
    return Counter(groups_of(context.db, selection, request.by).values())
