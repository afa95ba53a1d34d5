"""Writes a bundle: one person's work, blinded, as a project file of its own."""

import os
from collections.abc import Sequence
from contextlib import closing
from functools import reduce
from itertools import chain
from operator import or_
from pathlib import Path

from atlabel.ingest.parallel import map_in_order
from atlabel.model.batches import batched
from atlabel.model.errors import AtlabelError
from atlabel.model.progress import tracked
from atlabel.model.rounds import Round
from atlabel.model.trajectory import blinded
from atlabel.review.labelling import blindness
from atlabel.review.labelling.round_queue import open_round, rounds_of
from atlabel.review.rounds import gold_accuracy
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.review.verification.bundling import copy_tasks
from atlabel.store import merging, settings
from atlabel.store.corpus import summaries, trajectories
from atlabel.store.corpus.packing import Packed, pack_with_stored_steps
from atlabel.store.corpus.stored_batches import StoredTrajectory, read_batches, unpacked_groups
from atlabel.store.database import Database
from atlabel.store.labels import annotations, annotators, instructions, rulings, tags, taxonomies
from atlabel.store.questions import verifications
from atlabel.store.selection import EVERYTHING, Selection
from atlabel.store.teams import leases, rounds
from atlabel.system.atomic_files import atomic_path

_BATCH = 200
_FEWEST_FOR_WORKERS = 10_000


def write_bundle(
    db: Database,
    path: Path,
    annotator: str,
    selection: Selection,
    round_name: str | None,
    size: int,
    reveals: Sequence[str] = (),
    workers: int = 1,
) -> int:
    """Write a person's share of the rounds and samples to a new file, and count its trajectories.

    A person who has no such share gets all that is selected. `size` is the number of items to take
    from each open queue. `reveals` is what the selection gives away, which their labels record.
    """
    if os.path.lexists(path):
        raise AtlabelError(f"{path}: this exists already, and may hold labels. Name another file.")
    annotator = annotators.spelling(db, annotator)
    their_rounds = rounds_of(db, annotator)
    if round_name:
        their_rounds = [open_round(db, round_name, annotator).definition]
    tasks = [] if round_name else verifications.shares_of(db, annotator)
    if not their_rounds and not tasks and rounds.list_rounds(db) and selection == EVERYTHING:
        raise AtlabelError(
            f"{annotator} is on no round. Name a rater with `annotator`, or choose with `where`."
        )
    for round_ in their_rounds:
        if round_.is_open:
            _assign_from_open_queue(db, round_, annotator, size)
    round_names = [round_.name for round_ in their_rounds]
    shares = [merging.assigned_to(annotator, name) for name in round_names] + tasks
    selection &= reduce(or_, shares) if shares else rounds.NOT_EXCLUDED
    keys = {id_: key for key, id_ in summaries.keys_and_ids(db, selection)}
    # They are sorted by id, because the order of import can give the label away.
    ids = sorted(keys)
    if not ids:
        raise AtlabelError(f"There is nothing for {annotator} to label.")
    with (
        atomic_path(path) as draft,
        closing(Database(draft, create=True)) as bundle,
        bundle.transaction(),
    ):
        _copy_blinded(bundle, db, [keys[id_] for id_ in ids], workers)
        _copy_work(bundle, db, annotator, ids, round_names)
        copy_tasks(bundle, db, annotator)
        blindness.mark_bundle(bundle, reveals)
    return len(ids)


def _copy_blinded(bundle: Database, db: Database, keys: Sequence[int], workers: int) -> None:
    if len(keys) < _FEWEST_FOR_WORKERS:
        workers = 1
    packs = chain.from_iterable(map_in_order(_pack_blinded, read_batches(db, keys), workers))
    for batch in batched(tracked(packs, "Bundling", len(keys)), _BATCH):
        trajectories.add(bundle, batch)


def _pack_blinded(batch: Sequence[StoredTrajectory]) -> list[Packed]:
    """Blind each heading. The steps stay as they are, so they are not compressed again."""
    return [
        pack_with_stored_steps(blinded(trajectory), stored.steps_hash, stored.chunks)
        for group in unpacked_groups(batch)
        for stored, trajectory in group
    ]


def _copy_work(
    bundle: Database, db: Database, annotator: str, ids: Sequence[str], round_names: Sequence[str]
) -> None:
    """Copy a person's own labels and tags, their share of the rounds, and the guidance."""
    for batch in batched(tracked(ids, "Bundling labels", len(ids)), _BATCH):
        own_events = annotations.events_of_person(db, annotator, batch)
        annotations.add_copies(bundle, [e for e in own_events if e.purpose != "decision"])
        tags.copy_own(bundle, db, annotator, batch)
    merging.copy_reading_history(bundle, db, ids, blind=True)
    merging.copy_share(bundle, db, annotator, round_names)
    gold_accuracy.copy_to_bundle(bundle, db, annotator, list(round_names))
    for ruling in rulings.active(db):
        rulings.add(bundle, ruling._replace(trajectory=""))
    instructions.copy_if_unset(bundle, db)
    merging.merge_table(bundle, db, "taxonomy_steps")
    taxonomies.activate(bundle, taxonomy_of(db))
    settings.put(bundle, "bundle_for", annotator)


def _assign_from_open_queue(db: Database, queue: Round, annotator: str, size: int) -> None:
    """Assign items for good, because a lease would lapse while the file is away."""
    with db.transaction():
        held = rounds.unfinished(db, queue.name, annotator)
        offered = leases.available_items(db, queue, annotator, max(0, size - len(held)))
        rounds.assign(db, queue, [(annotator, id_) for id_ in held + offered])
