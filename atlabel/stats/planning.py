"""Plans samples: how to share labels among strata, and how many an interval needs."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from heapq import heappop, heappush
from math import ceil, sqrt
from typing import NamedTuple

from atlabel.stats.estimate import Z_95
from atlabel.stats.stratified import (
    FamilyStructure,
    StratumLabels,
    blended_correlation,
    corrected_share,
    design_effect_of_truth,
)

_PLANNING_TOLERANCE = 0.005
# This is in labels. It was chosen with the halving benchmark.
_EXPECTED_SURPRISE = 0.25


def items_from_pilot(items: int, width: float, wanted: float) -> int:
    """Scale up a pilot, whose interval narrows with the square root of the number of items."""
    return ceil(items * (width / wanted) ** 2)


def items_assuming(alpha: float, labels: int, wanted: float) -> int:
    """Plan without a pilot, assuming two raters, independent items and equally common labels."""
    chance = 1 / labels
    agreement = chance + alpha * (1 - chance)
    variance = agreement * (1 - agreement) / (1 - chance) ** 2
    return ceil(variance * (2 * Z_95 / wanted) ** 2)


class HalvingPlan(NamedTuple):
    """What more labels can do for the interval of a corrected rate."""

    more_labels: int | None
    """How many would halve its width. It is None if no number would."""
    narrowest: float
    """The width that would remain if every item had a label."""


def stratum_weights(sizes: Sequence[int], groups: Sequence[Hashable]) -> list[float]:
    """Return each stratum's part of a sample: equal for each group, and by root of size within.

    The root gives a rare answer more labels than its share, and leaves most for the common one,
    where a single miss weighs most.
    """
    totals: dict[Hashable, float] = defaultdict(float)
    for size, group in zip(sizes, groups, strict=True):
        totals[group] += sqrt(size)
    return [sqrt(size) / totals[group] for size, group in zip(sizes, groups, strict=True)]


def allocate(weights: Sequence[float], limits: Sequence[int], size: int) -> list[int]:
    """Share a sample among strata by their weights, giving each one label and then two first.

    Labels are handed out one by one, so a larger sample never takes any from a stratum. They do
    not depend on the answers so far, which is why adding to a sample cannot bias it.
    """
    counts = [0] * len(weights)
    waiting = [(0, 0.0, index) for index, limit in enumerate(limits) if limit]
    for _ in range(min(size, sum(limits))):
        *_, index = heappop(waiting)
        counts[index] += 1
        count = counts[index]
        if count < limits[index]:
            heappush(waiting, (min(count, 2), (count + 0.5) / weights[index], index))
    return counts


def plan_halving(
    strata: Sequence[StratumLabels], weights: Sequence[float], families: FamilyStructure
) -> HalvingPlan | None:
    """Find how many more labels, shared by these weights, would halve a corrected rate's interval.

    The result is None if there is no interval yet.
    """
    # The few pairs in a small sample give a cautious correlation, which a larger one will not keep.
    expected = blended_correlation(strata, families.in_labels, families.in_predictions)
    later = families._replace(in_labels=expected)

    def width(planned: Sequence[StratumLabels]) -> float | None:
        return corrected_share(planned, design_effect_of_truth(planned, later)).width

    def grown(scale: float) -> list[StratumLabels]:
        return [_grown(stratum, scale * w) for stratum, w in zip(strata, weights, strict=True)]

    present = corrected_share(strata, design_effect_of_truth(strata, families)).width
    if present is None:
        return None
    too_few = min(max(s.looked_at, 1) / w for s, w in zip(strata, weights, strict=True))
    enough = max(s.size / w for s, w in zip(strata, weights, strict=True))
    narrowest = min(width(grown(enough)) or 0.0, present)
    if narrowest > present / 2:
        return HalvingPlan(None, narrowest)
    while enough > too_few * (1 + _PLANNING_TOLERANCE):
        middle = sqrt(too_few * enough)
        if (width(grown(middle)) or 0.0) > present / 2:
            too_few = middle
        else:
            enough = middle
    more = sum(s.looked_at for s in grown(enough)) - sum(s.looked_at for s in strata)
    return HalvingPlan(ceil(round(more, 6)), narrowest)


def _grown(stratum: StratumLabels, labels: float) -> StratumLabels:
    """Return a stratum as it is expected to look once it has this many labels."""
    looked_at = stratum.looked_at
    more = max(0.0, min(labels, stratum.size) - looked_at)
    undecided = more * stratum.undecided / looked_at if looked_at else 0.0
    # A model that has not erred in a few labels will probably do so in many.
    decided = stratum.hits + stratum.misses
    rate = (stratum.hits + _EXPECTED_SURPRISE) / (decided + 2 * _EXPECTED_SURPRISE)
    return stratum._replace(
        hits=stratum.hits + (more - undecided) * rate,
        misses=stratum.misses + (more - undecided) * (1 - rate),
        undecided=stratum.undecided + undecided,
    )
