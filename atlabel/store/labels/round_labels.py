"""Rewrites the labels that rounds keep as proposals and as gold answers."""

from collections.abc import Callable, Sequence
from functools import partial

from atlabel.model.annotation import Annotation
from atlabel.model.progress import tracked
from atlabel.store.database import Database
from atlabel.store.short_writes import write_in_slices

Change = Callable[[Annotation], Annotation]


def rewrite(db: Database, change: Change) -> None:
    """Pass every proposal and answer through `change`, and store those that differ.

    It writes in short transactions. If it is stopped and run again, `change` gets its own results.
    """
    for column in ("proposal", "answer"):
        items = list(db.rows(f"SELECT round, trajectory FROM round_items WHERE {column} != ''"))
        write_in_slices(
            db,
            tracked(items, "Updating rounds", len(items)),
            partial(_rewrite_items, db, column, change),
        )


def _rewrite_items(
    db: Database, column: str, change: Change, items: Sequence[tuple[str, str]]
) -> None:
    is_item = "round = ? AND trajectory = ?"
    for item in items:
        if stored := db.value(f"SELECT {column} FROM round_items WHERE {is_item}", item):
            label = Annotation.model_validate_json(stored)
            if (new := change(label)) != label:
                db.execute(
                    f"UPDATE round_items SET {column} = ?, revision = revision + 1 WHERE {is_item}",
                    (new.model_dump_json(exclude_defaults=True), *item),
                )
