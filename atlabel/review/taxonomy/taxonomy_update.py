"""Moves a project to a new version of its taxonomy."""

from collections.abc import Collection, Mapping, Sequence

from atlabel.model.errors import AtlabelError
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.taxonomy_step import (
    TaxonomyAnswer,
    TaxonomyStep,
    answers_in,
    answers_of,
    path_from,
)
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.review.taxonomy.carry_over import Moved, carry_forward, unmapped_answers
from atlabel.review.taxonomy.renames import Renames
from atlabel.store.database import Database
from atlabel.store.labels import annotations, round_labels, taxonomies

__all__ = ["Moved", "update_taxonomy"]


def update_taxonomy(db: Database, new: Taxonomy, renames: Mapping[str, Sequence[str]]) -> Moved:
    """Put a new version in use and carry the labels over, or refuse and change nothing.

    `renames` gives the new name of each old leaf, verdict or dimension: several names for a
    split, and none for a drop. `new` may be the version in use, if labels from an earlier one
    are still waiting to be mapped.
    """
    with db.transaction():
        old = taxonomy_of(db)
        waiting = unmapped_answers(db)
        _check_version(db, old, new, waiting.keys())
        sources = _versions_to_map(db, old, new, waiting)
        mapper = Renames(renames, [answer for each in sources.values() for answer in each], new)
        mapper.refuse_unknown_names(" or ".join(sources))
        recorded = taxonomies.steps(db)
        if old.ref != new.ref:
            recorded[old.ref] = main_step = mapper.step(sources.pop(old.ref))
            _refuse_unmapped(new, main_step, _needed_from(db, old, new, main_step))
            taxonomies.add_step(db, old.ref, main_step)
            round_labels.rewrite(db, lambda label: label.model_copy(update=main_step.apply(label)))
        for version, answers in sources.items():
            # The project left a version without a step by `--taxonomy`, which renames nothing.
            earlier = path_from(version if version in recorded else old.ref, recorded)
            step = mapper.step(answers, earlier)
            _refuse_unmapped(new, step, waiting.get(version, ()))
            taxonomies.add_step(db, version, step)
        taxonomies.activate(db, new, chosen=True)
        for version, answers_left in unmapped_answers(db).items():
            # An earlier version can still lead into a dimension that this update leaves out.
            step = mapper.step(_answers(db, version, answers_left), path_from(version, recorded))
            _refuse_unmapped(new, step, answers_left)
            taxonomies.add_step(db, version, step)
        return carry_forward(db)


def _check_version(db: Database, old: Taxonomy, new: Taxonomy, waiting: Collection[str]) -> None:
    stored = taxonomies.get(db, new.ref)
    if stored is None:
        return
    is_unchanged = set(answers_of(stored)) == set(answers_of(new))
    if new.ref == old.ref:
        is_usable = is_unchanged and bool(waiting) and new.ref not in waiting
    else:
        is_usable = is_unchanged and new.ref not in taxonomies.steps(db)
    if not is_usable:
        raise AtlabelError(
            f'This project has used {new.ref} already. Give the file a new "version".'
        )


def _versions_to_map(
    db: Database, old: Taxonomy, new: Taxonomy, waiting: Mapping[str, Collection[TaxonomyAnswer]]
) -> dict[str, list[TaxonomyAnswer]]:
    """Return the answers of each version that needs a step to `new`.

    Those are the version in use, the versions of labels that wait, and the versions that the
    project left without a step, under which a bundle may still be out.
    """
    stepless = {version.ref for version in taxonomies.list_versions(db) if version.name == old.name}
    stepless.update(label.taxonomy or old.ref for label in annotations.current(db, kind="human"))
    stepless -= taxonomies.steps(db).keys()
    versions = dict.fromkeys([old.ref, *sorted(stepless | waiting.keys())])
    return {
        version: _answers(db, version, waiting.get(version, ()))
        for version in versions
        if version != new.ref
    }


def _answers(
    db: Database, version: str, in_use: Collection[TaxonomyAnswer]
) -> list[TaxonomyAnswer]:
    """Return a version's answers, with any that labels use although the version has lost them."""
    stored = taxonomies.get(db, version)
    return list(dict.fromkeys([*(answers_of(stored) if stored else ()), *in_use]))


def _needed_from(
    db: Database, old: Taxonomy, new: Taxonomy, step: TaxonomyStep
) -> list[TaxonomyAnswer]:
    """Return the answers that a step from the version in use has to map.

    A dimension that disappears needs no word from the user as long as no label uses it.
    """
    remaining = {answer.dimension for answer in answers_of(new)} | step.dimensions.keys()
    needed = [answer for answer in answers_of(old) if answer.dimension in remaining]
    for label in annotations.current(db, kind="human"):
        if label.taxonomy == old.ref:
            needed += answers_in(label)
    return list(dict.fromkeys(needed))


def _refuse_unmapped(new: Taxonomy, step: TaxonomyStep, needed: Collection[TaxonomyAnswer]) -> None:
    known = set(answers_of(new))
    unmapped = [answer for answer in needed if not known.issuperset(step.becomes(answer))]
    remaining = {answer.dimension for answer in known} | step.dimensions.keys()
    dimensions = sorted({answer.dimension for answer in unmapped} - remaining)
    if dimensions:
        raise AtlabelError(
            f"{new.ref} has no dimension {', '.join(dimensions)}, which labels use. Say what it "
            f"becomes: `renames={dimensions[0]}=NEW` to rename it, or `renames={dimensions[0]}=` to drop "
            "it with its leaves."
        )
    if unmapped:
        raise AtlabelError(
            f"{new.ref} lacks {', '.join(answer.leaf for answer in unmapped)}. Say what each "
            "becomes: `renames=OLD=NEW`, `renames=OLD=NEW1,NEW2` for a split, or `renames=OLD=` to drop it."
        )
