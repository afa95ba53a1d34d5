"""Copies the log of annotations from another project file, as rows and a trajectory at a time."""

import json
from array import array
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter

from atlabel.model.batches import batched
from atlabel.model.progress import tracked
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.labels.annotations import Row, place_of

_READ_AT_ONCE = 1000
_CONTENTS_REMEMBERED = 10_000
_ID = place_of("id")
_ANNOTATOR = place_of("annotator")
_KIND = place_of("kind")
_STATUS = place_of("status")
_CONTENT = ("kind", "purpose", "status", "verdict", "labels", "flagged", "revision", "details")
_content_of = itemgetter(*map(place_of, _CONTENT))


def histories(other: Database, respelt: Mapping[str, str]) -> Iterator[list[Row]]:
    """Yield all the events on each trajectory, in the order in which the last of each arrived.

    `respelt` gives this project's spelling of the people whom `other` spells differently.
    """
    sql = (
        "SELECT (SELECT key FROM trajectories WHERE id = a.trajectory) AS key FROM annotations a "
        "GROUP BY a.trajectory HAVING key IS NOT NULL ORDER BY max(a.seq)"
    )
    keys = array("q", (key for (key,) in other.rows(sql)))
    valid_contents: set[object] = set()
    for batch in batched(tracked(keys, "Merging labels", len(keys)), _READ_AT_ONCE):
        if len(valid_contents) > _CONTENTS_REMEMBERED:
            valid_contents.clear()
        by_key = annotations.history_rows(other, batch)
        for key in batch:
            rows = [row for row, _ in by_key[key]]
            for row in rows:
                # Most labels repeat one another, so one of each kind is validated.
                if (content := _content_of(row)) not in valid_contents:
                    annotations.from_row(row)
                    valid_contents.add(content)
                if row[_KIND] == "human":
                    row[_ANNOTATOR] = respelt.get(str(row[_ANNOTATOR]), row[_ANNOTATOR])
            yield rows


def add(db: Database, rows: Sequence[Row]) -> list[Row]:
    """Store events under their own ids, and return those that were new."""
    sql = "SELECT id FROM annotations WHERE id IN (SELECT value FROM json_each(?))"
    with db.transaction():
        known = {id_ for (id_,) in db.rows(sql, (json.dumps([row[_ID] for row in rows]),))}
        new = [row for row in rows if row[_ID] not in known]
        annotations.insert_rows(db, new)
        annotations.rank_carry_overs(db, annotations.trajectories_in(rows))
    return new


def annotators_of(rows: Sequence[Row]) -> list[str]:
    """Return the annotator of each event."""
    return [str(row[_ANNOTATOR]) for row in rows]


def count_labels(rows: Sequence[Row]) -> int:
    """Count the events that are labels, and not skips, lone flags or withdrawals."""
    return sum(row[_STATUS] not in ("skipped", "flag_only", "withdrawn") for row in rows)
