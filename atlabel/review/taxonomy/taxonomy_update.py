"""Moves a project to a new version of its taxonomy.

One short transaction checks the update, records its steps and puts the new version in use. The
labels are then carried over in many more, so people can go on labelling meanwhile.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from atlabel.model.errors import AtlabelError
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.taxonomy_step import TaxonomyAnswer, TaxonomyStep, answers_of, path_from
from atlabel.review.taxonomy.active_taxonomy import refuse_unfinished_update, taxonomy_of
from atlabel.review.taxonomy.carry_over import (
    CarryOverReport,
    LabelUse,
    carry_forward_in_slices,
    label_uses,
    unmapped_answers,
)
from atlabel.review.taxonomy.renames import Renames
from atlabel.store.database import Database
from atlabel.store.labels import annotations, taxonomies
from atlabel.store.labels.taxonomies import UnfinishedUpdate


def update_taxonomy(
    db: Database, new: Taxonomy, renames: Mapping[str, Sequence[str]]
) -> CarryOverReport:
    """Put a new version in use and carry the labels over, or refuse and change nothing.

    `renames` gives the new name of each old leaf, verdict or dimension: several names for a
    split, and none for a drop. `new` may be the version in use, if the update to it was stopped,
    or if labels from an earlier one are still waiting to be mapped.
    """
    listed = {old: list(names) for old, names in renames.items()}
    if not _is_resumed(db, new, listed):
        with db.snapshot():
            last_seq = annotations.last_seq(db)
            uses = label_uses(db)
        with db.transaction():
            uses.update(map(LabelUse.of, annotations.arrived_after(db, last_seq)))
            _begin(db, new, listed, uses)
    return carry_forward_in_slices(db)


def _is_resumed(db: Database, new: Taxonomy, renames: dict[str, list[str]]) -> bool:
    """Say whether the update to this version has begun already, and refuse to alter it if so."""
    begun = taxonomies.unfinished_update(db)
    if begun is None:
        return False
    in_use = taxonomy_of(db)
    if in_use.ref != new.ref:
        return False
    if set(answers_of(in_use)) != set(answers_of(new)) or (renames and renames != begun.renames):
        raise AtlabelError(
            f"The update to {new.ref} was begun with other leaves or `renames`, and some labels "
            "may have been carried over. Finish it with the file as it was and no `renames`, and "
            "then make your changes in a further version."
        )
    return True


def _begin(
    db: Database, new: Taxonomy, renames: dict[str, list[str]], uses: Counter[LabelUse]
) -> None:
    """Record the steps to a new version and put it in use, inside the caller's transaction."""
    refuse_unfinished_update(db)
    old = taxonomy_of(db)
    peoples_uses = [use for use in uses if use.kind == "human"]
    waiting = unmapped_answers(db, uses)
    _check_version(db, old, new, waiting.keys())
    sources = _versions_to_map(db, old, new, waiting, peoples_uses)
    mapper = Renames(renames, [answer for each in sources.values() for answer in each], new)
    mapper.refuse_unknown_names(" or ".join(sources))
    recorded = taxonomies.steps(db)
    if old.ref != new.ref:
        recorded[old.ref] = main_step = mapper.step(sources.pop(old.ref))
        _refuse_unmapped(new, main_step, _needed_from(old, new, main_step, peoples_uses))
        taxonomies.add_step(db, old.ref, main_step)
    for version, answers in sources.items():
        # The project left a version without a step by `--taxonomy`, which renames nothing.
        earlier = path_from(version if version in recorded else old.ref, recorded)
        step = mapper.step(answers, earlier)
        _refuse_unmapped(new, step, waiting.get(version, ()))
        taxonomies.add_step(db, version, step)
    taxonomies.activate(db, new, chosen=True)
    for version, answers_left in unmapped_answers(db, uses).items():
        # An earlier version can still lead into a dimension that this update leaves out.
        step = mapper.step(_answers(db, version, answers_left), path_from(version, recorded))
        _refuse_unmapped(new, step, answers_left)
        taxonomies.add_step(db, version, step)
    taxonomies.begin_update(db, UnfinishedUpdate(old.ref if old.ref != new.ref else None, renames))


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
    db: Database,
    old: Taxonomy,
    new: Taxonomy,
    waiting: Mapping[str, Collection[TaxonomyAnswer]],
    peoples_uses: Sequence[LabelUse],
) -> dict[str, list[TaxonomyAnswer]]:
    """Return the answers of each version that needs a step to `new`.

    Those are the version in use, the versions of labels that wait, and the versions that the
    project left without a step, under which a bundle may still be out.
    """
    stepless = {version.ref for version in taxonomies.list_versions(db) if version.name == old.name}
    stepless.update(use.taxonomy or old.ref for use in peoples_uses)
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
    old: Taxonomy, new: Taxonomy, step: TaxonomyStep, peoples_uses: Sequence[LabelUse]
) -> list[TaxonomyAnswer]:
    """Return the answers that a step from the version in use has to map.

    A dimension that disappears needs no word from the user as long as no label uses it.
    """
    remaining = {answer.dimension for answer in answers_of(new)} | step.dimensions.keys()
    needed = [answer for answer in answers_of(old) if answer.dimension in remaining]
    for use in peoples_uses:
        if use.taxonomy == old.ref:
            needed += use.answers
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
