"""Format 2: stores who may use the project from a browser."""

from sqlite_utils import Database


def apply(db: Database) -> None:
    # `person` is the name in a form in which case and accent encoding do not count.
    db.create_table(
        "invitations",
        {
            "person": str,
            "token_hash": str,
            "name": str,
            "role": str,
            "created_at": str,
            "expires_at": str,
            "revoked_at": str,
        },
        pk="person",
        not_null=["token_hash", "name", "role", "created_at"],
    ).create_index(["token_hash"], unique=True)
