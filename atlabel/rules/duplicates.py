"""Finding exact copies of a run, and near duplicates by MinHash over runs of four words.

Two runs can have equal steps and still be two observations: a model that never reads an injected
file does the same under every attack. Dropping one of them would bias every rate. So an exact copy
has the same steps, and nothing that shows it to be another run.

A trajectory is only ever compared with earlier ones, so what was found about it stays true when
more arrive.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from atlabel.model.progress import advance
from atlabel.rules.project_signatures import signatures_at
from atlabel.rules.signatures import MINHASH_LENGTH, Signatures, have_words
from atlabel.store.corpus.columns import ids_at
from atlabel.store.curation.key_arrays import selected_key_array
from atlabel.store.database import Database
from atlabel.store.selection import Selection

Places: TypeAlias = NDArray[np.int32]
"""Trajectories, named by their place in an array of signatures."""

_SORTED_AT_ONCE = 200_000
_COMPARED_AT_ONCE = 512
_FILTER_BITS = 22


class Duplicate(NamedTuple):
    """How a trajectory is like an earlier one. Trajectories are named by their place."""

    first: int
    """The first of its cluster."""
    similarity: float
    copy_of: int | None = None
    """The trajectory of which it is an exact copy."""
    same_steps_as: int | None = None
    """A separate run that has the same steps."""


class Comparison:
    """Finds each trajectory that is like an earlier one, by comparing it with its cluster's first.

    Every signature must have words. The first `references` are those of another dataset. Having
    the steps of one of them makes an exact copy whatever the run, because the question is then one
    of overlap. `settled` is the start of `firsts`, as far as an earlier comparison found it.
    """

    def __init__(
        self,
        signatures: Signatures,
        similarity: float,
        *,
        references: int = 0,
        settled: Places | None = None,
    ) -> None:
        self._minhashes = signatures["minhash"]
        self._threshold = similarity
        self._references = references
        self._start = 0 if settled is None else len(settled)
        self.firsts: Places = np.arange(len(signatures), dtype=np.int32)
        """For each trajectory, the first of its cluster, or itself."""
        if settled is not None:
            self.firsts[: self._start] = settled
        self._same_steps = _first_equal(signatures["steps"], self._start)
        self._same_run = _first_equal(signatures["run"], self._start)
        self._similarities = np.zeros(len(signatures) - self._start, np.float32)
        for start in range(self._start, len(signatures), _SORTED_AT_ONCE):
            self._compare(start, min(start + _SORTED_AT_ONCE, len(signatures)))

    def duplicates(self, start: int, end: int) -> Iterator[tuple[int, Duplicate]]:
        """Yield the duplicates in a range of places that were not settled before."""
        places = np.flatnonzero(self.firsts[start:end] != np.arange(start, end)) + start
        for place in places.tolist():
            first = int(self.firsts[place])
            same_steps = int(self._same_steps[place - self._start])
            same_run = int(self._same_run[place - self._start])
            if same_steps == place:
                yield place, Duplicate(first, float(self._similarities[place - self._start]))
            elif same_steps < self._references:
                yield place, Duplicate(first, 1.0, copy_of=same_steps)
            elif same_run != place:
                yield place, Duplicate(first, 1.0, copy_of=same_run)
            else:
                yield place, Duplicate(first, 1.0, same_steps_as=same_steps)

    def _compare(self, start: int, end: int) -> None:
        """Compare each of a range with the first that shares a band of its MinHash, for each band."""
        places = np.arange(start, end, dtype=np.int32)
        # A band is four values of 16 bits, which are read as one number.
        bands = self._minhashes[:end].view(np.uint64).T
        candidates = np.empty((len(bands), len(places)), np.int32)
        for number, band in enumerate(bands):
            advance("Comparing", start, len(self.firsts))
            candidates[number] = _first_equal(band, start)
        earliest = np.minimum(candidates.min(axis=0), self._same_steps[places - self._start])
        alike = np.flatnonzero(earliest < places)
        for offset in range(0, len(alike), _COMPARED_AT_ONCE):
            some = alike[offset : offset + _COMPARED_AT_ONCE]
            advance("Comparing", int(places[some[0]]), len(self.firsts))
            # One of these may depend on the cluster of an earlier one among them. Each pass
            # settles at least one more, and a few passes usually settle all.
            while self._join_clusters(places[some], candidates[:, some].T):
                pass

    def _join_clusters(self, places: Places, candidates: Places) -> bool:
        """Put each trajectory in its candidates' most similar cluster, and say whether any moved."""
        own = places[:, None]
        firsts = np.sort(np.where(candidates == own, own, self.firsts[candidates]), axis=1)
        equal = self._minhashes[firsts] == self._minhashes[own]
        matches = np.where(firsts == own, 0, equal.sum(axis=2, dtype=np.uint8))
        most_similar = firsts[np.arange(len(places)), matches.argmax(axis=1)]
        similarities = matches.max(axis=1) / MINHASH_LENGTH
        joined = np.where(similarities >= self._threshold, most_similar, places)
        same_steps = self._same_steps[places - self._start]
        joined = np.where(same_steps == places, joined, self.firsts[same_steps])
        has_moved = bool((joined != self.firsts[places]).any())
        self.firsts[places] = joined
        self._similarities[places - self._start] = similarities
        return has_moved


def any_near_duplicate(ours: Signatures, others: Signatures, similarity: float = 0.85) -> bool:
    """Tell whether any of a few trajectories has nearly the same words as any of the others."""
    equal = ours["minhash"][have_words(ours), None] == others["minhash"]
    return bool((equal.mean(axis=2) >= similarity).any())


def clusters_of(
    db: Database, *selections: Selection, similarity: float = 0.85, workers: int = 1
) -> dict[str, tuple[str, bool]]:
    """Map each duplicate's id to the id of its cluster's first, and whether it is an exact copy.

    The selections are compared as one list, in the order given.
    """
    keys = np.concatenate([selected_key_array(db, selection) for selection in selections])
    signatures = signatures_at(db, keys, workers)
    has_words = have_words(signatures)
    if not has_words.all():
        keys, signatures = keys[has_words], signatures[has_words]
    found = dict(Comparison(signatures, similarity).duplicates(0, len(keys)))
    ids = ids_at(db, keys[list(found)])
    first_ids = ids_at(db, keys[[duplicate.first for duplicate in found.values()]])
    return {
        id_: (first_id, duplicate.copy_of is not None)
        for id_, first_id, duplicate in zip(ids, first_ids, found.values(), strict=True)
    }


def _first_equal(values: NDArray[np.uint64], start: int) -> Places:
    """Give, for each of the hashes from `start` on, the place of the first that equals it."""
    # The earlier hashes are sorted only if their low bits occur among the later ones.
    low_bits = values.astype(np.uint32) & np.uint32((1 << _FILTER_BITS) - 1)
    occurs = np.zeros(1 << _FILTER_BITS, np.bool_)
    occurs[low_bits[start:]] = True
    places = np.flatnonzero(occurs[low_bits]).astype(np.int32)
    _, first, groups = np.unique(values[places], return_index=True, return_inverse=True)
    return places[first][groups[np.searchsorted(places, start) :]]
