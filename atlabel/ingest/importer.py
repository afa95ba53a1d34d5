"""Runs an import: reads the files in batches, and stores each batch in a short transaction.

People can therefore label during an import, and a stopped import is completed by running it again.
A trajectory that is read again changes in one transaction with its labels, drafts and indexes.
"""

from collections import Counter
from functools import partial

from atlabel.formats.reader import Fault, Remark, Schemes, Unrelated
from atlabel.ingest.file_finder import InputFiles
from atlabel.ingest.import_report import MAX_LISTED, ImportReport
from atlabel.ingest.known_logs import KnownLogs
from atlabel.ingest.parallel import map_in_order
from atlabel.ingest.preparation import (
    ImportOptions,
    PreparedItem,
    PreparedTrajectory,
    prepare,
    split_into_jobs,
)
from atlabel.model.batches import batched
from atlabel.model.progress import advance
from atlabel.store.corpus import log_versions, readings, summaries, trajectories
from atlabel.store.corpus.packing import Packed, unpack
from atlabel.store.database import Database
from atlabel.store.labels import annotations, tags, taxonomies
from atlabel.store.labels.imported_labels import ImportedLabels

_JOBS_PER_TRANSACTION = 3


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
    for results in batched(prepared, _JOBS_PER_TRANSACTION):
        outcomes = [outcome for result in results for outcome in result]
        if options.follow:
            outcomes = [outcome for outcome in outcomes if not _is_unfinished(outcome)]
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
            with db.transaction():
                for outcome in outcomes:
                    if isinstance(outcome.content, Schemes):
                        taxonomies.merge_versions(db, *outcome.content)
                _store(db, _update_and_record(outcomes, known_logs, report), labels, report)
        advance("Importing", files.done, files.total)
    report.labels += labels.finish()
    if not dry_run:
        known_logs.former_parts.finish(report)
    source = next(iter(report.files)) if len(report.files) == 1 else "this import"
    report.warnings.update(dict.fromkeys(labels.remarks(), source))
    return report


def _is_unfinished(outcome: PreparedItem) -> bool:
    """Say whether a problem is only that a writer has not got further yet."""
    content = outcome.content
    return isinstance(content, Unrelated) or (isinstance(content, Fault) and content.cut_short)


def _update_and_record(
    outcomes: list[PreparedItem], known_logs: KnownLogs, report: ImportReport
) -> list[PreparedTrajectory]:
    """Update the logs that are known, report each outcome, and return all the trajectories."""
    found = [item.content for item in outcomes if isinstance(item.content, PreparedTrajectory)]
    ready = known_logs.update(found)
    stored_ids = (item.packed.summary.id for item in ready)
    for file, named, format, content in outcomes:
        trajectory_id = None
        if isinstance(content, PreparedTrajectory):
            trajectory_id = next(stored_ids)
            report.formats[format] += 1
            if file in report.files or len(report.files) < MAX_LISTED:
                report.files.setdefault(file, Counter())[format] += 1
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
    db: Database, batch: list[PreparedTrajectory], labels: ImportedLabels, report: ImportReport
) -> None:
    packs = [
        log_versions.link_to_earlier_version(db, item.packed) if item.session else item.packed
        for item in batch
    ]
    added = set(trajectories.add(db, packs))
    tags.add_copies(db, (event for item in batch for event in item.tag_events))
    report.datasets.update(
        summaries.datasets_of(db, [packed.summary.id for packed in packs]).values()
    )
    labels_of_new: list[annotations.Row] = []
    restored: list[annotations.Row] = []
    labels_of_known: list[annotations.Row] = []
    on_other_readings: list[PreparedTrajectory] = []
    for ready, packed in zip(batch, packs, strict=True):
        is_new = packed.summary.id in added
        added.discard(packed.summary.id)
        if is_new:
            report.imported += 1
            if ready.session and packed.previous is not None:
                report.versions += 1
        else:
            report.skipped += 1
        if ready.restored and ready.labels and not is_new and _has_other_steps(db, packed):
            on_other_readings.append(ready)
        elif ready.restored:
            restored += ready.labels
        elif is_new:
            labels_of_new += ready.labels
        else:
            labels_of_known += ready.labels
    report.labels += labels.add_first(labels_of_new)
    report.labels += labels.add_restored(restored)
    report.labels += labels.add_to_known(labels_of_known)
    for ready in on_other_readings:
        last_seq = annotations.last_seq(db)
        report.labels += labels.add_restored(ready.labels)
        readings.move_arrived_labels(db, unpack(ready.packed), last_seq, report.moved)


def _has_other_steps(db: Database, packed: Packed) -> bool:
    return trajectories.packed_chunks(db, packed.summary.id) != packed.chunks
