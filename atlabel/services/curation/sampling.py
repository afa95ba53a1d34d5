"""Draws seeded samples of trajectories."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Self

from pydantic import model_validator

from atlabel.model.errors import InvalidRequestError
from atlabel.services.choices import SamplingMethod
from atlabel.services.context import Context
from atlabel.services.requests import PositiveCount, Seed, SelectionRequest, Text
from atlabel.services.roles import open_to

if TYPE_CHECKING:
    from atlabel.review.curation.sampling import Sample

logger = logging.getLogger(__name__)


class SampleRequest(SelectionRequest):
    """How many trajectories to draw, and how. The default is stratified with `by`, else random."""

    size: PositiveCount
    name: Text | None = None
    method: SamplingMethod | None = None
    by: Text | None = None
    seed: Seed = 0

    @model_validator(mode="after")
    def _has_a_field_to_go_by(self) -> Self:
        if self.method not in (None, "random") and not self.by:
            raise InvalidRequestError(f"A {self.method} sample needs a field: give `by`.", "by")
        return self


@open_to("lead")
def draw_sample(context: Context, request: SampleRequest) -> Sample:
    """Draw a sample and store it, so that queries can name it as `sample:NAME`."""
    sample = _draw(context, request, dry_run=False)
    logger.info("Drew a %s sample of %d from %d.", sample.method, sample.size, sample.population)
    return sample


@open_to("lead")
def preview_sample(context: Context, request: SampleRequest) -> Sample:
    """Return the sample that `draw_sample` would draw, and store nothing."""
    return _draw(context, request, dry_run=True)


def _draw(context: Context, request: SampleRequest, *, dry_run: bool) -> Sample:
    from atlabel.review.curation.sampling import draw

    default_method: SamplingMethod = "stratified" if request.by else "random"
    return draw(
        context.db,
        context.select(request.where),
        request.size,
        name=request.name,
        method=request.method or default_method,
        by=request.by,
        seed=request.seed,
        where=request.where,
        dry_run=dry_run,
    )
