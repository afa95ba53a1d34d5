"""Reads the events of one slot as a history: who edited what, and which event is in force.

A slot is one annotator's place for a label on one trajectory, kind, round and check. Most of its
events are the annotator's own. The others are carry-overs, which a taxonomy update or a new
reading of the log adds.
"""

from collections.abc import Collection, Iterable, Iterator

from atlabel.model.annotation import Annotation
from atlabel.model.annotation_details import Rereading
from atlabel.model.identity import content_id

Slot = tuple[str, str, str, str, str]

_NO_HISTORY = {
    "id": "",
    "supersedes": None,
    "revision": 1,
    "created_at": None,
    "undoes": None,
    "carried_from": None,
    "reread": None,
}
_NOT_CONTENT = _NO_HISTORY | {"taxonomy": None}


def slot_of(event: Annotation) -> Slot:
    """Return the slot that an event belongs to."""
    return event.trajectory, event.annotator, event.kind, event.round or "", event.check or ""


def carry_over_id(event_id: str | None, taxonomy: str | None) -> str:
    """Return the id of the event that carries another over. It is the same in every copy."""
    return content_id([event_id, taxonomy])


def rereading_id(event_id: str | None, rereading: Rereading) -> str:
    """Return the id of the event that carries another over to a new reading of the log."""
    return content_id([event_id, "reading", rereading.now])


def imported_id(label: Annotation, supersedes: str | None) -> str:
    """Return the id of a label from a file. It is the same in every copy with the same history."""
    return id_from_fingerprint(label.fingerprint(), supersedes)


def id_from_fingerprint(fingerprint: str, supersedes: str | None) -> str:
    """Return the `imported_id` of the label that has this fingerprint."""
    return content_id([fingerprint, supersedes])


def is_carry_over(event: Annotation) -> bool:
    """Tell whether a taxonomy update or a new reading made this event, and its annotator did not.

    The field `carried_from` does not settle it, because an undo can restate a carry-over.
    """
    if is_rereading(event):
        return True
    if event.carried_from is None:
        return False
    return event.id == carry_over_id(event.supersedes, event.taxonomy)


def is_rereading(event: Annotation) -> bool:
    """Tell whether this event carries a label over to a new reading of the log."""
    return event.reread is not None and event.id == rereading_id(event.supersedes, event.reread)


def is_imported(event: Annotation) -> bool:
    """Tell whether this event came from a file of labels, and was not made in atlabel."""
    return event.created_at is None or event.id == imported_id(event, event.supersedes)


def content_of(event: Annotation) -> Annotation:
    """Return what an event says, without its place in the history."""
    return event.model_copy(update=_NO_HISTORY)


def says_the_same(first: Annotation, second: Annotation) -> bool:
    """Tell whether two events have the same content, whenever and however they were stored."""
    return vars(first) | _NOT_CONTENT == vars(second) | _NOT_CONTENT


class LabelHistory:
    """Events that are linked by what each of them supersedes."""

    def __init__(self, events: Iterable[Annotation]) -> None:
        self._events = {event.id: event for event in events}

    def __iter__(self) -> Iterator[Annotation]:
        return iter(self._events.values())

    def carry_overs(self, event: Annotation) -> list[Annotation]:
        """Return an event and those that it was carried over from, back to the annotator's own."""
        chain = [event]
        for earlier in self._ancestors(event):
            if not is_carry_over(chain[-1]):
                break
            chain.append(earlier)
        return chain

    def original(self, event: Annotation) -> Annotation:
        """Return the annotator's own event that this one is, or was carried over from."""
        return self.carry_overs(event)[-1]

    def in_force(self) -> Annotation:
        """Return the event that counts: the latest carry-over of the most edited own event.

        Carry-overs do not count as edits, so no number of them outranks what the annotator did.
        """
        return max(self, key=self._rank)

    def last_own_events(self) -> list[Annotation]:
        """Return the annotator's own events that no later event of theirs replaced."""
        own = [event for event in self if not is_carry_over(event)]
        replaced = {
            self.original(self._events[event.supersedes]).id
            for event in own
            if event.supersedes in self._events
        }
        return [event for event in own if event.id not in replaced]

    def successors(self, ids: Collection[str], among: Iterable[Annotation]) -> list[str]:
        """Return the ids of the events in `among` that carry over one of the events in `ids`."""
        originals = {self.original(event).id for event in self if event.id in ids}
        return [
            event.id
            for event in among
            if event.id not in ids and self.original(event).id in originals
        ]

    def _rank(self, event: Annotation) -> tuple[int, str, str, int, str]:
        original = self.original(event)
        edits = original.revision - sum(map(is_carry_over, self._ancestors(original)))
        return edits, original.created_at or "", original.id, event.revision, event.id

    def _ancestors(self, event: Annotation) -> Iterator[Annotation]:
        # Revisions fall along a chain, so this ends even if a file was edited into a loop.
        earlier = self._events.get(event.supersedes or "")
        while earlier is not None and earlier.revision < event.revision:
            yield earlier
            event, earlier = earlier, self._events.get(earlier.supersedes or "")
