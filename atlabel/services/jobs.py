"""The options that `run`, `synth` and `judge` share, because each is a list of model jobs."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, Field

from atlabel.model.errors import AtlabelError
from atlabel.services.requests import ONE_OR_MORE, Count, Request, Text, Workers

if TYPE_CHECKING:
    from atlabel.llm.jobs import Batch, JobOptions

logger = logging.getLogger(__name__)


def _names_a_model(name: str) -> str:
    """Check a model's name now, so that a dry run refuses what the real run would."""
    from atlabel.llm.clients import find_settings

    try:
        find_settings(name)
    except AtlabelError as error:
        raise ValueError(str(error)) from None
    return name


def _names_a_model_if_given(name: str) -> str:
    return _names_a_model(name) if name else name


ModelName = Annotated[Text, AfterValidator(_names_a_model)]
ModelNames = Annotated[list[ModelName], ONE_OR_MORE, Field(min_length=1)]
OptionalModelName = Annotated[Text, AfterValidator(_names_a_model_if_given)] | None
ExampleCount = Annotated[int, Field(ge=0, le=50)]
"""The most corrections to put into a prompt as examples."""


class JobsRequest(Request):
    """How many jobs run at a time, where they run, and when no more are started."""

    workers: Workers = 4
    cluster: Text | None = None
    token_cap: Count | None = None
    dry_run: bool = False

    def job_options(self) -> JobOptions:
        """Return these fields in the form that the job runner takes."""
        from atlabel.llm.jobs import JobOptions

        return JobOptions(self.workers, self.cluster, self.token_cap, self.dry_run)


def log_batch(batch: Batch) -> None:
    """Log how a batch of jobs ended."""
    logger.info(
        "Of %d jobs, %d were done, %d had been done before and %d failed. They used %d tokens.",
        batch.planned,
        batch.done,
        batch.skipped,
        batch.failed,
        batch.tokens,
    )
