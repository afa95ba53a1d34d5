"""Works out which labels a file of ratings adds or replaces, before any of them is saved."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

from atlabel.formats.ratings.exported_cells import shows
from atlabel.model.annotation import Annotation, Kind
from atlabel.model.errors import AtlabelError
from atlabel.model.label_history import (
    LabelHistory,
    Slot,
    content_of,
    is_imported,
    says_the_same,
    slot_of,
)
from atlabel.model.summary import Summary
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.text.annotator_names import KnownNames, composed
from atlabel.model.text.phrases import counted
from atlabel.review.labels.final_labels import votes
from atlabel.review.labels.rating_cells import RowContent, Warn, text_in
from atlabel.review.labels.validation import checked
from atlabel.store.database import Database
from atlabel.store.labels import annotations, annotators

_PLACES_SHOWN = 5
_FIRST_LABELS_KEPT = 10_000


class Defaults(NamedTuple):
    """What the command says about the ratings, beside the file."""

    annotator: str
    """The rater of the rows that name none."""
    kind: str | None
    round: str | None


@dataclass
class _Planned:
    label: Annotation
    where: str
    earlier: Annotation | None
    """The label in force in the slot before the import."""
    is_outvoted: bool
    """Whether the rater has a later label in another round, which is the one that counts."""

    def is_change(self) -> bool:
        return self.earlier is None or not says_the_same(self.label, self.earlier)


class ImportPlan:
    """Holds one label for each slot that the rows of a file speak of."""

    def __init__(self, db: Database, taxonomy: Taxonomy, defaults: Defaults, warn: Warn) -> None:
        self._db = db
        self._taxonomy = taxonomy
        self._defaults = defaults
        self._warn = warn
        self._planned: dict[Slot, _Planned] = {}
        self._names: dict[str, KnownNames] = {}
        self._raters: dict[tuple[str, str], str] = {}
        self._in_project: dict[str, set[str]] = {}
        """The names of those who had labels before the import, by kind."""
        self._first_labels: dict[object, Annotation] = {}
        self._repeats: list[str] = []
        self._edited_since: set[Slot] = set()

    def __len__(self) -> int:
        return len(self._planned)

    def add(self, row: RowContent, trajectory: Summary) -> None:
        """Plan the label of one row, or raise an error that says what is wrong with it."""
        kind = self._kind(row)
        rater = self._rater(row, kind)
        histories = self._histories(rater, kind, trajectory.id)
        in_force = [history.in_force() for history in histories.values()]
        slot = (trajectory.id, rater, kind, *self._round_and_check(row, in_force))
        history = histories.get(slot)
        is_edited = history is not None and self._was_edited_since(row, history)
        earlier = history.in_force() if history else None
        # A withdrawal leaves its slot empty, unless it is the edit that must be left alone.
        if earlier is not None and earlier.status == "withdrawn" and not is_edited:
            earlier = None
        repeated = self._planned.get(slot)
        if earlier and is_edited:
            self._edited_since.add(slot)
            label = repeated.label if repeated else content_of(earlier)
        elif repeated:
            label = self._label(row, repeated.label, trajectory, is_new=False)
        elif earlier:
            label = self._label(row, content_of(earlier), trajectory, is_new=False)
        else:
            label = self._first_label(row, slot, trajectory)
        if repeated and _clash(repeated.label, label):
            difference = "agree" if says_the_same(repeated.label, label) else "differ"
            self._repeats.append(f"{repeated.where} and {row.rating.where} {difference}")
        is_outvoted = label.purpose != "practice" and any(
            slot_of(vote) != slot and vote.check == label.check and vote.created_at is not None
            for vote in votes(in_force)
        )
        self._planned[slot] = _Planned(label, row.rating.where, earlier, is_outvoted)

    def changes(self) -> list[Annotation]:
        """Return the labels to save, by trajectory id, which is the order of the indexes."""
        labels = (planned.label for planned in self._planned.values() if planned.is_change())
        return sorted(labels, key=lambda label: label.trajectory)

    def remarks(self) -> list[str]:
        """Return a sentence on each thing that the import settles or replaces."""
        remarks = []
        if self._repeats:
            remarks.append(
                f"{counted(len(self._repeats), 'rating')} came more than once, and the last row "
                f"counts: {_first_few(self._repeats)}."
            )
        changes = [planned for planned in self._planned.values() if planned.is_change()]
        replaced: dict[str, list[str]] = defaultdict(list)
        for planned in changes:
            if planned.earlier is not None and planned.earlier.status != "skipped":
                replaced[planned.label.annotator].append(planned.where)
        for name, places in replaced.items():
            remarks.append(
                f"it replaced {counted(len(places), 'label')} of {name} ({_first_few(places)}). "
                "What the file has no column for was kept, and the history has the earlier labels."
            )
        outvoted = Counter(planned.label.annotator for planned in changes if planned.is_outvoted)
        for name, count in outvoted.items():
            remarks.append(
                f"on {counted(count, 'trajectory')}, {name} has a later label in another round, "
                "which is still the one that counts."
            )
        edited = Counter(self._planned[slot].label.annotator for slot in self._edited_since)
        for name, count in sorted(edited.items()):
            remarks.append(
                f"it left {counted(count, 'label')} of {name} alone, because of an edit made here "
                "since the same rating was last imported."
            )
        return remarks

    def _histories(self, rater: str, kind: str, trajectory: str) -> dict[Slot, LabelHistory]:
        """Return what a rater has said of a trajectory so far, slot by slot."""
        if rater not in self._in_project[kind]:
            return {}
        grouped: dict[Slot, list[Annotation]] = defaultdict(list)
        for event in annotations.events_by(self._db, rater, kind, trajectory):
            grouped[slot_of(event)].append(event)
        return {slot: LabelHistory(events) for slot, events in grouped.items()}

    def _first_label(self, row: RowContent, slot: Slot, trajectory: Summary) -> Annotation:
        """Return a row's label for an empty slot. Rows with the same answers are checked once."""
        if row.exact or "marks" in row.rating.fields:
            # Marks must be checked against the steps of their own trajectory.
            return self._label(row, self._blank_label(slot), trajectory, is_new=True)
        answer = row.without_own_cells()
        key = (slot[1:], answer.rating.content(), row.lists_all_leaves)
        if key not in self._first_labels:
            if len(self._first_labels) == _FIRST_LABELS_KEPT:
                self._first_labels.clear()
            blank = self._blank_label(slot)
            self._first_labels[key] = self._label(answer, blank, trajectory, is_new=True)
        shared = self._first_labels[key]
        if answer is row:
            return shared.model_copy(update={"trajectory": trajectory.id})
        own = row.text_and_values(shared, self._warn) | {"trajectory": trajectory.id}
        return Annotation.model_validate(vars(shared) | own)

    def _label(
        self, row: RowContent, base: Annotation, trajectory: Summary, *, is_new: bool
    ) -> Annotation:
        label = row.over(base, self._taxonomy, self._warn)
        purpose = row.rating.fields.get("purpose", "").lower()
        if purpose in ("rating", "verification", "practice", "decision"):
            label = label.model_copy(update={"purpose": purpose})
        # A dataset's label may have leaves that the taxonomy lacks. Unedited, it is no fault.
        if not is_new and says_the_same(label, base):
            return base
        if label.purpose == "decision":
            raise AtlabelError(
                "this is an adjudicator's decision, which a table cannot bring. Use "
                "`atlabel adjudicate`, or move the project with `atlabel merge`."
            )
        if label.taxonomy != self._taxonomy.ref:
            label = label.model_copy(update={"taxonomy": self._taxonomy.ref})
        return checked(label, self._taxonomy, trajectory.steps)

    def _was_edited_since(self, row: RowContent, history: LabelHistory) -> bool:
        """Tell whether the row was imported before, and the rater has changed the label here since."""
        in_force = history.in_force()
        if is_imported(history.original(in_force)) or self._agrees(row, in_force):
            return False
        imports = [event for event in history if is_imported(history.original(event))]
        return bool(imports) and self._agrees(row, LabelHistory(imports).in_force())

    def _agrees(self, row: RowContent, event: Annotation) -> bool:
        label = content_of(event)
        return says_the_same(row.over(label, self._taxonomy, lambda _: None), label)

    def _kind(self, row: RowContent) -> str:
        written = row.rating.fields.get("kind", "").lower()
        if written and written not in get_args(Kind) and not self._defaults.kind:
            self._warn(
                f"cells of kind that are not {', '.join(get_args(Kind))} were read as human."
            )
        return self._defaults.kind or (written if written in get_args(Kind) else "human")

    def _rater(self, row: RowContent, kind: str) -> str:
        cell = row.rating.rater or self._defaults.annotator
        exact = row.exact.annotator if row.exact else cell
        if shows(cell, exact) or shows(cell, composed(exact)):
            cell = exact
        if (cell, kind) not in self._raters:
            self._raters[cell, kind] = self._new_rater(cell, kind)
        return self._raters[cell, kind]

    def _new_rater(self, cell: str, kind: str) -> str:
        self._in_project[kind] = annotators.names(self._db, kind)
        in_project = sorted(self._in_project[kind])
        known = self._names.setdefault(kind, KnownNames(in_project))
        written = cell if cell in in_project else text_in(cell, in_project)
        name = known.add(annotators.spelling(self._db, written, kind))
        if name != written:
            self._warn(f'"{written}" was read as the rater "{name}".')
        return name

    def _round_and_check(self, row: RowContent, in_force: Sequence[Annotation]) -> tuple[str, str]:
        """Return the round and the check of the slot that a row speaks of. Either may be empty."""
        known = [row.exact, *in_force] if row.exact else in_force
        cells = row.rating.fields
        check = text_in(cells.get("check", ""), [label.check for label in known]) or None
        round_name = self._defaults.round
        if round_name is None and "round" in cells:
            round_name = text_in(cells["round"], [label.round for label in known])
        elif round_name is None and "round" not in row.rating.blank:
            # A file without rounds speaks of the rater's label that counts, wherever that is.
            counting = [vote for vote in votes(in_force) if vote.check == check]
            round_name = counting[0].round if counting and counting[0].purpose == "rating" else None
        return round_name or "", check or ""

    def _blank_label(self, slot: Slot) -> Annotation:
        trajectory, rater, kind, round_name, check = slot
        fields = {"trajectory": trajectory, "annotator": rater, "kind": kind}
        fields["taxonomy"] = self._taxonomy.ref
        return Annotation.model_validate(
            fields | {"round": round_name or None, "check": check or None}
        )


def _clash(first: Annotation, second: Annotation) -> bool:
    """Tell whether a second row changed an answer of the first, and did not just add leaves."""
    adds_leaves = first.labels.items() < second.labels.items()
    return not adds_leaves or first.note not in ("", second.note)


def _first_few(places: Sequence[str]) -> str:
    shown = "; ".join(places[:_PLACES_SHOWN])
    more = len(places) - _PLACES_SHOWN
    return f"{shown}; and {more:,} more" if more > 0 else shown
