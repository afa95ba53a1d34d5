"""Runs an import: reads the files in batches, and stores each batch as it arrives.

People can label during an import, and a stopped import is completed by running it again.
A trajectory that is read again changes in one transaction with its labels, drafts and indexes.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from atlabel.formats.reader import Fault, Remark, Schemes, Unrelated
from atlabel.ingest.import_report import MAX_LISTED, ImportReport
from atlabel.ingest.parallel import map_in_order
from atlabel.ingest.reading.preparation import (
    ImportOptions,
    PreparedItem,
    PreparedTrajectory,
    prepare,
    split_into_jobs,
)
from atlabel.ingest.sources.file_finder import InputFiles
from atlabel.ingest.updating.known_logs import KnownLogs
from atlabel.model.batches import batched
from atlabel.model.progress import advance
from atlabel.store.corpus import log_versions, readings, summaries, trajectories
from atlabel.store.corpus.packing import Packed, unpack
from atlabel.store.database import Database
from atlabel.store.labels import annotations, tags, taxonomies
from atlabel.store.labels.imported_labels import ImportedLabels
from atlabel.store.questions import answers, versions
from atlabel.store.short_writes import ShortWrites
from atlabel.system.garbage_collection import collecting_rarely

_JOBS_PER_BATCH = 3


def import_files(
    db: Database,
    files: InputFiles,
    options: ImportOptions,
    *,
    dry_run: bool = False,
    workers: int = 1,
) -> ImportReport:
    """Import every file into the project. A dry run only counts what it would add."""
    report = ImportReport()
    labels = ImportedLabels(db)
    known_logs = KnownLogs(db, options, report, dry_run=dry_run)
    seen: set[str] = set()
    prepared = map_in_order(partial(prepare, options), split_into_jobs(files, options), workers)
    writer = ShortWrites(db)
    with collecting_rarely(), writer.joined_while_alone():
        for results in batched(prepared, _JOBS_PER_BATCH):
            outcomes = [outcome for result in results for outcome in result]
            if options.follow:
                outcomes = [outcome for outcome in outcomes if not _is_unfinished(outcome)]
            known_logs.expect(_trajectories_in(outcomes))
            if dry_run:
                ready = _update_and_record(outcomes, known_logs, report)
                if options.mapping or options.format:
                    report.add_previews(item.packed for item in ready)
                ids = [item.packed.summary.id for item in ready]
                new = set(ids) - seen - summaries.datasets_of(db, ids).keys()
                seen |= new
                report.imported += len(new)
                report.skipped += len(ids) - len(new)
            else:
                writer.write(outcomes, _BatchStore(db, known_logs, labels, report).store)
            advance("Importing", files.done, files.total)
    report.labels += labels.finish()
    if not dry_run:
        known_logs.former_parts.finish(report)
    source = next(iter(report.files)) if len(report.files) == 1 else "this import"
    report.warnings.update(dict.fromkeys(labels.remarks(), source))
    return report


@dataclass
class _BatchStore:
    """Stores one batch, with the same result however it is cut into transactions."""

    db: Database
    known_logs: KnownLogs
    labels: ImportedLabels
    report: ImportReport
    first_key: int | None = None

    def store(self, outcomes: Sequence[PreparedItem]) -> None:
        """Store the next part of the batch, inside the caller's transaction."""
        db = self.db
        self.first_key = self.first_key or trajectories.next_key(db)
        for outcome in outcomes:
            if isinstance(outcome.content, Schemes):
                taxonomies.merge_versions(db, *outcome.content)
        ready = _update_and_record(outcomes, self.known_logs, self.report)
        _store(db, ready, self.labels, self.report, self.first_key)


def _trajectories_in(outcomes: Sequence[PreparedItem]) -> list[PreparedTrajectory]:
    return [item.content for item in outcomes if isinstance(item.content, PreparedTrajectory)]


def _is_unfinished(outcome: PreparedItem) -> bool:
    """Say whether a problem is only that a writer has not got further yet."""
    content = outcome.content
    return isinstance(content, Unrelated) or (isinstance(content, Fault) and content.cut_short)


def _update_and_record(
    outcomes: Sequence[PreparedItem], known_logs: KnownLogs, report: ImportReport
) -> list[PreparedTrajectory]:
    """Update the logs that are known, report each outcome, and return all the trajectories."""
    ready = known_logs.update(_trajectories_in(outcomes))
    stored_ids = (item.packed.summary.id for item in ready)
    for file, named, format, content in outcomes:
        trajectory_id = None
        if isinstance(content, PreparedTrajectory):
            trajectory_id = next(stored_ids)
            report.formats[format] += 1
            if file in report.files:
                report.files[file][format] += 1
            elif len(report.files) < MAX_LISTED:
                report.files[file] = Counter([format])
            if content.warnings:
                report.warn(file, trajectory_id, content.warnings)
        elif isinstance(content, Fault):
            report.reject(file, content.where, content.message)
        elif isinstance(content, Unrelated) and named:
            report.reject(file, "", f"this is {content.reason}")
        elif isinstance(content, Unrelated):
            report.ignored[file] = content.reason
        elif isinstance(content, Remark):
            report.remark(file, content.message)
        known_logs.former_parts.note_file(file, trajectory_id)
    return ready


def _store(
    db: Database,
    batch: list[PreparedTrajectory],
    labels: ImportedLabels,
    report: ImportReport,
    first_key: int,
) -> None:
    packs = [
        log_versions.link_to_earlier_version(db, item.packed, first_key)
        if item.session
        else item.packed
        for item in batch
    ]
    added = set(trajectories.add(db, packs))
    tags.add_copies(db, (event for item in batch for event in item.tag_events))
    for question, model in (asked for item in batch for asked in item.questions):
        versions.add_copy(db, question, model)
    answers.add_copies(db, (event for item in batch for event in item.answer_events))
    known_ids = []
    labels_of_new: list[annotations.Row] = []
    restored: list[annotations.Row] = []
    labels_of_known: list[annotations.Row] = []
    on_other_readings: list[PreparedTrajectory] = []
    for ready, packed in zip(batch, packs, strict=True):
        is_new = packed.summary.id in added
        added.discard(packed.summary.id)
        if is_new:
            report.imported += 1
            report.datasets.add(packed.summary.dataset)
            if ready.session and packed.previous is not None:
                report.versions += 1
        else:
            report.skipped += 1
            known_ids.append(packed.summary.id)
        if ready.restored and ready.labels and not is_new and _has_other_steps(db, packed):
            on_other_readings.append(ready)
        elif ready.restored:
            restored += ready.labels
        elif is_new:
            labels_of_new += ready.labels
        else:
            labels_of_known += ready.labels
    report.datasets.update(summaries.datasets_of(db, known_ids).values())
    report.labels += labels.add_first(labels_of_new)
    report.labels += labels.add_restored(restored)
    report.labels += labels.add_to_known(labels_of_known)
    for ready in on_other_readings:
        last_seq = annotations.last_seq(db)
        report.labels += labels.add_restored(ready.labels)
        readings.move_arrived_labels(db, unpack(ready.packed), last_seq, report.moved)


def _has_other_steps(db: Database, packed: Packed) -> bool:
    return trajectories.packed_chunks(db, packed.summary.id) != packed.chunks
