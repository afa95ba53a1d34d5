"""Works out what people have made of each item of a sample, and which items may be counted."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import inf
from typing import Literal, NamedTuple

from atlabel.model.question import Answer
from atlabel.model.verification import SampleItem, Verification
from atlabel.review.verification.categories import category_of
from atlabel.store.database import Database
from atlabel.store.questions import answers, verifications

ItemState = Literal["decided", "undecided", "passed over", "not reached"]
"""An item is undecided if nobody could tell, or if people tied."""


class ItemOutcome(NamedTuple):
    """One item of a sample, with people's answers for it."""

    item: SampleItem
    state: ItemState
    value: str | None
    """The category of the answer that most people gave, if the item is decided."""
    answers: Sequence[Answer]


def outcomes_of(db: Database, sample: Verification, at_least: float | None) -> list[ItemOutcome]:
    """Return the outcome of each item that has been drawn.

    A person's order is random, so the items that they have reached are a random sample too. That
    no longer holds without those that they passed over, which are often the hard ones.
    """
    items = verifications.items(db, sample)
    given = defaultdict(list)
    among = verifications.members(sample)
    for answer in answers.current(db, sample.question, among, kind="human", version=sample.version):
        given[answer.trajectory].append(answer)
    reached = {
        item.annotator: item.place
        for item in items
        if given[item.trajectory] and not item.answered_before
    }
    first_waiting = min((item.place for item in items if not given[item.trajectory]), default=inf)

    def outcome(item: SampleItem) -> ItemOutcome:
        own = given[item.trajectory]
        if not own:
            was_reached = item.place < reached.get(item.annotator, -1)
            return ItemOutcome(item, "passed over" if was_reached else "not reached", None, own)
        # An earlier answer may have been given because the item stood out, so it waits its turn.
        if item.answered_before and item.place > first_waiting:
            return ItemOutcome(item, "not reached", None, own)
        value = majority(own, at_least)
        return ItemOutcome(item, "undecided" if value is None else "decided", value, own)

    return [outcome(item) for item in items]


def majority(given: Sequence[Answer], at_least: float | None = None) -> str | None:
    """Return the answer that most people gave, or None if they tie or nobody could tell.

    With a threshold, people agree if their numbers are on the same side of it.
    """
    values = [answer.value for answer in given if answer.value is not None]
    votes = Counter(category_of(value, at_least) for value in values).most_common(2)
    if not votes or (len(votes) == 2 and votes[0][1] == votes[1][1]):
        return None
    return votes[0][0]
