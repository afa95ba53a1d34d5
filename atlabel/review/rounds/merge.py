"""Merges bundles and other project files into a project."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

from atlabel.model.annotation import Annotation
from atlabel.model.batches import batched
from atlabel.model.errors import AtlabelError
from atlabel.model.progress import tracked
from atlabel.model.taxonomy_step import answers_of, path_from
from atlabel.model.text.annotator_names import KnownNames
from atlabel.model.views.step_alignment import MovedLabels
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.review.taxonomy.carry_over import carry_forward, unmapped_answers
from atlabel.rules.refresh import refresh_hits
from atlabel.store import merging, settings
from atlabel.store.corpus import trajectories
from atlabel.store.corpus.packing import pack
from atlabel.store.database import Database
from atlabel.store.labels import annotations, annotators, instructions, tags, taxonomies
from atlabel.store.questions import answers
from atlabel.store.selection import EVERYTHING
from atlabel.store.teams import rounds

_BATCH = 200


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


def merge(db: Database, paths: Sequence[Path]) -> MergeReport:
    """Take in the trajectories, labels and rounds of other files. All are checked first."""
    names_by_file = {path: _check_file(db, path) for path in paths}
    respelt = _respellings(annotators.names(db), names_by_file)
    report = MergeReport()
    for path in paths:
        with closing(_opened(path)) as other, other.snapshot():
            _merge_trajectories(db, other, report)
            with db.transaction():
                _merge_taxonomies(db, other)
                instructions.copy_if_unset(db, other)
                for table in merging.SHARED_TABLES:
                    merging.merge_table(db, other, table, respelt=respelt[path])
                last_seq = annotations.last_seq(db)
                report.files.append(_merge_labels(db, other, respelt[path], report))
                merging.move_merged_labels(db, other, last_seq, report.moved)
                _bring_up_to_date(db, report)
            report.files[-1]["answers"] = answers.merge(db, other, respelt[path])
            report.answers += report.files[-1]["answers"]
            report.tags += tags.merge(db, other, respelt[path])
        report.respelt |= respelt[path]
    report.packs_to_rerun = refresh_hits(db, taxonomy_of(db))
    report.conflicts = [{"trajectory": id_, "annotator": name} for id_, name in merging.forks(db)]
    report.similar_names = KnownNames(annotators.names(db)).spelt_several_ways()
    for counts in unmapped_answers(db).values():
        report.unmapped.update({str(answer): count for answer, count in sorted(counts.items())})
    return report


def _opened(path: Path) -> Database:
    return Database(path, create=False, read_only=True)


def _check_file(db: Database, path: Path) -> set[str]:
    """Raise an error if a file cannot be merged, and otherwise return the people in it."""
    if not path.is_file():
        raise AtlabelError(f"{path}: there is no such file.")
    if path.samefile(db.path):
        raise AtlabelError(f"{path}: this is the project itself.")
    with closing(_opened(path)) as other:
        # A bundle's labels are always taken, even if its version was edited here meanwhile.
        if annotations.any_at_all(db) and not settings.get(other, "bundle_for"):
            _refuse_other_leaves(db, other, path)
        return annotators.names(other)


def _refuse_other_leaves(db: Database, other: Database, path: Path) -> None:
    for version in taxonomies.list_versions(other):
        ours = set(answers_of(taxonomies.get(db, version.ref) or version))
        theirs = set(answers_of(version))
        if not (ours <= theirs or theirs <= ours):
            raise AtlabelError(f"{path}: its {version.ref} has other leaves than this project's.")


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


def _merge_trajectories(db: Database, other: Database, report: MergeReport) -> None:
    here = set(rounds.ids(db, EVERYTHING))
    theirs = list(rounds.ids(other, EVERYTHING))
    for batch in batched(tracked(theirs, "Merging trajectories", len(theirs)), _BATCH):
        new = [pack(trajectories.load(other, id_)) for id_ in batch if id_ not in here]
        with db.transaction():
            added = trajectories.add(db, new)
            merging.copy_reading_history(db, other, added)
            report.trajectories += len(added)
            for id_ in batch:
                if id_ in here and merging.take_better_reading(db, other, id_, report.moved):
                    report.updated += 1
    merging.copy_replaced_parts(db, other)


def _merge_taxonomies(db: Database, other: Database) -> None:
    in_use = settings.get(other, "taxonomy")
    if settings.get(other, "bundle_for") and taxonomies.get(db, in_use or ""):
        # The bundle has a copy of a version that this project knows, and perhaps an older copy.
        in_use = None
    taxonomies.merge_versions(db, taxonomies.list_versions(other), in_use)


def _merge_labels(
    db: Database, other: Database, respelt: Mapping[str, str], report: MergeReport
) -> MergedFile:
    merged = MergedFile(
        file=str(other.path),
        bundle_for=settings.get(other, "bundle_for"),
        new_labels=0,
        known_labels=0,
        drafts=merging.count_drafts(other),
        answers=0,
    )
    for batch in batched(tracked(annotations.history(other), "Merging labels"), _BATCH):
        events = [_with_our_spelling(event, respelt) for event in batch]
        new = annotations.add_copies(db, events)
        report.annotations += len(new)
        report.skipped += len(events) - len(new)
        report.annotators.update(event.annotator for event in new)
        merged["new_labels"] += _count_labels(new)
        merged["known_labels"] += _count_labels(events) - _count_labels(new)
    return merged


def _with_our_spelling(event: Annotation, respelt: Mapping[str, str]) -> Annotation:
    if event.kind != "human" or event.annotator not in respelt:
        return event
    return event.model_copy(update={"annotator": respelt[event.annotator]})


def _count_labels(events: Sequence[Annotation]) -> int:
    return sum(event.status not in ("skipped", "flag_only", "withdrawn") for event in events)


def _bring_up_to_date(db: Database, report: MergeReport) -> None:
    """Follow any taxonomy update that the merge brought, and carry older labels over."""
    for step in path_from(taxonomy_of(db).ref, taxonomies.steps(db)):
        if newer := taxonomies.get(db, step.target):
            taxonomies.activate(db, newer)
    moved = carry_forward(db)
    report.dropped.update(moved.dropped)
    report.requeued += moved.requeued
