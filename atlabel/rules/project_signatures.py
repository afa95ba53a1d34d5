"""Gets the signatures of a project's trajectories without writing to the project."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from atlabel.ingest.parallel import map_in_order
from atlabel.model.progress import advance
from atlabel.rules.signatures import (
    SIGNATURE_DTYPE,
    Signatures,
    hash_trajectory,
    signatures_from_hashes,
)
from atlabel.rules.versions import code_version
from atlabel.store.corpus.stored_batches import StoredTrajectory, read_batches, unpacked_groups
from atlabel.store.curation import examinations, signatures
from atlabel.store.curation.examinations import Examination
from atlabel.store.database import Database

SIGNATURES_NAME = "(signatures)"
"""The name under which the project records which signatures it has. No rule can have it."""


def signatures_at(db: Database, keys: NDArray[np.int64], workers: int = 1) -> Signatures:
    """Return the signature for each row key. Those that `filter` has stored are not computed again."""
    found = np.empty(len(keys), SIGNATURE_DTYPE)
    with db.snapshot():
        examination = Examination(SIGNATURES_NAME, code_version(), examinations.log_position(db))
        past = examinations.past_work(db, examination)
        is_stored = (past.examined & ~past.outdated)[keys]
        stored = np.flatnonzero(is_stored)
        stored = stored[np.argsort(keys[stored])]
        blocks = (block for _, block in signatures.read(db, keys[stored], SIGNATURE_DTYPE))
        _fill(found, stored, blocks)
    missing = np.flatnonzero(~is_stored)
    _fill(
        found,
        missing,
        map_in_order(_signatures_of_batch, read_batches(db, keys[missing].data), workers),
    )
    return found


def _fill(table: Signatures, places: NDArray[np.int64], blocks: Iterable[Signatures]) -> None:
    done = 0
    for block in blocks:
        table[places[done : done + len(block)]] = block
        done += len(block)
        advance("Reading trajectories", done, len(places))


def _signatures_of_batch(batch: Sequence[StoredTrajectory]) -> Signatures:
    pairs = chain.from_iterable(unpacked_groups(batch))
    return signatures_from_hashes(
        [hash_trajectory(trajectory, each.steps_hash) for each, trajectory in pairs]
    )
