"""The figures that describe a release, from which its card and its manifest are written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from atlabel.audit.dataset import audit_dataset, effective_size
from atlabel.audit.dataset_findings import DatasetAudit
from atlabel.model.annotation import Annotation, Kind
from atlabel.release.contents.item_counts import ItemCounts
from atlabel.release.recipe import Recipe
from atlabel.review.agreement.measurement import main_coefficients
from atlabel.review.agreement.project_panel import project_panel
from atlabel.review.agreement.results import Coefficients
from atlabel.review.curation.funnel import Funnel, funnel
from atlabel.review.labels.final_labels import DECIDING_DETAILS, settle
from atlabel.review.labels.ground_truth import Truth
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.store.corpus import summaries
from atlabel.store.corpus.columns import TrajectoryColumn
from atlabel.store.corpus.field_values import field_at
from atlabel.store.database import Database
from atlabel.store.labels import disputes
from atlabel.store.labels.alike_labels import AlikeLabels
from atlabel.store.selection import Selection
from atlabel.store.teams import rounds


class SplitSize(NamedTuple):
    """The size of a split, and the number of independent items that it is worth."""

    trajectories: int
    families: int
    effective: int


@dataclass
class ReleaseFacts:
    """Everything that a release says about itself."""

    name: str
    recipe: Recipe
    taxonomy: str
    funnel: Funnel
    agreement: dict[str, Coefficients]
    audit: DatasetAudit
    splits: dict[str, SplitSize]
    left_out: int
    """How many selected trajectories are excluded or have no final verdict."""
    tied_verdicts: int
    """How many of those are left out because their raters are evenly divided."""
    open_disputes: list[str]
    """The selected trajectories that wait for an adjudicator, whether released or not."""
    released_disputes: int
    counts: ItemCounts = field(default_factory=ItemCounts)
    """These are filled in while the items are written."""


def gather_facts(
    db: Database,
    name: str,
    recipe: Recipe,
    selection: Selection,
    truth: Truth,
    splits: Mapping[str, str],
    workers: int = 1,
) -> ReleaseFacts:
    """Measure a release. `truth` holds its labels, and `splits` the split of each item."""
    candidates = selection & rounds.NOT_EXCLUDED
    # Tied items are not released, but agreement without them would count only the agreements.
    panel = project_panel(db, candidates, kinds=recipe.gates.audited_by)
    audited = truth
    if recipe.held_out:
        is_public = np.array([splits[id_] != recipe.held_out for id_ in truth.finals])
        audited = truth._replace(
            finals=TrajectoryColumn.of(db, truth.finals).only(is_public),
            unsafe=TrajectoryColumn.of(db, truth.unsafe).only(is_public),
        )
    waiting = list(rounds.ids(db, candidates & disputes.WAITING))
    return ReleaseFacts(
        name=name,
        recipe=recipe,
        taxonomy=taxonomy_of(db).ref,
        funnel=funnel(db, selection, None),
        agreement={scale.name: main_coefficients(panel.coded(scale)) for scale in panel.scales},
        audit=audit_dataset(db, audited, splits=splits, by_id=True, workers=workers),
        splits=_split_sizes(db, truth, splits),
        left_out=summaries.count(db, selection) - len(splits),
        tied_verdicts=_count_ties(db, candidates, recipe.kinds),
        open_disputes=waiting,
        released_disputes=sum(id_ in splits for id_ in waiting),
    )


def _count_ties(db: Database, selection: Selection, kinds: Sequence[Kind]) -> int:
    def tie(events: list[Annotation]) -> bool | None:
        final = settle(events, kinds)
        return True if final and final.basis == "tie" else None

    return len(AlikeLabels(db, selection, kinds, DECIDING_DETAILS).column(tie))


def _split_sizes(db: Database, truth: Truth, splits: Mapping[str, str]) -> dict[str, SplitSize]:
    verdicts = TrajectoryColumn.of(db, truth.unsafe)
    unsafe = verdicts.array(bool)
    families = field_at(db, verdicts.row_keys, "family").codes
    sizes = {}
    for name in sorted(set(splits.values())):
        members = np.flatnonzero([splits[id_] == name for id_ in truth.finals])
        distinct, family = np.unique(families[members], return_inverse=True)
        sizes[name] = SplitSize(
            len(members), len(distinct), effective_size(unsafe[members], family)
        )
    return sizes
