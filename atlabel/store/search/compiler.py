"""Compiles a query to a selection of trajectories.

Indexes answer most terms. The others, such as regular expressions and `THEN`, are answered by
loading each trajectory that the rest of the query leaves and matching it in memory.
"""

from __future__ import annotations

from functools import reduce
from operator import and_
from typing import TYPE_CHECKING

from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.model.progress import tracked
from atlabel.query import exclusion
from atlabel.query.fields import field_of
from atlabel.query.parser import parse
from atlabel.query.tree import And, InOrder, Node, Not, Term, terms
from atlabel.store.corpus import summaries
from atlabel.store.database import Database
from atlabel.store.search import label_terms, trajectory_terms, views
from atlabel.store.selection import EVERYTHING, Selection, any_of, with_keys

if TYPE_CHECKING:
    from collections.abc import Sequence

    from atlabel.model.summary import Neighbour
    from atlabel.query.searchable_text import SearchableTrajectory


def parse_with_views(db: Database, query: str) -> Node:
    """Parse a query, replacing each `view:` term with the project's saved query of that name."""

    def view_query(term: Term) -> str:
        known = views.list_views(db)
        if term.text not in known:
            raise term.bad_value(f"No view has this name.{did_you_mean(term.text, known)}")
        return known[term.text]

    return parse(query, view_query)


def select(db: Database, query: str, annotator: str) -> Selection:
    """Compile a query. `annotator` is the person whom `is:mine` and `is:skipped` refer to."""
    return Compiler(db, annotator).selection(parse_with_views(db, query))


def ranking(db: Database, query: str | None) -> Sequence[Neighbour]:
    """Return the order that a `similar:` term gives to a query's matches, or nothing without one."""
    if not query or not query.strip():
        return ()
    node = parse_with_views(db, query)
    if all(term.stem != "similar" for term in terms(node)):
        return ()
    from atlabel.store.search import similar_terms

    return similar_terms.ranking(db, node)


def asks_for_excluded(db: Database, query: str | None) -> bool:
    """Return whether a query, or a saved view that it uses, asks for excluded trajectories."""
    if not query or not query.strip():
        return False
    return exclusion.asks_for_excluded(parse_with_views(db, query))


class Compiler:
    """Turns the nodes of a parsed query into selections."""

    def __init__(self, db: Database, annotator: str, scope: Selection = EVERYTHING) -> None:
        """`scope` must include every trajectory that `outside` will be asked about."""
        self._db = db
        self._annotator = annotator
        self._scope = scope
        self._answers: dict[Node, set[str]] = {}

    def selection(
        self, node: Node, within: Selection = EVERYTHING, narrowing: tuple[Term, ...] = ()
    ) -> Selection:
        """Compile a node to a selection that is correct for the trajectories in `within`.

        `narrowing` holds the neighbouring terms, such as `annotator:ana`, that say whose labels the
        node's label terms refer to.
        """
        if isinstance(node, Not):
            return ~self.selection(node.part, within, narrowing)
        if isinstance(node, And):
            narrowing_here = tuple(
                p for p in node.parts if isinstance(p, Term) and label_terms.narrows(p)
            )
            found = EVERYTHING
            # Indexed parts go first, so that fewer trajectories have to be loaded for the others.
            for part in sorted(node.parts, key=lambda p: not all(map(_is_indexed, terms(p)))):
                found &= self.selection(part, within & found, narrowing + narrowing_here)
            return found
        if isinstance(node, InOrder) or (isinstance(node, Term) and not _is_indexed(node)):
            return self._match_in_memory(node, within & self._candidates(node))
        if not isinstance(node, Term):
            words = [
                p for p in node.parts if isinstance(p, Term) and trajectory_terms.is_word_search(p)
            ]
            options = [self.selection(p, within, narrowing) for p in node.parts if p not in words]
            if words:
                options.append(trajectory_terms.any_words(words))
            return any_of(options)
        if node.stem == "similar":
            from atlabel.store.search import similar_terms

            return with_keys(found.key for found in similar_terms.neighbours(self._db, node))
        if field_of(node).source == "project":
            return label_terms.selection(self._db, node, narrowing, self._annotator)
        return trajectory_terms.selection(self._db, node)

    def _candidates(self, node: Node) -> Selection:
        """Return a selection that indexes can answer and that includes every match of the node."""
        if isinstance(node, InOrder | And):
            parts = node.stages if isinstance(node, InOrder) else node.parts
            return reduce(and_, map(self._candidates, parts))
        if isinstance(node, Not):
            return EVERYTHING
        if not isinstance(node, Term):
            return any_of([self._candidates(part) for part in node.parts])
        if field_of(node).source == "project":
            return EVERYTHING
        return trajectory_terms.superset(self._db, node)

    def _match_in_memory(self, node: Node, among: Selection) -> Selection:
        from atlabel.query.matching import matcher
        from atlabel.query.searchable_text import SearchableTrajectory
        from atlabel.store.corpus import trajectories

        matches = matcher(node, self.outside)
        sql = f"SELECT t.key, t.id FROM trajectories t WHERE {among.sql}"
        rows = self._db.rows(sql, among.parameters)
        return with_keys(
            key
            for key, id_ in tracked(rows, "Searching", lambda: summaries.count(self._db, among))
            if matches(SearchableTrajectory(trajectories.load(self._db, id_))) is not None
        )

    def outside(self, node: Node, searchable: SearchableTrajectory) -> bool:
        """Return whether a trajectory matches a node that asks about labels or other project data."""
        if node not in self._answers:
            wanted = self._scope & self.selection(node)
            rows = self._db.rows(
                f"SELECT t.id FROM trajectories t WHERE {wanted.sql}", wanted.parameters
            )
            self._answers[node] = {id_ for (id_,) in rows}
        return searchable.trajectory.id in self._answers[node]


def _is_indexed(term: Term) -> bool:
    return field_of(term).source == "project" or trajectory_terms.is_indexed(term)


def save_view(db: Database, name: str, query: str) -> None:
    """Save a query under a name, after checking that it is valid in this project."""
    if not name.strip() or not query.strip():
        raise AtlabelError("A view needs a name and a query.")
    with db.transaction():
        views.put(db, name.strip(), query)
        # Parsed once it is in place, which also refuses a view that refers to itself.
        for term in terms(parse_with_views(db, query)):
            if term.stem == "similar":
                from atlabel.store.search import similar_terms

                similar_terms.search_of(db, term)
            elif field_of(term).source == "project":
                label_terms.selection(db, term, (), "")
