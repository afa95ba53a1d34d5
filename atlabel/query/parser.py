"""Parses a query to a tree.

The parser is written by hand so that each mistake can have a message of its own. The grammar is:

sequence    = disjunction {"THEN" disjunction ["WITHOUT" disjunction]}
disjunction = conjunction {"OR" conjunction}
conjunction = unit {["AND"] unit}
unit        = "NOT" unit | [field] ["STEP"] "(" sequence ")" | [field] value
"""

import re
from collections.abc import Callable
from dataclasses import replace

from atlabel.query import fields, patterns
from atlabel.query.tokens import Token, tokens
from atlabel.query.tree import And, Form, InOrder, Node, Not, Or, QueryError, Term, children

MAX_CHARACTERS = 20_000
MAX_TERMS = 300
MAX_DEPTH = 10

Views = Callable[[Term], str]

_FORMS: dict[str, Form] = {"word": "word", "phrase": "phrase", "pattern": "pattern"}
_STARTS_A_UNIT = {*_FORMS, "field", "(", "NOT", "STEP"}
_RANGE = re.compile(r"(-?\d+(?:\.\d+)?)\.\.(-?\d+(?:\.\d+)?)")


def parse(query: str, views: Views | None = None) -> Node:
    """Parse a query to its tree. `views` returns the query that a `view:` term stands for."""
    return _Parser(query, views, [], 0).query_to_end()


class _Parser:
    """A recursive descent parser, with one method for each rule of the grammar."""

    def __init__(
        self, query: str, views: Views | None, terms_so_far: list[Term], depth: int
    ) -> None:
        if len(query) > MAX_CHARACTERS:
            problem = f"A query may have {MAX_CHARACTERS:,} characters at most."
            raise QueryError(problem, query, MAX_CHARACTERS, MAX_CHARACTERS + 1)
        if broken := re.search("[\0\ud800-\udfff]", query):
            raise QueryError("This character is not valid text.", query, *broken.span())
        self.query = query
        self.views = views
        self.terms_so_far = terms_so_far
        self.depth = depth
        self.pending = list(tokens(query))[::-1]
        self.last = self.pending[-1]

    def query_to_end(self) -> Node:
        node = self.sequence(None)
        self.expect_close(None)
        return node

    def sequence(self, field: Token | None) -> Node:
        stages = [self.disjunction(field)]
        first = self.pending[-1]
        barriers: list[Node | None] = []
        while self.take("THEN"):
            stages.append(self.disjunction(field))
            barriers.append(self.disjunction(field) if self.take("WITHOUT") else None)
        return self.in_order(first, stages, barriers) if barriers else stages[0]

    def disjunction(self, field: Token | None) -> Node:
        parts = [self.conjunction(field)]
        while self.take("OR"):
            parts.append(self.conjunction(field))
        return Or(tuple(parts)) if len(parts) > 1 else parts[0]

    def conjunction(self, field: Token | None) -> Node:
        parts = [self.unit(field)]
        while self.take("AND") or self.pending[-1].kind in _STARTS_A_UNIT:
            parts.append(self.unit(field))
        return And(tuple(parts)) if len(parts) > 1 else parts[0]

    def unit(self, field: Token | None) -> Node:
        negated = False
        while self.take("NOT"):
            negated = not negated
        node = self.positive_unit(field)
        return Not(node) if negated else node

    def positive_unit(self, field: Token | None) -> Node:
        if named := self.take("field"):
            following = self.pending[-1]
            if following.start != named.end or following.kind not in (*_FORMS, "("):
                typed = self.query[named.start : named.end]
                raise self.error_at(
                    named, f'Put a value right after {typed} or write "{typed}" to search for it.'
                )
            field = named
        if step := self.take("STEP"):
            if self.pending[-1].kind != "(":
                raise self.error_at(step, "STEP needs brackets, as in STEP(tool:bash sudo).")
            return self.in_order(step, [self.positive_unit(field)], [])
        if opening := self.take("("):
            self.descend(opening)
            node = self.sequence(field)
            self.expect_close(opening)
            self.depth -= 1
            return node
        if value := self.take(*_FORMS):
            return self.term(field, value)
        found = self.pending[-1]
        if found.kind == "end" and self.last is not found:
            raise self.error_at(self.last, f"Something must follow {self.last.text}.")
        raise self.error_at(found, "A word, a phrase or a field is missing here.")

    def term(self, field: Token | None, value: Token) -> Node:
        span = (value.start, value.end)
        term = Term("", ":", value.text, _FORMS[value.kind], self.query, span, span)
        if field is not None:
            operator = ":" if field.operator == "!=" else field.operator
            named = (field.start, field.start + len(field.text))
            name = fields.field_name(field.text)
            term = replace(term, field=name, operator=operator, field_span=named)
        self.terms_so_far.append(term)
        if len(self.terms_so_far) > MAX_TERMS:
            raise self.error_at(value, f"A query may have {MAX_TERMS} terms at most.")
        node = self.expand(term, value)
        return Not(node) if field is not None and field.operator == "!=" else node

    def expand(self, term: Term, value: Token) -> Node:
        """Check a term, and expand it if it is a range, a test for null or a saved view."""
        if term.stem in fields.CHOICES and (term.stem in fields.DOTTED or term.stem == term.field):
            term = replace(term, text=fields.choice(term), form="word")
        is_plain = (term.form, term.operator) == ("word", ":")
        if (
            is_plain
            and term.stem in (*fields.COUNTS, "meta", "answer")
            and (m := _RANGE.fullmatch(term.text))
        ):
            term = replace(term, operator=">=", text=m[1])
            fields.check(term)
            return And((term, replace(term, operator="<=", text=m[2])))
        fields.check(term)
        if term.form == "pattern":
            patterns.check(term)
        elif not term.text.strip() and fields.field_of(term).source == "text":
            raise term.bad_value("This phrase is empty.")
        if is_plain and term.stem == "meta" and term.text == "null":
            return Not(replace(term, text="*"))
        if term.field != "view":
            return term
        if self.views is None:
            raise term.bad_field("Saved views belong to a project, and cannot be used here.")
        self.descend(value)
        self.depth -= 1
        return _Parser(
            self.views(term), self.views, self.terms_so_far, self.depth + 1
        ).query_to_end()

    def in_order(self, at: Token, stages: list[Node], barriers: list[Node | None]) -> InOrder:
        node = InOrder(tuple(stages), tuple(barriers))
        inner = list(children(node))
        while inner:
            if isinstance(part := inner.pop(), InOrder):
                problem = "Each side of THEN is one step already: it cannot hold STEP or THEN."
                raise self.error_at(at, problem if barriers else "STEP cannot hold STEP or THEN.")
            inner += children(part)
        return node

    def descend(self, at: Token) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.error_at(at, f"Brackets and views may nest {MAX_DEPTH} deep at most.")

    def expect_close(self, opening: Token | None) -> None:
        if self.take(")" if opening else "end"):
            return
        found = self.pending[-1]
        if found.kind == "WITHOUT":
            raise self.error_at(found, "WITHOUT follows THEN, as in a THEN b WITHOUT role:user.")
        raise self.error_at(opening or found, "This bracket has no partner.")

    def take(self, *kinds: str) -> Token | None:
        """Consume and return the next token if it is of one of these kinds."""
        if self.pending[-1].kind not in kinds:
            return None
        self.last = self.pending.pop()
        return self.last

    def error_at(self, token: Token, problem: str) -> QueryError:
        return QueryError(problem, self.query, token.start, token.end)
