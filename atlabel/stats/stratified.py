"""Estimates a true rate, and a model's precision and recall, from labels on a stratified sample.

The strata divide the items by the model's answer, so weighting each stratum's labels by its size
corrects the model's rate. An interval has two sources of error: only some items have a label, and
the items come from only so many families. Each stratum, and the families, give a beta distribution
as in `proportions.py`, and their sum is read from a gamma distribution with the same three moments.
"""

from collections.abc import Callable, Sequence
from math import copysign, hypot, sqrt
from typing import NamedTuple

from atlabel.stats.estimate import LEVEL, Z_95, Estimate
from atlabel.stats.proportions import UNSEEN_AGAINST

_LARGEST_UNLABELLED_SHARE = 0.05
_NEGLIGIBLE_SKEW = 1e-3
_BISECTIONS = 24


class StratumLabels(NamedTuple):
    """The labels on a simple random sample of one stratum. A plan may have fractions of labels."""

    size: int
    predicted: bool
    """Whether the model said that these items are hits."""
    hits: float
    misses: float
    undecided: float = 0
    """Items that were looked at without a result. The interval allows for all going either way."""

    @property
    def looked_at(self) -> float:
        """The number of items in the sample so far."""
        return self.hits + self.misses + self.undecided

    @property
    def rate(self) -> float:
        """The share of hits among the labels, or the model's own answer if there is no label."""
        decided = self.hits + self.misses
        return self.hits / decided if decided else float(self.predicted)


class FamilyStructure(NamedTuple):
    """How large the items' families are, and how alike two items of one family are."""

    size: float
    """The size of an item's family, on average over the items."""
    in_predictions: float
    """The correlation within a family of the model's answers, which are known for all items."""
    in_labels: float
    """The same for the labels."""


class _Source(NamedTuple):
    """One source of error: a share that was measured on some items, and its weight in the sum."""

    weight: float
    share: float
    items: float
    unlabelled: float = 1.0
    """The part of the stratum that is still unknown."""


def design_effect_of_truth(strata: Sequence[StratumLabels], families: FamilyStructure) -> float:
    """Return how many of the items, if all were labelled, would be worth one independent item.

    A small sample has too few pairs from one family to tell. So the correlation is taken from the
    model's answers, and raised by as much as the model's errors would have diluted it. The labels
    take over as the share of labelled pairs grows.
    """
    explained = _variance_explained(strata)
    inferred = min(1.0, families.in_predictions / explained) if explained else 1.0
    return 1 + (families.size - 1) * blended_correlation(strata, families.in_labels, inferred)


def blended_correlation(strata: Sequence[StratumLabels], in_labels: float, assumed: float) -> float:
    """Weigh the labels' own correlation by the share of pairs that have labels."""
    labels = sum(stratum.hits + stratum.misses for stratum in strata)
    known_pairs = (labels / sum(stratum.size for stratum in strata)) ** 2
    return known_pairs * in_labels + (1 - known_pairs) * assumed


def corrected_share(strata: Sequence[StratumLabels], design_effect: float) -> Estimate:
    """Estimate the share of all the items that are hits."""
    total = sum(stratum.size for stratum in strata)
    if _lacks_labels(strata):
        return Estimate.undefined("too little of the sample has been answered")
    return Estimate.between(*_share(strata, total, design_effect))


def precision(strata: Sequence[StratumLabels], design_effect: float) -> Estimate:
    """Estimate the share of hits among the items that the model called hits."""
    predicted = [stratum for stratum in strata if stratum.predicted]
    if not predicted:
        return Estimate.undefined("the model never gave this answer")
    return corrected_share(predicted, design_effect)


def recall(strata: Sequence[StratumLabels], design_effect: float) -> Estimate:
    """Estimate the share of the hits that the model found.

    The interval holds each recall that the intervals of the found and of the missed hits allow,
    with their margins combined as in Newcombe's method.
    """
    predicted = [stratum for stratum in strata if stratum.predicted]
    others = [stratum for stratum in strata if not stratum.predicted]
    if _lacks_labels(predicted) or _lacks_labels(others):
        return Estimate.undefined("too little of the sample has been answered")
    total = sum(stratum.size for stratum in strata)
    found, found_low, found_high = _share(predicted, total, design_effect)
    missed, missed_low, missed_high = _share(others, total, design_effect)
    if not found + missed:
        return Estimate.undefined("nobody gave this answer")

    def excess(share: float) -> float:
        return (1 - share) * found - share * missed

    def is_too_low(share: float) -> bool:
        margin = hypot((1 - share) * (found - found_low), share * (missed_high - missed))
        return excess(share) > margin

    def is_not_too_high(share: float) -> bool:
        margin = hypot((1 - share) * (found_high - found), share * (missed - missed_low))
        return -excess(share) <= margin

    value = found / (found + missed)
    low = _last_where(is_too_low, 0, value)[0]
    return Estimate.between(value, low, _last_where(is_not_too_high, value, 1)[1])


def _lacks_labels(strata: Sequence[StratumLabels]) -> bool:
    unlabelled = sum(stratum.size for stratum in strata if not stratum.hits + stratum.misses)
    return unlabelled > _LARGEST_UNLABELLED_SHARE * sum(stratum.size for stratum in strata)


def _variance_explained(strata: Sequence[StratumLabels]) -> float:
    """Return the squared correlation between the model's answers and the truth."""
    sizes, rates = [], []
    for predicted in (True, False):
        side = [stratum for stratum in strata if stratum.predicted == predicted]
        size = sum(stratum.size for stratum in side)
        if not size:
            return 0.0
        labels = sum(stratum.hits + stratum.misses for stratum in side)
        rate = sum(stratum.size * stratum.rate for stratum in side) / size
        # A quarter of a label each way keeps a few right answers from passing for a perfect model.
        rates.append((labels * rate + 0.25) / (labels + 0.5))
        sizes.append(size)
    share = sizes[0] / sum(sizes)
    mean = share * rates[0] + (1 - share) * rates[1]
    return share * (1 - share) * (rates[0] - rates[1]) ** 2 / (mean * (1 - mean))


def _share(
    strata: Sequence[StratumLabels], total: int, design_effect: float
) -> tuple[float, float, float]:
    """Return the hits in these strata as a share of `total` items, and the ends of its interval."""
    value = sum(stratum.size * stratum.rate for stratum in strata) / total
    low, high = (_end(strata, total, design_effect, upper=upper) for upper in (False, True))
    return value, min(low, value), max(high, value)


def _end(
    strata: Sequence[StratumLabels], total: int, design_effect: float, *, upper: bool
) -> float:
    """Find one end of the interval, with every undecided item going that way."""
    extreme = 1.0 if upper else 0.0
    centre = 0.0
    sources = []
    for stratum in strata:
        weight = stratum.size / total
        items = stratum.looked_at
        hits = stratum.hits + stratum.undecided if upper else stratum.hits
        share = hits / items if items else extreme
        centre += weight * share
        if 0 < items < stratum.size:
            sources.append(_Source(weight, share, items, 1 - items / stratum.size))
    centre = min(centre, 1.0)
    sources.append(_Source(1.0, centre, total / design_effect))

    # One unseen item is shared among the sources, by how far it would move the sum in each.
    pulls = [
        (weight * abs(extreme - share) / (items / unlabelled + 1)) ** 2
        for weight, share, items, unlabelled in sources
    ]
    all_pulls = sum(pulls)
    if not all_pulls:
        return centre
    variance = third_moment = 0.0
    for source, pull in zip(sources, pulls, strict=True):
        mean, own_variance, own_third = _moments(source, pull / all_pulls, upper)
        centre += source.weight * (mean - source.share)
        variance += source.weight**2 * own_variance
        third_moment += source.weight**3 * own_third
    deviation = sqrt(variance)
    end = centre + deviation * _standard_quantile(third_moment / deviation**3, upper)
    return min(max(end, 0.0), 1.0)


def _moments(source: _Source, unseen: float, upper: bool) -> tuple[float, float, float]:
    """Return the mean, variance and third central moment of one source's share."""
    worth = source.items / source.unlabelled
    unseen_hits = unseen * (UNSEEN_AGAINST if upper else 1 - UNSEEN_AGAINST)
    mean = (worth * source.share + unseen_hits) / (worth + unseen)
    spread = mean * (1 - mean)
    if source.items < 2:
        # One label shows nothing of how a stratum varies, so the worst is assumed.
        spread = unseen * spread + (1 - unseen) / 4
    # This runs from the beta's own divisor, for a source that dominates, to the unbiased n - 1.
    divisor = unseen * (worth + 2) + (1 - unseen) * max(source.items - 1, 1) / source.unlabelled
    variance = spread / divisor
    return mean, variance, 2 * (1 - 2 * mean) * variance / (divisor + 1)


def _standard_quantile(skew: float, upper: bool) -> float:
    """Return an end of the central 95% of a gamma distribution with mean 0 and variance 1."""
    from scipy.special import gammaincinv

    if abs(skew) < _NEGLIGIBLE_SKEW:
        return Z_95 if upper else -Z_95
    shape = 4 / skew**2
    level = 1 - LEVEL / 2 if upper == (skew > 0) else LEVEL / 2
    return (float(gammaincinv(shape, level)) - shape) / copysign(sqrt(shape), skew)


def _last_where(holds: Callable[[float], bool], low: float, high: float) -> tuple[float, float]:
    """Narrow a range to where a condition stops holding."""
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low, high
