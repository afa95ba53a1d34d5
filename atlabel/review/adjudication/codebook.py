"""Keeps the codebook's rulings: what an adjudicator decided about a leaf, for raters to follow."""

from atlabel.model.errors import AtlabelError
from atlabel.model.identity import SHORT_ID, content_id
from atlabel.model.roles import Role
from atlabel.model.ruling import Ruling
from atlabel.model.taxonomy_step import VERDICT, TaxonomyAnswer, follow, path_from
from atlabel.model.timestamps import timestamp
from atlabel.review.labels.final_labels import votes
from atlabel.review.rounds.assignment import requeue
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.store.database import Database
from atlabel.store.labels import annotations, rulings, taxonomies


def add_ruling(
    db: Database, author: str, dimension: str, leaf: str, text: str, trajectory: str = ""
) -> Ruling:
    """Add a ruling on a leaf, or on a verdict if `dimension` is "verdict"."""
    taxonomy = taxonomy_of(db)
    if not text.strip():
        raise AtlabelError("A ruling needs some words.")
    if dimension == VERDICT:
        leaf = taxonomy.verdict(leaf).id
    else:
        dimension = taxonomy.dimension(dimension).id
        leaf = taxonomy.dimension(dimension).leaf(leaf).id
    now = timestamp()
    id_ = content_id([dimension, leaf, text, now])[:SHORT_ID]
    ruling = Ruling(id_, dimension, leaf, text.strip(), author, trajectory, taxonomy.ref, now)
    rulings.add(db, ruling)
    return ruling


def current_rulings(db: Database) -> list[Ruling]:
    """Return the rulings that are not retired, under the names that their leaves have now."""
    steps = taxonomies.steps(db)
    found = []
    for ruling in rulings.active(db):
        path = path_from(ruling.taxonomy, steps)
        for answer in follow(TaxonomyAnswer(ruling.dimension, ruling.leaf), path):
            found.append(ruling._replace(dimension=answer.dimension, leaf=answer.leaf))
    return found


def rulings_for(db: Database, role: Role) -> list[Ruling]:
    """Return the current rulings. A rater is not told their trajectories, whose labels they give."""
    found = current_rulings(db)
    return [ruling._replace(trajectory="") for ruling in found] if role == "rater" else found


def find_ruling(db: Database, prefix: str) -> Ruling:
    """Return the one ruling whose id starts with this prefix."""
    found = {ruling.id: ruling for ruling in current_rulings(db) if ruling.id.startswith(prefix)}
    if len(found) != 1:
        raise AtlabelError(
            f'"{prefix}" does not name one ruling. `atlabel codebook list` shows them.'
        )
    return found.popitem()[1]


def requeue_before(db: Database, ruling: Ruling) -> tuple[str, int]:
    """Have people redo what they rated before a ruling, on items where anyone chose its leaf.

    Return the name of the new round and the number of ratings in it.
    """
    name = f"ruling-{ruling.id}"
    with db.snapshot():
        concerned = {
            event.trajectory
            for event in annotations.current(db, kind="human")
            if ({VERDICT: event.verdict} | event.labels).get(ruling.dimension) == ruling.leaf
        }
        earlier = [
            vote
            for id_ in sorted(concerned - {ruling.trajectory})
            for vote in votes(annotations.current(db, trajectory=id_, kind="human"))
            if (vote.created_at or "") < ruling.created_at
        ]
    return name, requeue(db, name, earlier)
