"""Format 2: remembers what `filter` has examined, so that a later run does only the rest."""

from sqlite_utils import Database


def apply(db: Database) -> None:
    db.create_table("changed_trajectories", {"seq": int, "key": int}, pk="seq")
    db.execute(
        "CREATE TRIGGER trajectories_log_change AFTER UPDATE ON trajectories "
        "BEGIN INSERT INTO changed_trajectories (key) VALUES (new.key); END"
    )
    db.create_table(
        "examinations",
        {"name": str, "version": str, "last_change": int, "last_annotation": int},
        pk="name",
    )
    # In these two tables, a row covers a block of consecutive keys.
    db.execute(
        "CREATE TABLE examined (name TEXT, block INTEGER, bits BLOB NOT NULL, "
        "PRIMARY KEY (name, block)) WITHOUT ROWID"
    )
    db.create_table("signatures", {"block": int, "body": bytes}, pk="block")
