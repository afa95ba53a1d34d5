"""Finds the trajectories that a `similar:` term stands for, on behalf of the query compiler."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from atlabel.discovery.nearest import find_nearest
from atlabel.store.discovery import sources

if TYPE_CHECKING:
    from atlabel.model.summary import Neighbour, SimilarSearch
    from atlabel.store.database import Database

logger = logging.getLogger(__name__)

_MOST_REMEMBERED = 32
_found: WeakKeyDictionary[Database, dict[object, Sequence[Neighbour]]] = WeakKeyDictionary()


def find_similar(db: Database, search: SimilarSearch) -> Sequence[Neighbour]:
    """Return the nearest trajectories. A list asks several times, so answers are remembered."""
    remembered = _found.setdefault(db, {})
    question = (search, sources.corpus_state(db))
    found = remembered.get(question)
    if found is None:
        logger.info("Looking for what is similar to %s.", search.trajectory)
        if len(remembered) >= _MOST_REMEMBERED:
            remembered.clear()
        found = remembered[question] = find_nearest(db, search)
    return found
