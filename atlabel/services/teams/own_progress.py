"""Tells a person how far they have got in each of their rounds, and nothing about anyone else."""

from typing import NamedTuple

from atlabel.model.rounds import Accuracy, Round, RoundKind
from atlabel.model.summary import Progress
from atlabel.services.context import Context
from atlabel.services.roles import open_to
from atlabel.store.teams import gold, status_counts


class OwnRound(NamedTuple):
    """A person's progress in one round."""

    name: str
    type: RoundKind
    progress: Progress
    accuracy: Accuracy | None
    """How often they were right, in a practice round or where the lead lets raters see that."""


@open_to("rater")
def own_progress(context: Context) -> list[OwnRound]:
    """Return the person's progress in each round that they can work on, those with work first."""
    from atlabel.review.labelling.round_queue import progress_in, rounds_of

    return [
        OwnRound(
            found.name,
            found.kind,
            progress_in(context.db, found, context.annotator),
            _own_accuracy(context, found),
        )
        for found in rounds_of(context.db, context.annotator)
    ]


def _own_accuracy(context: Context, definition: Round) -> Accuracy | None:
    if definition.kind != "practice" and not gold.policy(definition).raters_see_own:
        return None
    return status_counts.accuracies(context.db, definition.name).get(context.annotator)
