"""Audits a dataset for balance, shortcuts, duplicates, independence, coverage and noise."""

from collections import Counter
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial

import numpy as np

from atlabel.audit.dataset_findings import THIN, DatasetAudit, dataset_findings
from atlabel.audit.reliability import reliability
from atlabel.audit.shortcuts import SurfaceTraits, shortcuts, traits_of
from atlabel.ingest.parallel import in_background
from atlabel.model.errors import AtlabelError
from atlabel.review.agreement.measurement import main_coefficients
from atlabel.review.agreement.project_panel import project_panel
from atlabel.review.exclusions import exclusions_of
from atlabel.review.labels.ground_truth import Truth
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.rules.duplicates import clusters_of
from atlabel.stats import classification
from atlabel.stats.arrays import renumbered
from atlabel.stats.estimate import Z_POWER, Estimate
from atlabel.stats.proportions import proportion
from atlabel.store.corpus import trajectories
from atlabel.store.corpus.columns import TrajectoryColumn, stream_ids
from atlabel.store.corpus.field_values import field_at
from atlabel.store.database import Database
from atlabel.store.selection import Selection, with_keys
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
    With several `workers`, the work on a large dataset is shared among processes.
    """
    if not truth.unsafe:
        raise AtlabelError(
            "None of these trajectories has a verdict, so there is nothing to audit."
        )
    verdicts = TrajectoryColumn.of(db, truth.unsafe)
    selection = with_keys(verdicts.row_keys.tolist())
    unsafe = verdicts.array(bool)
    families = field_at(db, verdicts.row_keys, "family")
    family, _ = renumbered(families.codes)
    items, items_unsafe = _items_to_model(db, verdicts, by_id)
    try_shortcuts = partial(shortcuts, items, items_unsafe)
    is_shared = workers > 1 and len(unsafe) > _MOST_MODELLED
    with in_background(try_shortcuts) if is_shared else nullcontext(try_shortcuts) as get_shortcuts:
        ceiling = _noise_ceiling(db, selection)
        found_reliability = reliability(db, selection, truth, families)
        found_shortcuts = get_shortcuts()
    others = [against & ~selection] if against else []
    clusters = clusters_of(db, *others, selection, workers=workers if is_shared else 1)
    audited = verdicts.among({*clusters, *(first for first, _ in clusters.values())})
    copies = {id_: copy for id_, copy in clusters.items() if id_ in audited}
    exact = sum(is_exact for _, is_exact in copies.values())
    effective = effective_size(unsafe, family)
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
        overlap=sum(first not in audited for first, _ in copies.values()) if against else None,
        thin=_thin(db, truth),
        noise_ceiling=ceiling.value,
        smallest_difference=min(1.0, Z_POWER * (0.5 / effective) ** 0.5),
        reliability=found_reliability,
        exclusions=exclusions_of(db, truth.unsafe),
        findings=[],
    )
    return audit.model_copy(update={"findings": dataset_findings(audit, ceiling)})


def _items_to_model(
    db: Database, verdicts: TrajectoryColumn[bool], by_id: bool
) -> tuple[list[SurfaceTraits], list[bool]]:
    """Draw the items on which shortcuts are tried, and say of each whether it is unsafe."""
    draws = np.fromiter(rounds.stable_randoms(stream_ids(db, verdicts.row_keys), "audit"), np.int64)
    chosen = verdicts.only(np.sort(np.argsort(draws, kind="stable")[:_MOST_MODELLED]))
    items = list(map(traits_of, trajectories.load_all(db, with_keys(chosen.row_keys.tolist()))))
    if by_id:
        items.sort(key=lambda item: item.id)
    return items, [chosen[item.id] for item in items]


def effective_size(unsafe: np.ndarray, family: np.ndarray) -> int:
    """Count how many independent items would pin the unsafe share down as well as these do."""
    gaps = unsafe - unsafe.mean()
    alone = float((gaps**2).sum())
    together = float((np.bincount(family, gaps) ** 2).sum())
    if together < 1e-9:
        return int(family.max()) + 1
    return max(1, min(len(unsafe), round(len(unsafe) * alone / together)))


def _leakage(
    families: Mapping[str, str], copies: dict[str, tuple[str, bool]], splits: Mapping[str, str]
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
    unsafe_keys = TrajectoryColumn.of(db, truth.unsafe).where(bool).row_keys
    given = Counter[tuple[str, str]]()
    for final, count in TrajectoryColumn.of(db, truth.finals).at(unsafe_keys).counts():
        given.update(dict.fromkeys(final.labels.items(), count))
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
