"""Serves the app's list of trajectories: a person's choices for it, its previews and snippets."""

from collections.abc import Collection, Sequence

from atlabel.model.actions.outline import Outline
from atlabel.model.progress import tracked
from atlabel.model.roles import NotAllowedError
from atlabel.model.trajectory import blinded_heading
from atlabel.query import permissions
from atlabel.query.matching import QueryMatch
from atlabel.query.tree import Node
from atlabel.review.listing import columns, snippets
from atlabel.review.listing.columns import ListColumn
from atlabel.services.context import Context
from atlabel.services.roles import open_to
from atlabel.store.corpus import summaries, trajectories
from atlabel.store.labels import preferences
from atlabel.store.search import compiler
from atlabel.store.selection import with_ids
from atlabel.store.teams import rounds

_MOST_PREVIEWED_STEPS = 2000


@open_to("rater")
def chosen_columns(context: Context, revealed: Collection[str]) -> list[ListColumn]:
    """Return the person's columns, without any that give away more than `revealed`."""
    return columns.remembered(context.db, context.annotator, revealed, context.role)


@open_to("rater")
def choosable_columns(context: Context) -> list[ListColumn]:
    """Return the columns that the person may choose from."""
    return columns.open_to_role(context.db, context.role)


@open_to("rater")
def choose_columns(context: Context, chosen: Sequence[ListColumn]) -> None:
    """Remember the person's columns."""
    preferences.set_list_columns(context.db, context.annotator, [column.name for column in chosen])


@open_to("rater")
def wants_preview(context: Context) -> bool:
    """Say whether the person's list has a preview."""
    return preferences.list_preview(context.db, context.annotator)


@open_to("rater")
def set_wants_preview(context: Context, is_wanted: bool) -> None:
    """Remember whether the person's list has a preview."""
    preferences.set_list_preview(context.db, context.annotator, is_wanted)


@open_to("rater")
def preview_outline(context: Context, trajectory_id: str) -> Outline:
    """Outline up to 2,000 steps of a trajectory. An outline holds nothing that blindness hides."""
    _require_readable(context, [trajectory_id])
    steps = trajectories.StoredSteps(context.db, trajectory_id)
    outline = Outline(blinded_heading(trajectories.heading(context.db, trajectory_id)), steps)
    for _ in tracked(range(min(len(steps), _MOST_PREVIEWED_STEPS)), "Outlining"):
        outline.read_step()
    return outline


@open_to("rater")
def find_snippets(context: Context, query: Node, ids: Collection[str]) -> dict[str, QueryMatch]:
    """Map the ids of a query's matches to the first text that shows why they match."""
    permissions.check_terms(context.role, query)
    _require_readable(context, ids)
    return snippets.first_matches(context.db, query, ids)


def snippets_for_query(context: Context, where: str, ids: Collection[str]) -> dict[str, QueryMatch]:
    """Find the snippets for a query that is given as text. An empty query has none."""
    if not where.strip():
        return {}
    return find_snippets(context, compiler.parse_with_views(context.db, where), ids)


def _require_readable(context: Context, ids: Collection[str]) -> None:
    if context.role != "rater":
        return
    own = with_ids(ids) & rounds.ever_assigned_to(context.annotator)
    if summaries.count(context.db, own) < len(set(ids)):
        raise NotAllowedError("rater", "open a trajectory that is not in their queue")
