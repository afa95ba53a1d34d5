"""Measures how much less a sample says because its items come in families of related items."""

import numpy as np
from numpy.typing import ArrayLike

from atlabel.stats.arrays import Floats, Ints, codes, dot

# Sums of squares below this share of their scale are rounding error.
_NEGLIGIBLE = 1e-12
# These two weights are in families. They were chosen with the coverage benchmark.
_WORST_CASE_WEIGHT = 1.5
_UNSEEN_CLUMP = 0.1


def family_codes(families: ArrayLike | None, items: int) -> Ints:
    """Number each item's family from 0. Without families, each item is a family of its own."""
    if families is None:
        return np.arange(items)
    names = np.asarray(families)
    return names if names.dtype.kind == "i" else codes(names.tolist())


def mean_family_size(families: Ints) -> float:
    """Return the size of an item's family, on average over the items."""
    sizes = np.bincount(families)
    return dot(sizes, sizes) / len(families)


def family_correlation(values: ArrayLike, families: Ints) -> float:
    """Return the correlation within families that the design effect of these values stands for.

    Where no family has two items to compare, it is the worst case, which is 1.
    """
    size = mean_family_size(families) if len(families) else 1
    if size == 1:
        return 1.0
    return (design_effect(np.asarray(values, np.float64), families) - 1) / (size - 1)


def design_effect(influence: Floats, families: Ints) -> float:
    """Return how many of these items are worth one independent item.

    `influence` says how far each item pulls the estimate. The design effect is the variance of the
    families' total pulls over that of the items' own. Two things make that ratio too small, and
    both are allowed for:

    - A rare event may come in clumps that the sample missed. So part of an unseen family is added,
      in which every item pulls as hard as any that was seen.
    - The ratio means little when only a few families show any variation. So it is drawn towards
      the worst case, in which each family is copies of one item. With no variation, it is that.
    """
    sizes = np.bincount(families)
    count = np.count_nonzero(sizes)
    worst = mean_family_size(families)
    if count in (1, len(families)):
        return worst
    centred = influence - influence.mean()
    squares = np.bincount(families, centred) ** 2
    if squares.sum() <= _NEGLIGIBLE * dot(influence, influence):
        return worst
    unseen = _UNSEEN_CLUMP * worst * float(np.abs(centred).max()) ** 2
    together = squares.sum() * count / (count - 1) + worst * unseen
    observed = max(1.0, together / (dot(centred, centred) + unseen))
    # This is Satterthwaite's count of the families that the variance really rests on.
    evidence = min(squares.sum() ** 2 / dot(squares, squares), count - 1)
    trust = evidence / (evidence + _WORST_CASE_WEIGHT)
    return float(observed**trust * max(worst, observed) ** (1 - trust))
