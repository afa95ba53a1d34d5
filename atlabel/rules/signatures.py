"""Computes what is kept of a trajectory to compare it with others: 144 bytes, whatever its size.

Projects store signatures, and a million have to fit in memory. So MinHash is computed here, over a
whole batch at once, and not by a library whose values change between its versions.
"""

import re
from array import array
from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import sha256
from typing import NamedTuple, TypeAlias
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from atlabel.model.batches import batched
from atlabel.model.identity import content_id
from atlabel.model.trajectory import Step, Trajectory, steps_hash
from atlabel.query.searchable_text import ASCII_WORDS

MINHASH_LENGTH = 64
"""The number of MinHash values. The share of them that two trajectories have in common estimates
the share of their shingles, or runs of four words, that they have in common.
"""
SIGNATURE_DTYPE = np.dtype([("steps", "<u8"), ("run", "<u8"), ("minhash", "<u2", MINHASH_LENGTH)])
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


class TrajectoryHashes(NamedTuple):
    """The hashes of one trajectory, from which its signature is computed."""

    steps: int
    run: int
    shingles: "array[int]"


def hash_trajectory(
    trajectory: Trajectory,
    known_steps_hash: str | None = None,
    step_texts: Iterable[list[str]] | None = None,
) -> TrajectoryHashes:
    """Hash a trajectory's steps, its run, and each of its runs of four words.

    A caller that has the hash of the steps, or the `texts()` of each, can pass them to save time.
    """
    steps = known_steps_hash or steps_hash(trajectory.steps)
    run = _run_hash(trajectory, steps)
    texts = []
    for step, own_texts in zip(
        trajectory.steps, step_texts or map(Step.texts, trajectory.steps), strict=True
    ):
        # System prompts are left out, since whole datasets share them.
        if step.role != "system":
            texts += own_texts
    shingles = _shingle_hashes("\n".join(texts))
    return TrajectoryHashes(int(steps[:16], 16), int(run[:16], 16), shingles)


def signatures_from_hashes(batch: Sequence[TrajectoryHashes]) -> Signatures:
    """Compute the signature of each trajectory of a batch."""
    signatures = np.zeros(len(batch), SIGNATURE_DTYPE)
    places = [place for place, each in enumerate(batch) if each.shingles]
    if not places:
        return signatures
    with_words = [batch[place] for place in places]
    shingles = _murmur_mix(np.frombuffer(b"".join(each.shingles for each in with_words), np.uint32))
    starts = np.cumsum([0, *(len(each.shingles) for each in with_words[:-1])])
    smallest = [np.minimum.reduceat(shingles * a + b, starts) for a, b in _permutations()]
    signatures["steps"][places] = np.array([each.steps for each in with_words], np.uint64)
    signatures["run"][places] = np.array([each.run for each in with_words], np.uint64)
    signatures["minhash"][places] = np.array(smallest).T.astype(np.uint16)
    return signatures


def signatures_of(trajectories: Iterable[Trajectory]) -> Signatures:
    """Compute the signature of each of any number of trajectories."""
    batches = batched(map(hash_trajectory, trajectories), _BATCH)
    return np.concatenate([np.zeros(0, SIGNATURE_DTYPE), *map(signatures_from_hashes, batches)])


def have_words(signatures: Signatures) -> NDArray[np.bool_]:
    """Tell which signatures are of a trajectory with words. The others are compared with nothing."""
    return np.asarray(signatures["steps"] != 0)


def _shingle_hashes(text: str) -> "array[int]":
    """Hash each run of four words."""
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
    if isinstance(name, dict):
        name = [content_id(name)]
    # Unlike ids, signatures need not be the same in every version, and `ascii` is quicker than JSON.
    return sha256(ascii([steps, trajectory.model, name, tools, times]).encode()).hexdigest()


def _murmur_mix(hashes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """Apply MurmurHash3's final mix, because the checksums of similar texts are related."""
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
        hashes = (hashes ^ (hashes >> np.uint32(shift))) * np.uint32(factor)
    return hashes ^ (hashes >> np.uint32(16))


@cache
def _permutations() -> NDArray[np.uint32]:
    """Return pairs of an odd factor and an offset, each of which permutes the 32-bit numbers."""
    # NumPy promises that this generator, unlike its newer ones, never changes.
    random = np.random.RandomState(1)
    halves = random.randint(0, 1 << 31, MINHASH_LENGTH, np.uint32)
    offsets = random.randint(0, 1 << 32, MINHASH_LENGTH, np.uint32)
    return np.column_stack([halves << np.uint32(1) | np.uint32(1), offsets])
