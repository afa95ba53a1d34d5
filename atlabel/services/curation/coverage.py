"""Counts the trajectories in each cell of the taxonomy."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

from atlabel.services.context import Context
from atlabel.services.requests import Kinds, SelectionRequest
from atlabel.services.roles import open_to

if TYPE_CHECKING:
    from atlabel.review.curation.coverage import Coverage

logger = logging.getLogger(__name__)


class CoverageRequest(SelectionRequest):
    """The kinds of label to try in turn. By default they are human, reference and model."""

    kinds: Kinds = []


@open_to("lead")
def measure_coverage(context: Context, request: CoverageRequest) -> Coverage:
    """Count each trajectory once, under its final label, to show which cells are empty."""
    from atlabel.review.curation.coverage import coverage

    kinds = request.kinds or ["human", "reference", "model"]
    logger.info("Counting labels of these kinds: %s.", ", ".join(kinds))
    return coverage(context.db, context.select(request.where), kinds)
