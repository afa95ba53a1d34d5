"""Writes a large round or sample in many transactions, so that it appears whole or not at all.

Its parts are written first. Nobody reads those until the row that names it is written, which comes
last. Meanwhile a setting records which job is writing under that name. A later job takes the name
over and deletes the parts that it finds, whether the earlier one was killed or is still running.
"""

import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple, TypeVar

from atlabel.model.errors import AtlabelError
from atlabel.model.progress import tracked
from atlabel.store import settings
from atlabel.store.database import Database
from atlabel.store.selection import Selection
from atlabel.store.short_writes import delete_some, write_in_slices

T = TypeVar("T")


class StagedKind(NamedTuple):
    """The tables in which one kind of thing is stored."""

    noun: str
    """What it is called, which is also the column that names it in the tables of its parts."""
    table: str
    parts: Mapping[str, str]
    """For each table of its parts, the columns of the primary key."""


ROUND = StagedKind(
    "round",
    "rounds",
    {"assignments": "round, trajectory, annotator", "round_items": "round, trajectory"},
)
SAMPLE = StagedKind("sample", "samples", {"sampled": "sample, key"})


class StagedWrite:
    """One job's writing of one round or sample: `claim`, then `write`, and then `finishing`."""

    def __init__(self, db: Database, kind: StagedKind, name: str) -> None:
        self._db = db
        self._kind = kind
        self._name = name
        self._setting = f"unfinished {kind.noun} {name}"
        self._token = uuid.uuid4().hex

    def claim(self) -> bool:
        """Take the name and clear it of leftovers, or return false if a finished one has it."""
        db = self._db
        with db.transaction():
            if db.row(f"SELECT 1 FROM {self._kind.table} WHERE name = ?", (self._name,)):
                return False
            settings.put(db, self._setting, self._token)
        for table in self._kind.parts:
            sql = f"SELECT count(*) FROM {table} WHERE {self._kind.noun} = ?"
            count = db.value(sql, (self._name,))
            leftovers = tracked(range(count), f"Clearing an unfinished {self._kind.noun}", count)
            self.write(leftovers, partial(self._delete, table))
        return True

    def write(self, items: Iterable[T], store: Callable[[Sequence[T]], int | None]) -> int:
        """Store some parts, as `write_in_slices` does."""

        def store_if_ours(some: Sequence[T]) -> int | None:
            self._confirm()
            return store(some)

        return write_in_slices(self._db, items, store_if_ours)

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """Open the last transaction, in which the caller writes the row that makes it visible."""
        with self._db.transaction():
            self._confirm()
            settings.drop(self._db, self._setting)
            yield

    def _delete(self, table: str, leftovers: Sequence[int]) -> int:
        named = Selection(f"{self._kind.noun} = ?", (self._name,))
        return delete_some(self._db, table, self._kind.parts[table], len(leftovers), named)

    def _confirm(self) -> None:
        if settings.get(self._db, self._setting) != self._token:
            raise AtlabelError(
                f'Another command began to write a {self._kind.noun} "{self._name}" meanwhile, '
                "so this one stopped. Run it again when the other has finished."
            )
