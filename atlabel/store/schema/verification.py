"""Format 2: the samples on which people check a model's answers, and who answers for which item.

These rows merge as those of rounds do, by `whole` and `revision`.
"""

from sqlite_utils import Database


def apply(db: Database) -> None:
    # `candidates` lists the ids of each stratum in the order in which they are drawn. It is large,
    # so it comes last and is not read with the other columns.
    db.execute(
        "CREATE TABLE verifications (id TEXT PRIMARY KEY, question TEXT NOT NULL, "
        "version TEXT NOT NULL, model TEXT NOT NULL, annotator TEXT NOT NULL, "
        "whole INTEGER NOT NULL, revision INTEGER NOT NULL, design TEXT NOT NULL, "
        "candidates TEXT NOT NULL)"
    )
    db.execute(
        "CREATE TABLE verification_items (verification TEXT, trajectory TEXT, "
        "annotator TEXT NOT NULL, place INTEGER NOT NULL, stratum INTEGER NOT NULL, "
        "answered_before INTEGER NOT NULL, whole INTEGER NOT NULL DEFAULT 1, "
        "revision INTEGER NOT NULL DEFAULT 1, PRIMARY KEY (verification, trajectory)) WITHOUT ROWID"
    )
    db.table("verification_items").create_index(["verification", "annotator", "place"])
