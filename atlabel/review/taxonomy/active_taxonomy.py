"""Finds and switches the taxonomy that a project is labelled with."""

from atlabel.model.errors import AtlabelError
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.taxonomy_step import answers_in, answers_of, path_from
from atlabel.store.database import Database
from atlabel.store.labels import annotations, taxonomies


def taxonomy_of(db: Database) -> Taxonomy:
    """Return the project's taxonomy. A project that has none yet adopts the default."""
    taxonomy = taxonomies.active(db)
    if taxonomy is None:
        from atlabel.formats.taxonomy_file import default_taxonomy

        taxonomy = default_taxonomy()
        taxonomies.activate(db, taxonomy)
    return taxonomy


def adopt(db: Database, taxonomy: Taxonomy) -> None:
    """Switch to a taxonomy without moving any label, as `--taxonomy` does.

    The switch is refused if it would leave people's labels without a meaning.
    """
    if taxonomies.active(db) == taxonomy:
        return
    with db.transaction():
        old = taxonomies.active(db)
        if old is not None:
            refuse_unfinished_update(db)
            _refuse_going_back(db, old, taxonomy)
            _refuse_losing_labels(db, old, taxonomy)
        taxonomies.activate(db, taxonomy, chosen=True)


def refuse_unfinished_update(db: Database) -> None:
    """Refuse work that needs every label in the version in use, until an update has finished."""
    if taxonomies.unfinished_update(db):
        raise AtlabelError(
            f"{db.path}: this has to wait until the update to {taxonomy_of(db).ref} has finished."
        )


def _refuse_going_back(db: Database, old: Taxonomy, new: Taxonomy) -> None:
    if new.ref != old.ref and path_from(new.ref, taxonomies.steps(db)):
        raise AtlabelError(
            f"{db.path}: this project was updated from {new.ref}, and now uses {old.ref}. "
            "Leave out `taxonomy`, or give the file a new version and run "
            "`atlabel taxonomy update FILE`."
        )


def _refuse_losing_labels(db: Database, old: Taxonomy, new: Taxonomy) -> None:
    lost = set(answers_of(old)) - set(answers_of(new))
    if not lost:
        return
    for event in annotations.current(db, kind="human"):
        for answer in answers_in(event):
            if answer in lost:
                lacking = f'{answer.dimension} "{answer.leaf}"' if answer.leaf else answer.dimension
                raise AtlabelError(
                    f"{db.path}: people have labelled with {old.ref}, and {new.ref} has no "
                    f"{lacking}. Move the labels with `atlabel taxonomy update FILE`, or use "
                    "another `project`."
                )
