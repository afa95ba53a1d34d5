"""Writes a selection of trajectories, with their labels, in one format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from atlabel.formats.writers.atif import atif_file_encoder
from atlabel.formats.writers.destination import new_folder, output_file, refuse_project_file
from atlabel.formats.writers.export_item import Contents
from atlabel.formats.writers.registry import WRITERS, extension, format_for
from atlabel.formats.writers.writer import Add, Encode
from atlabel.ingest.parallel import map_in_order
from atlabel.model.errors import AtlabelError
from atlabel.model.progress import tracked
from atlabel.release.exporting.encoding import ExportJob, ExportSettings, encode_job
from atlabel.release.exporting.final_labels import (
    DEFAULT_KINDS,
    known_kinds,
    schemes_to_carry,
)
from atlabel.release.exporting.report import ExportReport
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.store.corpus import export_facts, summaries
from atlabel.store.corpus.stored_batches import (
    read_batches,
    selected_keys,
)
from atlabel.store.database import Database
from atlabel.store.labels import annotations, tags
from atlabel.store.questions import answers, versions
from atlabel.store.selection import Selection
from atlabel.system.garbage_collection import collecting_rarely


def export(
    db: Database,
    selection: Selection,
    output: str | Path | IO[bytes],
    *,
    format: str | None = None,
    kinds: Sequence[str] | None = None,
    labelled_only: bool = False,
    workers: int = 1,
) -> ExportReport:
    """Write the selection to a file, which appears whole or not at all, or to a stream."""
    named = str(output) if isinstance(output, str | Path) else None
    path = None if named is None else Path(named).expanduser()
    if path is not None:
        refuse_project_file(path, db.path)
    report = ExportReport(named, format_for(path, format), known_kinds(kinds or DEFAULT_KINDS))
    # This comes before the snapshot: a project that has no taxonomy yet adopts one, which is a write.
    taxonomy = taxonomy_of(db)
    with db.snapshot(), collecting_rarely():
        contents = Contents(
            taxonomy,
            summaries.count(db, selection),
            schemes=schemes_to_carry(db) if report.format == "jsonl" else (),
            source_ids=report.format == "atbench"
            and export_facts.has_distinct_source_ids(db, selection),
            array=path is not None and extension(path) == ".json",
            tags=tags.any_events(db),
            questions=versions.list_all(db),
        )
        if not contents.total:
            raise AtlabelError("There is nothing to export: no trajectory is selected.")
        with _opened(output, report.format, contents) as (encoder, add):
            settings = ExportSettings(contents, encoder, report.kinds, bool(kinds), labelled_only)
            jobs = _jobs(db, selection, contents)
            results = map_in_order(partial(encode_job, settings), jobs, workers)
            for encoded in tracked(_counted(results, report), "Exporting", contents.total):
                if encoded is not None:
                    add(encoded)
            if not report.exported:
                raise AtlabelError("There is nothing to export: none has a verdict.")
    return report


def _counted(
    results: Iterable[tuple[list[Any], ExportReport]], report: ExportReport
) -> Iterator[Any]:
    """Yield each job's encoded items, and None for each one left out. Add its counts to the report."""
    for encoded, counts in results:
        report.add(counts)
        yield from encoded
        yield from [None] * counts.left_out


def _jobs(db: Database, selection: Selection, contents: Contents) -> Iterator[ExportJob]:
    for batch in read_batches(db, selected_keys(db, selection)):
        histories = annotations.history_rows(db, [stored.key for stored in batch])
        tag_events = {each.key: tags.history(db, each.id) for each in batch if contents.tags}
        answered = batch if contents.questions else ()
        answer_events = {each.key: list(answers.history(db, each.id)) for each in answered}
        yield ExportJob(batch, histories, tag_events, answer_events)


@contextmanager
def _opened(
    output: str | Path | IO[bytes], format: str, contents: Contents
) -> Iterator[tuple[Callable[[Contents], Encode], Add]]:
    """Open the output, and give its encoder and the function that adds an encoded item."""
    writer = WRITERS[format]
    if not isinstance(output, str | Path):
        with writer.open(output, contents) as add:
            yield writer.encoder, add
        return
    path = Path(output).expanduser()
    is_folder = path.is_dir() or str(output).endswith(("/", "\\"))
    if format == "atif" and (is_folder or not path.suffix):
        with new_folder(path) as folder:

            def add_file(encoded: tuple[str, bytes]) -> None:
                name, document = encoded
                (folder / name).write_bytes(document)

            yield atif_file_encoder, add_file
    elif is_folder:
        raise AtlabelError(f"{output}: this is a folder. Name a file to write.")
    else:
        with output_file(path) as file, writer.open(file, contents) as add:
            yield writer.encoder, add
