"""Stores the rulings of the codebook."""

from atlabel.model.ruling import Ruling
from atlabel.store.database import Database

_COLUMNS = ", ".join(Ruling._fields)


def add(db: Database, ruling: Ruling) -> None:
    """Store a ruling, unless the project has it already."""
    sql = f"INSERT OR IGNORE INTO rulings ({_COLUMNS}, retired) VALUES (?,?,?,?,?,?,?,?,0)"
    db.execute(sql, ruling)


def active(db: Database) -> list[Ruling]:
    """Return the rulings that are not retired, oldest first."""
    sql = f"SELECT {_COLUMNS} FROM rulings WHERE NOT retired ORDER BY created_at, id"
    return [Ruling(*row) for row in db.rows(sql)]


def retire(db: Database, ruling_id: str) -> None:
    """Stop showing a ruling. Its row stays, so that a merge does not bring it back."""
    db.execute("UPDATE rulings SET retired = 1, revision = revision + 1 WHERE id = ?", (ruling_id,))
