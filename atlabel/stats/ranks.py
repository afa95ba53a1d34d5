"""Correlates rankings, and shows how far a small panel of rows can be trusted with that."""

from collections.abc import Sequence
from itertools import combinations
from math import atanh, ceil, comb
from typing import NamedTuple

import numpy as np

from atlabel.stats.arrays import Floats, Ints
from atlabel.stats.estimate import Z_POWER

# Fieller, Hartley and Pearson found these variances of Fisher's z, times the rows less three.
SPEARMAN_VARIANCE = 1.06
KENDALL_VARIANCE = 0.437

_MOST_PANELS = 50_000


class Panels(NamedTuple):
    """How Spearman's rho varies over the smaller panels that can be drawn from the rows."""

    size: int
    panels: int
    exhaustive: bool
    min: float
    low: float
    high: float
    max: float
    sign_flips: float
    share_abs_above_half: float
    share_abs_above_half_by_chance: float


def pearson(one: Floats, other: Floats) -> Floats:
    """Compute Pearson's r along the last axis. It is NaN where either side is constant."""
    a, b = one - one.mean(axis=-1, keepdims=True), other - other.mean(axis=-1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(
            (a * b).sum(axis=-1) / np.sqrt((a * a).sum(axis=-1) * (b * b).sum(axis=-1))
        )


def spearman(one: Floats, other: Floats) -> Floats:
    """Compute Spearman's rho along the last axis."""
    return pearson(_ranks(one, axis=-1), _ranks(other, axis=-1))


def kendall(one: Floats, other: Floats) -> Floats:
    """Compute Kendall's tau-b along the last axis."""
    first, second = np.triu_indices(one.shape[-1], 1)

    def signs(values: Floats) -> Floats:
        ranks = _ranks(values, axis=-1).astype(np.float32)
        return np.asarray(np.sign(ranks[..., first] - ranks[..., second]))

    a, b = signs(one), signs(other)
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = np.abs(a).sum(axis=-1, dtype=np.float64) * np.abs(b).sum(axis=-1, dtype=np.float64)
        return np.asarray((a * b).sum(axis=-1, dtype=np.float64) / np.sqrt(spread))


def partial_spearman(one: Floats, other: Floats, control: Floats) -> Floats:
    """Compute Spearman's rho between two columns, with a third held constant."""
    both, first, second = spearman(one, other), spearman(one, control), spearman(other, control)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray((both - first * second) / np.sqrt((1 - first**2) * (1 - second**2)))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Adjust p-values for the number of tests, by Holm's method. A missing one stays missing."""
    known = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, place) in enumerate(known):
        adjusted[place] = highest = min(1.0, max(highest, (len(known) - rank) * p))
    return adjusted


def kendall_w(table: Floats) -> float | None:
    """Compute how alike the columns rank the rows, corrected for ties. None if nothing varies."""
    ranks = _ranks(table, axis=0)
    spread = ranks.shape[1] * ((ranks - ranks.mean()) ** 2).sum()
    if not spread:
        return None
    row_sums = ranks.sum(axis=1)
    return float(((row_sums - row_sums.mean()) ** 2).sum() / spread)


def sub_panels(one: Floats, other: Floats, size: int) -> Panels | None:
    """Compute Spearman's rho over every panel of this size, or over 50,000 drawn at random."""
    rows = len(one)
    if not 3 <= size < rows:
        return None
    random = np.random.default_rng(0)
    exhaustive = comb(rows, size) <= _MOST_PANELS
    if exhaustive:
        chosen = np.array(list(combinations(range(rows), size)))
    else:
        chosen = _random_panels(rows, size, _MOST_PANELS, random)
    values = spearman(one[chosen], other[chosen])
    values = values[np.isfinite(values)]
    if not len(values):
        return None
    by_chance = spearman(one[chosen], other[_random_panels(rows, size, len(chosen), random)])
    low, high = np.quantile(values, [0.025, 0.975])
    return Panels(
        size=size,
        panels=len(chosen),
        exhaustive=exhaustive,
        min=float(values.min()),
        low=float(low),
        high=float(high),
        max=float(values.max()),
        sign_flips=float(np.mean(values * spearman(one, other) < -1e-9)),
        share_abs_above_half=_share_above_half(values),
        share_abs_above_half_by_chance=_share_above_half(by_chance),
    )


def panel_needed(rho: float) -> int | None:
    """Count the rows it takes to tell a correlation of this size from none, at 5% with 80% power."""
    if not 0.01 < abs(rho) <= 1:
        return None
    return ceil(3 + SPEARMAN_VARIANCE * (Z_POWER / atanh(min(abs(rho), 0.999))) ** 2)


def _share_above_half(correlations: Floats) -> float:
    return float(np.mean(np.abs(correlations) > 0.5 + 1e-9))


def _random_panels(rows: int, size: int, panels: int, random: np.random.Generator) -> Ints:
    return np.argsort(random.random((panels, rows), np.float32), axis=1)[:, :size]


def _ranks(values: Floats, axis: int) -> Floats:
    # This import takes a second and 50 MB, which those who only correlate should not pay.
    from scipy.stats import rankdata

    return np.asarray(rankdata(values, axis=axis))
