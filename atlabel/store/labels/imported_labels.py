"""Stores the labels that come with trajectories during one import."""

import json
from collections import Counter
from collections.abc import Sequence

from atlabel.model.annotation import Annotation
from atlabel.model.label_history import LabelHistory, Slot, is_imported, says_the_same, slot_of
from atlabel.model.text.annotator_names import KnownNames
from atlabel.model.text.phrases import counted
from atlabel.store.database import Database
from atlabel.store.labels import annotations, annotators
from atlabel.store.labels.annotations import Row


class ImportedLabels:
    """Puts in force the last label that an import gives for each slot.

    An import may hold one trajectory twice, with different labels. So a label that returns to an
    earlier value waits for `finish`, and running the same import again then adds nothing.
    """

    def __init__(self, db: Database) -> None:
        self._db = db
        # Only the names from before the import count, so that a file with both `ana` and `Ana`
        # comes in whole.
        people = annotators.names(db)
        self._people = KnownNames(people)
        self._has_people = bool(people)
        self._returning: dict[Slot, Annotation] = {}
        self._replaced: Counter[str] = Counter()
        self._kept: Counter[str] = Counter()
        self._respelt: dict[str, str] = {}

    def add_first(self, rows: Sequence[Row]) -> int:
        """Store the labels of trajectories that are new to the project, and count them."""
        return annotations.insert_rows(self._db, rows)

    def add_restored(self, rows: Sequence[Row]) -> int:
        """Store events that atlabel itself exported, under their own ids, and count the new ones."""
        if not rows:
            return 0
        if not self._has_people:
            added = annotations.insert_rows(self._db, rows)
            annotations.rank_carry_overs(self._db, annotations.trajectories_in(rows))
            return added
        events = [self._with_our_spelling(annotations.from_row(row)) for row in rows]
        before = [annotations.in_force(self._db, event) for event in self._people_slots(events)]
        added = len(annotations.add_copies(self._db, events))
        for earlier in filter(None, before):
            if annotations.in_force(self._db, earlier) != earlier:
                self._replaced[earlier.annotator] += 1
        return added

    def add_to_known(self, rows: Sequence[Row]) -> int:
        """Store the labels of trajectories that were there already, and count the new ones."""
        # This is the usual case when an import is repeated, and takes only one query.
        if not rows or (not self._returning and self._are_in_force(rows)):
            return 0
        added = 0
        for row in rows:
            label = annotations.from_row(row)
            self._returning.pop(slot_of(label), None)
            history = annotations.slot_history(self._db, label)
            if not any(says_the_same(label, event) for event in history):
                added += self._supersede(label)
            elif not _is_in_force(label, history):
                self._returning[slot_of(label)] = label
        return added

    def finish(self) -> int:
        """Store the labels that returned to an earlier value, and count them."""
        added = 0
        if not self._returning:
            return added
        with self._db.transaction():
            for label in self._returning.values():
                history = annotations.slot_history(self._db, label)
                if is_imported(history.original(history.in_force())):
                    added += self._supersede(label)
                else:
                    self._kept[label.annotator] += 1
        return added

    def remarks(self) -> list[str]:
        """Return a sentence on each way in which the import met labels that were there already."""
        remarks = [
            f"it replaced {counted(count, 'label')} of {name}. The history keeps the earlier ones."
            for name, count in self._replaced.items()
        ]
        remarks += [
            f"it left {counted(count, 'label')} of {name} alone, because of an edit made here "
            "since the last import."
            for name, count in self._kept.items()
        ]
        remarks += [
            f'the labels of "{theirs}" were filed under "{ours}", as it is spelt here.'
            for theirs, ours in self._respelt.items()
        ]
        return remarks

    def _are_in_force(self, rows: Sequence[Row]) -> bool:
        """Tell whether every one of these rows is stored, and is the event in force in its slot."""
        ids = list({event_id for event_id, *_ in rows})
        sql = (
            "SELECT count(*) FROM annotations a CROSS JOIN slots s USING (trajectory, seq) "
            "WHERE a.id IN (SELECT value FROM json_each(?))"
        )
        return bool(self._db.value(sql, (json.dumps(ids),)) == len(ids))

    def _supersede(self, label: Annotation) -> int:
        previous = annotations.in_force(self._db, label)
        if previous is not None:
            self._replaced[label.annotator] += 1
        return annotations.add(self._db, [annotations.imported_after(previous, label)])

    def _with_our_spelling(self, event: Annotation) -> Annotation:
        name = self._people.spelling(event.annotator)
        if event.kind != "human" or name == event.annotator:
            return event
        self._respelt[event.annotator] = name
        return event.model_copy(update={"annotator": name})

    def _people_slots(self, events: Sequence[Annotation]) -> list[Annotation]:
        """Return one event for each slot that belongs to a person whom the project knew."""
        slots = {slot_of(event): event for event in events if event.kind == "human"}
        return [event for event in slots.values() if self._people.matches(event.annotator)]


def _is_in_force(label: Annotation, history: LabelHistory) -> bool:
    """Tell whether the slot says this already, or did until a taxonomy update carried it over."""
    return any(says_the_same(label, event) for event in history.carry_overs(history.in_force()))
