"""Encodes one batch of an export. It needs no project, so it can run in any process."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from atlabel.formats.writers import native
from atlabel.formats.writers.export_item import Contents, ExportItem
from atlabel.formats.writers.writer import Encode
from atlabel.model.annotation import Kind
from atlabel.model.batches import batched
from atlabel.model.question import Answer
from atlabel.model.tags import TagEvent
from atlabel.release.exporting.final_labels import final_label
from atlabel.release.exporting.report import ExportReport
from atlabel.review.labels.final_labels import settle, votes
from atlabel.store.corpus.stored_batches import UNPACKED_AT_ONCE, StoredTrajectory
from atlabel.store.labels import annotations

StoredHistory = Sequence[tuple[annotations.Row, bool]]
"""The stored events on one trajectory, each with whether it is in force."""


@dataclass(frozen=True)
class ExportJob:
    """A batch of trajectories as they are stored, with their labels, tags and answers by key."""

    trajectories: Sequence[StoredTrajectory]
    histories: Mapping[int, StoredHistory]
    tag_events: Mapping[int, Sequence[TagEvent]]
    answer_events: Mapping[int, Sequence[Answer]]


class ExportSettings(NamedTuple):
    """What is the same for every job of an export."""

    contents: Contents
    encoder: Callable[[Contents], Encode]
    kinds: Sequence[Kind]
    narrowed: bool
    """Whether the ratings of other kinds are left out."""
    labelled_only: bool


class _Labels:
    """What the events on one trajectory come to. It also serves others that differ only in ids."""

    def __init__(self, stored: StoredHistory, settings: ExportSettings) -> None:
        self.history = [annotations.from_row(row) for row, _ in stored]
        in_force = [
            event
            for event, (_, is_in_force) in zip(self.history, stored, strict=True)
            if is_in_force and event.status != "withdrawn"
        ]
        in_force.sort(key=lambda e: (e.kind, e.annotator, e.round or "", e.check or ""))
        self.final = final_label(settle(in_force, settings.kinds))
        ratings = [*votes(in_force), *(event for event in in_force if event.status == "flag_only")]
        if settings.narrowed:
            ratings = [event for event in ratings if event.kind in settings.kinds]
        places = {event.id: place for place, event in enumerate(self.history)}
        self.rating_places = [places[event.id] for event in ratings]

    def depends_on_ids(self) -> bool:
        """Say whether ids may decide what counts: a decision names them, and they break ties."""
        voters = {(event.kind, event.annotator, event.check) for event in self.history}
        has_decision = any(event.purpose == "decision" for event in self.history)
        return has_decision or len(voters) < len(self.history)

    @cached_property
    def history_fields(self) -> list[dict[str, Any]]:
        return [event.model_dump() for event in self.history]


_Labelled = tuple[StoredTrajectory, _Labels]


def encode_job(settings: ExportSettings, job: ExportJob) -> tuple[list[Any], ExportReport]:
    """Encode and count the items of one job, apart from those that the settings leave out."""
    counts = ExportReport(None, "", settings.kinds)
    kept = []
    for stored, labels in _with_labels(job, settings):
        counts.count(stored.id, labels.final, labels.history)
        if settings.labelled_only and (labels.final is None or labels.final.verdict is None):
            counts.left_out += 1
        else:
            kept.append((stored, labels))
            counts.exported += 1
            counts.ratings += len(labels.rating_places)
    if settings.encoder is native.NATIVE.encoder:
        return list(_native_lines(job, kept, settings.contents)), counts
    return list(map(settings.encoder(settings.contents), _items(job, kept))), counts


def _with_labels(job: ExportJob, settings: ExportSettings) -> Iterator[_Labelled]:
    """Settle each trajectory's labels. Imported ones mostly say the same, and are settled once."""
    known: dict[object, _Labels] = {}
    for stored in job.trajectories:
        history = job.histories.get(stored.key, ())
        content = tuple([(annotations.without_ids(row), in_force) for row, in_force in history])
        if (labels := known.get(content)) is None:
            labels = _Labels(history, settings)
            if not labels.depends_on_ids():
                known[content] = labels
        yield stored, labels


def _items(job: ExportJob, labelled: Iterable[_Labelled]) -> Iterator[ExportItem]:
    for group in batched(labelled, UNPACKED_AT_ONCE):
        yield from [_item(job, stored, labels) for stored, labels in group]


def _item(job: ExportJob, stored: StoredTrajectory, labels: _Labels) -> ExportItem:
    history = labels.history
    if history and history[0].trajectory != stored.id:
        history = [annotations.from_row(row) for row, _ in job.histories[stored.key]]
    return ExportItem(
        stored.unpack(),
        labels.final,
        [history[place] for place in labels.rating_places],
        history,
        tag_events=job.tag_events.get(stored.key, ()),
        answer_events=job.answer_events.get(stored.key, ()),
    )


def _native_lines(
    job: ExportJob, labelled: Iterable[_Labelled], contents: Contents
) -> Iterator[bytes]:
    """Write what the native encoder would, but from the stored fields and without building models."""
    encode = native.record_encoder(contents)
    for group in batched(labelled, UNPACKED_AT_ONCE):
        trajectories = [stored.unpack_fields() for stored, _ in group]
        for fields, (stored, labels) in zip(trajectories, group, strict=True):
            rows = job.histories.get(stored.key, ())
            history = [
                shared | annotations.ids_in(row)
                for shared, (row, _) in zip(labels.history_fields, rows, strict=True)
            ]
            tag_events = job.tag_events.get(stored.key, ())
            answer_events = job.answer_events.get(stored.key, ())
            yield encode(fields, labels.final, history, tag_events, answer_events)
