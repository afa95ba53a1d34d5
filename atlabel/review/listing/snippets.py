"""Finds the text in a trajectory that made it match a query."""

from collections.abc import Iterable

from atlabel.model.actions.brief import in_brief
from atlabel.model.actions.descriptions import one_line
from atlabel.model.actions.outline import Outline
from atlabel.model.progress import advance
from atlabel.model.summary import Neighbour
from atlabel.model.text.hidden_text import reveal_line
from atlabel.query.fields import field_of
from atlabel.query.matching import QueryMatch, matcher
from atlabel.query.searchable_text import SearchableTrajectory
from atlabel.query.tree import Node, Not, Term, children
from atlabel.store.corpus import trajectories
from atlabel.store.database import Database
from atlabel.store.search import similar_terms

_LAST_STEPS_OUTLINED = 60
_LONGEST_SHOWN = 120


def searched_terms(node: Node) -> list[Term]:
    """Return the terms of a query that look for something in the steps."""
    if isinstance(node, Not):
        return []
    if isinstance(node, Term):
        is_about_steps = field_of(node).source in ("text", "step") or node.stem == "similar"
        return [node] if is_about_steps else []
    return [term for child in children(node) for term in searched_terms(child)]


def first_matches(db: Database, node: Node, ids: Iterable[str]) -> dict[str, QueryMatch]:
    """Map the ids of trajectories that match a query to the first place that shows it."""
    # They are known to match, so the terms about labels and rules need not be asked again.
    find = matcher(node, lambda part, searchable: True)
    nearest = {near.id: near for near in similar_terms.ranking(db, node)}
    found = {}
    for id_ in ids:
        advance("Finding the matches")
        if id_ in nearest:
            found[id_] = _likeness(db, nearest[id_])
            continue
        matches = find(SearchableTrajectory(trajectories.load(db, id_))) or []
        if shown := [match for match in matches if match.evidence]:
            # Tool definitions are shared by many runs, so a match in a step says more.
            found[id_] = min(shown, key=lambda match: match.step is None)
    return found


def _likeness(db: Database, near: Neighbour) -> QueryMatch:
    """Say how alike a match of `similar:` is, and show its step or how its run ended."""
    steps = trajectories.StoredSteps(db, near.id)
    if near.step is not None and near.step < len(steps):
        shown = one_line(" ".join(steps[near.step].texts()))
    else:
        start = max(0, len(steps) - _LAST_STEPS_OUTLINED)
        outline = Outline(trajectories.heading(db, near.id), steps, start)
        while outline.end < len(steps):
            outline.read_step()
        shown = in_brief(outline)
    return QueryMatch(
        near.step, f"({near.likeness:.0%} alike) {reveal_line(shown, _LONGEST_SHOWN)}"
    )
