"""Stores the samples that were drawn, with each member's probability of being drawn."""

import json
from collections.abc import Iterable
from typing import Any

from atlabel.model.batches import batched
from atlabel.model.progress import tracked
from atlabel.store.corpus import summaries
from atlabel.store.database import Database
from atlabel.store.selection import Selection
from atlabel.store.staged_writes import SAMPLE, StagedWrite

_LOOKED_UP_AT_ONCE = 10_000


def add(
    db: Database,
    name: str,
    recipe: dict[str, Any],
    population: Selection,
    members: Iterable[tuple[str, str, float]],
) -> bool:
    """Store a sample, which appears only when it is complete, or return false if its name is taken.

    Each member is a trajectory id, a stratum and an inclusion probability.
    """
    staged = StagedWrite(db, SAMPLE, name)
    if not staged.claim():
        return False
    sql = f"SELECT json_group_array(t.key) FROM trajectories t WHERE {population.sql}"
    population_keys = db.value(sql, population.parameters)
    # Rows are written in the order of their keys, so that each slice changes few pages.
    rows = []
    for batch in batched(members, _LOOKED_UP_AT_ONCE):
        keys = summaries.keys_of(db, [id_ for id_, _, _ in batch])
        rows += [(name, keys[id_], stratum, probability) for id_, stratum, probability in batch]
    staged.write(
        tracked(sorted(rows), "Saving the sample", len(rows)),
        lambda some: db.execute_many("INSERT INTO sampled VALUES (?,?,?,?)", some).rowcount,
    )
    with staged.finishing():
        db.execute(
            "INSERT INTO samples VALUES (?,?,?)", (name, json.dumps(recipe), population_keys)
        )
    return True


def recipes_by_name(db: Database) -> dict[str, dict[str, Any]]:
    """Return the description of how each sample was drawn, by the sample's name."""
    return {name: json.loads(body) for name, body in db.rows("SELECT name, body FROM samples")}


def probabilities(db: Database, name: str) -> dict[str, float]:
    """Map the id of each member of a sample to its inclusion probability."""
    sql = "SELECT id, probability FROM sampled JOIN trajectories USING (key) WHERE sample = ?"
    return dict(db.rows(sql, (name,)))


def count_outside_population(db: Database, name: str, selection: Selection) -> int:
    """Count the selected trajectories that the sample could not have been drawn from."""
    keys = "SELECT value FROM json_each((SELECT population FROM samples WHERE name = ?))"
    sql = f"SELECT count(*) FROM trajectories t WHERE t.key NOT IN ({keys}) AND ({selection.sql})"
    return int(db.value(sql, (name, *selection.parameters)))
