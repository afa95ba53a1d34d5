"""Seeded 95% intervals for any statistic of column totals, by the Bayesian bootstrap.

Items with the same numbers are of one kind. A resample gives each kind a random weight from a
Dirichlet distribution, so a thousand resamples are one matrix product. Two things keep the
interval honest where an ordinary bootstrap is too narrow:

- The counts are divided by the design effect, since a family says less than as many separate items.
- One unseen item is added, because no resample can hold a kind of item that the sample missed. It
  is split between the two possible items that would move the statistic furthest up and down.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from atlabel.stats.arrays import Floats, Ints, distinct_rows
from atlabel.stats.estimate import LEVEL, Estimate, Tested
from atlabel.stats.families import design_effect, family_codes
from atlabel.stats.proportions import NO_ITEMS, UNSEEN_AGAINST

Statistic: TypeAlias = Callable[[Floats], Floats]
"""A function from rows of column totals to one value for each row.

NaN or an infinity means that the value is undefined. Division by zero raises no warning.
"""

_BLOCK_CELLS = 1 << 21
_NUDGE = 1e-3
# With fewer resamples, even the most extreme one lies inside a 95% interval.
_FEWEST_RESAMPLES = 40


@dataclass(frozen=True)
class Resampling:
    """How many resamples to draw, and from which seed."""

    resamples: int = 1000
    seed: int = 0


DEFAULT = Resampling()
FOR_P_VALUES = Resampling(4000)
"""Enough resamples for a p-value to go below 0.001."""


class ItemTable(NamedTuple):
    """The numbers that each item adds to the totals. Those of item `i` are `rows[kinds[i]]`."""

    rows: Floats
    kinds: Ints
    families: ArrayLike | None
    possible: Floats
    """The rows of the most extreme items that could occur, whether or not any did."""


def item_table(columns: ArrayLike, families: ArrayLike | None, possible: ArrayLike) -> ItemTable:
    """Make a table from a row of numbers for each item."""
    rows, kinds = distinct_rows(np.asarray(columns, dtype=np.float64))
    return ItemTable(rows, kinds, families, np.asarray(possible, dtype=np.float64))


def bootstrap(
    table: ItemTable,
    statistic: Statistic,
    resampling: Resampling = DEFAULT,
    *,
    undefined: str = NO_ITEMS,
    unsampled: float = 1.0,
) -> Tested:
    """Estimate a statistic, with an interval and a p-value from the same resamples.

    `unsampled` is the share of a finite population that lies outside the sample.
    """
    counts = np.bincount(table.kinds, minlength=len(table.rows))
    totals = counts @ table.rows
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(statistic(totals[None, :])[0])
        if not np.isfinite(value):
            return Tested(Estimate.undefined(undefined), None)
        lower, upper = _resampled(table, counts, statistic, resampling, unsampled)
    low, p_above_zero = _lower_end(value, lower)
    negated_high, p_below_zero = _lower_end(-value, -upper)
    return Tested(Estimate.between(value, low, -negated_high), min(p_above_zero, p_below_zero))


def mean_difference(
    differences: ArrayLike, families: ArrayLike | None = None, resampling: Resampling = FOR_P_VALUES
) -> Tested:
    """Estimate and test the mean of paired differences, each of which is from -1 to 1."""
    values = np.asarray(differences, dtype=np.float64)
    table = item_table(np.column_stack([values, np.ones(len(values))]), families, [[-1, 1], [1, 1]])
    return bootstrap(table, ratio, resampling)


def ratio(totals: Floats) -> Floats:
    """The statistic that divides the first column's total by the second's."""
    return totals[:, 0] / totals[:, 1]


def _resampled(
    table: ItemTable, counts: Ints, statistic: Statistic, resampling: Resampling, unsampled: float
) -> tuple[Floats, Floats]:
    """Draw the statistic's values for the lower end of the interval, and for the upper end."""
    items = len(table.kinds)
    # Influence is measured with a little of every possible item added, so that it is defined.
    smoothed = counts @ table.rows + table.possible.mean(axis=0)
    influence = statistic(smoothed + _NUDGE * table.rows) - statistic(smoothed[None, :])
    order = np.argsort(statistic(smoothed + _NUDGE * table.possible), kind="stable")
    lowering_and_raising = table.possible[order[[0, -1]]]
    effect = design_effect(influence[table.kinds], family_codes(table.families, items))
    shapes = counts / (effect * unsampled)

    random = np.random.default_rng(resampling.seed)
    resamples = max(resampling.resamples, _FEWEST_RESAMPLES)
    seen, seen_weight = _random_totals(table.rows, shapes, resamples, random)
    against = random.standard_gamma(UNSEEN_AGAINST, resamples)
    towards = random.standard_gamma(1 - UNSEEN_AGAINST, resamples)
    unseen = np.column_stack([against, towards])
    scale = (items / (seen_weight + against + towards))[:, None]
    return (
        statistic((seen + unseen @ lowering_and_raising) * scale),
        statistic((seen + unseen @ lowering_and_raising[::-1]) * scale),
    )


def _random_totals(
    rows: Floats, shapes: Floats, resamples: int, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Draw each resample's column totals and its total weight, in blocks that bound the memory."""
    totals, weight = np.zeros((resamples, rows.shape[1])), np.zeros(resamples)
    step = max(1, _BLOCK_CELLS // resamples)
    for start in range(0, len(rows), step):
        block = slice(start, start + step)
        weights = random.standard_gamma(shapes[block, None], (len(shapes[block]), resamples))
        totals += weights.T @ rows[block]
        weight += weights.sum(axis=0)
    return totals, weight


def _lower_end(value: float, draws: Floats) -> tuple[float, float]:
    """Return an interval's lower end, and a p-value that is under 0.05 only if that is above 0."""
    ordered = np.sort(draws[np.isfinite(draws)])
    if not len(ordered):
        return value, 1.0
    rank = ceil(LEVEL / 2 * (len(ordered) + 1)) - 1
    low = float(ordered[max(rank - 1, 0)])
    if value <= 0:
        return low, 1.0
    return low, min(1.0, 2 * (int(np.sum(ordered <= 0)) + 1) / (len(ordered) + 1))
