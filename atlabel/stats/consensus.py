"""Estimates each item's true label from the labels that its raters gave."""

import numpy as np

from atlabel.stats.arrays import Floats, Ints
from atlabel.stats.ratings import Ratings

_MOST_ROUNDS = 200
_TOLERANCE = 1e-6
# This many ratings count as much as the team's habits in one row of a rater's matrix.
_PRIOR_WEIGHT = 4.0


def majority(ratings: Ratings) -> tuple[Ints, Floats]:
    """Return the items, and each label's share of the votes on each."""
    tallies = ratings.tallies
    shares = tallies.counts / tallies.counts.sum(axis=1, keepdims=True)
    return tallies.items, shares[tallies.kinds]


def dawid_skene(ratings: Ratings, *, prior_weight: float = _PRIOR_WEIGHT) -> tuple[Ints, Floats]:
    """Return the items, and each label's probability under a confusion matrix for each rater.

    Plain maximum likelihood is sure of itself after a handful of ratings, and rare leaves have no
    more. So each matrix is drawn towards one in which the team errs evenly, at its usual rate.
    """
    items, probabilities = majority(ratings)
    if not len(items):
        return items, probabilities
    place = np.searchsorted(items, ratings.item)
    labels, raters = ratings.labels, int(ratings.rater.max(initial=0)) + 1
    answer = ratings.rater * labels + ratings.label
    # A lone rating says nothing of how well its rater does.
    informative = ratings.other_ratings > 0
    shared_place, shared_answer = place[informative], answer[informative]
    prior = prior_weight * _even_errors(ratings.paired) + 1e-12
    for _ in range(_MOST_ROUNDS):
        logs = np.empty_like(probabilities)
        for truth, likely in enumerate(probabilities.T):
            seen = np.bincount(shared_answer, likely[shared_place], raters * labels)
            given = seen.reshape(raters, labels) + prior[truth]
            evidence = np.log(given / given.sum(axis=1, keepdims=True)).ravel()[answer]
            prevalence = likely.sum() + prior_weight / labels + 1e-12
            logs[:, truth] = np.bincount(place, evidence, len(items)) + np.log(prevalence)
        odds = np.exp(logs - logs.max(axis=1, keepdims=True))
        previous, probabilities = probabilities, odds / odds.sum(axis=1, keepdims=True)
        if np.abs(probabilities - previous).max() < _TOLERANCE:
            break
    return items, probabilities


def _even_errors(paired: Ratings) -> Floats:
    """Make the confusion matrix under which two raters would agree as often as these do."""
    labels = paired.labels
    if labels == 1:
        return np.ones((1, 1))
    first, second = paired.pairs
    agreement = (np.sum(paired.label[first] == paired.label[second]) + 1.5) / (len(first) + 2)
    skill = np.sqrt(max(agreement - 1 / labels, 0.01) / (1 - 1 / labels))
    return np.asarray(skill * np.eye(labels) + (1 - skill) / labels)
