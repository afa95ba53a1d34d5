"""Measures agreement among raters, and what follows from it: consensus, suspects and plans."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Annotated, NamedTuple, Self

from pydantic import Field, model_validator

from atlabel.model.errors import InvalidRequestError
from atlabel.services.choices import ConsensusMethod
from atlabel.services.context import Context
from atlabel.services.known_names import known_raters, require_round
from atlabel.services.requests import (
    Count,
    FilePath,
    Kinds,
    Names,
    Number,
    PositiveCount,
    SelectionRequest,
    Text,
    Texts,
)
from atlabel.services.roles import open_to

if TYPE_CHECKING:
    from atlabel.review.agreement.consensus import ItemConsensus, SampleSizePlan, Suspect
    from atlabel.review.agreement.panel import Panel
    from atlabel.review.agreement.results import Agreement

logger = logging.getLogger(__name__)


class RatingsRequest(SelectionRequest):
    """Which ratings to use: the project's, or those in a `file`.

    `where`, `round` and `raters` narrow the project's ratings. `item`, `rater` and `family` name
    the columns of a file, and `sheet` names a sheet of a workbook.
    """

    kinds: Annotated[Kinds, Field(min_length=1)] = ["human"]
    round: Text | None = None
    raters: Names = []
    file: FilePath | None = None
    item: Texts = []
    rater: Texts = []
    family: Text | None = None
    sheet: Text | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.file is not None and (self.where or self.round or self.raters):
            raise InvalidRequestError(
                "`where`, `round` and `raters` are for a project, not for a `file`.", "file"
            )
        return self


class AgreementRequest(RatingsRequest):
    """The ratings to measure, a field to group them `by`, and how intervals are resampled."""

    by: Text | None = None
    resamples: Annotated[int, Field(ge=1, le=100_000)] = 1000
    seed: Count = 0


class RatingPlanRequest(RatingsRequest):
    """The `width` wanted for alpha's interval, and the `alpha` to assume with no ratings yet."""

    width: Annotated[Number, Field(ge=0.001, le=2)] = 0.1
    alpha: Annotated[Number, Field(ge=0, le=0.99)] = 0.7


class ConsensusRequest(RatingsRequest):
    """The `dimension` to find a consensus on, which is the verdict by default, and the `method`."""

    dimension: Text | None = None
    method: ConsensusMethod = "dawid-skene"


class SuspectsRequest(ConsensusRequest):
    """The consensus to compare labels with, and at most how many suspects to list."""

    limit: PositiveCount | None = None


class ConsensusResult(NamedTuple):
    """The likeliest label of each item, and any `warnings` that the method may mislead."""

    items: list[ItemConsensus]
    warnings: list[str]


class SuspectsResult(NamedTuple):
    """The labels that are probably wrong, worst first, and any `warnings` about the method."""

    labels: list[Suspect]
    warnings: list[str]


@open_to("lead")
def measure_agreement(context: Context, request: AgreementRequest) -> Agreement:
    """Measure how far raters agree on the verdict and on each dimension."""
    from atlabel.review.agreement.label_changes import audit_changes
    from atlabel.review.agreement.measurement import measure
    from atlabel.stats.bootstrap import Resampling

    panel = _load_panel(context, request, request.by)
    logger.info("Resampling %d times with the seed %d.", request.resamples, request.seed)
    agreement = measure(panel, Resampling(request.resamples, request.seed))
    if request.file is not None:
        return agreement
    changes = audit_changes(context.db, context.select(request.where))
    return agreement.model_copy(update={"audit": changes})


def plan_ratings(context: Context, request: RatingPlanRequest) -> list[SampleSizePlan]:
    """Work out how many double-rated items each dimension needs for the precision asked for."""
    from atlabel.review.agreement import consensus

    return consensus.plan(_load_panel(context, request), request.width, request.alpha)


def find_consensus(context: Context, request: ConsensusRequest) -> ConsensusResult:
    """Estimate the likeliest label of each item, and its probability."""
    from atlabel.review.agreement import consensus

    panel = _load_panel(context, request)
    fitted = consensus.fit_consensus(panel, request.dimension, request.method)
    return ConsensusResult(consensus.consensus(fitted), consensus.fit_warnings(fitted))


def find_suspects(context: Context, request: SuspectsRequest) -> SuspectsResult:
    """List the labels that go against the consensus, worst first."""
    from atlabel.review.agreement import consensus

    panel = _load_panel(context, request)
    fitted = consensus.fit_consensus(panel, request.dimension, request.method)
    return SuspectsResult(
        consensus.suspects(fitted)[: request.limit], consensus.fit_warnings(fitted)
    )


def _load_panel(context: Context, request: RatingsRequest, by: str | None = None) -> Panel:
    from atlabel.review.agreement.file_panel import file_panel
    from atlabel.review.agreement.project_panel import project_panel

    if request.file is None:
        _warn_of_file_options(request)
        require_round(context, request.round)
        kind = request.kinds[0] if len(request.kinds) == 1 else None
        panel = project_panel(
            context.db,
            context.select(request.where),
            kinds=request.kinds,
            round_name=request.round,
            raters=known_raters(context, request.raters, kind),
            by=by,
        )
    else:
        panel = file_panel(
            request.file,
            context.taxonomy_for_files(),
            item=request.item,
            rater=request.rater,
            by=by,
            family=request.family,
            sheet=request.sheet,
            kinds=request.kinds,
        )
    logger.info("Read %d ratings from %s.", len(panel.votes.item), request.file or context.path)
    return panel


def _warn_of_file_options(request: RatingsRequest) -> None:
    """Warn of the options that only a file has, since `rater` is easily typed for `raters`."""
    for name in ("item", "rater", "family", "sheet"):
        if getattr(request, name):
            advice = " To choose people, use `raters`." if name == "rater" else ""
            logger.warning("`%s` is for a file of ratings, and was ignored.%s", name, advice)
