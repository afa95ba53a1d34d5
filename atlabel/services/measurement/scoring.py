"""Scores model judges against labels that are taken as the truth."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from atlabel.services.choices import TruthKind
from atlabel.services.context import Context
from atlabel.services.requests import Number, SelectionRequest, Texts
from atlabel.services.roles import open_to

if TYPE_CHECKING:
    from atlabel.judges.scoreboard import Scoreboard

logger = logging.getLogger(__name__)


class ScoreRequest(SelectionRequest):
    """Which judges to score, against which `kind` of label, and a `base_rate` for precision."""

    judges: Texts = []
    kind: TruthKind | None = None
    base_rate: Annotated[Number, Field(gt=0, lt=1)] | None = None


@open_to("lead")
def score_judges(context: Context, request: ScoreRequest) -> Scoreboard:
    """Score judges, alongside trivial baselines and people."""
    from atlabel.judges.improvement.learning import warnings_of_examples
    from atlabel.judges.scoring import score
    from atlabel.review.labels.ground_truth import truth_of

    selection = context.select_without_branches(request.where)
    truth = truth_of(context.db, selection, request.kind)
    logger.info("Scoring against %s on %d trajectories.", truth.name, len(truth.unsafe))
    board = score(context.db, selection, truth, request.judges, request.base_rate)
    warnings = [*board.warnings, *warnings_of_examples(context.db, list(board.judges), selection)]
    return board.model_copy(update={"warnings": warnings})
