"""Answers the query term `similar:`, by finding the nearest trajectories or steps."""

import numpy as np

from atlabel.discovery.features.behaviour import MOST_STEPS
from atlabel.discovery.features.embedded_runs import load_embeddings
from atlabel.discovery.features.trait_table import load_traits
from atlabel.discovery.similar_runs import likeness_by_traits
from atlabel.discovery.similar_steps import steps_like
from atlabel.model.errors import AtlabelError
from atlabel.model.summary import Neighbour, SimilarSearch
from atlabel.store.corpus import summaries
from atlabel.store.corpus.columns import ids_at
from atlabel.store.database import Database
from atlabel.store.selection import EVERYTHING

_FEWEST_MATCHES = 10
_MOST_MATCHES = 500
_LEAST_LIKENESS = 0.005


def find_nearest(db: Database, search: SimilarSearch) -> list[Neighbour]:
    """Return the trajectory that is searched from, and then the nearest others, nearest first.

    Unless the search says how many, they are a tenth of the project, between 10 and 500. Those
    that have nothing in common with it are left out.
    """
    key = summaries.keys_of(db, [search.trajectory])[search.trajectory]
    steps = None
    if search.step is not None:
        if search.step >= MOST_STEPS:
            raise AtlabelError(f"Only the first {MOST_STEPS:,} steps of a run can be compared.")
        keys, steps, likeness = steps_like(db, key, search.step, embeddings=search.embeddings)
        steps[keys == key] = search.step
    elif search.embeddings:
        keys, vectors = load_embeddings(db, EVERYTHING)
        likeness = vectors @ vectors[np.searchsorted(keys, key)]
    else:
        table = load_traits(db, EVERYTHING)
        keys = table.keys
        likeness = likeness_by_traits(table, [int(np.searchsorted(keys, key))])[0]
    likeness = np.where(keys == key, 1, np.round(likeness.astype(float), 4).clip(max=1))
    count = search.limit or min(max(len(keys) // 10, _FEWEST_MATCHES), _MOST_MATCHES)
    # Ties are shuffled, because the order of import can give labels away.
    shuffled = np.random.default_rng(0).permutation(len(keys))
    rows = np.lexsort((shuffled, keys != key, -likeness))[:count]
    rows = rows[likeness[rows] >= _LEAST_LIKENESS]
    ids = ids_at(db, keys[rows].astype(np.int64))
    return [
        Neighbour(
            int(keys[row]), id_, float(likeness[row]), None if steps is None else int(steps[row])
        )
        for row, id_ in zip(rows, ids, strict=True)
    ]
