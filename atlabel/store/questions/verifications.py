"""Stores the samples on which people check a model's answers, and each person's part in them."""

import json
from collections.abc import Iterable, Sequence

from atlabel.model.verification import SampleDesign, SampleItem, Verification, WaitingTask
from atlabel.store.corpus import summaries
from atlabel.store.database import Database
from atlabel.store.questions import versions
from atlabel.store.selection import Selection, from_ids
from atlabel.store.teams import queue_order
from atlabel.store.teams.queue_order import QueueOrder

_ITEM_COLUMNS = ", ".join(SampleItem._fields)


def latest(db: Database, question: str) -> Verification | None:
    """Return the sample that was last drawn for a question, or None if there is none."""
    row = db.row(
        f"SELECT {', '.join(Verification._fields)} FROM verifications WHERE question = ? "
        "ORDER BY revision DESC, id DESC LIMIT 1",
        (question,),
    )
    return None if row is None else Verification(*row)


def in_use(db: Database) -> list[Verification]:
    """Return each question's latest sample, unless the question has been reworded since."""
    names = db.rows("SELECT DISTINCT question FROM verifications ORDER BY 1")
    found = []
    for (name,) in list(names):
        sample, asked = latest(db, name), versions.find(db, name)
        if sample and asked and asked.question.version == sample.version:
            found.append(sample)
    return found


def add(
    db: Database, sample: Verification, design: SampleDesign, order: Sequence[Sequence[str]]
) -> None:
    """Store a sample as its question's latest. `order` lists the candidates of each stratum."""
    db.execute(
        "INSERT INTO verifications VALUES (?1, ?2, ?3, ?4, ?5, 1, "
        "(SELECT coalesce(max(revision), 0) + 1 FROM verifications WHERE question = ?2), ?6, ?7) "
        "ON CONFLICT DO UPDATE SET revision = excluded.revision",
        (*sample, design.model_dump_json(), json.dumps(order)),
    )


def design_of(db: Database, sample: Verification) -> SampleDesign | None:
    """Return what a sample was drawn from. A bundle does not hold that."""
    text = db.value("SELECT design FROM verifications WHERE id = ?", (sample.id,))
    return SampleDesign.model_validate_json(text) if text else None


def candidates(db: Database, sample: Verification) -> list[list[str]]:
    """Return the ids of each stratum, in the order in which they are drawn."""
    text = db.value("SELECT candidates FROM verifications WHERE id = ?", (sample.id,))
    return list(json.loads(text))


def items(db: Database, sample: Verification) -> list[SampleItem]:
    """Return the items that have been drawn, in the order of their places."""
    sql = f"SELECT {_ITEM_COLUMNS} FROM verification_items WHERE verification = ? ORDER BY place"
    return [SampleItem(*row) for row in db.rows(sql, (sample.id,))]


def put_items(db: Database, sample: Verification, changed: Iterable[SampleItem]) -> None:
    """Add items, or give those that are there to another person."""
    db.execute_many(
        f"INSERT INTO verification_items (verification, {_ITEM_COLUMNS}) VALUES (?,?,?,?,?,?) "
        "ON CONFLICT DO UPDATE SET annotator = excluded.annotator, place = excluded.place, "
        "revision = revision + 1",
        [(sample.id, *item) for item in changed],
    )


def members(sample: Verification) -> Selection:
    """Select the trajectories that have been drawn."""
    sql = "SELECT trajectory FROM verification_items WHERE verification = ?"
    return from_ids(sql, (sample.id,))


def families_of_members(db: Database, sample: Verification) -> dict[str, str]:
    """Map the id of each trajectory that has been drawn to its family."""
    return {row.id: row.family for row in summaries.list_summaries(db, members(sample))}


def queue_of(sample: Verification, annotator: str) -> QueueOrder:
    """Return one person's items, in the order in which they are shown."""
    return QueueOrder(
        Selection("v.verification = ? AND v.annotator = ?", (sample.id, annotator)),
        "verification_items v CROSS JOIN trajectories t ON t.id = v.trajectory",
        "v.place",
    )


def answered_by(sample: Verification, annotator: str) -> Selection:
    """Select the trajectories for which a person has answered, even if they could not tell."""
    return Selection(
        "EXISTS (SELECT 1 FROM answer_slots s WHERE s.question = ? AND s.kind = 'human' "
        "AND s.version = ? AND s.annotator = ? AND s.key = t.key AND s.status != 'withdrawn')",
        (sample.question, sample.version, annotator),
    )


def waiting_ids(db: Database, sample: Verification) -> set[str]:
    """Return the ids of the items that the person who was given them has not answered for."""
    rows = db.rows(
        "SELECT t.id FROM verification_items i CROSS JOIN trajectories t ON t.id = i.trajectory "
        "WHERE i.verification = ? AND NOT EXISTS (SELECT 1 FROM answer_slots s "
        "WHERE s.question = ? AND s.kind = 'human' AND s.version = ? AND s.annotator = i.annotator "
        "AND s.key = t.key AND s.status != 'withdrawn')",
        (sample.id, sample.question, sample.version),
    )
    return {id_ for (id_,) in rows}


def task_in(db: Database, sample: Verification, annotator: str) -> WaitingTask:
    """Count a person's items in a sample, and those that they have still to answer for."""
    queue = queue_of(sample, annotator)
    left = queue_order.size(db, queue.within(~answered_by(sample, annotator)))
    return WaitingTask(sample.question, queue_order.size(db, queue), left, sample.annotator)


def tasks_of(db: Database, annotator: str) -> list[WaitingTask]:
    """Return a person's part in each sample that is in use, finished or not."""
    tasks = (task_in(db, sample, annotator) for sample in in_use(db))
    return [task for task in tasks if task.total]


def share_of(sample: Verification, annotator: str) -> Selection:
    """Select a person's items in a sample."""
    return from_ids(
        "SELECT trajectory FROM verification_items WHERE verification = ? AND annotator = ?",
        (sample.id, annotator),
    )


def shares_of(db: Database, annotator: str) -> list[Selection]:
    """Select a person's items in each sample that is in use, if they have any there."""
    samples = (sample for sample in in_use(db) if task_in(db, sample, annotator).total)
    return [share_of(sample, annotator) for sample in samples]


def copy_share(bundle: Database, source: Database, sample: Verification, annotator: str) -> int:
    """Copy a person's items that a bundle has the trajectories of, and count them.

    The strata tell the model's answers, so they are left out, and so is the design.
    """
    own = [item for item in items(source, sample) if item.annotator == annotator]
    present = summaries.keys_of(bundle, [item.trajectory for item in own])
    rows = [(sample.id, i.trajectory, annotator, i.place) for i in own if i.trajectory in present]
    if rows:
        sql = "INSERT INTO verifications VALUES (?,?,?,?,?,0,0,'','')"
        bundle.execute(sql, sample._replace(model=""))
        bundle.execute_many("INSERT INTO verification_items VALUES (?,?,?,?,-1,0,0,1)", rows)
    return len(rows)
