"""Stores one invitation for each person, with the hash by which it is recognised.

The table is neither merged nor bundled, so a file from elsewhere can never let anybody in.
"""

from atlabel.model.invitation import Invitation
from atlabel.model.text.annotator_names import name_key
from atlabel.store.database import Database

_COLUMNS = "name, role, created_at, expires_at, revoked_at"


def put(db: Database, invitation: Invitation, token_hash: str) -> None:
    """Save an invitation, in place of any earlier one for the same person."""
    db.execute(
        f"REPLACE INTO invitations (person, token_hash, {_COLUMNS}) VALUES (?,?,?,?,?,?,?)",
        (name_key(invitation.name), token_hash, *invitation),
    )


def for_person(db: Database, name: str) -> Invitation | None:
    """Return a person's invitation, whatever its state."""
    row = db.row(f"SELECT {_COLUMNS} FROM invitations WHERE person = ?", (name_key(name),))
    return Invitation(*row) if row else None


def with_hash(db: Database, token_hash: str) -> Invitation | None:
    """Return the invitation that has this hash, whatever its state."""
    row = db.row(f"SELECT {_COLUMNS} FROM invitations WHERE token_hash = ?", (token_hash,))
    return Invitation(*row) if row else None


def list_all(db: Database) -> list[Invitation]:
    """Return every invitation, in the order of the names."""
    rows = db.rows(f"SELECT {_COLUMNS} FROM invitations ORDER BY person")
    return [Invitation(*row) for row in rows]


def revoke(db: Database, name: str, now: str) -> None:
    """Mark a person's invitation as revoked, unless it already is."""
    db.execute(
        "UPDATE invitations SET revoked_at = ? WHERE person = ? AND revoked_at IS NULL",
        (now, name_key(name)),
    )
