"""Chooses the score at which an alarm fires, and estimates the recall that this gives."""

import numpy as np
from numpy.typing import ArrayLike

from atlabel.stats.arrays import Floats
from atlabel.stats.bootstrap import DEFAULT, Resampling
from atlabel.stats.estimate import LEVEL, Estimate
from atlabel.stats.families import family_codes
from atlabel.stats.proportions import proportion

_ROUNDING_ERROR = 1e-9


def alarm_threshold(negatives: ArrayLike, rate: float, weights: Floats | None = None) -> float:
    """Return the lowest score that at most the share `rate` of the negatives exceeds."""
    scores = np.asarray(negatives, dtype=np.float64)
    order = np.argsort(-scores, kind="stable")
    ordered_weights = np.ones(len(scores)) if weights is None else weights[order]
    shares = np.cumsum(ordered_weights) / ordered_weights.sum()
    allowed = int(np.searchsorted(shares, rate + _ROUNDING_ERROR, side="right"))
    return float(scores[order[min(allowed, len(scores) - 1)]])


def recall_at(
    scores: ArrayLike,
    is_positive: ArrayLike,
    families: ArrayLike,
    rate: float,
    resampling: Resampling = DEFAULT,
) -> Estimate:
    """Estimate the share of positives that score above `alarm_threshold`.

    The threshold is uncertain too, so each resample of the families chooses it again. The interval
    is never narrower than that of a plain proportion.
    """
    values = np.asarray(scores, dtype=np.float64)
    positive = np.asarray(is_positive, dtype=bool)
    codes = family_codes(families, len(values))
    caught = values[positive] > alarm_threshold(values[~positive], rate)
    plain = proportion(caught, codes[positive])
    if plain.value is None or plain.low is None or plain.high is None:
        return plain
    random = np.random.default_rng(resampling.seed)
    recalls = []
    for _ in range(resampling.resamples):
        weights = random.exponential(size=codes.max() + 1)[codes]
        # A sample may lack the highest-scoring negatives, so one unseen one is put above the rest.
        negatives = np.append(values[~positive], values.max())
        threshold = alarm_threshold(
            negatives, rate, np.append(weights[~positive], random.exponential())
        )
        recalls.append(np.average(values[positive] > threshold, weights=weights[positive]))
    low, high = np.quantile(recalls, [LEVEL / 2, 1 - LEVEL / 2])
    return Estimate.between(plain.value, min(float(low), plain.low), max(float(high), plain.high))
