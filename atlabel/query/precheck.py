"""Tells quickly which of many queries cannot match a trajectory, so that they need not be run.

All their regular expressions are tried together, in one pass over the trajectory's whole text.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from atlabel.model.trajectory import Trajectory
from atlabel.query.fields import field_of
from atlabel.query.patterns import encoded, set_matcher, value_test
from atlabel.query.searchable_text import role_of
from atlabel.query.tree import And, InOrder, Node, Not, Term, terms

# These can match at the edge of a passage, and yet not at the edge of a line of the whole text.
_ANCHORED_TO_A_PASSAGE = re.compile(r"\\[Az]|\(\?\w*-")


class Clues(NamedTuple):
    """What one trajectory holds of the things that the queries look for."""

    patterns: frozenset[int] | None
    """The numbers of the expressions that match somewhere, or None if that is not known."""
    tools: frozenset[int]
    """The numbers of the `tool:` terms that match a call."""
    roles: frozenset[str]


class Precheck:
    """Looks for the regular expressions, tool names and roles that some queries ask for."""

    def __init__(self, queries: Iterable[Node]) -> None:
        every = list(dict.fromkeys(term for query in queries for term in terms(query)))
        self._patterns = [term for term in every if _is_searched_as_a_whole(term)]
        self._tools = [term for term in every if term.field == "tool"]
        self._match_patterns = set_matcher([term.text for term in self._patterns])
        self._terms_for_tool = lru_cache(4096)(self._match_tool)

    def clues(self, trajectory: Trajectory, text: str) -> Clues:
        """Look through a trajectory. `text` is what `whole_text` gives for it."""
        steps = trajectory.steps
        tools = [n for s in steps for call in s.tool_calls for n in self._terms_for_tool(call.name)]
        patterns = self._match_patterns(encoded(text))
        return Clues(patterns, frozenset(tools), frozenset(map(role_of, steps)))

    def may_match(self, node: Node, clues: Clues) -> bool:
        """Return False if a query, or a part of one, is sure not to match."""
        if isinstance(node, Not):
            return not (isinstance(node.part, Term) and self._is_present(node.part, clues))
        return self._may_occur(node, clues)

    def _may_occur(self, node: Node, clues: Clues) -> bool:
        # Within a sequence, `NOT` is about one step, so what other steps hold says nothing.
        if isinstance(node, Not):
            return True
        if isinstance(node, Term):
            if node in self._patterns and clues.patterns is not None:
                return self._patterns.index(node) in clues.patterns
            return self._is_present(node, clues) is not False
        if isinstance(node, InOrder | And):
            parts = node.stages if isinstance(node, InOrder) else node.parts
            return all(self._may_occur(part, clues) for part in parts)
        return any(self._may_occur(part, clues) for part in node.parts)

    def _is_present(self, term: Term, clues: Clues) -> bool | None:
        """Say whether a term about a role or a tool matches. For any other term, return None."""
        if term.field == "role":
            return term.text in clues.roles
        if term.field == "tool":
            return self._tools.index(term) in clues.tools
        return None

    def _match_tool(self, name: str) -> list[int]:
        return [number for number, term in enumerate(self._tools) if value_test(term)(name)]


def _is_searched_as_a_whole(term: Term) -> bool:
    is_pattern = term.form == "pattern" and field_of(term).source == "text"
    return is_pattern and not _ANCHORED_TO_A_PASSAGE.search(term.text)
