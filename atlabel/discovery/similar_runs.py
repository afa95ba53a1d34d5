"""Scores how alike trajectories are in what their agents did."""

import numpy as np
from scipy.sparse import csr_array

from atlabel.discovery.features.trait_table import Floats, TraitTable


def likeness_by_traits(table: TraitTable, rows: list[int]) -> Floats:
    """Return the cosine between each of some rows' weighted traits and those of every row."""
    wanted = np.vstack([_weighted_row(table, row) for row in rows])
    scores = np.zeros((len(rows), len(table.keys)), np.float32)
    for block in table.blocks():
        weighted = block.weighted()
        scores[:, block.rows] = (weighted @ wanted.T).T / _lengths(weighted)
    return scores


def _weighted_row(table: TraitTable, row: int) -> Floats:
    runs = np.flatnonzero(table.tasks == table.tasks[row])
    weighted = table.block(runs).weighted()[np.flatnonzero(runs == row)]
    unit: Floats = weighted.toarray() / _lengths(weighted)
    return unit


def _lengths(rows: csr_array) -> Floats:
    lengths: Floats = np.maximum(np.sqrt(rows.power(2).sum(axis=1)), 1e-9)
    return lengths
