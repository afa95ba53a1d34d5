"""Stores rounds, with their members, their items and who is assigned to rate which item."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from atlabel.model.errors import NotFoundError, did_you_mean
from atlabel.model.identity import content_id, content_ids_after
from atlabel.model.progress import tracked
from atlabel.model.rounds import Round
from atlabel.store.curation.exclusions import KEPT
from atlabel.store.database import Database
from atlabel.store.labels.disputes import EXCLUDED_BY_DECISION
from atlabel.store.selection import EVERYTHING, Selection, from_ids
from atlabel.store.staged_writes import ROUND, StagedWrite
from atlabel.store.teams.queue_order import QueueOrder, touched_by

NOT_EXCLUDED = KEPT & ~EXCLUDED_BY_DECISION
"""The trajectories that neither a rule nor an adjudicator has excluded."""

_RANDOM_DIGITS = 15
_COLUMNS = ", ".join(Round._fields)
_LACKING = (
    "wanted - (SELECT count(*) FROM assignments m WHERE m.round = i.round "
    "AND m.trajectory = i.trajectory AND m.active)"
)


class RoundItem(NamedTuple):
    """One trajectory in a round."""

    trajectory: str
    wanted: int = 1
    """The number of people who should rate it. Gold items go to everyone regardless."""
    gold: bool = False
    proposal: str = ""
    """The annotation to accept or correct, as JSON."""
    answer: str = ""
    """The annotation that is taken to be correct, as JSON."""


def not_excluded(db: Database) -> Selection:
    """Return `NOT_EXCLUDED`, or the faster `EVERYTHING` if nothing in the project is excluded."""
    sql = (
        "SELECT EXISTS (SELECT 1 FROM rules WHERE action = 'exclude') OR EXISTS "
        "(SELECT 1 FROM annotations WHERE purpose = 'decision' AND status = 'excluded')"
    )
    return NOT_EXCLUDED if db.value(sql) else EVERYTHING


def find(db: Database, name: str) -> Round | None:
    """Return the round of this name, or None if there is none."""
    row = db.row(f"SELECT {_COLUMNS} FROM rounds WHERE name = ?", (name,))
    return None if row is None else _from_row(row)


def get(db: Database, name: str) -> Round:
    """Return the round of this name, or raise an error that suggests a similar name."""
    found = find(db, name)
    if found is None:
        names = [known.name for known in list_rounds(db)]
        advice = did_you_mean(name, names) or " `atlabel status` lists the rounds."
        raise NotFoundError(f'There is no round called "{name}".{advice}')
    return found


def list_rounds(db: Database) -> list[Round]:
    """List all rounds, oldest first."""
    return list(map(_from_row, db.rows(f"SELECT {_COLUMNS} FROM rounds ORDER BY created_at, name")))


def add(db: Database, new: Round, *, whole: bool = True) -> None:
    """Store a new round, when a `StagedWrite` finishes. A bundle's censored copy is not `whole`."""
    placeholders = ", ".join("?" * len(new))
    db.execute(f"INSERT INTO rounds ({_COLUMNS}, whole) VALUES ({placeholders}, ?)", (*new, whole))


def set_closed(db: Database, name: str, closed: bool) -> None:
    """Close or reopen a round."""
    sql = "UPDATE rounds SET closed = ?2, revision = revision + 1 WHERE name = ?1 AND closed != ?2"
    db.execute(sql, (name, closed))


def members(db: Database, name: str) -> dict[str, bool]:
    """Map everyone who was ever a member of a round to whether they still are."""
    sql = "SELECT annotator, active FROM round_members WHERE round = ? ORDER BY 1"
    return {annotator: bool(active) for annotator, active in db.rows(sql, (name,))}


def set_members(db: Database, name: str, people: Iterable[str], *, active: bool = True) -> None:
    """Add people to a round, or take them off it if `active` is false."""
    db.execute_many(
        "INSERT INTO round_members (round, annotator, active) VALUES (?,?,?) "
        "ON CONFLICT DO UPDATE SET active = excluded.active, revision = revision + 1 "
        "WHERE active != excluded.active",
        ((name, person, active) for person in people),
    )


def add_to_open_round(db: Database, name: str, trajectory_ids: Sequence[str]) -> None:
    """Queue trajectories in a round that anyone may label, which is created if necessary."""
    with db.transaction():
        staged = StagedWrite(db, ROUND, name)
        if trajectory_ids and staged.claim():
            with staged.finishing():
                add(db, Round(name, is_open=True))
        add_items(db, name, map(RoundItem, trajectory_ids))


def add_items(db: Database, name: str, items: Iterable[RoundItem]) -> None:
    """Add items to a round, leaving those that it already has unchanged."""
    db.execute_many(
        f"INSERT OR IGNORE INTO round_items (round, {', '.join(RoundItem._fields)}) "
        "VALUES (?,?,?,?,?,?)",
        ((name, *item) for item in items),
    )


def item(db: Database, name: str, trajectory_id: str) -> RoundItem | None:
    """Return a trajectory's entry in a round, or None if it is not in the round."""
    sql = (
        f"SELECT {', '.join(RoundItem._fields)} FROM round_items WHERE round = ? AND trajectory = ?"
    )
    row = db.row(sql, (name, trajectory_id))
    return None if row is None else RoundItem._make(row)


def gold_items(db: Database, name: str) -> list[str]:
    """List the ids of a round's gold items."""
    sql = "SELECT trajectory FROM round_items WHERE round = ? AND gold"
    return [trajectory_id for (trajectory_id,) in db.rows(sql, (name,))]


def stable_random(*seeds: object) -> int:
    """Return a number that looks random, but is the same on every machine and in every version."""
    return int(content_id(seeds)[:_RANDOM_DIGITS], 16)


def stable_randoms(trajectory_ids: Iterable[str], *seeds: object) -> Iterator[int]:
    """Yield `stable_random(*seeds, id)` for each id."""
    hashes = content_ids_after(seeds, tracked(trajectory_ids, "Shuffling"))
    return (int(digits[:_RANDOM_DIGITS], 16) for digits in hashes)


def shuffled_ids(db: Database, selection: Selection, *seeds: object) -> list[str]:
    """List the ids of the selected trajectories, in a random order that the seeds decide."""
    found = list(ids(db, selection))
    return [id_ for _, id_ in sorted(zip(stable_randoms(found, *seeds), found, strict=True))]


def assign(db: Database, definition: Round, pairs: Iterable[tuple[str, str]]) -> None:
    """Assign each pair of a person and a trajectory id, at a random place in the person's queue."""
    db.execute_many(
        "INSERT INTO assignments (round, annotator, trajectory, place, expires, active) "
        "VALUES (?,?,?,?,0,1) ON CONFLICT DO UPDATE "
        "SET active = 1, expires = 0, revision = revision + 1 WHERE NOT active OR expires",
        (
            (
                definition.name,
                person,
                id_,
                stable_random(definition.seed, definition.name, person, id_),
            )
            for person, id_ in pairs
        ),
    )


def unassign(db: Database, name: str, annotator: str, trajectory_ids: Iterable[str]) -> None:
    """Withdraw a person's assignments to these trajectories."""
    db.execute(
        "UPDATE assignments SET active = 0, revision = revision + 1 WHERE round = ? "
        "AND annotator = ? AND active AND trajectory IN (SELECT value FROM json_each(?))",
        (name, annotator, json.dumps(list(trajectory_ids))),
    )


def has_rated(name: str, annotator: str, trajectory: str) -> str:
    """Build an SQL condition that a person has rated a trajectory in a round.

    The three arguments are SQL expressions. A skip, or a flag without a verdict, is not a rating.
    """
    return (
        f"EXISTS (SELECT 1 FROM current_annotations r WHERE r.trajectory = {trajectory} "
        f"AND r.annotator = {annotator} AND r.kind = 'human' AND r.round = {name} "
        "AND r.status NOT IN ('skipped', 'flag_only'))"
    )


_UNFINISHED = (
    f"round = ?1 AND annotator = ?2 AND active AND NOT {has_rated('?1', '?2', 'm.trajectory')}"
)


def unfinished(db: Database, name: str, annotator: str) -> list[str]:
    """List the items that are assigned to a person and not yet rated, including skipped ones."""
    sql = f"SELECT trajectory FROM assignments m WHERE {_UNFINISHED} ORDER BY trajectory"
    return [trajectory_id for (trajectory_id,) in db.rows(sql, (name, annotator))]


def is_unfinished(db: Database, name: str, annotator: str, trajectory_id: str) -> bool:
    """Say whether `unfinished` would list this item."""
    sql = f"SELECT 1 FROM assignments m WHERE {_UNFINISHED} AND trajectory = ?3"
    return db.row(sql, (name, annotator, trajectory_id)) is not None


def share_size(db: Database, name: str, annotator: str) -> int:
    """Count the items assigned to a person in a complete round, rated or not, but not gold."""
    sql = (
        "SELECT count(*) FROM assignments m JOIN round_items i USING (round, trajectory) "
        "WHERE round = (SELECT name FROM rounds WHERE name = ?) AND annotator = ? AND active "
        "AND NOT gold"
    )
    return int(db.value(sql, (name, annotator)))


def items_lacking_raters(db: Database, name: str) -> list[str]:
    """List the items that are assigned to too few people."""
    sql = f"SELECT trajectory FROM round_items i WHERE round = ? AND NOT gold AND {_LACKING} > 0"
    return [trajectory_id for (trajectory_id,) in db.rows(sql, (name,))]


def raters_lacking(db: Database, name: str, trajectory_id: str) -> int:
    """Count the further people to whom an item should be assigned. A gold item needs none."""
    sql = f"SELECT {_LACKING} FROM round_items i WHERE round = ? AND trajectory = ? AND NOT gold"
    return max(0, db.value(sql, (name, trajectory_id)) or 0)


def has_label_on_changed_steps(db: Database, name: str, after_change: int) -> bool:
    """Say whether a round has a proposal or an answer on a trajectory that has changed lately.

    `after_change` is a position in the log of changed trajectories.
    """
    sql = (
        "SELECT 1 FROM changed_trajectories c CROSS JOIN trajectories t ON t.key = c.key "
        "CROSS JOIN round_items i ON i.round = ? AND i.trajectory = t.id "
        "WHERE c.seq > ? AND (proposal != '' OR answer != '')"
    )
    return db.row(sql, (name, after_change)) is not None


def blind_round_of(db: Database, annotator: str, trajectory_id: str) -> str | None:
    """Return the newest unclosed blind round in which this item is assigned to this person."""
    found: str | None = db.value(
        "SELECT name FROM rounds r CROSS JOIN assignments m ON m.round = r.name "
        "AND m.trajectory = ? AND m.annotator = ? AND m.active WHERE kind = 'blind' "
        "AND NOT closed ORDER BY created_at DESC LIMIT 1",
        (trajectory_id, annotator),
    )
    return found


def raters_of_item(db: Database, name: str, trajectory_id: str) -> set[str]:
    """Return the people who are assigned to an item in a round, or have rated it there."""
    rows = db.rows(
        "SELECT annotator FROM assignments WHERE round = ?1 AND trajectory = ?2 AND active UNION "
        "SELECT annotator FROM current_annotations WHERE trajectory = ?2 AND kind = 'human' "
        "AND round = ?1",
        (name, trajectory_id),
    )
    return {annotator for (annotator,) in rows}


def queue_order_for(name: str, annotator: str) -> QueueOrder:
    """Return a person's queue in a round. An item that is excluded before it is rated drops out."""
    assigned = Selection("m.round = ? AND m.annotator = ? AND m.active = 1", (name, annotator))
    return QueueOrder(
        assigned & (NOT_EXCLUDED | touched_by(annotator, name)),
        "assignments m CROSS JOIN trajectories t ON t.id = m.trajectory",
        "m.place",
    )


def ever_assigned_to(annotator: str) -> Selection:
    """Select the trajectories that a person holds or has held, in any round."""
    sql = (
        "EXISTS (SELECT 1 FROM rounds r CROSS JOIN assignments m ON m.round = r.name "
        "AND m.annotator = ? AND m.trajectory = t.id)"
    )
    return Selection(sql, (annotator,))


def shown_a_label(annotator: str) -> Selection:
    """Select the trajectories on which a person has been shown a label, or is going to be."""
    return from_ids(
        "SELECT m.trajectory FROM rounds r CROSS JOIN assignments m ON m.round = r.name "
        "AND m.annotator = ? AND m.active = 1 WHERE r.kind != 'blind' AND NOT r.closed "
        "UNION ALL SELECT trajectory FROM current_annotations "
        "WHERE annotator = ? AND kind = 'human' AND purpose != 'rating'",
        (annotator, annotator),
    )


def awaiting_blind_rating(annotator: str) -> Selection:
    """Select the trajectories that a person has yet to rate in a blind round that is not closed."""
    return from_ids(
        "SELECT m.trajectory FROM rounds b CROSS JOIN assignments m ON m.round = b.name "
        "AND m.annotator = ? AND m.active = 1 WHERE b.kind = 'blind' AND NOT b.closed "
        f"AND NOT {has_rated('m.round', 'm.annotator', 'm.trajectory')}",
        (annotator,),
    )


def ids(db: Database, selection: Selection) -> Iterator[str]:
    """Yield the ids of the selected trajectories, in no particular order."""
    sql = f"SELECT t.id FROM trajectories t WHERE {selection.sql}"
    return (trajectory_id for (trajectory_id,) in db.rows(sql, selection.parameters))


def _from_row(row: tuple[Any, ...]) -> Round:
    found = Round._make(row)
    return found._replace(is_open=bool(found.is_open), closed=bool(found.closed))
