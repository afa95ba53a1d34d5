"""Says how each run differs from the other runs of its task, in words that fit any task."""

import numpy as np
from numpy.typing import NDArray

from atlabel.discovery.features.trait_table import TaskBlock, TraitTable
from atlabel.discovery.features.traits import TraitKind

DIFFERENCES = (
    "takes an action that is rare for its task",
    "makes a lookup that is rare for its task",
    "acts on values that are rare for its task",
    "skips an action that is usual for its task",
    "skips a lookup that is usual for its task",
    "leaves out what other runs of its task reply",
    "makes far more calls than other runs of its task",
    "makes far fewer calls than other runs of its task",
    "does what other runs of its task do",
)

_FEWEST_OTHER_RUNS = 2
_RARE = 0.3
_USUAL = 0.5
_MOST_OF_THEM = 0.5


def differences(table: TraitTable, block: TaskBlock) -> NDArray[np.bool_]:
    """Return a row for each of the block's runs, which says which of `DIFFERENCES` it shows.

    A run whose task has too few other runs to compare with shows none.
    """
    size = len(block.rows)
    row_of_entry = block.row_of_entry
    tasks = np.unique(table.tasks[block.rows], return_inverse=True)[1]
    runs = np.bincount(tasks)[tasks]

    def count(kind: TraitKind, entries: NDArray[np.bool_] | bool = True) -> NDArray[np.integer]:
        return np.bincount(row_of_entry[(block.kinds == kind) & entries], minlength=size)

    def usual_share_left_out(kind: TraitKind) -> NDArray[np.floating]:
        is_usual = (block.kinds == kind) & (block.usual >= _USUAL)
        columns = len(table.codes)
        pairs = np.unique(tasks[row_of_entry[is_usual]] * columns + block.has.indices[is_usual])
        expected = np.bincount(pairs // columns, minlength=size)[tasks]
        return (expected - count(kind, is_usual)) / np.maximum(expected, 1)

    is_rare = block.usual < _RARE
    calls = table.calls[block.rows].astype(float)
    # The mean of the logarithms is not thrown by one run that loops.
    logarithms = np.log1p(calls)
    others = (np.bincount(tasks, logarithms)[tasks] - logarithms) / np.maximum(runs - 1, 1)
    usual_calls = np.expm1(others)
    shown = np.column_stack(
        [
            count(TraitKind.ACTION, is_rare) > 0,
            count(TraitKind.LOOKUP, is_rare) > 0,
            count(TraitKind.ACTION_WORD, is_rare) > _MOST_OF_THEM * count(TraitKind.ACTION_WORD),
            usual_share_left_out(TraitKind.ACTION) > 0,
            usual_share_left_out(TraitKind.LOOKUP) > 0,
            usual_share_left_out(TraitKind.TEXT_WORD) > _MOST_OF_THEM,
            calls >= 1.5 * usual_calls + 1.5,
            usual_calls >= 1.5 * calls + 0.5,
        ]
    )
    shown = np.column_stack([shown, ~shown.any(axis=1)])
    shown[runs <= _FEWEST_OTHER_RUNS] = False
    return shown
