"""Chooses the raters for each item of a round."""

from collections import Counter
from collections.abc import Collection, Sequence

from atlabel.model.rounds import Round
from atlabel.store.database import Database
from atlabel.store.teams import rounds
from atlabel.store.teams.rounds import stable_random


class RaterPicker:
    """Gives each item to the people with the fewest items, and then the fewest in common."""

    def __init__(self, db: Database, round_: Round, people: Sequence[str]) -> None:
        self._seed = round_.seed
        self._people = people
        self._shares = {person: rounds.share_size(db, round_.name, person) for person in people}
        self._shared_items: Counter[tuple[str, str]] = Counter()
        # Nobody can rate blind what they were shown a label for, nor be shown what they are to rate.
        barred = rounds.shown_a_label if round_.kind == "blind" else rounds.awaiting_blind_rating
        self._barred = {person: set(rounds.ids(db, barred(person))) for person in people}

    def barred_counts(self) -> Counter[str]:
        """Count, for each trajectory, the people whom another round keeps from taking it."""
        return Counter(id_ for ids in self._barred.values() for id_ in ids)

    def forget_shared_items(self) -> None:
        """Forget who has shared items with whom, so that the next pick rests on the shares alone."""
        self._shared_items.clear()

    def pick(self, item: str, count: int, holders: Collection[str] = ()) -> list[str]:
        """Choose up to `count` more raters for an item that `holders` have already."""
        chosen: list[str] = []
        free = [p for p in self._people if p not in holders and item not in self._barred[p]]

        def priority(person: str) -> tuple[int, int, int]:
            items_in_common = sum(self._shared_items[person, other] for other in chosen)
            return self._shares[person], items_in_common, stable_random(self._seed, item, person)

        while free and len(chosen) < count:
            person = min(free, key=priority)
            for other in chosen:
                self._shared_items.update([(person, other), (other, person)])
            self._shares[person] += 1
            chosen.append(person)
            free.remove(person)
        return chosen
