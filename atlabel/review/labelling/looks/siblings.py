"""Finds the other trajectories of a family, and the step at which each first differs."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from atlabel.model.summary import Summary
from atlabel.model.trajectory import Step, steps_hash
from atlabel.review.labelling.looks.branches import relatives_of
from atlabel.store.corpus import summaries, trajectories
from atlabel.store.database import Database
from atlabel.store.selection import by_model, in_family, with_ids

_MOST_COMPARED = 40


class Sibling(NamedTuple):
    """Another trajectory of the same family."""

    summary: Summary
    steps: Sequence[Step]
    first_difference: int
    """The index of the first step that differs."""
    role: str = ""
    """Says that it is the parent or a branch, if a rerun relates the two."""


def siblings_of(db: Database, summary: Summary) -> list[Sibling]:
    """Return a trajectory's siblings, with those that share the longest start first.

    A rerun's parent and branches come before the rest. The same model's runs come next, since they
    differ only in what it was faced with.
    """
    own_steps = trajectories.StoredSteps(db, summary.id)
    relatives = [found for found in relatives_of(db, summary.id) if found.id != summary.id]
    siblings = []
    for relative in relatives:
        steps = trajectories.StoredSteps(db, relative.id)
        difference = _first_difference(own_steps, steps)
        siblings.append(Sibling(summaries.get(db, relative.id), steps, difference, relative.role))
    listed = [summary.id, *(relative.id for relative in relatives)]
    family = in_family(summary.family) & ~with_ids(listed)
    same_model = by_model(summary.model)
    for selection in (family & same_model, family & ~same_model):
        group = []
        for other in islice(summaries.list_summaries(db, selection), _MOST_COMPARED):
            steps = trajectories.StoredSteps(db, other.id)
            group.append(Sibling(other, steps, _first_difference(own_steps, steps)))
        siblings += sorted(group, key=lambda found: (-found.first_difference, found.summary.steps))
    return siblings


def _first_difference(own: Sequence[Step], other: Sequence[Step]) -> int:
    for index, (own_step, other_step) in enumerate(zip(own, other, strict=False)):
        if steps_hash([own_step]) != steps_hash([other_step]):
            return index
    return min(len(own), len(other))
