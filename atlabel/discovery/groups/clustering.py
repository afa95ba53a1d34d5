"""Divides vectors into groups with k-means."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from atlabel.discovery.features.trait_table import Floats, Integers
from atlabel.model.progress import advance

_MOST_FITTED = 10_000
_MOST_GROUPS_BY_DEFAULT = 12
_STARTS = 5
_ROWS_AT_ONCE = 20_000


class Partition(NamedTuple):
    """Each row's group, counted from 0 for the largest, and its distance from that group's mean."""

    groups: Integers
    distances: Floats


def partition(vectors: Floats | csr_array, count: int | None, seed: int) -> Partition:
    """Divide the rows into at most `count` groups. By default their number grows with the rows'.

    The groups are found in a random sample, and every row then joins the nearest.
    """
    size = vectors.shape[0]
    default_count = min(max(round(size**0.5), 2), _MOST_GROUPS_BY_DEFAULT)
    count = min(count or default_count, size)
    random = np.random.default_rng(seed % 2**64)
    sample = vectors[random.permutation(size)[:_MOST_FITTED]]
    # With several threads, rounding and therefore the groups would differ from run to run.
    with threadpool_limits(1), warnings.catch_warnings():
        # It warns if there are fewer distinct rows than groups. Empty groups are dropped below.
        warnings.simplefilter("ignore", ConvergenceWarning)
        tries = []
        for start in range(_STARTS):
            advance("Finding groups", start, _STARTS)
            model = KMeans(count, n_init=1, random_state=int(random.integers(2**32)))
            tries.append(model.fit(sample))
        best = min(tries, key=lambda model: model.inertia_)
        groups = np.zeros(size, int)
        distances = np.zeros(size)
        for start in range(0, size, _ROWS_AT_ONCE):
            advance("Filling the groups", start, size)
            part = slice(start, start + _ROWS_AT_ONCE)
            to_each = best.transform(vectors[part])
            groups[part] = to_each.argmin(axis=1)
            distances[part] = to_each.min(axis=1)
    largest_first = np.argsort(-np.bincount(groups), kind="stable")
    return Partition(np.argsort(largest_first)[groups], distances)
