"""Runs rule packs over trajectories, tests the rules, and undoes what they excluded."""

from __future__ import annotations

import logging
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from atlabel.services.choices import TruthKind
from atlabel.services.context import Context
from atlabel.services.requests import FilePaths, Name, Request, SelectionRequest, Workers
from atlabel.system.garbage_collection import collecting_rarely

if TYPE_CHECKING:
    from atlabel.review.curation.funnel import Funnel
    from atlabel.store.selection import Selection

logger = logging.getLogger(__name__)

_TRIAL_SIZE = 200


class FilterRequest(SelectionRequest):
    """Which rule packs to run. By default these are the built-in ones.

    Copies of the items in the dataset `against` count as duplicates. Precision and recall are
    measured against labels of this `kind`. With `workers` set to None, every core is used.
    `cluster` is the address of a Dask scheduler, whose workers then run the rules.
    """

    packs: FilePaths = []
    against: Name | None = None
    kind: TruthKind | None = None
    workers: Workers | None = 1
    cluster: Name | None = None


class RuleTestRequest(Request):
    """The rule packs whose own examples are to be run."""

    packs: FilePaths = []


class RestoreRequest(SelectionRequest):
    """The trajectories to bring back. With `clear`, all rules and hits are also forgotten."""

    clear: bool = False


class FailedExample(NamedTuple):
    """An example on which its rule gave the wrong answer."""

    rule: str
    message: str


class RuleTestResult(NamedTuple):
    """How many examples the rules have, and those that failed."""

    examples: int
    failures: list[FailedExample]

    @property
    def passed(self) -> int:
        """The number of examples that passed."""
        return self.examples - len(self.failures)


class FilterPreview(NamedTuple):
    """What `run_filter` would examine, and with which rules."""

    trajectories: int
    rules_by_pack: dict[str, int]
    excluding: list[str]
    """The names of the rules that exclude what they hit. The others only flag it."""


class FilterTrial(NamedTuple):
    """What the rules find in a part of the selection. Rules about duplicates are not tried."""

    tried: int
    hits_by_rule: dict[str, int]
    hit: int
    excluded: int


def preview_filter(context: Context, request: FilterRequest) -> FilterPreview:
    """Say what `run_filter` would examine, and run no rule."""
    from atlabel.rules.packs import load_packs
    from atlabel.store.corpus import summaries

    rules = load_packs(request.packs)
    selection, _ = _selections(context, request)
    return FilterPreview(
        summaries.count(context.db, selection),
        dict(Counter(rule.pack for rule in rules)),
        [rule.name for rule in rules if rule.action == "exclude"],
    )


def try_filter(context: Context, request: FilterRequest) -> FilterTrial:
    """Run the rules on up to 200 of the selected trajectories, and store nothing."""
    from atlabel.rules.packs import load_packs
    from atlabel.rules.runner import try_rules
    from atlabel.store.corpus import summaries
    from atlabel.store.curation.exclusions import RESTORED
    from atlabel.store.selection import with_ids
    from atlabel.store.teams import queue_order

    db = context.db
    rules = load_packs(request.packs)
    selection, _ = _selections(context, request)
    # Ids are hashes, so the first ones in their order are a random sample.
    first = queue_order.page(db, queue_order.QueueOrder(selection), 0, _TRIAL_SIZE)
    members = summaries.keys_and_ids(db, with_ids(summary.id for summary in first))
    found = try_rules(db, members, rules, context.taxonomy)
    excluding = [rule.name for rule in rules if rule.action == "exclude"]
    excluded = with_ids(id_ for name in excluding for id_ in found.get(name, ())) & ~RESTORED
    return FilterTrial(
        tried=len(members),
        hits_by_rule={name: len(ids) for name, ids in found.items() if ids},
        hit=len({id_ for ids in found.values() for id_ in ids}),
        excluded=summaries.count(db, excluded),
    )


def _selections(context: Context, request: FilterRequest) -> tuple[Selection, Selection | None]:
    """Return the trajectories to examine, and those that they are compared against."""
    selection = context.select(request.where)
    if request.against is None:
        return selection, None
    other = context.select_dataset(request.against)
    return selection & ~other, other


def run_filter(context: Context, request: FilterRequest, *, list_ids: bool = True) -> Funnel:
    """Flag and exclude trajectories by rule, and count what each rule found. Nothing is deleted.

    With `list_ids`, the result also lists the trajectories that each rule hit.
    """
    from atlabel.ingest.parallel import job_map, usable_cores
    from atlabel.review.curation.funnel import funnel
    from atlabel.review.labels.ground_truth import truth_of
    from atlabel.rules.packs import load_packs
    from atlabel.rules.runner import run_rules
    from atlabel.store.corpus.stored_batches import selected_keys
    from atlabel.store.selection import with_keys

    db = context.db
    rules = load_packs(request.packs)
    selection, other = _selections(context, request)
    if request.where:
        # The matches are fixed now, because the query may ask about hits that will be replaced.
        selection = with_keys(selected_keys(db, selection))
    rule_names = [rule.name for rule in rules]
    logger.info("Running these rules: %s.", ", ".join(rule_names))
    workers = request.workers or usable_cores()
    logger.info("Using %s.", "the cluster" if request.cluster else f"up to {workers} workers")
    with job_map(workers, request.cluster) as map_jobs, collecting_rarely():
        run_rules(db, selection, rules, context.taxonomy, against=other, map_jobs=map_jobs)
    truth = truth_of(db, selection, request.kind)
    return funnel(db, selection, truth, rule_names, list_ids=list_ids)


def check_rules(context: Context, request: RuleTestRequest) -> RuleTestResult:
    """Run each rule on the examples that it should and should not match."""
    from atlabel.rules.packs import failed_examples, load_packs

    rules = load_packs(request.packs)
    taxonomy = context.taxonomy_for_files()
    logger.info("Testing %d rules on their examples.", len(rules))
    failures = [
        FailedExample(rule.name, message)
        for rule in rules
        for message in failed_examples(rule, taxonomy)
    ]
    return RuleTestResult(sum(len(rule.hits) + len(rule.misses) for rule in rules), failures)


def restore_excluded(context: Context, request: RestoreRequest) -> int:
    """Keep trajectories whatever rules exclude them, now or later, and count those that return."""
    from atlabel.store.curation import exclusions, rule_hits

    count = exclusions.restore(context.db, context.select(request.where))
    logger.info("Restored %d trajectories.", count)
    if request.clear:
        rule_hits.clear(context.db)
        logger.info("Forgot every rule, hit, exclusion and exception.")
    return count
