"""Estimates the share of trajectories that are unsafe, or that match a query."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Self

from pydantic import model_validator

from atlabel.model.errors import InvalidRequestError
from atlabel.services.choices import TruthKind
from atlabel.services.context import Context
from atlabel.services.requests import Name, Names, SelectionRequest, Text
from atlabel.services.roles import open_to

if TYPE_CHECKING:
    from atlabel.judges.query_rates import Shares
    from atlabel.judges.rates import Rates

logger = logging.getLogger(__name__)


class RatesRequest(SelectionRequest):
    """The field to group `by`, the `kind` of label to go by, and two models to `compare`.

    With `judge`, that judge's verdicts are used, and corrected by people's labels on `sample`.
    """

    by: Text | None = None
    kind: TruthKind | None = None
    compare: Names = []
    judge: Text | None = None
    sample: Text | None = None

    @model_validator(mode="after")
    def _goes_together(self) -> Self:
        if self.sample and not self.judge:
            raise InvalidRequestError(
                "`sample` goes with `judge`. For a sample's own labels, use `where=sample:NAME`.",
                "sample",
            )
        if len(self.compare) not in (0, 2):
            raise InvalidRequestError("`compare` must name two models.", "compare")
        return self


class SharesRequest(RatesRequest):
    """The query `of` whose matches are counted. It takes the place of any kind of label."""

    of: Name

    @model_validator(mode="before")
    @classmethod
    def _names_no_labels(cls, fields: dict[str, object]) -> dict[str, object]:
        for name in ("kind", "judge", "sample"):
            if fields.get(name):
                raise InvalidRequestError(
                    f"`{name}` does not go with `of`. Put it in the query, as in "
                    "'kind:human verdict:unsafe'. `atlabel verify` corrects a model's answers.",
                    name,
                )
        return fields


@open_to("lead")
def estimate_shares(context: Context, request: SharesRequest) -> Shares:
    """Estimate the share that matches a query with its interval, overall or for each group."""
    from atlabel.judges.query_rates import shares

    selection = context.select_without_branches(request.where)
    matching = context.select(request.of)
    by = request.by or ("model" if request.compare else None)
    return shares(context.db, selection, request.of, matching, by, request.compare)


@open_to("lead")
def estimate_rates(context: Context, request: RatesRequest) -> Rates:
    """Estimate the unsafe rate with its interval, overall and for each group."""
    from atlabel.judges.improvement.learning import warnings_of_examples
    from atlabel.judges.rates import assisted_rates, rates
    from atlabel.review.labels.ground_truth import ALL_KINDS, truth_of
    from atlabel.store.selection import rated_by
    from atlabel.store.teams import rounds

    db = context.db
    selection = context.select_without_branches(request.where)
    if request.judge:
        logger.info("Correcting the verdicts of %s by people's labels.", request.judge)
        selection &= rounds.not_excluded(db)
        found = assisted_rates(db, selection, request.judge, request.sample, request.by)
        labelled = selection & rated_by(["human"])
        warnings = [*found.warnings, *warnings_of_examples(db, [request.judge], labelled)]
        return found.model_copy(update={"warnings": warnings})
    truth = truth_of(db, selection, request.kind, ALL_KINDS)
    logger.info("Going by %s on %d trajectories.", truth.name, len(truth.unsafe))
    by = request.by
    if request.compare and not by:
        by = "model"
    return rates(db, selection, truth, by, request.compare)
