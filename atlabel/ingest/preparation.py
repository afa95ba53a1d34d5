"""Does all the work of an import that comes before writing, so that any process can do it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from atlabel.formats.reader import (
    Fault,
    Reading,
    Record,
    Remark,
    Restored,
    Schemes,
    Source,
    UnreadableError,
    Unrelated,
)
from atlabel.formats.reader_errors import catch_reader_errors
from atlabel.ingest.exported_labels import labels_of
from atlabel.ingest.file_finder import InputFiles, PlainFile
from atlabel.ingest.format_detection import FileItem, FormatDetector
from atlabel.ingest.trajectory_builder import annotation_of, trajectory_of, unknown_labels
from atlabel.model.tags import TagEvent
from atlabel.model.taxonomy import Taxonomy
from atlabel.store.corpus.packing import Packed, pack
from atlabel.store.labels import annotations

_JOB_SIZE = 1 << 21
_MIN_ITEM_SIZE = 1 << 11

WorkItem = FileItem | tuple[Source, PlainFile]
"""A part of a job: one item of a large file, or a small file whole."""


class ImportOptions(NamedTuple):
    """The settings of an import that the workers need."""

    taxonomy: Taxonomy
    format: str | None
    mapping: dict[str, str]
    family: str | None
    follow: bool = False
    """Whether a log that has grown replaces its stored trajectory, and does not become a new one."""


class PreparedTrajectory(NamedTuple):
    """A trajectory and its annotations, packed and ready to be stored."""

    packed: Packed
    labels: list[annotations.Row]
    restored: bool
    """Whether it comes from atlabel's own export, whose annotations keep their ids."""
    session: bool
    warnings: list[str]
    """What was not understood when the log was read. An export's old warnings are not repeated."""
    tag_events: Sequence[TagEvent] = ()


class PreparedItem(NamedTuple):
    """One result of a job, with the file and the format that it came from."""

    file: str
    named: bool
    format: str
    content: PreparedTrajectory | Schemes | Fault | Remark | Unrelated


def split_into_jobs(files: InputFiles, options: ImportOptions) -> Iterator[list[WorkItem]]:
    """Group the input into jobs of about equal size. Large files are split into their records."""
    detector = FormatDetector(options.format, options.mapping)
    job: list[WorkItem] = []
    size = 0
    for source, opened in files:
        work_items: Iterable[WorkItem] = detector.items(source, opened)
        if isinstance(opened, PlainFile) and opened.stream is None:
            work_items = [(source, opened)]
        for work_item in work_items:
            job.append(work_item)
            size += max(_size(work_item), _MIN_ITEM_SIZE)
            if size >= _JOB_SIZE:
                yield job
                job = []
                size = 0
    yield job


def prepare(options: ImportOptions, job: list[WorkItem]) -> list[PreparedItem]:
    """Read everything in a job, and pack its trajectories for the store."""
    detector = FormatDetector(options.format, options.mapping)
    results = []
    for work_item in job:
        unread = [work_item] if isinstance(work_item, FileItem) else detector.items(*work_item)
        for item in chain.from_iterable(map(detector.read, unread)):
            for content in _prepare_item(item, options):
                results.append(
                    PreparedItem(item.source.name, item.source.named, item.format, content)
                )
    return results


def _size(work_item: WorkItem) -> int:
    if not isinstance(work_item, FileItem):
        return len(work_item[1].head)
    if isinstance(work_item.content, Reading):
        return sum(len(step.text) + 200 for step in work_item.content.steps)
    return work_item.content.size if isinstance(work_item.content, Record) else 0


def _prepare_item(
    item: FileItem, options: ImportOptions
) -> Iterator[PreparedTrajectory | Schemes | Fault | Remark | Unrelated]:
    found = item.content
    limits = item.source.limits
    assert not isinstance(found, Record)
    if not isinstance(found, Reading | Restored):
        yield found
        return
    prepared: list[PreparedTrajectory] = []

    def build() -> Iterator[Remark]:
        if isinstance(found, Restored):
            trajectory, labels = found.trajectory, found.annotations
        else:
            trajectory = trajectory_of(found, item.source, item.format, options.family)
            labels = [
                annotation_of(label, trajectory.id, options.taxonomy)
                for label in labels_of(found, options.taxonomy)
            ]
            yield from (
                Remark(text) for label in labels for text in unknown_labels(label, options.taxonomy)
            )
        if len(trajectory.steps) > limits.steps:
            raise UnreadableError(limits.too_long())
        is_session = isinstance(found, Reading) and found.session and bool(found.source_id)
        rows = [annotations.first_row(annotation) for annotation in labels]
        is_restored = isinstance(found, Restored)
        warnings = [] if is_restored else trajectory.warnings
        tag_events = found.tag_events if isinstance(found, Restored) else ()
        prepared.append(
            PreparedTrajectory(
                pack(trajectory), rows, is_restored, is_session, warnings, tag_events
            )
        )

    problems = list(catch_reader_errors(build, getattr(found, "where", "")))
    yield from (problem for problem in problems if isinstance(problem, Fault | Remark))
    yield from prepared
