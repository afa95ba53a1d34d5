"""Stores the project's instructions for raters."""

from atlabel.store import settings
from atlabel.store.database import Database

_SETTING = "instructions"


def get(db: Database) -> str:
    """Return the instructions, which are empty if there are none."""
    return str(settings.get(db, _SETTING) or "")


def put(db: Database, text: str) -> None:
    """Replace the instructions."""
    settings.put(db, _SETTING, text)


def copy_if_unset(db: Database, source: Database) -> None:
    """Take another file's instructions, unless this one has or has had instructions of its own."""
    if settings.get(db, _SETTING) is None and (text := get(source)):
        put(db, text)
