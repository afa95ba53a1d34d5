"""Creates rounds of labelling, and changes the ones that are under way."""

from __future__ import annotations

import logging
from collections import Counter
from typing import TYPE_CHECKING, Annotated, NamedTuple

from pydantic import Field

from atlabel.model.rounds import LEASE_MINUTES, RoundKind, RoundStatus
from atlabel.services.context import Context
from atlabel.services.requests import (
    Count,
    Name,
    Names,
    Number,
    PositiveCount,
    Request,
    Seed,
    SelectionRequest,
    Text,
)
from atlabel.services.roles import open_to
from atlabel.services.teams.status import project_status

if TYPE_CHECKING:
    from atlabel.review.rounds.assignment import RoundOptions
    from atlabel.store.selection import Selection

logger = logging.getLogger(__name__)


class AssignRequest(SelectionRequest):
    """A new round: who labels in it, which trajectories it holds, and how they are shared."""

    name: Name
    raters: Names = []
    type: RoundKind = "blind"
    per_item: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    overlap: Annotated[Number, Field(ge=0, le=1)] = 1.0
    limit: PositiveCount | None = None
    stratify: Text | None = None
    seed: Seed = 0
    source: Text | None = None
    gold: Count = 0
    gold_where: Text | None = None
    open: bool = False
    lease_minutes: Annotated[Number, Field(gt=0, le=10**9)] = LEASE_MINUTES
    show_gold: bool = False


class RoundChangeRequest(Request):
    """Changes to a round: raters to `add` or `remove`, and whether it is to be `closed`.

    `show_gold` says whether each rater may see their own gold accuracy.
    """

    name: Name
    remove: Names = []
    add: Names = []
    closed: bool | None = None
    show_gold: bool | None = None


class RoundChange(NamedTuple):
    """A round after it was created or changed.

    `moved` counts the ratings that went to another rater, and `unplaced` those that no remaining
    rater could take.
    """

    round: RoundStatus
    moved: int = 0
    unplaced: int = 0


class RoundPreview(NamedTuple):
    """What `assign_round` would create."""

    items: int
    """The number of items, apart from gold ones."""
    gold: int
    rated_twice: int
    """The number of those items that are to get two or more raters."""
    shares: dict[str, int]
    """The number of items for each rater, gold ones included. It is empty for an open queue."""
    unplaced: int
    """The number of ratings that none of the raters can give, because they have seen a label."""
    reveals: list[str]
    """What the choice of items gives away, which the round's labels will record."""


@open_to("lead")
def preview_round(context: Context, request: AssignRequest) -> RoundPreview:
    """Work out the round that `assign_round` would create, and store nothing."""
    from atlabel.review.labelling import blindness
    from atlabel.review.rounds.assignment import plan_round

    plan = plan_round(context.db, request.name, *_round_inputs(context, request))
    ordinary = [item for item in plan.items if not item.gold]
    gold = len(plan.items) - len(ordinary)
    shares = {}
    if not request.open:
        counts = Counter(person for person, _ in plan.assignments)
        shares = {person: counts[person] for person in plan.people}
    return RoundPreview(
        items=len(ordinary),
        gold=gold,
        rated_twice=sum(item.wanted > 1 for item in ordinary),
        shares=shares,
        unplaced=plan.unplaced,
        reveals=blindness.revealed_by_round(plan.definition),
    )


def _round_inputs(
    context: Context, request: AssignRequest
) -> tuple[Selection, RoundOptions, Selection | None]:
    """Return the trajectories to choose from, the round's options, and where gold comes from."""
    from atlabel.review.labelling import blindness
    from atlabel.review.rounds.assignment import RoundOptions

    options = RoundOptions(
        kind=request.type,
        reveals=blindness.revealed_by_draw(context.db, request.where),
        lead=context.annotator,
        **request.model_dump(exclude={"name", "where", "type", "gold_where"}),
    )
    gold_from = context.select(request.gold_where) if request.gold_where else None
    return context.select(request.where), options, gold_from


@open_to("lead")
def assign_round(context: Context, request: AssignRequest) -> RoundChange:
    """Create a round and share its trajectories among the raters."""
    from atlabel.review.rounds.assignment import create_round

    plan = create_round(context.db, request.name, *_round_inputs(context, request))
    created = project_status(context).round(request.name)
    logger.info(
        "The round %s has %d items and needs %d ratings.",
        created.name,
        created.items,
        created.wanted,
    )
    return RoundChange(created, unplaced=plan.unplaced)


@open_to("lead")
def change_round(context: Context, request: RoundChangeRequest) -> RoundChange:
    """Change a round's raters, handing on what those who leave have not rated, or close it."""
    from atlabel.review.rounds import gold_accuracy
    from atlabel.review.rounds.reassignment import reassign
    from atlabel.store.teams import rounds

    name = rounds.get(context.db, request.name).name
    if request.show_gold is not None:
        gold_accuracy.set_shown_to_raters(context.db, name, request.show_gold, context.annotator)
    counts = {}
    if request.remove or request.add:
        counts = reassign(context.db, name, request.remove, request.add)
        logger.info("In the round %s, %s left and %s joined.", name, request.remove, request.add)
    if request.closed is not None:
        rounds.set_closed(context.db, name, request.closed)
        logger.info("The round %s is now %s.", name, "closed" if request.closed else "running")
    return RoundChange(project_status(context).round(name), **counts)
