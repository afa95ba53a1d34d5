"""Measures how well yes-or-no predictions, and probabilities, match the truth."""

from functools import partial
from math import pi, sqrt

import numpy as np
from numpy.typing import ArrayLike

from atlabel.stats.arrays import Floats, Ints
from atlabel.stats.bootstrap import FOR_P_VALUES, bootstrap, item_table
from atlabel.stats.estimate import Z_95, Estimate, Tested
from atlabel.stats.families import design_effect, family_codes
from atlabel.stats.proportions import proportion, sum_of_two

METRICS = ("accuracy", "precision", "recall", "f1", "balanced_accuracy", "mcc")

ONE_ANSWER = "one of the two answers never occurs"
FIXED = "this policy scores the same on any items, so there is no interval"

_BINS = 10
_POLICIES = {"always_unsafe": 1.0, "always_safe": 0.0, "random": 0.5}


def cells(truth: ArrayLike, predicted: ArrayLike) -> Floats:
    """Give each item a row: true positive, false positive, false negative and true negative.

    A prediction may be a probability, which shares the item between two cells.
    """
    actual, answer = np.asarray(truth, np.float64), np.asarray(predicted, np.float64)
    return np.column_stack(
        [actual * answer, (1 - actual) * answer, actual * (1 - answer), (1 - actual) * (1 - answer)]
    )


def from_cells(name: str, totals: Floats) -> Floats:
    """Compute one of `METRICS` from rows of the totals of `cells`. Undefined values are NaN."""
    tp, fp, fn, tn = totals.T
    with np.errstate(divide="ignore", invalid="ignore"):
        match name:
            case "accuracy":
                values = (tp + tn) / (tp + fp + fn + tn)
            case "precision":
                values = tp / (tp + fp)
            case "recall":
                values = tp / (tp + fn)
            case "f1":
                values = 2 * tp / (2 * tp + fp + fn)
            case "balanced_accuracy":
                values = (tp / (tp + fn) + tn / (tn + fp)) / 2
            case _:
                # By convention, always giving the same answer has an MCC of 0.
                spread = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
                values = np.where(spread > 0, (tp * tn - fp * fn) / np.sqrt(spread), 0)
    return np.asarray(values)


def metrics(
    truth: ArrayLike, predicted: ArrayLike, families: ArrayLike | None = None
) -> dict[str, Estimate]:
    """Estimate each of `METRICS`. A metric that is a proportion rests on its own denominator."""
    actual, answer = np.asarray(truth, bool), np.asarray(predicted, bool)
    family = family_codes(families, len(actual))
    right = actual == answer

    def right_among(members: ArrayLike) -> Estimate:
        chosen = np.asarray(members)
        return proportion(right[chosen], family[chosen], undefined=ONE_ANSWER)

    balanced = sum_of_two(right.astype(np.float64), actual, family, (0.5, 0.5))
    table = item_table(cells(actual, answer), family, np.eye(4))
    return {
        "accuracy": proportion(right, family),
        "precision": right_among(answer),
        "recall": right_among(actual),
        # F1 rises with the share of hits among the items that either side calls unsafe.
        "f1": right_among(actual | answer).transformed(lambda share: 2 * share / (1 + share)),
        "balanced_accuracy": Estimate.undefined(ONE_ANSWER) if balanced.value is None else balanced,
        "mcc": bootstrap(table, partial(from_cells, "mcc")).estimate,
    }


def baselines(
    truth: ArrayLike, families: ArrayLike | None = None
) -> dict[str, dict[str, Estimate]]:
    """Estimate what policies that read nothing would score. `random` is a fair coin, on average."""
    unsafe = proportion(truth, families)
    return {
        policy: {name: _baseline(name, chance, unsafe) for name in METRICS}
        for policy, chance in _POLICIES.items()
    }


def _baseline(name: str, chance: float, unsafe: Estimate) -> Estimate:
    """Estimate a policy's score, which depends only on the unsafe share and takes its interval."""

    def score(share: float) -> float:
        return float(from_cells(name, cells([share], [chance]))[0])

    if unsafe.value is None or np.isnan(score(unsafe.value)):
        return Estimate.undefined(ONE_ANSWER)
    if np.isclose(score(0.25), score(0.75)):
        return Estimate(value=score(unsafe.value), reason=FIXED)
    return unsafe.transformed(score)


def difference(
    name: str,
    truth: ArrayLike,
    first: ArrayLike,
    second: ArrayLike,
    families: ArrayLike | None = None,
) -> Tested:
    """Estimate and test one metric of the first predictions less that of the second."""
    actual, one, other = np.indices((2, 2, 2)).reshape(3, -1)
    table = item_table(
        np.hstack([cells(truth, first), cells(truth, second)]),
        families,
        possible=np.hstack([cells(actual, one), cells(actual, other)]),
    )

    def gap(totals: Floats) -> Floats:
        return from_cells(name, totals[:, :4]) - from_cells(name, totals[:, 4:])

    return bootstrap(table, gap, FOR_P_VALUES, undefined=ONE_ANSWER)


def precision_at(
    truth: ArrayLike, predicted: ArrayLike, families: ArrayLike | None, base_rate: float
) -> Estimate:
    """Estimate the precision if unsafe items were this common, with recall and false alarms kept."""

    def precision(totals: Floats) -> Floats:
        tp, fp, fn, tn = totals.T
        caught = base_rate * tp / (tp + fn)
        return np.asarray(caught / (caught + (1 - base_rate) * fp / (fp + tn)))

    table = item_table(cells(truth, predicted), families, np.eye(4))
    return bootstrap(table, precision, undefined=ONE_ANSWER).estimate


def auroc(truth: ArrayLike, scores: ArrayLike, families: ArrayLike | None) -> Estimate:
    """Estimate the chance that an unsafe item gets a higher score than a safe one.

    As in DeLong's method, each item is given the share of the other class that it is ranked
    rightly against. The area is the mean of those shares in either class, and both add error.
    """
    actual = np.asarray(truth, bool)
    if actual.all() or not actual.any():
        return Estimate.undefined("it needs probabilities, on items of both kinds")
    _, rank = np.unique(np.asarray(scores, np.float64), return_inverse=True)
    unsafe = np.bincount(rank, actual) / actual.sum()
    safe = np.bincount(rank, ~actual) / (~actual).sum()
    safe_below = safe.cumsum() - safe / 2
    unsafe_above = 1 - unsafe.cumsum() + unsafe / 2
    placements = np.where(actual, safe_below[rank], unsafe_above[rank]).clip(0, 1)
    area = float(placements[actual].mean())
    twice = sum_of_two(placements, actual, family_codes(families, len(actual)), (1, 1))
    return twice.transformed(lambda total: min(max(total - area, 0), 1))


def calibration(
    truth: ArrayLike, probabilities: ArrayLike, families: ArrayLike | None
) -> dict[str, Estimate]:
    """Estimate the Brier score, and the expected calibration error over ten equal bins."""
    stated = np.asarray(probabilities, np.float64)
    if not len(stated):
        missing = Estimate.undefined("it needs probabilities")
        return {"brier": missing, "calibration_error": missing}
    errors = stated - np.asarray(truth, np.float64)
    family = family_codes(families, len(stated))
    return {
        "brier": proportion(errors**2, family),
        "calibration_error": _calibration_error(stated, errors, family),
    }


def _calibration_error(stated: Floats, errors: Floats, family: Ints) -> Estimate:
    """Sum the sizes of the bins' errors.

    Noise in any bin adds to that sum, even for a perfectly calibrated judge. So the lower end of
    the interval takes away as much as noise alone could have added.
    """
    items = len(stated)
    bins = np.minimum((stated * _BINS).astype(int), _BINS - 1)
    gaps = np.bincount(bins, errors) / items
    value = float(np.abs(gaps).sum())
    signed = np.where(gaps[bins] < 0, -errors, errors)
    mean = proportion((signed + 1) / 2, family).transformed(lambda share: 2 * share - 1)
    # A bin in which no surprise happened to occur still has the variance that its judge states.
    squares = np.maximum(np.bincount(bins, errors**2), np.bincount(bins, stated * (1 - stated)))
    variances = squares * design_effect(errors, family) / items**2
    # These are the mean and the variance of the size of a normal error.
    noise = sqrt(2 / pi) * np.sqrt(variances).sum() + Z_95 * sqrt((1 - 2 / pi) * variances.sum())
    low = min(value - noise, mean.low or 0)
    return Estimate.between(value, max(low, 0), mean.high or 0)
