"""Applies rules to one batch of trajectories. It needs no project, so it can run in any process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from atlabel.model.errors import AtlabelError
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.trajectory import Trajectory
from atlabel.query.matching import QueryMatch
from atlabel.query.precheck import Clues, Precheck
from atlabel.query.searchable_text import SearchableTrajectory, whole_text
from atlabel.query.tree import Node
from atlabel.rules.checks import Subject, inapplicable_checks
from atlabel.rules.packs import Finder, Rule
from atlabel.rules.signatures import (
    Signatures,
    TrajectoryHashes,
    hash_trajectory,
    signatures_from_hashes,
)
from atlabel.rules.versions import code_version
from atlabel.store.corpus.stored_batches import StoredTrajectory, unpacked_groups
from atlabel.store.labels.annotations import Row, from_row

_HITS_KEPT = 20


@dataclass(frozen=True)
class RuleJob:
    """A batch of trajectories, with all that the rules need to know about them."""

    trajectories: Sequence[StoredTrajectory]
    rules: Sequence[Rule]
    needs_signatures: bool
    """Whether to compute the signatures, by which duplicates are found."""
    taxonomy: Taxonomy
    labels: Mapping[int, Sequence[Row]]
    """The stored annotations for each key, as far as the rules may ask for them."""
    answers: Mapping[Node, set[str]]
    """The ids that match each part of a query that asks about the project."""
    code_version: str


class Examined(NamedTuple):
    """What the rules of a job found."""

    keys: list[int]
    hits: dict[str, dict[int, list[QueryMatch]]]
    """For every rule of the job, by its name, the matches in each trajectory that it hit."""
    signatures: Signatures | None


def examine(job: RuleJob) -> Examined:
    """Run a job's rules on each of its trajectories."""
    if job.code_version != code_version():
        raise AtlabelError(
            "A worker has another version of atlabel, of its libraries or of Python, and could "
            "find other hits. Install the same versions for all workers, and try again."
        )

    def outside(node: Node, searchable: SearchableTrajectory) -> bool:
        return searchable.trajectory.id in job.answers[node]

    queries = {rule.name: query for rule in job.rules if (query := rule.query)}
    finders = {rule.name: rule.finder(outside) for rule in job.rules}
    checks = {rule.check for rule in job.rules if rule.check}
    precheck = _precheck_for(tuple(queries.values()))

    @cache
    def worth_running(clues: Clues, inapplicable: tuple[str, ...]) -> list[tuple[str, Finder]]:
        return [
            (rule.name, finders[rule.name])
            for rule in job.rules
            if (rule.is_plug_in or rule.check not in inapplicable)
            and (rule.name not in queries or precheck.may_match(queries[rule.name], clues))
        ]

    hits: dict[str, dict[int, list[QueryMatch]]] = {rule.name: {} for rule in job.rules}
    hashes: list[TrajectoryHashes] = []

    def apply_rules(key: int, trajectory: Trajectory, text: str, clues: Clues) -> None:
        labels = [from_row(row) for row in job.labels[key]] if key in job.labels else []
        subject = Subject(trajectory, labels.copy, job.taxonomy)
        searchable = SearchableTrajectory(trajectory)
        for name, find in worth_running(clues, inapplicable_checks(subject, text, checks)):
            if matches := find(subject, searchable):
                hits[name][key] = matches[:_HITS_KEPT]

    for group in unpacked_groups(job.trajectories):
        trajectories = [trajectory for _, trajectory in group]
        step_texts = [[step.texts() for step in trajectory.steps] for trajectory in trajectories]
        if job.needs_signatures:
            steps_hashes = [stored.steps_hash for stored, _ in group]
            hashes += map(hash_trajectory, trajectories, steps_hashes, step_texts)
        if job.rules:
            texts = list(map(whole_text, trajectories, step_texts))
            all_clues = list(map(precheck.clues, trajectories, texts))
            for (stored, trajectory), text, clues in zip(group, texts, all_clues, strict=True):
                apply_rules(stored.key, trajectory, text, clues)
    keys = [stored.key for stored in job.trajectories]
    return Examined(keys, hits, signatures_from_hashes(hashes) if job.needs_signatures else None)


@lru_cache(8)
def _precheck_for(queries: tuple[Node, ...]) -> Precheck:
    return Precheck(queries)
