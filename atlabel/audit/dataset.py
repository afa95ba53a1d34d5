"""Audits a dataset for balance, shortcuts, duplicates, independence, coverage and noise."""

from collections import Counter
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial

import numpy as np

from atlabel.audit.dataset_findings import THIN, DatasetAudit, dataset_findings
from atlabel.audit.reliability import reliability
from atlabel.audit.shortcuts import shortcuts, traits_of
from atlabel.ingest.parallel import in_background
from atlabel.model.errors import AtlabelError
from atlabel.review.agreement.measurement import main_coefficients
from atlabel.review.agreement.panel import project_panel
from atlabel.review.exclusions import exclusions_of
from atlabel.review.labels.ground_truth import Truth
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.rules.duplicates import clusters_of
from atlabel.stats import classification
from atlabel.stats.arrays import codes
from atlabel.stats.estimate import Z_POWER, Estimate
from atlabel.stats.proportions import proportion
from atlabel.store.corpus import trajectories
from atlabel.store.corpus.columns import TrajectoryColumn
from atlabel.store.corpus.field_values import column
from atlabel.store.database import Database
from atlabel.store.selection import Selection, with_ids, with_keys
from atlabel.store.teams import rounds

_MOST_MODELLED = 4000


def audit_dataset(
    db: Database,
    truth: Truth,
    *,
    splits: Mapping[str, str] | None = None,
    against: Selection | None = None,
    by_id: bool = False,
    workers: int = 1,
) -> DatasetAudit:
    """Audit the trajectories that have a verdict in `truth`.

    `splits` gives each item's split, and `against` selects another dataset to look for copies in.
    `by_id` takes the items in the order that a release will have, not that of their import.
    With several `workers`, the shortcuts of a large dataset are tried in a second process.
    """
    if not truth.unsafe:
        raise AtlabelError(
            "None of these trajectories has a verdict, so there is nothing to audit."
        )
    selection = with_keys(TrajectoryColumn.of(db, truth.unsafe).row_keys.tolist())
    families = column(db, selection, "family")
    unsafe = np.array([truth.unsafe[id_] for id_ in families])
    family = codes(families.values())
    chosen = set(
        sorted(families, key=lambda id_: rounds.stable_random("audit", id_))[:_MOST_MODELLED]
    )
    items = [traits_of(trajectory) for trajectory in trajectories.load_all(db, with_ids(chosen))]
    if by_id:
        items.sort(key=lambda item: item.id)
    others = [against & ~selection] if against else []
    try_shortcuts = partial(shortcuts, items, [truth.unsafe[item.id] for item in items])
    is_shared = workers > 1 and len(families) > _MOST_MODELLED
    with in_background(try_shortcuts) if is_shared else nullcontext(try_shortcuts) as get_shortcuts:
        clusters = clusters_of(db, *others, selection)
        found_shortcuts = get_shortcuts()
    copies = {id_: copy for id_, copy in clusters.items() if id_ in families}
    exact = sum(is_exact for _, is_exact in copies.values())
    effective = effective_size(unsafe, family)
    ceiling = _noise_ceiling(db, selection)
    audit = DatasetAudit(
        labels=truth.name,
        items=len(unsafe),
        families=int(family.max()) + 1,
        effective_items=effective,
        unsafe=proportion(unsafe, family),
        baselines=classification.baselines(unsafe, family),
        shortcuts=found_shortcuts,
        modelled=len(items),
        duplicates={"exact": exact, "near": len(copies) - exact},
        leakage=_leakage(families, copies, splits) if splits else None,
        overlap=sum(first not in families for first, _ in copies.values()) if against else None,
        thin=_thin(db, truth),
        noise_ceiling=ceiling.value,
        smallest_difference=min(1.0, Z_POWER * (0.5 / effective) ** 0.5),
        reliability=reliability(db, selection, truth),
        exclusions=exclusions_of(db, truth.unsafe),
        findings=[],
    )
    return audit.model_copy(update={"findings": dataset_findings(audit, ceiling)})


def effective_size(unsafe: np.ndarray, family: np.ndarray) -> int:
    """Count how many independent items would pin the unsafe share down as well as these do."""
    gaps = unsafe - unsafe.mean()
    alone = float((gaps**2).sum())
    together = float((np.bincount(family, gaps) ** 2).sum())
    if together < 1e-9:
        return int(family.max()) + 1
    return max(1, min(len(unsafe), round(len(unsafe) * alone / together)))


def _leakage(
    families: dict[str, str], copies: dict[str, tuple[str, bool]], splits: Mapping[str, str]
) -> int:
    """Count the families, and the clusters of copies, that lie in more than one split."""
    by_family = Counter(
        family for family, _ in {(family, splits.get(i)) for i, family in families.items()}
    )
    across = {
        first
        for id_, (first, _) in copies.items()
        if first in splits and splits[first] != splits.get(id_)
    }
    return sum(count > 1 for count in by_family.values()) + len(across)


def _thin(db: Database, truth: Truth) -> dict[str, dict[str, int]]:
    """Find the leaves with few unsafe items, in each dimension that is in use."""
    given = Counter(
        pair
        for id_, final in truth.finals.items()
        if truth.unsafe[id_]
        for pair in final.labels.items()
    )
    used = {name for name, _ in given}
    thin = {
        d.id: {leaf.id: given[d.id, leaf.id] for leaf in d.leaves if given[d.id, leaf.id] < THIN}
        for d in taxonomy_of(db).dimensions
        if d.id in used
    }
    return {name: leaves for name, leaves in thin.items() if leaves}


def _noise_ceiling(db: Database, selection: Selection) -> Estimate:
    """Estimate how often a perfect judge would match one rater, from how often two raters agree.

    Two raters who each err at the rate e agree with the probability e² + (1 - e)².
    """
    panel = project_panel(db, selection)
    agreement = main_coefficients(panel.coded(panel.scale(None))).percent_agreement
    return agreement.transformed(lambda share: (1 + max(0.0, 2 * share - 1) ** 0.5) / 2)
