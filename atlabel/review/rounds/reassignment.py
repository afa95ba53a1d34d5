"""Changes the raters of a round that is under way.

Each item passes from one rater to the next within one transaction, and the items go in the order of
their ids. So a change that was stopped ends in the same way when it is run again.
"""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.model.progress import tracked
from atlabel.model.rounds import Round
from atlabel.review.rounds.rater_picker import RaterPicker
from atlabel.store.database import Database
from atlabel.store.labels import annotators
from atlabel.store.short_writes import write_in_slices
from atlabel.store.teams import rounds


def reassign(
    db: Database, name: str, leaving: Sequence[str], joining: Sequence[str]
) -> dict[str, int]:
    """Change a round's raters, and hand on what those who leave have not rated.

    The result counts the ratings that `moved`, and those left `unplaced` for want of a rater.
    """
    leaving = annotators.spellings(db, leaving)
    joining = annotators.spellings(db, joining)
    with db.transaction():
        round_ = rounds.get(db, name)
        members = rounds.members(db, name)
        for person in leaving:
            if person not in members and not round_.is_open:
                advice = did_you_mean(person, members)
                raise AtlabelError(f'{person} is not on the round "{name}".{advice}')
        rounds.set_members(db, name, [person for person in joining if person not in leaving])
        rounds.set_members(db, name, leaving, active=False)
    ids = {id_ for person in leaving for id_ in rounds.unfinished(db, name, person)}
    if not round_.is_open:
        ids.update(rounds.items_lacking_raters(db, name))
    handover = _Handover(db, round_, leaving)
    write_in_slices(db, tracked(sorted(ids), "Handing on items", len(ids)), handover.hand_on)
    if not round_.is_open:
        gold = rounds.gold_items(db, name)
        pairs = [(person, id_) for person in joining if person not in leaving for id_ in gold]
        write_in_slices(db, pairs, partial(rounds.assign, db, round_))
    return dict(handover.counts)


class _Handover:
    """Takes items from those who leave a round, and gives them to those who stay."""

    def __init__(self, db: Database, round_: Round, leaving: Sequence[str]) -> None:
        self._db = db
        self._round = round_
        self._leaving = leaving
        self._staying = set() if round_.is_open else self._active_members()
        self._picker = RaterPicker(db, round_, sorted(self._staying))
        self.counts = Counter(moved=0, unplaced=0)

    def hand_on(self, ids: Sequence[str]) -> None:
        """Move some items. They are looked at afresh, since people have gone on working."""
        db = self._db
        name = self._round.name
        left_meanwhile = self._staying - self._active_members()
        for person in self._leaving:
            unrated = [id_ for id_ in ids if rounds.is_unfinished(db, name, person, id_)]
            rounds.unassign(db, name, person, unrated)
        if self._round.is_open:
            return
        pairs = []
        for id_ in ids:
            lacking = rounds.raters_lacking(db, name, id_)
            unavailable = rounds.raters_of_item(db, name, id_) | left_meanwhile
            # A second run could not know who met in the first.
            self._picker.forget_shared_items()
            takers = self._picker.pick(id_, lacking, unavailable)
            pairs += [(person, id_) for person in takers]
            self.counts.update(moved=len(takers), unplaced=lacking - len(takers))
        rounds.assign(db, self._round, pairs)

    def _active_members(self) -> set[str]:
        members = rounds.members(self._db, self._round.name)
        return {person for person, is_active in members.items() if is_active}
