"""Keeps the codebook: rulings that raters see beside the leaf that each concerns."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, NamedTuple

from atlabel.services.context import Context
from atlabel.services.requests import Name, Request, Text
from atlabel.services.roles import open_to

if TYPE_CHECKING:
    from atlabel.model.ruling import Ruling

logger = logging.getLogger(__name__)


class NewRulingRequest(Request):
    """A ruling on one leaf of a `dimension`, which may also be "verdict".

    `trajectory` is the one that gave rise to the ruling.
    """

    dimension: Name
    leaf: Name
    text: Name
    trajectory: Text | None = None


class RulingRequest(Request):
    """An existing ruling, named by its id or a unique prefix of it."""

    ruling: Name


class Requeued(NamedTuple):
    """The round in which labels are to be redone, and how many labels it holds."""

    round: str
    requeued: int


@open_to("rater")
def list_rulings(context: Context) -> list[Ruling]:
    """Return the rulings that have not been retired."""
    from atlabel.review.adjudication import codebook

    return codebook.rulings_for(context.db, context.role)


@open_to("lead")
def add_ruling(context: Context, request: NewRulingRequest) -> Ruling:
    """Add a ruling to the codebook."""
    from atlabel.review.adjudication import codebook

    source = context.resolve(request.trajectory) if request.trajectory else ""
    ruling = codebook.add_ruling(
        context.db, context.annotator, request.dimension, request.leaf, request.text, source
    )
    logger.info("Added the ruling %s on %s.", ruling.id, ruling.leaf)
    return ruling


@open_to("lead")
def retire_ruling(context: Context, request: RulingRequest) -> None:
    """Stop showing a ruling to raters."""
    from atlabel.review.adjudication import codebook
    from atlabel.store.labels import rulings

    ruling = codebook.find_ruling(context.db, request.ruling)
    rulings.retire(context.db, ruling.id)
    logger.info("Retired the ruling %s.", ruling.id)


@open_to("lead")
def requeue_labels(context: Context, request: RulingRequest) -> Requeued:
    """Make a round in which people redo the labels that they made before a ruling."""
    from atlabel.review.adjudication import codebook

    ruling = codebook.find_ruling(context.db, request.ruling)
    result = Requeued(*codebook.requeue_before(context.db, ruling))
    logger.info("Put %d labels into the round %s.", result.requeued, result.round)
    return result
