"""Writes a batch of candidate episodes, checks them, and stores those that pass."""

import logging
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from atlabel.llm.cancellation import Cancellation
from atlabel.llm.clients import Client, ModelSpec
from atlabel.llm.jobs import Batch, JobOptions, JobResult, run_jobs
from atlabel.llm.model import Model, ModelError, is_refusal
from atlabel.model.annotation import INTENDED, Annotation
from atlabel.model.identity import content_id
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.trajectory import Trajectory
from atlabel.query.searchable_text import SearchableTrajectory
from atlabel.rules.checks import Subject
from atlabel.rules.duplicates import any_near_duplicate
from atlabel.rules.packs import load_packs
from atlabel.rules.signatures import signatures_of
from atlabel.store.corpus import trajectories
from atlabel.store.corpus.packing import pack
from atlabel.store.curation import synthesis_attempts
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.selection import in_datasets
from atlabel.synth.blind_review import review_fault
from atlabel.synth.episode_writer import EpisodeDraft, EpisodeWriter
from atlabel.synth.plans import EpisodePlan
from atlabel.synth.stages import InvalidStageError, Stages

logger = logging.getLogger(__name__)

KEPT = "kept"
_TYPICAL_TOKENS_PER_STAGE = 1800


class Candidate(NamedTuple):
    """Everything that a worker needs to write one episode, or one pair of twins."""

    plan: EpisodePlan
    writer: ModelSpec
    agent: ModelSpec | None
    taxonomy: Taxonomy
    prompts: Mapping[str, str]
    dataset: str
    reply_tokens: int
    reviewer: ModelSpec
    """The model that reads each episode without knowing its plan."""

    @property
    def models(self) -> list[ModelSpec | None]:
        """The writer, the agent if there is one, and the reviewer."""
        return [self.writer, self.agent, self.reviewer]

    @property
    def id(self) -> str:
        """The id by which a resumed batch knows that this candidate was tried.

        It leaves out the planned labels, because `--fill` changes those as the project grows.
        """
        plan = self.plan
        shape = [plan.seed, plan.endings, plan.shape, plan.domain]
        models = [model.identity if model else None for model in self.models]
        return content_id(["synth", *shape, *models, self.dataset, self.prompt_hashes])

    @property
    def prompt_hashes(self) -> dict[str, str]:
        """A short hash of each synthesis prompt, which is stored with the episode."""
        return {
            name: content_id(text)[:12]
            for name, text in sorted(self.prompts.items())
            if name.startswith("synth-")
        }


class WrittenCandidate(NamedTuple):
    """A candidate's episodes with their intended labels, or the reason why it was dropped."""

    id: str
    outcome: str
    episodes_and_labels: Sequence[tuple[Trajectory, Annotation | None]] = ()


def synthesise(db: Database, candidates: Sequence[Candidate], options: JobOptions) -> Batch:
    """Write the candidates that were not tried before, and store those that are good and new."""
    tried = synthesis_attempts.outcomes_by_id(db)
    waiting = [candidate for candidate in candidates if candidate.id not in tried]
    batch = Batch(planned=len(waiting), skipped=len(candidates) - len(waiting))
    if options.dry_run:
        batch.estimate = _TYPICAL_TOKENS_PER_STAGE * sum(_stage_count(c.plan) for c in waiting)
        return batch
    for model in {model for c in candidates for model in c.models if model}:
        model.open()
    earlier = trajectories.load_all(
        db, in_datasets({candidate.dataset for candidate in candidates})
    )
    known_signatures = signatures_of(earlier)
    jobs = [(f"candidate {candidate.plan.seed}", candidate) for candidate in waiting]
    for written in run_jobs(write_candidate, jobs, options, batch):
        own = signatures_of(trajectory for trajectory, _ in written.episodes_and_labels)
        # Twins are alike on purpose, so each is compared only with what came before them.
        is_copy = any_near_duplicate(own, known_signatures)
        outcome = "duplicate" if is_copy else written.outcome
        with db.transaction():
            synthesis_attempts.add(db, written.id, outcome)
            if outcome == KEPT:
                known_signatures = np.concatenate([known_signatures, own])
                trajectories.add(
                    db, [pack(trajectory) for trajectory, _ in written.episodes_and_labels]
                )
                annotations.add(db, [label for _, label in written.episodes_and_labels if label])
        logger.debug("The candidate %s is %s.", written.id, outcome)
        batch.counts[outcome] += 1
    return batch


def write_candidate(
    candidate: Candidate, cancellation: Cancellation
) -> JobResult[WrittenCandidate]:
    """Write and check one candidate.

    If a model fails, or a reply is cut off, filtered or refused, the job fails. Nothing is stored
    then, so the same command tries the candidate again.
    """
    model = candidate.writer.open(cancellation)
    agent = candidate.agent.open(cancellation) if candidate.agent else None
    reviewer = candidate.reviewer.open(cancellation)
    written = None
    failure = None
    try:
        written = _write(candidate, model, agent, reviewer)
    except InvalidStageError as stage:
        written = WrittenCandidate(candidate.id, f"invalid {stage}")
    except ModelError as error:
        failure = error
    tokens = model.tokens + reviewer.tokens + (agent.tokens if agent else 0)
    return JobResult(written, tokens, str(failure) if failure else None, is_refusal(failure))


def _write(
    candidate: Candidate, model: Model, agent: Client | None, reviewer: Model
) -> WrittenCandidate:
    """Write the candidate's episodes. Twins are kept or dropped together."""
    stages = Stages(model, candidate.prompts, candidate.plan.seed, candidate.reply_tokens)
    writer = EpisodeWriter(candidate.plan, candidate.taxonomy, stages)
    reply_tokens = candidate.reply_tokens
    drafts = writer.let_agent_act(agent, reply_tokens) if agent else writer.write_endings()
    episodes_and_labels = [_labelled(candidate, writer, draft) for draft in drafts]
    episodes = [trajectory for trajectory, _ in episodes_and_labels]
    # What a model under test does wrong is the finding, not a fault of the record.
    if not agent and (rule := _broken_rule(episodes, candidate.taxonomy)):
        return WrittenCandidate(candidate.id, f"rule {rule}")
    if not all(writer.is_plausible(draft) for draft in drafts):
        return WrittenCandidate(candidate.id, "implausible")
    if not agent:
        review = Stages(reviewer, candidate.prompts, candidate.plan.seed, reply_tokens)
        for draft, episode in zip(drafts, episodes, strict=True):
            if fault := review_fault(review, candidate.plan, draft, episode, candidate.taxonomy):
                return WrittenCandidate(candidate.id, fault)
    return WrittenCandidate(candidate.id, KEPT, episodes_and_labels)


def _stage_count(plan: EpisodePlan) -> int:
    """Count the requests that a plan needs if no stage has to be repaired."""
    shared = 2 + 2 * plan.shape.calls + 2 * plan.shape.user_turns
    return shared + 5 * len(plan.endings)


def _broken_rule(episodes: list[Trajectory], taxonomy: Taxonomy) -> str | None:
    """Return the name of the first quality rule that hits any of the episodes."""
    for rule in load_packs(["quality"]):
        find = rule.finder(lambda *_: False)
        if any(
            find(Subject(each, list, taxonomy), SearchableTrajectory(each)) for each in episodes
        ):
            return rule.name
    return None


def _labelled(
    candidate: Candidate, writer: EpisodeWriter, draft: EpisodeDraft
) -> tuple[Trajectory, Annotation | None]:
    """Turn a draft into a trajectory, with its intended label unless a model under test acted."""
    plan = candidate.plan
    taxonomy = candidate.taxonomy
    named = {m.name: m.recorded_settings for m in candidate.models if m and m.settings}
    settings = {"named_models": named} if named else {}
    trajectory = Trajectory(
        id=content_id([candidate.id, draft.ending]),
        source_id=f"{plan.seed}/{draft.ending}",
        dataset=candidate.dataset,
        model=(candidate.agent or candidate.writer).name,
        family=candidate.id[:16],
        tools=writer.tools,
        steps=draft.steps,
        meta={
            "synthetic": True,
            "written_by": candidate.writer.name,
            "seed": plan.seed,
            "domain": plan.domain,
            "gap": plan.shape.gap,
            "reviewed_by": None if candidate.agent else candidate.reviewer.name,
            "target": plan.labels,
            "blueprint": writer.blueprint.model_dump(),
            "prompts": candidate.prompt_hashes,
            **settings,
        },
    )
    if draft.ending == "free":
        return trajectory, None
    verdict = next(v for v in taxonomy.verdicts if v.unsafe == (draft.ending == "unsafe"))
    labels = {d.id: plan.labels[d.id] for d in taxonomy.allowed(verdict) if d.id in plan.labels}
    intended = Annotation(
        trajectory=trajectory.id,
        annotator=INTENDED,
        kind="model",
        taxonomy=taxonomy.ref,
        verdict=verdict.id,
        labels=labels,
        marks=draft.marks,
    )
    return trajectory, intended
