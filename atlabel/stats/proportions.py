"""Intervals for a proportion, and for a weighted sum of two proportions.

The interval is Korn and Graubard's: a binomial interval for the number of independent items that
the sample is worth. Each end allows for one more item than was seen, most of it against the
estimate. That is close to the mid-p interval, and keeps a width at 0 of 20 and at 3 of 3.
"""

from math import sqrt

import numpy as np
from numpy.typing import ArrayLike

from atlabel.stats.arrays import Floats, Ints, dot
from atlabel.stats.estimate import LEVEL, Estimate
from atlabel.stats.families import design_effect, family_codes

NO_ITEMS = "there is nothing to measure it on"

_FAMILIES_FOR_HALF_TRUST = 10

UNSEEN_AGAINST = 0.75
"""How much of the one unseen item pulls towards the end of the interval that is being found."""


def proportion(
    hits: ArrayLike, families: ArrayLike | None = None, *, undefined: str = NO_ITEMS
) -> Estimate:
    """Estimate the mean of values from 0 to 1, such as the share of items that are unsafe."""
    values = np.asarray(hits, dtype=np.float64)
    if not len(values):
        return Estimate.undefined(undefined)
    effective = len(values) / design_effect(values, family_codes(families, len(values)))
    return _interval(float(values.mean()), dot(values, values) / len(values), effective)


def proportion_of_counts(hits: int, items: int, effect: float) -> Estimate:
    """Estimate a share from its counts, given the design effect of the items' families."""
    return _interval(hits / items, hits / items, items / effect)


def sum_of_two(
    values: Floats, in_first: ArrayLike, families: Ints, weights: tuple[float, float]
) -> Estimate:
    """Estimate a weighted sum of the means of two groups of values from 0 to 1.

    With the weights 1 and -1 it is their difference. The two groups' own intervals are combined
    as in Newcombe's method, allowing for families that have items in both groups.
    """
    is_first = np.asarray(in_first, dtype=bool)
    total, below, above, pulls = 0.0, [], [], []
    for members, weight in zip((is_first, ~is_first), weights, strict=True):
        share = proportion(values[members], families[members])
        if share.value is None or share.low is None or share.high is None:
            return share
        ends = (weight * (share.low - share.value), weight * (share.high - share.value))
        total += weight * share.value
        below.append(-min(ends))
        above.append(max(ends))
        pulls.append(np.bincount(families, members * weight * (values - share.value)))
    scale = sqrt(dot(pulls[0], pulls[0]) * dot(pulls[1], pulls[1]))
    correlation = dot(pulls[0], pulls[1]) / scale if scale else 0.0
    if correlation < 0:
        # This narrows the interval, so it counts only as far as there are families to show it.
        spanning = int(np.count_nonzero(pulls[0] * pulls[1]))
        correlation *= spanning / (spanning + _FAMILIES_FOR_HALF_TRUST)
    return Estimate.between(
        total,
        total - combined_margin(below[0], below[1], correlation),
        total + combined_margin(above[0], above[1], correlation),
    )


def combined_margin(one: float, other: float, correlation: float) -> float:
    """Return the margin of error of a sum, from the margins of its two terms."""
    return sqrt(max(0.0, one**2 + other**2 + 2 * correlation * one * other))


def _interval(mean: float, mean_square: float, items: float) -> Estimate:
    return Estimate.between(
        mean,
        _quantile(mean, mean_square, items, 1 - UNSEEN_AGAINST, LEVEL / 2),
        _quantile(mean, mean_square, items, UNSEEN_AGAINST, 1 - LEVEL / 2),
    )


def _quantile(mean: float, mean_square: float, items: float, unseen: float, level: float) -> float:
    """Find a quantile of the mean, after adding one item of which the share `unseen` is a hit.

    It comes from the beta distribution with the right mean and variance. For values that are all 0
    or 1, that is Beta(hits + unseen, misses + 1 - unseen).
    """
    from scipy.special import betaincinv

    centre = (items * mean + unseen) / (items + 1)
    variance = ((items * mean_square + unseen) / (items + 1) - centre**2) / (items + 2)
    size = centre * (1 - centre) / variance - 1
    return float(betaincinv(centre * size, (1 - centre) * size, level))
