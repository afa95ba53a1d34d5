"""Writes a selection of trajectories, with their labels, in one format."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from atlabel.formats.writers.atif import atif_file_encoder
from atlabel.formats.writers.destination import new_folder, output_file, refuse_project_file
from atlabel.formats.writers.export_item import Contents, ExportItem, FinalLabel
from atlabel.formats.writers.registry import WRITERS, extension, format_for
from atlabel.formats.writers.writer import Add, Encode
from atlabel.ingest.parallel import map_in_order
from atlabel.model.annotation import Kind
from atlabel.model.errors import AtlabelError
from atlabel.model.progress import tracked
from atlabel.model.question import Answer
from atlabel.model.tags import TagEvent
from atlabel.model.trajectory import Trajectory
from atlabel.release.exporting.final_labels import (
    DEFAULT_KINDS,
    final_label,
    known_kinds,
    schemes_to_carry,
)
from atlabel.review.labels.final_labels import RULE, settle, votes
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.store.corpus import export_facts, summaries
from atlabel.store.corpus.stored_batches import (
    StoredTrajectory,
    read_batches,
    selected_keys,
    unpacked_groups,
)
from atlabel.store.database import Database
from atlabel.store.labels import annotations, tags
from atlabel.store.questions import answers, versions
from atlabel.store.selection import Selection

_TIES_LISTED = 1000

_KnownFinals = dict[object, FinalLabel | None]


@dataclass
class ExportReport:
    """What an export wrote, and what its final labels rest on."""

    file: str | None
    format: str
    kinds: Sequence[Kind]
    exported: int = 0
    ratings: int = 0
    left_out: int = 0
    """The number of trajectories without a verdict, when only labelled ones were asked for."""
    labelled: Counter[str] = field(default_factory=Counter)
    """The number with a verdict, by the kind of label that it rests on."""
    bases: Counter[str] = field(default_factory=Counter)
    unlabelled: int = 0
    unused_kinds: set[str] = field(default_factory=set)
    """The kinds that were not asked for, and would label some of the unlabelled."""
    tied: int = 0
    ties: list[dict[str, Any]] = field(default_factory=list)
    """The first thousand trajectories with a tie, each with what is tied."""

    def count(self, item: ExportItem) -> None:
        """Add one trajectory to the counts."""
        final = item.final
        if final is None or final.verdict is None:
            self.unlabelled += 1
        else:
            self.labelled[final.kind] += 1
        if final is None:
            self.unused_kinds.update(e.kind for e in votes(item.annotations) if e.verdict)
            self.unused_kinds.difference_update(self.kinds)
            return
        self.bases[final.basis] += 1
        if final.tied:
            self.tied += 1
            if self.tied <= _TIES_LISTED:
                self.ties.append({"trajectory": item.trajectory.id, "tied": final.tied})

    def add(self, later: "ExportReport") -> None:
        """Add the counts of the next part of the export."""
        self.exported += later.exported
        self.ratings += later.ratings
        self.left_out += later.left_out
        self.labelled.update(later.labelled)
        self.bases.update(later.bases)
        self.unlabelled += later.unlabelled
        self.unused_kinds |= later.unused_kinds
        self.tied += later.tied
        self.ties += later.ties[: _TIES_LISTED - len(self.ties)]

    def to_json(self) -> dict[str, Any]:
        """Return the report as `--json` prints it."""
        return {
            "file": self.file,
            "format": self.format,
            "exported": self.exported,
            "labelled": dict(self.labelled),
            "unlabelled": self.unlabelled,
            "basis": dict(self.bases),
            "tied": self.tied,
            "ties": self.ties,
            "kinds": list(self.kinds),
            "rule": RULE,
        }


@dataclass(frozen=True)
class _ExportJob:
    """A batch of trajectories as they are stored, with their labels, tags and answers by key."""

    trajectories: Sequence[StoredTrajectory]
    histories: Mapping[int, Sequence[tuple[annotations.Row, bool]]]
    tag_events: Mapping[int, Sequence[TagEvent]]
    answer_events: Mapping[int, Sequence[Answer]]


class _Settings(NamedTuple):
    """What is the same for every job of an export."""

    contents: Contents
    encoder: Callable[[Contents], Encode]
    kinds: Sequence[Kind]
    narrowed: bool
    """Whether the ratings of other kinds are left out."""
    labelled_only: bool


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
    with db.snapshot():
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
            settings = _Settings(contents, encoder, report.kinds, bool(kinds), labelled_only)
            jobs = _jobs(db, selection, contents)
            results = map_in_order(partial(_encode, settings), jobs, workers)
            for encoded in tracked(_counted(results, report), "Exporting", contents.total):
                if encoded is not None:
                    add(encoded)
            if not report.exported:
                raise AtlabelError("There is nothing to export: none has a verdict.")
    return report


def _counted(
    results: Iterable[tuple[list[Any], ExportReport]], report: ExportReport
) -> Iterator[Any]:
    """Yield the encoded items of each job, and add its counts to the report."""
    for encoded, counts in results:
        report.add(counts)
        yield from encoded


def _jobs(db: Database, selection: Selection, contents: Contents) -> Iterator[_ExportJob]:
    for batch in read_batches(db, selected_keys(db, selection)):
        histories = annotations.history_rows(db, [stored.key for stored in batch])
        tag_events = {each.key: tags.history(db, each.id) for each in batch if contents.tags}
        answered = batch if contents.questions else ()
        answer_events = {each.key: list(answers.history(db, each.id)) for each in answered}
        yield _ExportJob(batch, histories, tag_events, answer_events)


def _encode(settings: _Settings, job: _ExportJob) -> tuple[list[Any], ExportReport]:
    """Encode and count the items of one job, in any process. None stands for one left out."""
    encode = settings.encoder(settings.contents)
    counts = ExportReport(None, "", settings.kinds)
    encoded: list[Any] = []
    known_finals: _KnownFinals = {}
    for group in unpacked_groups(job.trajectories):
        items = [
            _item(stored.key, trajectory, job, settings, known_finals)
            for stored, trajectory in group
        ]
        for item in items:
            counts.count(item)
            if settings.labelled_only and (item.final is None or item.final.verdict is None):
                encoded.append(None)
                counts.left_out += 1
            else:
                encoded.append(encode(item))
                counts.exported += 1
                counts.ratings += len(item.ratings)
    return encoded, counts


def _item(
    key: int,
    trajectory: Trajectory,
    job: _ExportJob,
    settings: _Settings,
    known_finals: _KnownFinals,
) -> ExportItem:
    rows = job.histories.get(key, ())
    history = []
    in_force = []
    for row, is_in_force in rows:
        event = annotations.from_row(row)
        history.append(event)
        if is_in_force and event.status != "withdrawn":
            in_force.append(event)
    in_force.sort(key=lambda e: (e.kind, e.annotator, e.round or "", e.check or ""))
    flags = [event for event in in_force if event.status == "flag_only"]
    ratings = [*votes(in_force), *flags]
    if settings.narrowed:
        ratings = [event for event in ratings if event.kind in settings.kinds]
    # Most imported labels stand alone, and differ only in their ids. Those are settled once.
    alike = annotations.without_ids(rows[0][0]) if len(rows) == 1 else key
    if alike not in known_finals:
        known_finals[alike] = final_label(settle(in_force, settings.kinds))
    return ExportItem(
        trajectory,
        known_finals[alike],
        ratings,
        history,
        tag_events=job.tag_events.get(key, ()),
        answer_events=job.answer_events.get(key, ()),
    )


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
