"""Stores small JSON values by name: the project's settings and each person's preferences."""

import json
from typing import Any

from atlabel.store.database import Database

UNFINISHED_TAXONOMY_UPDATE = "unfinished taxonomy update"
"""This setting is named here so that opening a project can look for it without pydantic."""


def get(db: Database, name: str) -> Any:
    """Return a project setting, or None if it has not been set."""
    return json.loads(db.value("SELECT value FROM settings WHERE name = ?", (name,)) or "null")


def put(db: Database, name: str, value: object) -> None:
    """Set a project setting."""
    db.execute("REPLACE INTO settings VALUES (?,?)", (name, json.dumps(value)))


def drop(db: Database, name: str) -> None:
    """Forget a project setting."""
    db.execute("DELETE FROM settings WHERE name = ?", (name,))


def preference(db: Database, annotator: str, name: str) -> Any:
    """Return one of a person's preferences, or None if it has not been set."""
    sql = "SELECT value FROM preferences WHERE annotator = ? AND name = ?"
    return json.loads(db.value(sql, (annotator, name)) or "null")


def drop_preference(db: Database, annotator: str, name: str) -> None:
    """Forget one of a person's preferences."""
    db.execute("DELETE FROM preferences WHERE annotator = ? AND name = ?", (annotator, name))


def put_preference(db: Database, annotator: str, name: str, value: object) -> None:
    """Set one of a person's preferences."""
    db.execute("REPLACE INTO preferences VALUES (?,?,?)", (annotator, name, json.dumps(value)))
