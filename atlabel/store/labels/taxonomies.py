"""Stores the taxonomy versions that a project has been labelled with, and the steps between them."""

import json
from functools import lru_cache
from typing import NamedTuple

from atlabel.model.taxonomy import Taxonomy
from atlabel.model.taxonomy_step import TaxonomyStep
from atlabel.store import settings
from atlabel.store.database import Database
from atlabel.store.labels import annotations

# A step is stored as one object, keyed by dimension. No dimension has the empty id.
_DIMENSIONS_KEY = ""


class UnfinishedUpdate(NamedTuple):
    """An update whose new version is in use, while labels may still have to be carried over."""

    earlier: str | None
    """The version whose step the proposals and gold answers of rounds have yet to take."""
    renames: dict[str, list[str]]
    """The renames with which the update was begun."""


def active(db: Database) -> Taxonomy | None:
    """Return the version in use, or None if the project has none yet."""
    ref = settings.get(db, "taxonomy")
    return None if ref is None else get(db, ref)


def get(db: Database, ref: str) -> Taxonomy | None:
    """Return the version with this `name@version`, if the project has it."""
    body = db.value("SELECT body FROM taxonomies WHERE ref = ?", (ref,))
    return None if body is None else _parsed(body)


def list_versions(db: Database) -> list[Taxonomy]:
    """Return every version that the project has."""
    rows = db.rows("SELECT body FROM taxonomies ORDER BY ref")
    return [_parsed(body) for (body,) in rows]


def add(db: Database, taxonomy: Taxonomy) -> None:
    """Store a version without putting it in use."""
    body = taxonomy.model_dump_json(exclude_defaults=True)
    db.execute("REPLACE INTO taxonomies VALUES (?,?)", (taxonomy.ref, body))


def activate(db: Database, taxonomy: Taxonomy, *, chosen: bool = False) -> None:
    """Put a version in use. If a person has `chosen` it, no merge or import will replace it."""
    with db.transaction():
        add(db, taxonomy)
        settings.put(db, "taxonomy", taxonomy.ref)
        if chosen:
            settings.put(db, "taxonomy_chosen", True)


def merge_versions(db: Database, versions: list[Taxonomy], in_use: str | None) -> None:
    """Keep the versions that another project had.

    A project that has no labels, and no taxonomy of its own choosing, starts to use the version
    that the other had in use.
    """
    for taxonomy in versions:
        if taxonomy.ref == in_use and _may_switch_to(db, taxonomy):
            activate(db, taxonomy)
        elif get(db, taxonomy.ref) is None:
            add(db, taxonomy)


def add_step(db: Database, old: str, step: TaxonomyStep) -> None:
    """Record how labels leave the version `old`, in place of any earlier step from it."""
    mapping = dict(step.leaves)
    if step.dimensions:
        mapping[_DIMENSIONS_KEY] = step.dimensions
    db.execute(
        "INSERT INTO taxonomy_steps (old, new, mapping) VALUES (?,?,?) ON CONFLICT DO UPDATE "
        "SET new = excluded.new, mapping = excluded.mapping, revision = revision + 1",
        (old, step.target, json.dumps(mapping)),
    )


def steps(db: Database) -> dict[str, TaxonomyStep]:
    """Return the step that leads on from each earlier version."""
    found = {}
    for old, new, mapping in db.rows("SELECT old, new, mapping FROM taxonomy_steps"):
        leaves = json.loads(mapping)
        dimensions = leaves.pop(_DIMENSIONS_KEY, {})
        found[old] = TaxonomyStep(new, leaves, dimensions)
    return found


def unfinished_update(db: Database) -> UnfinishedUpdate | None:
    """Return the update that is running or was stopped, if there is one."""
    stored = settings.get(db, settings.UNFINISHED_TAXONOMY_UPDATE)
    return None if stored is None else UnfinishedUpdate(**stored)


def begin_update(db: Database, update: UnfinishedUpdate) -> None:
    """Record that an update has begun, unless an earlier one has not finished."""
    if unfinished_update(db) is None:
        settings.put(db, settings.UNFINISHED_TAXONOMY_UPDATE, update._asdict())


def end_update(db: Database) -> None:
    """Record that every label has been carried over."""
    settings.drop(db, settings.UNFINISHED_TAXONOMY_UPDATE)


def _may_switch_to(db: Database, theirs: Taxonomy) -> bool:
    ours = active(db)
    if ours is None:
        return True
    if annotations.any_at_all(db) or settings.get(db, "taxonomy_chosen"):
        return False
    if ours.ref == theirs.ref:
        return True
    # Projects of format 1 did not record a choice, but holding another version shows one.
    return ours.name != theirs.name and get(db, theirs.ref) is None


@lru_cache(8)
def _parsed(body: str) -> Taxonomy:
    """Parse a stored version. An update reads them all again in each of its short transactions."""
    return Taxonomy.model_validate_json(body)
