"""Has models label trajectories under the project's taxonomy."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Self

from pydantic import model_validator

from atlabel.model.errors import InvalidRequestError
from atlabel.services.choices import AnswerForm
from atlabel.services.context import Context
from atlabel.services.jobs import ExampleCount, JobsRequest, ModelNames, log_batch
from atlabel.services.requests import (
    FilePath,
    PositiveCount,
    SelectionRequest,
    Text,
)

if TYPE_CHECKING:
    from atlabel.judges.taxonomy_judge import Judge
    from atlabel.llm.jobs import Batch

logger = logging.getLogger(__name__)


class JudgeRequest(SelectionRequest, JobsRequest):
    """Which models judge, and how. `context` is the most characters that one request may hold."""

    models: ModelNames
    name: Text | None = None
    form: AnswerForm = "json"
    context: PositiveCount = 100_000
    reply_tokens: PositiveCount | None = None
    prompts: FilePath | None = None
    limit: PositiveCount | None = None
    again: bool = False
    examples: ExampleCount | None = None

    @model_validator(mode="after")
    def _names_one_judge(self) -> Self:
        if self.name and len(self.models) > 1:
            raise InvalidRequestError("`name` is for one judge at a time.", "name")
        return self


def judge_trajectories(context: Context, request: JudgeRequest) -> Batch:
    """Have each model label the trajectories that it has not labelled yet."""
    from atlabel.judges.improvement.examples import examples_note
    from atlabel.judges.taxonomy_judge import judge_all
    from atlabel.store.teams import rounds

    judges = build_judges(context, request)
    logger.info("Judging with %s, in the form %s.", ", ".join(request.models), request.form)
    batch = judge_all(
        context.db,
        context.select(request.where) & rounds.not_excluded(context.db),
        judges,
        request.job_options(),
        again=request.again,
        limit=request.limit,
    )
    if request.examples:
        batch.notes += [examples_note(judge.examples, request.examples) for judge in judges]
    log_batch(batch)
    return batch


def build_judges(context: Context, request: JudgeRequest) -> list[Judge]:
    """Give each of the request's models its prompt and its name."""
    from atlabel.judges.improvement.learning import judge_examples
    from atlabel.judges.taxonomy_judge import Judge
    from atlabel.llm.clients import ModelSpec
    from atlabel.llm.prompts import load_prompts
    from atlabel.review.adjudication.codebook import current_rulings

    prompt = load_prompts(request.prompts)[f"judge-{request.form}"]
    cache = None if request.again else context.reply_cache
    return [
        Judge(
            ModelSpec(model, cache=cache),
            request.name or model,
            context.taxonomy,
            prompt,
            request.form,
            request.context,
            request.reply_tokens,
            rulings=current_rulings(context.db),
            examples=judge_examples(context.db, request.name or model, request.examples),
        )
        for model in request.models
    ]
