"""Selects the trajectories that wait for an adjudicator, and those that one has decided.

Triggers keep each trajectory's state, by the rules in `store/schema/review_states.py`.
"""

from atlabel.store.database import Database
from atlabel.store.selection import Selection, from_index
from atlabel.store.teams.queue_order import QueueOrder, in_this_order

# This joins people's labels in force, as `a`. SQLite would otherwise scan every slot, references included.
BY_PEOPLE = (
    "slots s INDEXED BY slots_of_people CROSS JOIN annotations a "
    "ON s.kind = 'human' AND a.seq = s.seq AND a.status != 'withdrawn'"
)
IS_WAITING = "disputed OR flagged OR reopened"
"""The condition on the table `review_states` that a trajectory waits for an adjudicator."""


def _in_state(condition: str) -> Selection:
    return from_index(f"SELECT key FROM review_states WHERE {condition}")


DISPUTED = _in_state("disputed")
"""People differ on the verdict or on a primary leaf, and no decision stands."""
FLAGGED = _in_state("flagged")
"""Someone put it up for discussion, and no decision in force has weighed that."""
DECIDED = _in_state("decided")
EXCLUDED_BY_DECISION = _in_state("decided AND excluded")
WAITING = _in_state(IS_WAITING)

STILL_WAITING = Selection(
    f"EXISTS (SELECT 1 FROM review_states WHERE key = t.key AND ({IS_WAITING}))"
)
"""The same set as `WAITING`, but cheap to ask of a few trajectories rather than of all."""


def worst_first(db: Database, selection: Selection) -> QueueOrder:
    """Order the selection worst first. The order stays, however many are then decided.

    Worst is the largest share of pairs of raters who differ on the verdict; then the most flags;
    then the most dimensions in which a pair differs, on average.
    """
    pairs = "FROM vote_pairs WHERE trajectory = t.id"
    flags = "SELECT count(*) FROM current_annotations a WHERE a.trajectory = t.id AND a.flagged"
    rows = db.rows(
        f"SELECT t.key FROM trajectories t WHERE {selection.sql} ORDER BY "
        f"coalesce((SELECT avg(verdicts_differ) {pairs}), 0) DESC, ({flags}) DESC, "
        f"coalesce((SELECT avg(leaf_clashes) {pairs}), 0) DESC, t.id",
        selection.parameters,
    )
    return in_this_order(key for (key,) in rows)
