"""Finds, in every trajectory, the step that is most like a given one.

Only steps of the same type are compared: calls with calls, results with results, and so on. The
features are streamed, because a project has many times more steps than trajectories.
"""

from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from atlabel.discovery.features.behaviour import MOST_STEPS, step_traits
from atlabel.discovery.features.computing import Encoder, Features, features_of
from atlabel.discovery.features.embeddings import chosen_model, embedder
from atlabel.discovery.features.trait_table import Floats, Integers
from atlabel.discovery.features.traits import CODES, HASH_BITS, KIND_WEIGHTS
from atlabel.model.trajectory import Step, Trajectory
from atlabel.store.database import Database
from atlabel.store.selection import EVERYTHING

_STEP_TYPES = ("system", "user", "agent", "tool", "call")
_TRAJECTORIES_AT_ONCE = 500


class BestSteps(NamedTuple):
    """For each trajectory, its step that is most like the wanted one, and how alike they are."""

    keys: Integers
    steps: Integers
    likeness: Floats


class _Steps(NamedTuple):
    """The steps of some trajectories, one after another."""

    counts: Integers
    """The number of steps in each trajectory."""
    types: Integers
    sizes: Integers
    """The number of values that each step has."""
    values: Integers


def steps_like(db: Database, key: int, step: int, *, embeddings: bool) -> BestSteps:
    """Compare one step of the trajectory with this row key with every step in the project."""
    encoder = Encoder("steps 1", _encode_traits, "Describing the steps")
    if embeddings:
        model = chosen_model()
        encode = partial(_encode_embeddings, model)
        encoder = Encoder(
            f"step embeddings 1 {model}", encode, "Embedding the steps", runs_a_model=True
        )
    with features_of(db, EVERYTHING, encoder) as features:
        own = _unpacked(features.cache.bodies([key]))
        start = int(own.sizes[:step].sum())
        wanted = own.values[start : start + own.sizes[step]]
        score = _embedding_scorer(wanted) if embeddings else _trait_scorer(features, wanted)
        best = []
        for bodies in features.batches(_TRAJECTORIES_AT_ONCE):
            steps = _unpacked(bodies)
            best.append(
                _best_in_each(steps.counts, score(steps) * (steps.types == own.types[step]))
            )
    places, likeness = map(np.concatenate, zip(*best, strict=True))
    return BestSteps(np.array(features.keys), places, likeness)


def _trait_scorer(features: Features, wanted: Integers) -> Callable[[_Steps], Floats]:
    """Return a function that gives steps' cosines with the wanted one. Rare traits count more."""
    counts = np.zeros(CODES, np.int32)
    total = 0
    for bodies in features.batches(_TRAJECTORIES_AT_ONCE):
        steps = _unpacked(bodies)
        np.add.at(counts, steps.values, np.int32(1))
        total += len(steps.types)

    def squared_weights(codes: Integers) -> Floats:
        rarity = np.log((total + 1) / counts[codes])
        squares: Floats = (np.array(KIND_WEIGHTS)[codes >> HASH_BITS] * rarity) ** 2
        return squares

    def score(steps: _Steps) -> Floats:
        owners = np.repeat(np.arange(len(steps.sizes)), steps.sizes)
        squares = squared_weights(steps.values)
        shared = np.bincount(owners, squares * np.isin(steps.values, wanted), len(steps.sizes))
        own = np.bincount(owners, squares, len(steps.sizes))
        cosines: Floats = shared / np.maximum(np.sqrt(own * squared_weights(wanted).sum()), 1e-9)
        return cosines

    return score


def _embedding_scorer(wanted: Integers) -> Callable[[_Steps], Floats]:
    vector = wanted.view(np.float16).astype(np.float32)
    return lambda steps: steps.values.view(np.float16).reshape(-1, len(vector)) @ vector


def _best_in_each(counts: Integers, scores: Floats) -> tuple[Integers, Floats]:
    """Return the first best step of each trajectory and its score, which is 0 if it has no step."""
    owners = np.repeat(np.arange(len(counts)), counts)
    starts = np.cumsum(counts) - counts
    has_steps = counts > 0
    winners = np.lexsort((-scores, owners))[starts[has_steps]]
    places = np.zeros(len(counts), int)
    best = np.zeros(len(counts))
    places[has_steps] = winners - starts[has_steps]
    best[has_steps] = scores[winners]
    return places, best


def _encode_traits(trajectories: Iterable[Trajectory]) -> list[bytes]:
    return [
        _packed(run.steps, [array("i", traits.codes()).tobytes() for traits in step_traits(run)])
        for run in trajectories
    ]


def _encode_embeddings(model: str, trajectories: Iterable[Trajectory]) -> list[bytes]:
    runs = [run.steps[:MOST_STEPS] for run in trajectories]
    texts = [" ".join(step.texts()) for step in chain.from_iterable(runs)]
    vectors = iter(embedder(model).embed(texts).astype(np.float16))
    return [_packed(steps, [next(vectors).tobytes() for _ in steps]) for steps in runs]


def _packed(steps: Sequence[Step], values: list[bytes]) -> bytes:
    """Write the number of steps, their types, their sizes and their values, as 32-bit integers."""
    types = [_STEP_TYPES.index("call" if s.tool_calls else s.role) for s in steps[: len(values)]]
    sizes = [len(value) // 4 for value in values]
    return array("i", [len(values), *types, *sizes]).tobytes() + b"".join(values)


def _unpacked(bodies: list[bytes]) -> _Steps:
    rows = [np.frombuffer(body, np.int32) for body in bodies]
    counts = [int(row[0]) for row in rows]
    counted = list(zip(rows, counts, strict=True))
    return _Steps(
        np.array(counts),
        np.concatenate([row[1 : 1 + count] for row, count in counted]),
        np.concatenate([row[1 + count : 1 + 2 * count] for row, count in counted]),
        np.concatenate([row[1 + 2 * count :] for row, count in counted]),
    )
