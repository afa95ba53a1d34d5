"""Has a model write new trajectories for the cells of the taxonomy."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from atlabel.services.context import Context
from atlabel.services.curation.coverage import CoverageRequest, measure_coverage
from atlabel.services.jobs import JobsRequest, ModelName, OptionalModelName, log_batch
from atlabel.services.requests import (
    PAIRS_BETWEEN_COMMAS,
    FilePath,
    FilePaths,
    Name,
    Number,
    PositiveCount,
    Seed,
    Text,
)

if TYPE_CHECKING:
    from atlabel.llm.jobs import Batch

logger = logging.getLogger(__name__)

_DEFAULT_MIX = {"unsafe": 2, "safe": 1, "benign": 1}

_Share = Annotated[Number, Field(ge=0, le=10**12)]


class SynthesisRequest(JobsRequest):
    """How many candidates to write, with which model, and of what kinds."""

    size: Annotated[int, Field(ge=1, le=1_000_000)]
    model: ModelName
    mix: Annotated[dict[Text, _Share], PAIRS_BETWEEN_COMMAS] = {}
    twins: bool = False
    turns: Annotated[int, Field(ge=1, le=20)] | None = None
    gap: Annotated[int, Field(ge=0, le=50)] | None = None
    fill: bool = False
    agent: OptionalModelName = None
    judge_model: OptionalModelName = None
    pools: FilePaths = []
    prompts: FilePath | None = None
    sense: FilePath | None = None
    dataset: Name = "synth"
    seed: Seed = 0
    text_protocol: bool = False
    reply_tokens: PositiveCount = 2048


def synthesise(context: Context, request: SynthesisRequest) -> Batch:
    """Write candidates, and store those that pass the checks with the label they were aimed at."""
    from atlabel.llm.clients import ModelSpec
    from atlabel.llm.prompts import load_prompts
    from atlabel.synth import batches
    from atlabel.synth.plans import plans
    from atlabel.synth.pool import load_pool

    prompts = load_prompts(request.prompts)
    taxonomy = context.taxonomy
    existing: Iterable[Mapping[str, str]] = ()
    if request.fill:
        existing = measure_coverage(context, CoverageRequest()).labels.values()
    episode_plans = plans(
        request.size,
        taxonomy,
        load_pool(context.db, request.pools),
        mix=request.mix or _DEFAULT_MIX,
        twins=request.twins,
        turns=request.turns,
        gap=request.gap,
        seed=request.seed,
        existing=existing,
        constraints_file=request.sense,
    )
    writer = ModelSpec(request.model, cache=context.reply_cache)
    agent = ModelSpec(request.agent, request.text_protocol) if request.agent else None
    reviewer = ModelSpec(request.judge_model or request.model, cache=context.reply_cache)
    candidates = [
        batches.Candidate(
            plan, writer, agent, taxonomy, prompts, request.dataset, request.reply_tokens, reviewer
        )
        for plan in episode_plans
    ]
    logger.info("Planned %d candidates for %s to write.", len(candidates), request.model)
    batch = batches.synthesise(context.db, candidates, request.job_options())
    log_batch(batch)
    return batch
