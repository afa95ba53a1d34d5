"""Matches a query against one trajectory in memory, and reports the steps and the evidence."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from atlabel.model.trajectory import Trajectory
from atlabel.model.views.nested_values import Scalar, leaves
from atlabel.query.fields import USAGE_FIELDS, features_of, field_of
from atlabel.query.patterns import compiled, fits, value_test
from atlabel.query.searchable_text import SearchablePassage, SearchableTrajectory, role_of, words_of
from atlabel.query.tree import And, InOrder, Node, Not, Or, Term, children

Outside = Callable[[Node, SearchableTrajectory], bool]
"""A function that answers the parts of a query that ask about the project, such as labels."""

_Evidence = dict[int, str]
"""Maps the number of each matching moment to the text that shows the match."""
_Test = Callable[[SearchableTrajectory, Collection[int]], _Evidence]

# The lengths of the parts of an excerpt, in characters.
_BEFORE = 20
_LONGEST_MATCH = 100
_AFTER = 40

# Within one step, a match is handled first: it can neither continue a chain that ends in the same
# step, nor be blocked by a barrier there.
_MATCH, _BARRIER, _CHAIN = range(3)


class QueryMatch(NamedTuple):
    """One place where a query matched."""

    step: int | None
    """The step's number, or None for the trajectory as a whole and for its tool descriptions."""
    evidence: str
    since: int | None = None
    """The earlier step where the match began, for a match about order or provenance."""


Finding = QueryMatch
"""The released name, which plug-ins in the group `atlabel.checks` import."""

Matcher = Callable[[SearchableTrajectory], list[QueryMatch] | None]
"""A function that returns the places that match, or None if the trajectory does not match.

An empty list is a match that has no particular place, as for `steps>10`.
"""


def matcher(node: Node, outside: Outside) -> Matcher:
    """Build the function that matches a parsed query against a trajectory."""
    if _asks_the_project(node):
        return lambda searchable: [] if outside(node, searchable) else None
    if isinstance(node, Not):
        inner = matcher(node.part, outside)
        return lambda searchable: [] if inner(searchable) is None else None
    if isinstance(node, And | Or):
        parts = [matcher(part, outside) for part in _parts(node)]
        return lambda searchable: _combined(parts, searchable, needs_all=isinstance(node, And))
    if isinstance(node, Term) and field_of(node).source == "heading":
        return lambda searchable: [] if heading_matches(node, searchable.trajectory) else None
    order = node if isinstance(node, InOrder) else InOrder((node,), ())
    stages = [_moment_test(stage, outside) for stage in order.stages]
    barriers = [_moment_test(barrier, outside) if barrier else None for barrier in order.barriers]
    return lambda searchable: _in_order(stages, barriers, searchable) or None


def project_parts(node: Node) -> Iterator[Node]:
    """Yield each part of a query that its matcher may hand to `outside`."""
    if _asks_the_project(node):
        yield node
        return
    for part in _parts(node) if isinstance(node, And | Or) else children(node):
        yield from project_parts(part)


def heading_matches(term: Term, trajectory: Trajectory) -> bool:
    """Return whether a trajectory matches a term about its id, size, source or metadata."""
    if term.stem == "meta":
        return meta_matches(term, trajectory.meta)
    if term.field == "id":
        return trajectory.id.startswith(term.text.lower().rstrip("*"))
    if term.field == "has":
        return term.text in features_of(trajectory)
    value: Scalar | None
    if term.field in USAGE_FIELDS:
        value = getattr(trajectory.usage, USAGE_FIELDS[term.field], None)
    elif term.field == "steps":
        value = len(trajectory.steps)
    elif term.field == "calls":
        value = sum(len(step.tool_calls) for step in trajectory.steps)
    elif term.field in ("format", "file"):
        value = getattr(trajectory.origin, term.field, None)
    else:
        value = getattr(trajectory, "source_id" if term.field == "source" else term.field)
    return value is not None and value_test(term)(value)


def meta_matches(term: Term, meta: object) -> bool:
    """Return whether any value at or below the term's `meta.` field matches the term."""
    test = value_test(term)
    inside = f"{term.field}."
    return any(f"{name}.".startswith(inside) and test(v) for name, v in leaves(meta, "meta"))


def excerpt(text: str, start: int = 0, end: int = 0) -> str:
    """Return the text from `start` to `end` with a little context, on one line."""
    first = max(0, start - _BEFORE)
    last = max(min(end, start + _LONGEST_MATCH), start + 40) + _AFTER
    line = " ".join(text[first:last].split())
    if first > 0:
        line = f"…{line}"
    if last < len(text):
        line = f"{line}…"
    return line


def _asks_the_project(node: Node) -> bool:
    if isinstance(node, Term):
        return field_of(node).source == "project"
    return not isinstance(node, InOrder) and all(map(_asks_the_project, children(node)))


def _parts(node: And | Or) -> list[Node]:
    """List a node's parts, with those about the project grouped into one.

    They must stay together because a term such as `annotator:` narrows the terms beside it.
    """
    stored = tuple(part for part in node.parts if _asks_the_project(part))
    others = [part for part in node.parts if part not in stored]
    return [type(node)(stored), *others] if stored else others


def _combined(
    parts: list[Matcher], searchable: SearchableTrajectory, *, needs_all: bool
) -> list[QueryMatch] | None:
    found: list[QueryMatch] | None = None
    for part in parts:
        if (findings := part(searchable)) is not None:
            found = (found or []) + findings
        elif needs_all:
            return None
    return found


def _in_order(
    stages: list[_Test], barriers: list[_Test | None], searchable: SearchableTrajectory
) -> list[QueryMatch]:
    moments = searchable.moments
    chains: list[QueryMatch] = []
    for number, stage in enumerate(stages):
        start = 0 if number == 0 else _first_moment_after(searchable, chains[0].step)
        evidence = stage(searchable, range(start, len(moments)))
        # The heading is no step: it counts only when something was found in it.
        found = [QueryMatch(moments[m].at, e) for m, e in sorted(evidence.items()) if m or e]
        if found and number:
            barrier = barriers[number - 1]
            blocked = barrier(searchable, range(start, len(moments))) if barrier else {}
            found = list(
                _extend_chains(chains, found, {_step_position(moments[m].at) for m in blocked})
            )
        if not found:
            return []
        chains = found
    return list(dict.fromkeys(chains))


def _extend_chains(
    chains: list[QueryMatch], found: list[QueryMatch], barrier_steps: set[int]
) -> Iterator[QueryMatch]:
    """Yield each match that continues a chain of earlier stages with no barrier in between.

    Each match is joined to the nearest chain before it.
    """
    events: list[tuple[int, int, QueryMatch | None]] = []
    events += [(_step_position(match.step), _MATCH, match) for match in found]
    events += [(step, _BARRIER, None) for step in barrier_steps]
    events += [(_step_position(chain.step), _CHAIN, chain) for chain in chains]
    chain = None
    for _, kind, finding in sorted(events, key=lambda event: event[:2]):
        if kind == _BARRIER:
            chain = None
        elif kind == _CHAIN:
            chain = finding
        elif chain is not None and finding is not None:
            evidence = " → ".join(filter(None, [chain.evidence, finding.evidence]))
            yield QueryMatch(
                finding.step, evidence, chain.step if chain.since is None else chain.since
            )


def _step_position(step: int | None) -> int:
    return -1 if step is None else step


def _first_moment_after(searchable: SearchableTrajectory, step: int | None) -> int:
    later = (
        n
        for n, moment in enumerate(searchable.moments)
        if _step_position(moment.at) > _step_position(step)
    )
    return next(later, len(searchable.moments))


def _moment_test(node: Node, outside: Outside) -> _Test:
    """Build the function that finds which of the given moments match a node."""
    if isinstance(node, Term) and (source := field_of(node).source) in ("text", "step"):
        return _text_test(node) if source == "text" else _step_test(node)
    if isinstance(node, Term | InOrder) or _asks_the_project(node):
        whole = matcher(node, outside)
        return lambda searchable, among: (
            {} if whole(searchable) is None else dict.fromkeys(among, "")
        )
    if isinstance(node, Not):
        inner = _moment_test(node.part, outside)
        return lambda searchable, among: dict.fromkeys(
            set(among) - inner(searchable, among).keys(), ""
        )
    parts = [_moment_test(part, outside) for part in _parts(node)]

    def all_of(searchable: SearchableTrajectory, among: Collection[int]) -> _Evidence:
        found = parts[0](searchable, among)
        for part in parts[1:]:
            more = part(searchable, found) if found else {}
            found = {m: e if found[m] in e else f"{found[m]} {e}".strip() for m, e in more.items()}
        return found

    def any_of(searchable: SearchableTrajectory, among: Collection[int]) -> _Evidence:
        return {m: e for part in reversed(parts) for m, e in part(searchable, among).items()}

    return all_of if isinstance(node, And) else any_of


def _text_test(term: Term) -> _Test:
    find = _text_finder(term)

    def test(searchable: SearchableTrajectory, among: Collection[int]) -> _Evidence:
        found: _Evidence = {}
        for passage in searchable.passages(term.field):
            wanted = [moment for moment in passage.moments if moment in among]
            if wanted and (evidence := find(passage)) is not None:
                found.update(dict.fromkeys(wanted, evidence))
        return found

    return test


def _text_finder(term: Term) -> Callable[[SearchablePassage], str | None]:
    if term.is_wildcard:
        return lambda passage: excerpt(passage.text)
    words = "" if term.form == "pattern" else words_of(term.text)
    if words.strip():
        wanted = words.rstrip() if term.form == "word" and term.text.endswith("*") else words
        return lambda passage: _excerpt_around(words, passage) if wanted in passage.words else None
    # What has no letters, such as "&&", is not in the word index: it is looked for as it is.
    literal = "".join(f"\\x{{{ord(character):x}}}" for character in term.text)
    search = compiled(term.text if term.form == "pattern" else literal).search

    def find(passage: SearchablePassage) -> str | None:
        if (match := search(passage.data)) is None:
            return None
        start, end = (len(passage.data[:at].decode(errors="ignore")) for at in match.span())
        return excerpt(passage.text, start, end)

    return find


def _excerpt_around(words: str, passage: SearchablePassage) -> str:
    match = _pattern_for_words(words).search(passage.text)
    return excerpt(passage.text, *(match.span() if match else (0, 0)))


@lru_cache(512)
def _pattern_for_words(words: str) -> re.Pattern[str]:
    return re.compile(r"[\W_]{0,9}".join(map(re.escape, words.split()[:20])), re.IGNORECASE)


def _step_test(term: Term) -> _Test:
    if term.field == "role":
        return lambda searchable, among: {m: "" for m in among if _role(searchable, m) == term.text}
    test = value_test(term)
    if term.field == "tool":
        return lambda searchable, among: {
            moment: call.name
            for moment, _, call in searchable.calls
            if moment in among and test(call.name)
        }
    name = (term.field.partition(".")[2] or "*").lower().split("*")

    def evidence_for(
        searchable: SearchableTrajectory, step: int, argument: str, value: Scalar
    ) -> Iterator[str]:
        if term.stem == "from":
            for source in searchable.tracer.trace(step, argument, value):
                if source.vouched_by == term.text:
                    yield f"{argument}={excerpt(source.value)}, {source.describe()}"
        elif test(value):
            yield f"{argument}={excerpt(str(value))}"

    def by_argument(searchable: SearchableTrajectory, among: Collection[int]) -> _Evidence:
        found = {}
        for moment, step, call in searchable.calls:
            values = leaves(call.arguments) if moment in among else ()
            named = ((a, v) for a, v in values if _argument_name_matches(name, a.lower()))
            if evidence := next(
                (e for a, v in named for e in evidence_for(searchable, step, a, v)), None
            ):
                found[moment] = evidence
        return found

    return by_argument


def _argument_name_matches(name: list[str], argument: str) -> bool:
    return fits(name, argument) or fits(name, argument.rpartition(".")[2])


def _role(searchable: SearchableTrajectory, moment: int) -> str | None:
    step = searchable.moments[moment].step
    return None if step is None else role_of(step)
