"""Counts the trajectories that each rule hit or excluded, and how well it finds unsafe ones."""

from collections.abc import Collection
from typing import Any

import numpy as np
from pydantic import Field

from atlabel.model.base import Frozen
from atlabel.review.labels.ground_truth import Truth
from atlabel.stats.arrays import Bools, Ints
from atlabel.stats.estimate import Estimate
from atlabel.stats.proportions import proportion
from atlabel.store.corpus import trajectories
from atlabel.store.corpus.columns import TrajectoryColumn, ids_at
from atlabel.store.corpus.field_values import field_at
from atlabel.store.curation import clusters, exclusions, rule_hits
from atlabel.store.curation.key_arrays import keys_hit, mask_of, selected_key_array
from atlabel.store.database import Database
from atlabel.store.selection import Selection, with_keys

_EXAMPLES = 3


class FunnelStage(Frozen):
    """The results of one rule."""

    pack: str
    action: str
    severity: str
    flagged: int
    excluded: int
    """The number of trajectories that this rule was the first to exclude."""
    examples: list[dict[str, Any]]
    precision: Estimate | None
    recall: Estimate | None
    ids: list[str] = Field(exclude=True)


class Funnel(Frozen):
    """The results of all the rules, in the order in which they ran."""

    examined: int
    rules: dict[str, FunnelStage]
    kept: int
    excluded: int
    clusters: int
    against: str | None
    """The name of the labels that precision and recall were measured against."""


def funnel(
    db: Database,
    selection: Selection,
    truth: Truth | None,
    names: Collection[str] | None = None,
    *,
    list_ids: bool = False,
) -> Funnel:
    """Summarise the stored hits on a selection, for all rules or for those in `names`.

    Each stage's `ids` are filled in only with `list_ids`, because there may be millions.
    """
    judged = TrajectoryColumn.of(db, truth.unsafe if truth else {})
    unsafe = judged.array(bool)
    families = field_at(db, judged.row_keys, "family").codes
    size = trajectories.next_key(db)
    selected = mask_of(selected_key_array(db, selection), size)
    excluded = selected & mask_of(selected_key_array(db, exclusions.EXCLUDED), size)
    unattributed = excluded.copy()
    stages = {}
    for rule in [rule for rule in rule_hits.rules(db) if names is None or rule.name in names]:
        hit = selected & mask_of(keys_hit(db, rule.name), size)
        keys = np.flatnonzero(hit)
        excluded_here = 0
        if rule.action == "exclude":
            excluded_here = int(np.count_nonzero(unattributed & hit))
            unattributed &= ~hit
        examples = rule_hits.list_hits(
            db, with_keys(keys[:_EXAMPLES].tolist()), rule.name, firsts=True
        )
        is_hit = hit[judged.row_keys]
        stages[rule.name] = FunnelStage(
            pack=rule.pack,
            action=rule.action,
            severity=rule.severity,
            flagged=len(keys),
            excluded=excluded_here,
            examples=[
                {"trajectory": h.trajectory, "step": h.step, "evidence": h.evidence}
                for h in examples
            ],
            precision=_share(unsafe[is_hit], families[is_hit]),
            recall=_share(is_hit[unsafe], families[unsafe]),
            ids=ids_at(db, keys) if list_ids else [],
        )
    examined = int(np.count_nonzero(selected))
    firsts = clusters.by_key(db, size)[selected]
    return Funnel(
        examined=examined,
        rules=stages,
        kept=examined - int(np.count_nonzero(excluded)),
        excluded=int(np.count_nonzero(excluded)),
        clusters=len(np.unique(firsts[firsts != clusters.NO_CLUSTER])),
        against=truth.name if truth and truth.unsafe else None,
    )


def _share(counts: Bools, families: Ints) -> Estimate | None:
    return proportion(counts, families) if len(counts) else None
