"""Compiles the query term `similar:`.

The store does not know what makes trajectories alike. Whoever opens the project hands it a
function that finds the nearest, as `Database.find_similar`.
"""

import re
from collections.abc import Sequence

from atlabel.model.errors import AtlabelError
from atlabel.model.summary import Neighbour, SimilarSearch
from atlabel.query.tree import And, Node, Term
from atlabel.store.corpus import summaries
from atlabel.store.database import Database

_VALUE = re.compile(r"(.+?)(?:@([0-9]{1,9}))?(?:~([0-9]{1,9}))?", re.DOTALL)
_FIELDS = ("similar", "similar.embeddings")


def search_of(db: Database, term: Term) -> SimilarSearch:
    """Read a term, and check that the project has the trajectory and the step that it names."""
    if term.field not in _FIELDS:
        raise term.bad_field("There is no such field. Choose from: similar, similar.embeddings.")
    parts = _VALUE.fullmatch(term.text)
    if parts is None or term.form == "pattern" or term.is_wildcard:
        raise term.bad_value("Name a trajectory, as in similar:ID, or a step: similar:ID@4.")
    step, count = (None if number is None else int(number) for number in parts.groups()[1:])
    try:
        trajectory = summaries.resolve(db, parts[1])
    except AtlabelError as error:
        raise term.bad_value(str(error)) from error
    steps = summaries.get(db, trajectory).steps
    if step is not None and step >= steps:
        has = f"Its steps are 0 to {steps - 1}" if steps else "It has no steps"
        raise term.bad_value(f"This trajectory has no step {step}. {has}.")
    if count == 0:
        raise term.bad_value("The number after ~ says how many to find, so it must be at least 1.")
    return SimilarSearch(trajectory, step, count, term.field != "similar")


def neighbours(db: Database, term: Term) -> Sequence[Neighbour]:
    """Return the trajectories that a term matches, nearest first."""
    search = search_of(db, term)
    if db.find_similar is None:
        raise term.bad_field("similar: cannot be used here. Tag its matches, and use the tag.")
    return db.find_similar(db, search)


def ranking(db: Database, node: Node) -> Sequence[Neighbour]:
    """Return the neighbours of the first `similar:` term that every match of a query must match.

    A query with no such term has none, and its matches keep their usual order.
    """
    if isinstance(node, Term):
        return neighbours(db, node) if node.stem == "similar" else ()
    rankings = (ranking(db, part) for part in node.parts) if isinstance(node, And) else ()
    return next(filter(None, rankings), ())
