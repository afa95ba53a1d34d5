"""Does all the work of an import that comes before writing, so that any process can do it.

Records go through each stage in batches, and not one by one through all the stages. The code of
one stage then stays in the processor's caches, which saves about a third of the time.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from atlabel.formats.io.json_stream import UnparsedLines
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
from atlabel.formats.reader_errors import BAD_INPUT, fault_of
from atlabel.ingest.reading.format_detection import FileItem, FormatDetector, parsed
from atlabel.ingest.reading.label_rows import LabelRows
from atlabel.ingest.reading.trajectory_builder import trajectories_of
from atlabel.ingest.sources.file_finder import InputFiles, PlainFile
from atlabel.model.batches import batched
from atlabel.model.question import Answer, AskedQuestion
from atlabel.model.tags import TagEvent
from atlabel.model.taxonomy import Taxonomy
from atlabel.store.corpus.packing import Packed, pack_batch
from atlabel.store.labels import annotations

_JOB_SIZE = 1 << 21
_MIN_ITEM_SIZE = 1 << 11
_BATCH_SIZE = 64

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
    answer_events: Sequence[Answer] = ()
    questions: Sequence[AskedQuestion] = ()


PreparedContent = PreparedTrajectory | Schemes | Fault | Remark | Unrelated


class PreparedItem(NamedTuple):
    """One result of a job, with the file and the format that it came from."""

    file: str
    named: bool
    format: str
    content: PreparedContent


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
    label_rows = LabelRows(options.taxonomy)
    unread = chain.from_iterable(
        parsed(work_item) if isinstance(work_item, FileItem) else detector.items(*work_item)
        for work_item in job
    )
    results = []
    for batch in batched(unread, _BATCH_SIZE):
        results += _prepare_or_reject(detector.read(batch), options, label_rows)
    return results


def _size(work_item: WorkItem) -> int:
    if not isinstance(work_item, FileItem):
        return len(work_item[1].head)
    content = work_item.content
    if isinstance(content, Reading):
        return sum(len(step.text) + 200 for step in content.steps)
    if isinstance(content, UnparsedLines):
        return max(len(content.text), content.lines * _MIN_ITEM_SIZE)
    return content.size if isinstance(content, Record) else 0


def _prepare_or_reject(
    items: Sequence[FileItem], options: ImportOptions, label_rows: LabelRows
) -> list[PreparedItem]:
    """Prepare a batch. If that fails, its items are taken one by one, to reject only the bad."""
    try:
        return _prepare_batch(items, options, label_rows)
    except BAD_INPUT as error:
        if len(items) == 1:
            return [_result(items[0], fault_of(error, getattr(items[0].content, "where", "")))]
    return [result for item in items for result in _prepare_or_reject([item], options, label_rows)]


def _prepare_batch(
    items: Sequence[FileItem], options: ImportOptions, label_rows: LabelRows
) -> list[PreparedItem]:
    readings = [
        (source, format, found) for source, format, found in items if isinstance(found, Reading)
    ]
    built = iter(trajectories_of(readings, options.family))
    trajectories = []
    for source, _, found in items:
        if isinstance(found, Reading | Restored):
            trajectories.append(found.trajectory if isinstance(found, Restored) else next(built))
            if len(trajectories[-1].steps) > source.limits.steps:
                raise UnreadableError(source.limits.too_long())
    packs = zip(trajectories, pack_batch(trajectories), strict=True)

    results = []
    for item in items:
        found = item.content
        assert not isinstance(found, (Record, UnparsedLines))
        if isinstance(found, Reading):
            trajectory, packed = next(packs)
            rows, remarks = label_rows.of(found, trajectory.id)
            results += [_result(item, Remark(text)) for text in remarks]
            is_session = found.session and bool(found.source_id)
            ready = PreparedTrajectory(packed, rows, False, is_session, trajectory.warnings)
            results.append(_result(item, ready))
        elif isinstance(found, Restored):
            _, packed = next(packs)
            rows = [annotations.first_row(annotation) for annotation in found.annotations]
            ready = PreparedTrajectory(
                packed,
                rows,
                True,
                False,
                [],
                found.tag_events,
                found.answer_events,
                found.questions,
            )
            results.append(_result(item, ready))
        else:
            results.append(_result(item, found))
    return results


def _result(item: FileItem, content: PreparedContent) -> PreparedItem:
    return PreparedItem(item.source.name, item.source.named, item.format, content)
