"""Trajectories and their labels as they may be published: under pseudonyms, and redacted."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar

from atlabel.formats.writers.export_item import ExportItem
from atlabel.ingest.parallel import map_in_order
from atlabel.model.annotation import Annotation, Kind
from atlabel.model.batches import batched
from atlabel.model.progress import advance
from atlabel.release.exporting.final_labels import final_label
from atlabel.release.privacy.pseudonyms import pseudonyms_of
from atlabel.release.recipe import Recipe
from atlabel.review.labels.final_labels import settle, votes
from atlabel.rules.secrets.records import Record
from atlabel.rules.secrets.redaction import Redactor
from atlabel.store.corpus import export_facts, summaries
from atlabel.store.corpus.stored_batches import StoredTrajectory, read_batches
from atlabel.store.database import Database
from atlabel.store.labels import annotations

ResultT = TypeVar("ResultT")

_ITEMS_IN_A_BATCH = 250


class _Anonymiser(NamedTuple):
    """What is the same for every item."""

    kinds: Sequence[Kind]
    pseudonyms: Mapping[str, str]
    redactor: Redactor | None


class _StoredItem(NamedTuple):
    trajectory: StoredTrajectory
    labels: Sequence[annotations.Row]
    split: str


@dataclass
class _PublishedBatch(Generic[ResultT]):
    """What a worker made of a batch of items."""

    size: int
    redactions: dict[str, dict[str, int]] = field(default_factory=dict)
    redacted_families: dict[str, str] = field(default_factory=dict)
    """The real family of each item whose family was redacted."""
    items: list[ExportItem] = field(default_factory=list)
    """The items, if they still need new names for their families, which only the caller knows."""
    result: ResultT | None = None


class Publisher:
    """Loads the items of a release and takes out what must not be published.

    `splits` gives the split of each item. `redactions` counts, for each item that has been loaded,
    how many of each kind were replaced.
    """

    def __init__(
        self, db: Database, recipe: Recipe, splits: Mapping[str, str], workers: int = 1
    ) -> None:
        self._db = db
        self._splits = splits
        self._workers = workers
        self._families: dict[str, str] = {}
        pseudonyms = pseudonyms_of(export_facts.people(db))
        review = recipe.secrets
        redactor = None
        if recipe.redact:
            redactor = Redactor(review.allow, review.remove, review.remove_random)
        self._anonymiser = _Anonymiser(recipe.kinds, pseudonyms, redactor)
        self.redactions: dict[str, dict[str, int]] = {}

    def items(self) -> Iterator[ExportItem]:
        """Load all the items."""
        return chain.from_iterable(self.map_batches(list))

    def map_batches(
        self, work: Callable[[list[ExportItem]], ResultT], ids: Iterable[str] | None = None
    ) -> Iterator[ResultT]:
        """Apply `work` to the items a batch at a time, in other processes where that is possible.

        The items, by default all, come in the order of their ids, which says nothing of labels.
        """
        ordered = sorted(self._splits if ids is None else ids)
        publish = partial(_publish, self._anonymiser, work)
        done = 0
        for batch in map_in_order(publish, self._stored_items(ordered), self._workers):
            self.redactions |= batch.redactions
            if batch.result is None:
                yield work([self._renamed(item, batch.redacted_families) for item in batch.items])
            else:
                yield batch.result
            done += batch.size
            advance("Going through the items", done, len(ordered))

    def cleaned(self, record: Record) -> Record:
        """Redact any other part of the release, if the recipe asks for redaction."""
        redactor = self._anonymiser.redactor
        return redactor.redact(record) if redactor else record

    def _stored_items(self, ids: Sequence[str]) -> Iterator[list[_StoredItem]]:
        for some in batched(ids, _ITEMS_IN_A_BATCH):
            keys = summaries.keys_of(self._db, some)
            labels = annotations.current_rows(self._db, keys.values())
            for batch in read_batches(self._db, [keys[id_] for id_ in some]):
                yield [_StoredItem(t, labels.get(t.key, ()), self._splits[t.id]) for t in batch]

    def _renamed(self, item: ExportItem, redacted_families: Mapping[str, str]) -> ExportItem:
        """Number a redacted family, so that those named after two email addresses stay apart."""
        family = redacted_families.get(item.trajectory.id)
        if family is None:
            return item
        name = self._families.setdefault(family, f"redacted-{len(self._families) + 1}")
        return item._replace(trajectory=item.trajectory.model_copy(update={"family": name}))


def _publish(
    anonymiser: _Anonymiser,
    work: Callable[[list[ExportItem]], ResultT],
    stored_items: Sequence[_StoredItem],
) -> _PublishedBatch[ResultT]:
    batch = _PublishedBatch[ResultT](len(stored_items))
    items = []
    unpacked = [stored.trajectory.unpack() for stored in stored_items]
    for stored, original in zip(stored_items, unpacked, strict=True):
        # The origin is a path on the curator's machine.
        trajectory = original.model_copy(update={"origin": None})
        events = [
            _under_pseudonyms(event, anonymiser.pseudonyms)
            for event in map(annotations.from_row, stored.labels)
            if event.purpose != "practice" and event.status not in ("skipped", "flag_only")
        ]
        if anonymiser.redactor:
            family = trajectory.family
            trajectory, events, counts = anonymiser.redactor.redact_trajectory(trajectory, events)
            if trajectory.family != family:
                batch.redacted_families[trajectory.id] = family
            if counts:
                batch.redactions[trajectory.id] = dict(sorted(counts.items()))
        final = final_label(settle(events, anonymiser.kinds))
        items.append(ExportItem(trajectory, final, votes(events), events, stored.split))
    if batch.redacted_families:
        batch.items = items
    else:
        batch.result = work(items)
    return batch


def _under_pseudonyms(event: Annotation, pseudonyms: Mapping[str, str]) -> Annotation:
    def name_of(holder: Mapping[str, Any]) -> dict[str, str]:
        is_human = holder.get("kind") == "human"
        return {"annotator": pseudonyms.get(holder["annotator"], "rater")} if is_human else {}

    changes: dict[str, Any] = name_of(vars(event))
    # A proposal that does not have the expected form stays among the other details.
    if event.proposed or event.other_details.get("proposed"):
        extra = event.extra
        proposed = extra["proposed"]
        changes["extra"] = extra | {"proposed": proposed | name_of(proposed)}
    return event.model_copy(update=changes) if changes else event
