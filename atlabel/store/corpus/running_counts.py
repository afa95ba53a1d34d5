"""Keeps running counts, so that `status` takes no longer on a million trajectories than on ten."""

from collections import Counter
from collections.abc import Iterable

from atlabel.store.database import Database


def dataset_sizes(db: Database) -> dict[str, int]:
    """Return the number of trajectories in each dataset."""
    return dict(
        db.rows("SELECT name, size FROM tallies WHERE kind = 'dataset' AND size ORDER BY 1")
    )


def add_to_datasets(db: Database, names: Iterable[str], change: int = 1) -> None:
    """Add `change` to a dataset's size once for each time that its name occurs in `names`."""
    db.execute_many(
        "INSERT INTO tallies VALUES ('dataset', ?, ?) "
        "ON CONFLICT DO UPDATE SET size = size + excluded.size",
        [(name, count * change) for name, count in Counter(names).items()],
    )


def label_sources(db: Database) -> list[tuple[str, str, int]]:
    """List each annotator that is not a person, with its kind and its number of labels."""
    sql = (
        "SELECT annotator, kind, sum(size) FROM label_patterns WHERE kind != 'human' "
        "GROUP BY 1, 2 ORDER BY 1, 2"
    )
    return list(db.rows(sql))
