"""Coefficients of agreement between raters. Only items that were rated at least twice count.

Every coefficient has the form 1 - observed disagreement / disagreement expected by chance.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from atlabel.stats.arrays import Floats, Ints, distinct_rows
from atlabel.stats.bootstrap import DEFAULT, ItemTable, Resampling, Statistic, bootstrap
from atlabel.stats.estimate import Estimate
from atlabel.stats.proportions import proportion
from atlabel.stats.ratings import Ratings, Tallies, label_pairs

NO_PAIRS = "no item was rated twice"
ONE_LABEL = "only one label was used, so agreement by chance is already perfect"

_NEGLIGIBLE = 1e-12


class Nominal(NamedTuple):
    """The four coefficients that take any number of raters."""

    percent_agreement: Estimate
    krippendorff_alpha: Estimate
    fleiss_kappa: Estimate
    gwet_ac1: Estimate


class TwoRaters(NamedTuple):
    """How far two raters agree with each other."""

    percent_agreement: Estimate
    cohen_kappa: Estimate


def nominal(ratings: Ratings, resampling: Resampling = DEFAULT) -> Nominal:
    """Estimate the coefficients that treat any two different labels as equally far apart."""
    if not len(ratings.paired):
        undefined = Estimate.undefined(NO_PAIRS)
        return Nominal(undefined, undefined, undefined, undefined)
    tallies = ratings.paired.tallies
    tallies = tallies._replace(counts=tallies.counts[:, tallies.counts.any(axis=0)])
    labels_used = tallies.counts.shape[1]

    def fleiss(totals: Floats) -> Floats:
        observed, expected = _disagreement_by_item(totals)
        return _corrected(observed, expected)

    def gwet(totals: Floats) -> Floats:
        observed, expected = _disagreement_by_item(totals)
        return _corrected(observed, 1 - expected / np.float64(labels_used - 1))

    disagreement = _item_columns(tallies.counts)[:, 0]
    return Nominal(
        proportion(1 - disagreement[tallies.kinds], tallies.families),
        _estimate(tallies, alpha_columns, alpha_from_totals, resampling),
        _estimate(tallies, _item_columns, fleiss, resampling),
        _estimate(tallies, _item_columns, gwet, resampling),
    )


def cohen_kappa(ratings: Ratings, resampling: Resampling = DEFAULT) -> Estimate:
    """Estimate Cohen's kappa, which is defined for exactly two raters."""
    paired = ratings.paired
    if len(paired.raters) > 2:
        return Estimate.undefined(f"it is for two raters, and there are {len(paired.raters)}")
    first, second = paired.pairs
    families = paired.families(paired.item[first])
    return two_raters(paired.label[first], paired.label[second], families, resampling).cohen_kappa


def two_raters(
    first: Ints, second: Ints, families: Ints | None = None, resampling: Resampling = DEFAULT
) -> TwoRaters:
    """Estimate agreement from the labels that each of two raters gave to the same items."""
    if not len(first):
        return TwoRaters(Estimate.undefined(NO_PAIRS), Estimate.undefined(NO_PAIRS))
    labels = int(max(first.max(), second.max())) + 1
    indicator = np.eye(labels)

    def columns(one: Ints, other: Ints) -> Floats:
        return np.column_stack([one != other, indicator[one], indicator[other]])

    def kappa(totals: Floats) -> Floats:
        one, other = totals[:, 1 : labels + 1], totals[:, labels + 1 :]
        items = one.sum(axis=1)
        return _corrected(totals[:, 0] / items, 1 - (one * other).sum(axis=1) / items**2)

    cells, kinds = np.unique(first * labels + second, return_inverse=True)
    row, column = np.divmod(cells, labels)
    possible = columns(*label_pairs(np.union1d(row, column)))
    table = ItemTable(columns(row, column), kinds, families, possible)
    return TwoRaters(
        proportion(first == second, families),
        bootstrap(table, kappa, resampling, undefined=ONE_LABEL).estimate,
    )


def alpha(
    ratings: Ratings, distance: Floats | None = None, resampling: Resampling = DEFAULT
) -> Estimate:
    """Estimate Krippendorff's alpha. Without a `distance`, labels are the same or different."""
    if not len(ratings.paired):
        return Estimate.undefined(NO_PAIRS)
    if distance is None:
        return _estimate(ratings.paired.tallies, alpha_columns, alpha_from_totals, resampling)

    def distance_within(counts: Floats) -> Floats:
        return np.asarray(((counts @ distance) * counts).sum(axis=1) / (counts.sum(axis=1) - 1))

    def columns(counts: Floats) -> Floats:
        return np.column_stack([distance_within(counts), counts])

    def statistic(totals: Floats) -> Floats:
        return _corrected(totals[:, 0], distance_within(totals[:, 1:]))

    return _estimate(ratings.paired.tallies, columns, statistic, resampling)


def ordinal_alpha(ratings: Ratings, resampling: Resampling = DEFAULT) -> Estimate:
    """Estimate alpha for labels that are numbered along a scale."""
    if not len(ratings.paired):
        return Estimate.undefined(NO_PAIRS)
    lower, upper = np.triu_indices(ratings.labels, 1)

    def columns(counts: Floats) -> Floats:
        others = counts.sum(axis=1, keepdims=True) - 1
        return np.column_stack([counts, 2 * counts[:, lower] * counts[:, upper] / others])

    def statistic(totals: Floats) -> Floats:
        given, clashes = totals[:, : ratings.labels], totals[:, ratings.labels :]
        size = given.sum(axis=1)
        # The ordinal distance is the squared difference of mid-ranks, which each resample moves.
        ranks = (given.cumsum(axis=1) - given / 2) / size[:, None]
        observed = (clashes * (ranks[:, lower] - ranks[:, upper]) ** 2).sum(axis=1) / size
        return _corrected(observed, 2 * (given * (ranks - 0.5) ** 2).sum(axis=1) / (size - 1))

    return _estimate(ratings.paired.tallies, columns, statistic, resampling)


def against_the_rest(
    ratings: Ratings, members: Floats, resampling: Resampling = DEFAULT
) -> list[Estimate]:
    """Estimate alpha for "one of these labels, or not", for each set of labels.

    `members` has a row for each label and a column for each set.
    """
    if not len(ratings.paired):
        return [Estimate.undefined(NO_PAIRS)] * members.shape[1]
    tallies = ratings.paired.tallies
    estimates = []
    for inside in (tallies.counts @ members).T:
        outside = tallies.counts.sum(axis=1) - inside
        counts, kinds = distinct_rows(np.column_stack([inside, outside]))
        merged = tallies._replace(counts=counts, kinds=kinds[tallies.kinds])
        undefined = "it was given never, or always"
        estimates.append(_estimate(merged, alpha_columns, alpha_from_totals, resampling, undefined))
    return estimates


def tree_distance(ancestors: Sequence[Sequence[str]]) -> Floats:
    """Count the edges between each two leaves of a tree, given the groups that hold each leaf."""
    held = [set(groups) for groups in ancestors]
    edges = np.array([[len(one ^ other) + 2 for other in held] for one in held], np.float64)
    np.fill_diagonal(edges, 0)
    return edges


def alpha_columns(counts: Floats) -> Floats:
    """Give each item its part in alpha's observed disagreement, followed by its label counts."""
    return np.column_stack([_unlike_pairs(counts) / np.maximum(counts.sum(axis=1) - 1, 1), counts])


def alpha_from_totals(totals: Floats) -> Floats:
    """Compute nominal alpha from the totals of `alpha_columns`."""
    counts = totals[:, 1:]
    return _corrected(totals[:, 0], _unlike_pairs(counts) / (counts.sum(axis=1) - 1))


def _item_columns(counts: Floats) -> Floats:
    """Give each item the share of its pairs that disagree, followed by each label's share."""
    return np.asarray(alpha_columns(counts) / counts.sum(axis=1, keepdims=True))


def _disagreement_by_item(totals: Floats) -> tuple[Floats, Floats]:
    """Compute observed and expected disagreement from the totals of `_item_columns`."""
    items = totals[:, 1:].sum(axis=1)
    return totals[:, 0] / items, _unlike_pairs(totals[:, 1:]) / items**2


def _unlike_pairs(counts: Floats) -> Floats:
    """Count the ordered pairs of ratings that have different labels."""
    return np.asarray(counts.sum(axis=1) ** 2 - (counts**2).sum(axis=1))


def _corrected(observed: Floats, expected: Floats) -> Floats:
    return 1 - observed / np.where(expected > _NEGLIGIBLE, expected, np.nan)


def _estimate(
    tallies: Tallies,
    columns: Callable[[Floats], Floats],
    statistic: Statistic,
    resampling: Resampling,
    undefined: str = ONE_LABEL,
) -> Estimate:
    """Estimate a statistic of the `columns` that each item's label counts give."""
    table = ItemTable(
        columns(tallies.counts), tallies.kinds, tallies.families, columns(tallies.extreme_counts())
    )
    return bootstrap(table, statistic, resampling, undefined=undefined).estimate
