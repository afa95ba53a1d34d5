"""Finds the traits that set a group apart, and those of them that make the best name."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from atlabel.discovery.features.trait_table import Floats, Integers

_MOST_TRAITS = 10
_LEAST_SHARE = 0.2
_LEAST_DIFFERENCE = 0.12
_SHARE_OF_THE_BEST = 0.3


class Distinction(NamedTuple):
    """A trait's column, its share in a group, and its share outside the group."""

    column: int
    share: float
    elsewhere: float


def distinctions(has: csr_array, members: Integers, clarity: Floats) -> list[Distinction]:
    """List what sets a group apart, starting with the traits that name it.

    `has` says which row has which trait, and `clarity` how much each trait tells a reader. After
    the first, a trait is preferred if it tells the group from the outsiders that have all the
    earlier ones too. So a name does not say one thing twice, and like groups get unlike names.
    """
    is_member = np.zeros(has.shape[0], bool)
    is_member[members] = True
    inside = _shares(has, is_member)
    outside = _shares(has, ~is_member)
    difference = inside - outside
    is_candidate = (inside >= _LEAST_SHARE) & (difference >= _LEAST_DIFFERENCE)
    if not is_candidate.any():
        return []
    plain = difference * clarity * is_candidate
    is_candidate &= plain >= _SHARE_OF_THE_BEST * plain.max()
    look_alike = ~is_member
    among_look_alikes = outside
    found: list[Distinction] = []
    while is_candidate.any() and len(found) < _MOST_TRAITS:
        scores = (difference + inside - among_look_alikes) * clarity
        column = int(np.argmax(np.where(is_candidate, scores, -np.inf)))
        found.append(Distinction(column, float(inside[column]), float(outside[column])))
        is_candidate[column] = False
        look_alike &= has[:, [column]].toarray()[:, 0] > 0
        among_look_alikes = _shares(has, look_alike) if look_alike.any() else outside
    return found


def _shares(has: csr_array, rows: NDArray[np.bool_]) -> Floats:
    counts = np.bincount(has.indices[np.repeat(rows, np.diff(has.indptr))], minlength=has.shape[1])
    shares: Floats = counts / max(int(rows.sum()), 1)
    return shares
