"""Exact and near duplicates, by MinHash over runs of four words."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from atlabel.model.progress import tracked
from atlabel.model.trajectory import Trajectory, steps_hash

_HASHES, _BAND = 64, 4
_RUN = 4
_CHARACTERS_AT_EACH_END = 30_000
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+")


class Print(NamedTuple):
    """What is kept of a trajectory: 300 bytes, whatever its size."""

    exact: str
    signature: bytes


class Copy(NamedTuple):
    of: int
    """The place of the first of its cluster."""
    similarity: float
    exact_of: int | None


def print_of(trajectory: Trajectory) -> Print | None:
    """System prompts are left out of the signature, since whole datasets share them."""
    text = "\n".join(t for step in trajectory.steps if step.role != "system" for t in step.texts())
    if len(text) > 2 * _CHARACTERS_AT_EACH_END:
        text = text[:_CHARACTERS_AT_EACH_END] + text[-_CHARACTERS_AT_EACH_END:]
    words = _WORD.findall(text.lower())
    if not words:
        return None
    runs = {" ".join(words[start : start + _RUN]) for start in range(max(1, len(words) - _RUN + 1))}
    sketch = _blank().copy()
    sketch.update_batch(run.encode() for run in runs)
    return Print(steps_hash(trajectory.steps), sketch.hashvalues.astype(np.uint32).tobytes())


def copies(prints: Sequence[Print], similarity: float) -> dict[int, Copy]:
    """By place, each that is like an earlier one. Each is compared with its cluster's first."""
    table = np.frombuffer(b"".join(p.signature for p in prints), np.uint32).reshape(-1, _HASHES)
    # For each band, the first trajectory that has the same one.
    bands = tracked(range(0, _HASHES, _BAND), "Sorting signatures", _HASHES // _BAND)
    rivals = np.array([_firsts(table[:, at : at + _BAND]) for at in bands]).T
    found: dict[int, Copy] = {}
    exact: dict[str, int] = {}
    for place, each in enumerate(tracked(prints, "Comparing", len(prints))):
        same = exact.setdefault(each.exact, place)
        if same != place:
            found[place] = Copy(found[same].of if same in found else same, 1.0, same)
            continue
        leaders = sorted(
            {found[r].of if r in found else r for r in rivals[place].tolist()} - {place}
        )
        likeness = (table[leaders] == table[place]).mean(axis=1) if leaders else np.zeros(1)
        if likeness.max() >= similarity:
            found[place] = Copy(leaders[int(likeness.argmax())], float(likeness.max()), None)
    return found


def is_like_any(one: Print, others: Sequence[Print], similarity: float = 0.85) -> bool:
    table = np.frombuffer(b"".join(p.signature for p in others), np.uint32).reshape(-1, _HASHES)
    return bool(
        ((table == np.frombuffer(one.signature, np.uint32)).mean(axis=1) >= similarity).any()
    )


def clusters_of(
    trajectories: Iterable[Trajectory], similarity: float = 0.85
) -> dict[str, tuple[str, bool]]:
    """For each copy's id: the id of its cluster's first, and whether it is an exact copy."""
    printed = [(t.id, found) for t in trajectories if (found := print_of(t))]
    found_copies = copies([each for _, each in printed], similarity).items()
    return {printed[n][0]: (printed[c.of][0], c.exact_of is not None) for n, c in found_copies}


def _firsts(band: NDArray[np.uint32]) -> NDArray[np.intp]:
    _, first, kinds = np.unique(band, axis=0, return_index=True, return_inverse=True)
    return np.asarray(first[kinds.ravel()])


@cache
def _blank() -> Any:
    from datasketch import MinHash

    return MinHash(num_perm=_HASHES, seed=1, hashfunc=crc32)
