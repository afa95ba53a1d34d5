"""Merges bundles and other project files into a project.

A merge writes in short transactions, each of which leaves the project valid. Whatever a stopped
merge has not copied yet is copied by running it again.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

from atlabel.ingest.parallel import map_in_order
from atlabel.model.errors import AtlabelError
from atlabel.model.progress import advance, tracked
from atlabel.model.taxonomy_step import answers_of, path_from
from atlabel.model.text.annotator_names import KnownNames
from atlabel.model.views.step_alignment import MovedLabels
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.review.taxonomy.carry_over import (
    CarryOverReport,
    carry_forward,
    carry_forward_in_slices,
    unmapped_answers,
)
from atlabel.rules.refresh import refresh_hits
from atlabel.store import merging, settings
from atlabel.store.corpus.packing import Packed
from atlabel.store.corpus.stored_batches import read_batches
from atlabel.store.database import Database
from atlabel.store.labels import (
    annotations,
    annotators,
    copied_labels,
    instructions,
    tags,
    taxonomies,
)
from atlabel.store.labels.annotations import Row
from atlabel.store.questions import answers
from atlabel.store.short_writes import ShortWrites, write_in_slices

_FEWEST_FOR_WORKERS = 10_000


class MergedFile(TypedDict):
    """What one file brought. A skip is not counted as a label here."""

    file: str
    bundle_for: str | None
    new_labels: int
    known_labels: int
    drafts: int
    """The labels that were begun in the file and never saved."""
    answers: int
    """The answers to questions that were new."""


@dataclass
class MergeReport:
    """What a merge took in, and what needs a person's attention."""

    trajectories: int = 0
    annotations: int = 0
    skipped: int = 0
    """The number of annotations that were there already."""
    annotators: Counter[str] = field(default_factory=Counter)
    conflicts: list[dict[str, str]] = field(default_factory=list)
    """What one person labelled in two copies. Both are in the history; the more edited counts."""
    files: list[MergedFile] = field(default_factory=list)
    respelt: dict[str, str] = field(default_factory=dict)
    """The project's spelling of each name that a file spelt differently."""
    similar_names: list[list[str]] = field(default_factory=list)
    """Names that differ only in case or accents, but were separate annotators before the merge."""
    dropped: Counter[str] = field(default_factory=Counter)
    """For each leaf that an earlier update dropped or split, the merged labels that lost it."""
    requeued: int = 0
    unmapped: Counter[str] = field(default_factory=Counter)
    """For each leaf that the project's taxonomy lacks, the labels in force that use it."""
    updated: int = 0
    """The number of trajectories of which a file had a later reading."""
    moved: MovedLabels = field(default_factory=MovedLabels)
    """What happened to the labels that were made on another reading."""
    packs_to_rerun: list[str] = field(default_factory=list)
    """The rule packs whose hits on the updated trajectories still come from the old steps."""
    answers: int = 0
    """The number of answers to questions that were new."""
    tags: int = 0
    """The number of times that a tag was put on or taken off, as far as that was news."""


def merge(db: Database, paths: Sequence[Path], workers: int = 1) -> MergeReport:
    """Take in the trajectories, labels and rounds of other files. All are checked first."""
    for path in paths:
        _check_path(db, path)
    report = MergeReport()
    # Opening a file makes a copy of it, so the largest stays open between the check and the merge.
    largest = max(paths, key=lambda path: path.stat().st_size, default=None)
    with ExitStack() as open_files:
        kept = open_files.enter_context(_opened(largest)) if largest else None

        def opened(path: Path) -> AbstractContextManager[Database]:
            return nullcontext(kept) if kept and path == largest else _opened(path)

        names_by_file = {}
        for path in paths:
            with opened(path) as other:
                _check_taxonomies(db, other)
                names_by_file[path] = annotators.names(other)
        respelt = _respellings(annotators.names(db), names_by_file)
        for path in paths:
            with opened(path) as other, other.snapshot():
                _merge_file(db, other, respelt[path], report, workers)
            report.respelt |= respelt[path]
    _count_carry_overs(report, carry_forward_in_slices(db))
    report.packs_to_rerun = refresh_hits(db, taxonomy_of(db))
    report.conflicts = [{"trajectory": id_, "annotator": name} for id_, name in merging.forks(db)]
    report.similar_names = KnownNames(annotators.names(db)).spelt_several_ways()
    for counts in unmapped_answers(db).values():
        report.unmapped.update({str(answer): count for answer, count in sorted(counts.items())})
    return report


def _opened(path: Path) -> AbstractContextManager[Database]:
    return closing(Database(path, create=False, read_only=True))


def _check_path(db: Database, path: Path) -> None:
    if not path.is_file():
        raise AtlabelError(f"{path}: there is no such file.")
    if path.samefile(db.path):
        raise AtlabelError(f"{path}: this is the project itself.")


def _check_taxonomies(db: Database, other: Database) -> None:
    """Refuse a file in which a version of the taxonomy has other leaves than it has here."""
    # A bundle's labels are always taken, even if its version was edited here meanwhile.
    if settings.get(other, "bundle_for") or not annotations.any_at_all(db):
        return
    for version in taxonomies.list_versions(other):
        ours = set(answers_of(taxonomies.get(db, version.ref) or version))
        theirs = set(answers_of(version))
        if not (ours <= theirs or theirs <= ours):
            raise AtlabelError(
                f"{other.path}: its {version.ref} has other leaves than this project's."
            )


def _respellings(
    ours: set[str], names_by_file: Mapping[Path, set[str]]
) -> dict[Path, dict[str, str]]:
    """Return, for each file, the names that this project spells differently.

    A file that itself holds both `ana` and `Ana` keeps them apart, so that none of its labels
    is hidden by another.
    """
    kept_apart = {
        name
        for names in names_by_file.values()
        for spellings in KnownNames(names).spelt_several_ways()
        for name in spellings
    }
    known = KnownNames(ours | kept_apart)
    # The names are sorted so that the spelling does not depend on the order of the files.
    every_name = sorted({name for names in names_by_file.values() for name in names})
    spelling = {name: known.add(name) for name in every_name}
    return {
        path: {name: spelling[name] for name in sorted(names) if spelling[name] != name}
        for path, names in names_by_file.items()
    }


def _merge_file(
    db: Database, other: Database, respelt: Mapping[str, str], report: MergeReport, workers: int
) -> None:
    merged = MergedFile(
        file=str(other.path),
        bundle_for=settings.get(other, "bundle_for"),
        new_labels=0,
        known_labels=0,
        drafts=merging.count_drafts(other),
        answers=0,
    )
    report.files.append(merged)
    _merge_trajectories(db, other, report, workers)
    with db.transaction():
        if _merge_taxonomies(db, other) and annotations.any_at_all(db):
            # The labels that are here are carried over once every file is merged.
            taxonomies.begin_update(db, taxonomies.UnfinishedUpdate(earlier=None, renames={}))
        instructions.copy_if_unset(db, other)
    merging.merge_rounds(db, other, respelt)
    for table in ("rulings", "prompts"):
        merging.merge_table(db, other, table, respelt=respelt)
    histories = copied_labels.histories(other, respelt)
    write_in_slices(db, histories, lambda some: _merge_labels(db, other, some, report))
    merged["answers"] = answers.merge(db, other, respelt)
    report.answers += merged["answers"]
    merging.merge_verifications(db, other, respelt)
    report.tags += tags.merge(db, other, respelt)


def _merge_trajectories(db: Database, other: Database, report: MergeReport, workers: int) -> None:
    def add(packs: Sequence[Packed]) -> None:
        report.trajectories += merging.add_trajectories(db, other, packs)

    def improve(ids: Sequence[str]) -> int:
        return sum(merging.take_better_reading(db, other, id_, report.moved) for id_ in ids)

    new_keys, differing = merging.compare_trajectories(db, other)
    if len(new_keys) < _FEWEST_FOR_WORKERS:
        workers = 1
    done = 0
    writes = ShortWrites(db)
    with writes.joined_while_alone():
        for packs in map_in_order(merging.pack_for_merging, read_batches(other, new_keys), workers):
            writes.write(packs, add)
            done += len(packs)
            advance("Merging trajectories", done, len(new_keys))
    to_improve = tracked(differing, "Comparing readings", len(differing))
    report.updated += write_in_slices(db, to_improve, improve)
    merging.copy_replaced_parts(db, other)


def _merge_taxonomies(db: Database, other: Database) -> bool:
    """Take in a file's versions, follow any update that it has, and say whether there was one."""
    in_use = settings.get(other, "taxonomy")
    if settings.get(other, "bundle_for") and taxonomies.get(db, in_use or ""):
        # The bundle has a copy of a version that this project knows, and perhaps an older copy.
        in_use = None
    taxonomies.merge_versions(db, taxonomies.list_versions(other), in_use)
    is_update = merging.merge_table(db, other, "taxonomy_steps") > 0
    for step in path_from(taxonomy_of(db).ref, taxonomies.steps(db)):
        if newer := taxonomies.get(db, step.target):
            taxonomies.activate(db, newer)
            is_update = True
    return is_update


def _merge_labels(
    db: Database, other: Database, histories: Sequence[list[Row]], report: MergeReport
) -> None:
    """Add all the events on some trajectories, and fit them to this project's steps and taxonomy.

    It all happens in the caller's transaction, so nobody sees a label before it has been moved.
    """
    events = [row for history in histories for row in history]
    last_seq = annotations.last_seq(db)
    new = copied_labels.add(db, events)
    changed = sorted(annotations.trajectories_in(new))
    merging.move_merged_labels(db, other, changed, last_seq, report.moved)
    if changed and taxonomies.steps(db):
        _count_carry_overs(report, carry_forward(db, changed))
    report.annotations += len(new)
    report.skipped += len(events) - len(new)
    report.annotators.update(copied_labels.annotators_of(new))
    new_labels = copied_labels.count_labels(new)
    report.files[-1]["new_labels"] += new_labels
    report.files[-1]["known_labels"] += copied_labels.count_labels(events) - new_labels


def _count_carry_overs(report: MergeReport, moved: CarryOverReport) -> None:
    report.dropped.update(moved.dropped)
    report.requeued += moved.requeued
