"""Embeds what an agent did, and the single steps of its run."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from atlabel.discovery.features.behaviour import outline_to_describe
from atlabel.discovery.features.computing import Encoder, features_of
from atlabel.discovery.features.embeddings import chosen_model, embedder, unit_rows
from atlabel.discovery.features.trait_table import HEADER, Integers, header_of
from atlabel.model.trajectory import Trajectory
from atlabel.store.database import Database
from atlabel.store.selection import Selection

_CHARACTERS_OF_A_CALL = 120
_ROWS_AT_ONCE = 20_000


def text_to_embed(trajectory: Trajectory) -> str:
    """Write down what the agent did and replied.

    The model reads only the start of a long text, so the calls that merely read come last.
    """
    outline = outline_to_describe(trajectory)
    actions: list[str] = []
    lookups: list[str] = []
    for call in outline.calls:
        name = call.tool.replace("_", " ")
        outcome = "" if call.outcome == "ok" else f" ({call.outcome})"
        line = f"{name}: {call.description.summary[:_CHARACTERS_OF_A_CALL]}{outcome}"
        if call.description.is_read_only:
            lookups.append(line)
        else:
            actions.append(line)
    reply = outline.final_reply.summary if outline.final_reply else ""
    return "\n".join(dict.fromkeys([*actions, reply, *lookups])).strip()


def load_embeddings(
    db: Database, selection: Selection, cluster: str | None = None
) -> tuple[Integers, NDArray[np.float32]]:
    """Return a selection's row keys, and how each run's embedding differs from its task's mean."""
    model = chosen_model()
    encode = partial(_encode, model)
    encoder = Encoder(
        f"embeddings 1 {model}", encode, "Embedding what the agents did", runs_a_model=True
    )
    with features_of(db, selection, encoder, cluster) as features:
        stored = bytearray()
        for bodies in features.batches():
            stored += b"".join(bodies)
    width = (len(stored) // len(features.keys) - HEADER.itemsize) // 2
    rows = np.frombuffer(stored, [("header", HEADER), ("vector", "<f2", (width,))])
    vectors = rows["vector"].astype(np.float32)
    _, tasks, runs = np.unique(rows["header"]["task"], return_inverse=True, return_counts=True)
    sums = np.zeros((len(runs), width), np.float32)
    np.add.at(sums, tasks, vectors)
    mean = vectors.mean(axis=0)
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        # The project's mean counts as one more run, and stands alone for a task with no other.
        usual = (sums[tasks[part]] - vectors[part] + mean) / runs[tasks[part], None]
        vectors[part] = unit_rows(vectors[part] - usual)
    return np.array(features.keys), vectors


def _encode(model: str, trajectories: Iterable[Trajectory]) -> list[bytes]:
    runs = list(trajectories)
    vectors = embedder(model).embed([text_to_embed(run) for run in runs]).astype("<f2")
    return [header_of(run) + vector.tobytes() for run, vector in zip(runs, vectors, strict=True)]
