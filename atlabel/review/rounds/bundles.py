"""Writes a bundle: one person's work, blinded, as a project file of its own."""

import os
from collections.abc import Sequence
from contextlib import closing
from functools import reduce
from operator import or_
from pathlib import Path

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
from atlabel.store.corpus import trajectories
from atlabel.store.corpus.packing import pack
from atlabel.store.database import Database
from atlabel.store.labels import annotations, annotators, instructions, rulings, tags, taxonomies
from atlabel.store.questions import verifications
from atlabel.store.selection import EVERYTHING, Selection
from atlabel.store.teams import leases, rounds
from atlabel.system.atomic_files import atomic_path

_BATCH = 200


def write_bundle(
    db: Database,
    path: Path,
    annotator: str,
    selection: Selection,
    round_name: str | None,
    size: int,
    reveals: Sequence[str] = (),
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
    # They are sorted by id, because the order of import can give the label away.
    ids = sorted(rounds.ids(db, selection))
    if not ids:
        raise AtlabelError(f"There is nothing for {annotator} to label.")
    with (
        atomic_path(path) as draft,
        closing(Database(draft, create=True)) as bundle,
        bundle.transaction(),
    ):
        _fill(bundle, db, annotator, ids, round_names)
        copy_tasks(bundle, db, annotator)
        blindness.mark_bundle(bundle, reveals)
    return len(ids)


def _fill(
    bundle: Database, db: Database, annotator: str, ids: Sequence[str], round_names: Sequence[str]
) -> None:
    for batch in batched(tracked(ids, "Bundling", len(ids)), _BATCH):
        trajectories.add(bundle, [pack(blinded(trajectories.load(db, id_))) for id_ in batch])
        own_labels = [
            event
            for id_ in batch
            for event in annotations.history(db, id_)
            if (event.annotator, event.kind) == (annotator, "human") and event.purpose != "decision"
        ]
        annotations.add_copies(bundle, own_labels)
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
