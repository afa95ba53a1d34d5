"""Finds the trajectories that the rows of a rating file name."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from atlabel.formats.ratings.exported_cells import unguarded
from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.model.summary import Summary
from atlabel.model.text.annotator_names import composed
from atlabel.store.corpus import summaries
from atlabel.store.database import Database

_SHORTEST_ID_PREFIX = 6
_SHORTEST_NUMERIC_PREFIX = 8

Item = tuple[str, ...]
"""The cells of a row that name its trajectory."""


class ItemLookup:
    """Finds the trajectories of a batch of rows. Those named by source id take one query in all."""

    def __init__(self, db: Database, items: Iterable[Item], dataset: str | None) -> None:
        self._db = db
        self._dataset = dataset
        self._by_source_id: dict[str, list[Summary]] = {}
        self._look_up({spelling for item in set(items) for spelling in _spellings(_name(item))})

    def find(self, item: Item) -> Summary:
        """Return the trajectory that a row's item cells name.

        Source ids are tried first, because "12" in a table means that and not the start of a hash.
        """
        name = _name(item)
        if not name:
            raise AtlabelError("this row names no trajectory.")
        for spelling in _spellings(name):
            if spelling not in self._by_source_id:
                self._look_up({spelling})
            found = self._by_source_id[spelling]
            if len(found) > 1:
                raise AtlabelError(
                    f'"{name}" is the source id of several trajectories. Say which with `dataset`.'
                )
            if found:
                return found[0]
        if len(name) >= (_SHORTEST_NUMERIC_PREFIX if name.isdigit() else _SHORTEST_ID_PREFIX):
            with suppress(AtlabelError):
                return summaries.get(self._db, summaries.resolve(self._db, name))
        advice = did_you_mean(name, summaries.source_ids_near(self._db, name))
        raise AtlabelError(f'no trajectory has the id "{name}".{advice}')

    def _look_up(self, source_ids: set[str]) -> None:
        self._by_source_id |= summaries.with_source_ids(self._db, source_ids, self._dataset)


def _name(item: Item) -> str:
    return unguarded("/".join(filter(None, item))).removeprefix("'")


def _spellings(name: str) -> Iterable[str]:
    """Return a name as it is written, and as it may have been before a spreadsheet changed it."""
    decomposed = unicodedata.normalize("NFD", name)
    return dict.fromkeys((name, name.removesuffix(".0"), composed(name), decomposed))
