"""What the tests of the statistics share: simulated ratings, and the numbers of an estimate."""

import numpy as np


def rated(seed, items=60, raters=4, labels=4, missing=0.25, skill=0.7):
    """Return a grid of items by raters, and the true labels. A rater who lacks skill guesses."""
    random = np.random.default_rng(seed)
    truth = random.integers(labels, size=(items, 1))
    guesses = random.integers(labels, size=(items, raters))
    grid = np.where(random.random((items, raters)) < skill, truth, guesses)
    return np.where(random.random(grid.shape) < missing, -1, grid), truth.ravel()


def ends(estimate):
    return estimate.value, estimate.low, estimate.high
