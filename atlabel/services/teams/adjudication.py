"""Lists the trajectories that wait for an adjudicator, and records decisions on them."""

import logging
from itertools import groupby
from typing import Self

from pydantic import model_validator

from atlabel.model.annotation import Annotation, Judgement
from atlabel.model.errors import InvalidRequestError
from atlabel.services.context import Context
from atlabel.services.requests import Leaves, Name, Request, SelectionRequest, Text
from atlabel.services.roles import open_to

logger = logging.getLogger(__name__)


class DecisionRequest(Request):
    """A decision: `take` a rater's label, give another `verdict`, or `exclude` the trajectory.

    The last two need a `reason`.
    """

    trajectory: Name
    verdict: Text | None = None
    labels: Leaves = {}
    take: Text | None = None
    exclude: bool = False
    reason: Text = ""

    @model_validator(mode="after")
    def _is_one_decision(self) -> Self:
        if len([given for given in (self.take, self.verdict, self.exclude) if given]) != 1:
            raise InvalidRequestError(
                "A decision is exactly one of `take`, `verdict` or `exclude`."
            )
        if not self.take and not self.reason.strip():
            raise InvalidRequestError("Say why, with `reason`.", "reason")
        return self


@open_to("lead")
def list_disputes(context: Context, request: SelectionRequest) -> dict[str, list[Annotation]]:
    """Return the ratings on each trajectory that waits for an adjudicator, worst dispute first."""
    from atlabel.review.adjudication.queue import votes_and_flags
    from atlabel.store.labels import annotations, disputes
    from atlabel.store.teams import queue_order

    selection = context.select(request.where) & disputes.WAITING
    with context.db.snapshot():
        waiting = queue_order.page(context.db, disputes.worst_first(context.db, selection), 0, -1)
        current = annotations.current(context.db, selection, kind="human")
        ratings = {
            id_: votes_and_flags(list(events))
            for id_, events in groupby(current, lambda event: event.trajectory)
        }
    return {summary.id: ratings.get(summary.id, []) for summary in waiting}


def is_gold(context: Context, trajectory_id: str) -> bool:
    """Say whether a trajectory is a gold item in any round."""
    from atlabel.store.teams import gold

    return bool(gold.answers(context.db, trajectory_id))


@open_to("lead")
def decide(context: Context, request: DecisionRequest) -> Annotation:
    """Record an adjudicator's decision. The raters' own labels are kept."""
    from atlabel.review.adjudication.queue import AdjudicationQueue
    from atlabel.review.labelling.drafts.draft_edits import adopting
    from atlabel.review.labelling.session import LabellingSession
    from atlabel.store.selection import with_ids

    trajectory = context.resolve(request.trajectory)
    if request.labels and not request.verdict:
        logger.warning("The leaves were ignored, because they count only with `verdict`.")
    queue = AdjudicationQueue(context.db, context.annotator, with_ids([trajectory]))
    decision = Judgement(
        status="excluded" if request.exclude else "labelled",
        verdict=request.verdict,
        labels=request.labels,
    )
    if request.take:
        ratings = {
            rating.annotator: rating for rating in queue.ratings(trajectory) if rating.verdict
        }
        taken = ratings.get(context.spelling_of(request.take))
        if taken is None:
            raters = ", ".join(ratings) or "nobody"
            raise InvalidRequestError(
                f"{request.take} has no label on it. These have: {raters}.", "take"
            )
        decision = adopting(decision, taken)
    decision = decision.model_copy(update={"reason": request.reason})
    saved = LabellingSession(queue).save(trajectory, decision)
    logger.info("%s decided %s.", saved.annotator, trajectory)
    return saved
