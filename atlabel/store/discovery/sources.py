"""Says which trajectories need features, and which of them have changed."""

from collections.abc import Iterator

from atlabel.store.database import Database
from atlabel.store.selection import EVERYTHING, Selection


def stamps(db: Database, selection: Selection) -> Iterator[tuple[int, str]]:
    """Yield each selected row key, in order, with a text that changes if its log is read again."""
    sql = (
        "SELECT t.key, substr(t.id, 1, 10) || substr(t.steps_hash, 1, 10) || "
        "(SELECT count(*) FROM earlier_readings WHERE trajectory = t.id) "
        f"FROM trajectories t WHERE {selection.sql} ORDER BY t.key"
    )
    return db.rows(sql, selection.parameters)


def with_the_same_requests(selection: Selection) -> Selection:
    """Widen a selection to every trajectory whose first request starts like one of theirs."""
    if selection == EVERYTHING:
        return selection
    sql = f"t.request IN (SELECT t.request FROM trajectories t WHERE {selection.sql})"
    return selection | Selection(f"t.request != '' AND {sql}", selection.parameters)


def corpus_state(db: Database) -> tuple[int, int]:
    """Return a value that changes when a trajectory is added or read again. It is quick to read."""
    sql = "SELECT (SELECT max(key) FROM trajectories), (SELECT count(*) FROM earlier_readings)"
    last_key, replaced = db.row(sql)
    return last_key, replaced
