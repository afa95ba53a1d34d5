"""Gives a person their queue in a round, and chooses the round that they work on."""

import time

from atlabel.model.annotation import Annotation, Purpose
from atlabel.model.annotation_details import ProposedLabel
from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.model.rounds import Round, RoundKind
from atlabel.model.summary import Progress
from atlabel.review.labelling import blindness
from atlabel.review.labelling.queue import Queue
from atlabel.review.taxonomy.carry_over import up_to_date_copy
from atlabel.store.database import Database
from atlabel.store.teams import leases, queue_order, rounds

_PURPOSES: dict[RoundKind, Purpose] = {
    "blind": "rating",
    "verification": "verification",
    "practice": "practice",
}
_RECOUNT_SECONDS = 30
_RENEWALS_IN_A_LEASE = 10


def rounds_of(db: Database, annotator: str) -> list[Round]:
    """Return the rounds that this person may work on: those with work left first, then oldest first."""
    theirs = [
        found
        for found in rounds.list_rounds(db)
        if not found.closed and admits(db, found, annotator)
    ]
    return sorted(theirs, key=lambda found: not has_work(db, found, annotator))


def usual_round(db: Database, annotator: str) -> str | None:
    """Return the person's first round with work left, or else a finished share to look over."""
    for found in rounds_of(db, annotator):
        if not found.is_open or has_work(db, found, annotator):
            return found.name
    return None


def open_round(db: Database, name: str, annotator: str) -> "RoundQueue":
    """Return a person's queue in a round, or say why they cannot work on it."""
    found = rounds.get(db, name)
    if found.closed:
        raise AtlabelError(
            f'The round "{name}" is closed. `atlabel assign NAME --resume` opens it again.'
        )
    if not admits(db, found, annotator):
        people = [person for person, active in rounds.members(db, name).items() if active]
        advice = did_you_mean(annotator, people) or f" Its raters are {', '.join(people)}."
        raise AtlabelError(
            f'{annotator} is not on the round "{name}".{advice if people else ""} '
            "Say who you are with `annotator`."
        )
    if found.is_open:
        return OpenQueue(db, annotator, found)
    return RoundQueue(db, annotator, found)


def admits(db: Database, definition: Round, annotator: str) -> bool:
    """Say whether a person may work on a round.

    An open queue for which nobody is named admits anyone who was not taken off it.
    """
    members = rounds.members(db, definition.name)
    return members.get(annotator, definition.is_open and not any(members.values()))


class RoundQueue(Queue):
    """The share of a round that was assigned to one person."""

    def __init__(self, db: Database, annotator: str, definition: Round) -> None:
        super().__init__(db, annotator, rounds.queue_order_for(definition.name, annotator))
        self.definition = definition
        self.round = definition.name
        self.purpose = _PURPOSES[definition.kind]
        self.reveals = tuple(blindness.revealed_by_round(definition))
        if definition.kind == "verification":
            self.reveals += ("proposal",)

    def proposal(self, trajectory_id: str) -> Annotation | None:
        item = rounds.item(self.db, self.definition.name, trajectory_id)
        return self._stored_label(item.proposal) if item and item.proposal else None

    def answer(self, trajectory_id: str) -> Annotation | None:
        item = rounds.item(self.db, self.definition.name, trajectory_id)
        if self.definition.kind != "practice" or item is None or not item.answer:
            return None
        return self._stored_label(item.answer)

    def _stored_label(self, stored: str) -> Annotation:
        return up_to_date_copy(self.db, Annotation.model_validate_json(stored))

    def with_queue_fields(self, label: Annotation) -> Annotation:
        proposal = self.proposal(label.trajectory)
        if proposal is None:
            return label
        shown = proposal.model_dump(include={"annotator", "kind", "verdict", "labels"})
        return label.model_copy(update={"proposed": ProposedLabel(**shown)})


class OpenQueue(RoundQueue):
    """A round in which people take the next item that needs a rating.

    The queue holds the items that this person has taken so far.
    """

    def __init__(self, db: Database, annotator: str, definition: Round) -> None:
        super().__init__(db, annotator, definition)
        self._renewed_at = self._counted_at = float("-inf")
        self._reachable_total = 0
        self.keep_alive()

    def next_open(self, after: str | None) -> str | None:
        with self.db.transaction():
            leases.renew(self.db, self.definition, self.annotator)
            if held := super().next_open(after):
                return held
            if available := leases.available_items(self.db, self.definition, self.annotator, 1):
                leases.acquire(self.db, self.definition, self.annotator, available[0])
                return available[0]
        self._counted_at = float("-inf")
        return None

    def progress(self) -> Progress:
        """Count the progress. The total is what the person would reach alone, so it can shrink."""
        own = super().progress()
        # Counting walks the whole round, which is too slow to do after every label.
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            self._reachable_total = own.total + leases.count_available(
                self.db, self.definition, self.annotator
            )
            self._counted_at = time.monotonic()
        return own._replace(total=max(own.total, self._reachable_total))

    def keep_alive(self) -> None:
        """Renew the person's leases. It writes so seldom that it can be called on every key."""
        lease_seconds = 60 * self.definition.lease_minutes
        if time.monotonic() - self._renewed_at > lease_seconds / _RENEWALS_IN_A_LEASE:
            leases.renew(self.db, self.definition, self.annotator)
            self._renewed_at = time.monotonic()

    def leave(self) -> None:
        leases.release(self.db, self.definition, self.annotator)


def progress_in(db: Database, definition: Round, annotator: str) -> Progress:
    """Count a person's progress in a round, without taking or renewing a lease."""
    own = RoundQueue(db, annotator, definition).progress()
    if definition.is_open:
        return own._replace(total=own.total + leases.count_available(db, definition, annotator))
    return own


def has_work(db: Database, definition: Round, annotator: str) -> bool:
    """Say whether a round has an item that this person can label and has not touched."""
    waiting = queue_order.untouched_by(annotator, definition.name)
    return bool(
        queue_order.neighbour(
            db, rounds.queue_order_for(definition.name, annotator), None, among=waiting
        )
        or (definition.is_open and leases.available_items(db, definition, annotator, 1))
    )
