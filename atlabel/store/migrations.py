"""Defines the format versions of a project file, and migrates a file to the current one.

The tables are defined with sqlite-utils, in the modules of `atlabel.store.schema`. A file's version
is SQLite's `user_version`, and not the table that `sqlite_utils.Migrations` keeps, because
released files have no such table and the version must be read without importing sqlite-utils.
"""

import sqlite3
from contextlib import closing
from importlib import import_module
from pathlib import Path

from atlabel.model.progress import advance

APPLICATION_ID = int.from_bytes(b"ATLB")

# Step N turns format N - 1 into format N. It lists modules of `atlabel.store.schema`, each with a
# function `apply(db)` that takes an `sqlite_utils.Database`. A released step never changes.
STEPS: list[list[str]] = [
    ["labelling", "rounds", "curation", "jobs"],
    [
        "separate_runs",
        "readings",
        "examinations",
        "tags",
        "verification",
        "label_patterns",
        "review_states",
        "questions",
        "invitations",
        "prompts",
    ],
]
FORMAT_VERSION = len(STEPS)


def is_current(path: Path) -> bool:
    """Say whether a file is a project that opens without a migration."""
    try:
        with closing(
            sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", uri=True, timeout=1)
        ) as connection:
            return bool(connection.execute("PRAGMA user_version").fetchone()[0] == FORMAT_VERSION)
    except sqlite3.Error:
        return False


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Bring a file of the given version up to date, inside the caller's transaction.

    Version 0 is an empty file.
    """
    from atlabel.store import schema_snapshot
    from atlabel.store.search import word_segments

    statements = schema_snapshot.read(STEPS) if version == 0 else None
    if statements is None:
        apply_steps(connection, version)
    else:
        for statement in statements:
            connection.execute(statement)
    word_segments.set_up(connection)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {len(STEPS)}")


def apply_steps(connection: sqlite3.Connection, version: int) -> None:
    """Apply the schema modules of every step after the given version."""
    import sqlite_utils

    db = sqlite_utils.Database(connection, recursive_triggers=False, execute_plugins=False)
    modules = [module for step in STEPS[version:] for module in step]
    for number, module in enumerate(modules, 1):
        # Most steps are a few long statements, which cannot say how far they are.
        advance(f"Upgrading: step {number} of {len(modules)}, {module.replace('_', ' ')}")
        import_module(f"atlabel.store.schema.{module}").apply(db)
