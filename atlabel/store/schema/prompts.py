"""Format 2: the versions of judges' prompts, and the examples of questions.

These rows merge as those of rounds do, by `whole` and `revision`.
"""

from sqlite_utils import Database


def apply(db: Database) -> None:
    # `owner` is "judge" or "question". A judge's latest version has the highest `revision`.
    db.execute(
        "CREATE TABLE prompts (owner TEXT, name TEXT, id TEXT, body TEXT NOT NULL, "
        "whole INTEGER NOT NULL DEFAULT 1, revision INTEGER NOT NULL, PRIMARY KEY (owner, name, id))"
    )
