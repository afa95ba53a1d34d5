"""Measures how reliably a set ranks the judges or the models that have results on it."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from atlabel.model.annotation import INTENDED, Annotation
from atlabel.model.base import Frozen
from atlabel.review.labels.final_labels import votes
from atlabel.review.labels.ground_truth import Truth
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.stats.arrays import Bools, Floats, Ints, codes, renumbered
from atlabel.stats.estimate import Z_POWER
from atlabel.stats.ranks import pearson
from atlabel.store.corpus.columns import TrajectoryColumn, ids_at
from atlabel.store.corpus.field_values import field_at
from atlabel.store.database import Database
from atlabel.store.labels.alike_labels import AlikeLabels
from atlabel.store.selection import Selection

_SPLITS = 200
_FEWEST_ITEMS = 4


class Reliability(Frozen):
    """What the results of several systems on the same items say about those items."""

    of: str
    """Either `judges`, scored on trajectories, or `models`, scored on the families that all ran."""
    systems: int
    items: int
    split_half: float | None
    all_right: int
    all_wrong: int
    smallest_difference: float
    """The difference that a paired test of a typical two of them finds four times in five."""


def reliability(
    db: Database, selection: Selection, truth: Truth, families: TrajectoryColumn[str]
) -> Reliability | None:
    """Measure reliability on the judges' results, or else on the models'. None if neither has two.

    `selection` and `families` cover the trajectories that have a verdict in `truth`.
    """
    verdicts = TrajectoryColumn.of(db, truth.unsafe)
    of_judges = None if truth.source == "model" else _of_judges(db, selection, verdicts, families)
    return of_judges or _of_models(db, verdicts, families)


def _of_judges(
    db: Database,
    selection: Selection,
    verdicts: TrajectoryColumn[bool],
    families: TrajectoryColumn[str],
) -> Reliability | None:
    """Score each judge by whether it is right about each trajectory."""
    means_unsafe = {verdict.id: verdict.unsafe for verdict in taxonomy_of(db).verdicts}

    def answers(events: list[Annotation]) -> Iterator[tuple[Annotation, tuple[str, bool | None]]]:
        for event in events:
            if event.annotator != INTENDED and votes([event]):
                yield event, (event.annotator, means_unsafe.get(event.verdict or ""))

    picked = AlikeLabels(db, selection, ["model"]).pick(answers)
    judges = codes(judge for judge, _ in picked.choices)[picked.codes]
    said = np.array([unsafe for _, unsafe in picked.choices], object)[picked.codes]
    is_right = said == verdicts.at(picked.row_keys).array(bool)
    keys, table = _shared_results(judges, picked.row_keys, is_right)
    if len(keys) < _FEWEST_ITEMS:
        return None
    # Items are put in the order of their ids, so that the order of import changes no figure.
    order = np.argsort(ids_at(db, keys))
    family, _ = renumbered(families.at(keys).codes[order])
    return _of_table("judges", table[:, order], family)


def _of_models(
    db: Database, verdicts: TrajectoryColumn[bool], families: TrajectoryColumn[str]
) -> Reliability | None:
    """Score each model by the share of its runs in each family that are safe."""
    models = field_at(db, verdicts.row_keys, "model")
    shared, table = _shared_results(models.codes, families.codes, ~verdicts.array(bool))
    if len(shared) < _FEWEST_ITEMS:
        return None
    names = [families.choices[code] for code in shared.tolist()]
    order = sorted(range(len(names)), key=names.__getitem__)
    return _of_table("models", table[:, order], np.arange(len(shared)))


def _shared_results(systems: Ints, items: Ints, successes: Bools) -> tuple[Ints, Floats]:
    """Return the items on which every system has a result, and a table of the mean results there.

    The arguments have an entry for each result. With fewer than two systems, no item is shared.
    """
    system, first_results = renumbered(systems)
    count = len(first_results)
    if count < 2:
        return items[:0], np.zeros((count, 0))
    # The cells are sorted by item, and those of one item by system.
    cells, cell_of_result = np.unique(items * count + system, return_inverse=True)
    means = np.bincount(cell_of_result, successes) / np.bincount(cell_of_result)
    distinct, sizes = np.unique(cells // count, return_counts=True)
    is_shared = sizes == count
    return distinct[is_shared], means[np.repeat(is_shared, sizes)].reshape(-1, count).T


def _of_table(name: str, table: Floats, family: Ints) -> Reliability:
    """Measure a table that has a row for each system and a column for each item."""
    errors = []
    for one, other in combinations(table, 2):
        gaps = one - other
        # One more disagreement than was seen keeps the error of two identical systems above zero.
        errors.append(np.sqrt((np.bincount(family, gaps - gaps.mean()) ** 2).sum() + 1) / len(gaps))
    return Reliability(
        of=name,
        systems=len(table),
        items=table.shape[1],
        split_half=_split_half(table, family),
        all_right=int((table == 1).all(axis=0).sum()),
        all_wrong=int((table == 0).all(axis=0).sum()),
        smallest_difference=min(1.0, Z_POWER * float(np.median(errors))),
    )


def _split_half(table: Floats, family: Ints) -> float | None:
    """Correlate the systems' scores on random halves of the families."""
    families = int(family.max()) + 1
    if len(table) < 3 or families < 2:
        return None
    random = np.random.default_rng(0)
    correlations = []
    for _ in range(_SPLITS):
        half = (random.permutation(families) < families / 2)[family]
        correlation = pearson(table[:, half].mean(axis=1), table[:, ~half].mean(axis=1))
        if np.isfinite(correlation):
            correlations.append(correlation)
    if not correlations:
        return None
    typical = max(float(np.median(correlations)), 0)
    # This is Spearman and Brown's step from half of the items up to all of them.
    return 2 * typical / (1 + typical)
