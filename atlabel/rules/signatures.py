"""Computes what is kept of a trajectory to compare it with others: 144 bytes, whatever its size.

Projects store signatures, and a million have to fit in memory. So MinHash is computed here, over a
whole batch at once, and not by a library whose values change between its versions.
"""

import re
from array import array
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from atlabel.model.batches import batched
from atlabel.model.identity import content_id
from atlabel.model.trajectory import Trajectory, steps_hash
from atlabel.query.searchable_text import ASCII_WORDS

HASHES = 64
SIGNATURE = np.dtype([("steps", "<u8"), ("run", "<u8"), ("minhash", "<u2", HASHES)])
"""A hash of the steps, a hash of the steps with whatever tells one run from another, and the low
16 bits of each MinHash value. A trajectory that has no words has a signature of zeros.
"""
Signatures: TypeAlias = NDArray[np.void]

_BATCH = 200
_WORDS_IN_A_SHINGLE = 4
_CHARACTERS_AT_EACH_END = 30_000
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+")
_NAMES_A_RUN = re.compile(
    r"(?i)(?:trial|epoch|seed|repeat|repetition|attempt|rollout|run|session|task)(?:_?(?:id|index))?"
    r"|timestamp|created(?:_at)?|started_at"
)


class SignatureParts(NamedTuple):
    """The hashes of one trajectory, from which its signature is computed."""

    steps: int
    run: int
    shingles: "array[int]"


def parts_of(trajectory: Trajectory, known_steps_hash: str | None = None) -> SignatureParts:
    """Hash a trajectory's steps, its run, and each of its runs of four words."""
    steps = known_steps_hash or steps_hash(trajectory.steps)
    run = _run_hash(trajectory, steps)
    return SignatureParts(int(steps[:16], 16), int(run[:16], 16), _shingle_hashes(trajectory))


def signatures_from(batch: Sequence[SignatureParts]) -> Signatures:
    """Compute the signature of each trajectory of a batch."""
    signatures = np.zeros(len(batch), SIGNATURE)
    places = [place for place, parts in enumerate(batch) if parts.shingles]
    if not places:
        return signatures
    worded = [batch[place] for place in places]
    shingles = _mixed(np.frombuffer(b"".join(parts.shingles for parts in worded), np.uint32))
    starts = np.cumsum([0, *(len(parts.shingles) for parts in worded[:-1])])
    smallest = [np.minimum.reduceat(shingles * a + b, starts) for a, b in _permutations()]
    signatures["steps"][places] = np.array([parts.steps for parts in worded], np.uint64)
    signatures["run"][places] = np.array([parts.run for parts in worded], np.uint64)
    signatures["minhash"][places] = np.array(smallest).T.astype(np.uint16)
    return signatures


def signatures_of(trajectories: Iterable[Trajectory]) -> Signatures:
    """Compute the signature of each of any number of trajectories."""
    batches = batched(map(parts_of, trajectories), _BATCH)
    return np.concatenate([np.zeros(0, SIGNATURE), *map(signatures_from, batches)])


def have_words(signatures: Signatures) -> NDArray[np.bool_]:
    """Tell which signatures are of a trajectory with words. The others are compared with nothing."""
    return np.asarray(signatures["steps"] != 0)


def _shingle_hashes(trajectory: Trajectory) -> "array[int]":
    """Hash each run of four words. System prompts are left out, since whole datasets share them."""
    texts = [text for step in trajectory.steps if step.role != "system" for text in step.texts()]
    text = "\n".join(texts)
    if len(text) > 2 * _CHARACTERS_AT_EACH_END:
        text = text[:_CHARACTERS_AT_EACH_END] + text[-_CHARACTERS_AT_EACH_END:]
    if text.isascii():
        words = text.encode().translate(ASCII_WORDS).split()
    else:
        words = " ".join(_WORD.findall(text.lower())).encode().split()
    shifted = [words[start:] for start in range(min(len(words), _WORDS_IN_A_SHINGLE))]
    return array("I", list(map(crc32, map(b" ".join, zip(*shifted, strict=False)))))


def _run_hash(trajectory: Trajectory, steps: str) -> str:
    """Hash the steps with the model, the tools, the times, and the log's own name for the run.

    Where no model is named, the source id is only a row of a dataset, and tells nothing apart.
    """
    name: object
    if trajectory.model:
        name = trajectory.source_id or trajectory.meta
    else:
        name = {key: value for key, value in trajectory.meta.items() if _NAMES_A_RUN.fullmatch(key)}
    tools = [(tool.name, tool.description) for tool in trajectory.tools]
    times = [step.time for step in trajectory.steps]
    return content_id([steps, trajectory.model, name, tools, times])


def _mixed(hashes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """Apply MurmurHash3's final mix, because the checksums of similar texts are related."""
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
        hashes = (hashes ^ (hashes >> np.uint32(shift))) * np.uint32(factor)
    return hashes ^ (hashes >> np.uint32(16))


@cache
def _permutations() -> NDArray[np.uint32]:
    """Return pairs of an odd factor and an offset, each of which permutes the 32-bit numbers."""
    # NumPy promises that this generator, unlike its newer ones, never changes.
    random = np.random.RandomState(1)
    halves = random.randint(0, 1 << 31, HASHES, np.uint32)
    offsets = random.randint(0, 1 << 32, HASHES, np.uint32)
    return np.column_stack([halves << np.uint32(1) | np.uint32(1), offsets])
