"""Says which query fields each role may use. A field that is not named here is the owner's."""

from atlabel.model.errors import did_you_mean
from atlabel.model.roles import Role
from atlabel.query.fields import DIMENSION, FIELDS, field_of, is_answer
from atlabel.query.tree import Node, Term, terms

ANY_DIMENSION = "DIMENSION"
"""Stands for the fields that are named after the dimensions of the project's taxonomy."""

_FOLLOWED_BY_A_NAME = ("meta", "arg", "from")
# These ask only about what a rater reads anyway, and about their own work.
_FOR_RATERS = frozenset(
    {"", "user", "agent", "result", "system", "definitions", "reasoning", "reply", "call", "error"}
    | {"tool", "arg", "from", "role", "steps", "calls", "has", "id", "is:mine", "is:skipped"}
)
# `file` is left out because it holds paths on the host, and `similar.embeddings` runs a model.
_FOR_LEADS = _FOR_RATERS | (
    {"tokens", "input_tokens", "output_tokens", "cost", "duration"}
    | {"model", "dataset", "family", "source", "format", "meta"}
    | {"verdict", ANY_DIMENSION, "status", "confidence", "note", "annotator", "kind", "check"}
    | {"round", "flag", "severity", "cluster", "sample", "view", "tag", "answer", "similar"}
    | {"is:unlabelled", "is:labelled", "is:flagged", "is:disputed", "is:decided", "is:gold"}
    | {"is:superseded", "is:reread", "is:old_reading", "is:lost_mark", "is:development", "is:test"}
    | {"is:excluded", "is:kept", "is:restored", "is:duplicate"}
)


def may_use(role: Role, name: str) -> bool:
    """Say whether a role may use a field, such as `tool`, or a state, such as `is:gold`."""
    return role == "owner" or name in (_FOR_RATERS if role == "rater" else _FOR_LEADS)


def usable_fields(role: Role) -> list[str]:
    """Return the names that a role may type before a colon, apart from those of dimensions."""
    return [name for name in FIELDS if name and (name == "is" or may_use(role, name))]


def check_terms(role: Role, node: Node) -> None:
    """Refuse a query that uses a field which the role may not use."""
    for term in terms(node):
        if not may_use(role, name_of(term)):
            raise refusal_of(role, term)


def refusal_of(role: Role, term: Term) -> Exception:
    """Return the error for a term that a role may not use. It tells nothing about the project."""
    if term.field == "is":
        advice = " Try is:mine, -is:mine or is:skipped." if role == "rater" else ""
        return term.bad_value(f"A {role} cannot search by this.{advice}")
    advice = did_you_mean(term.field, usable_fields(role)) if term.stem not in FIELDS else ""
    advice = advice or " Put it in quotes to search for it as text."
    return term.bad_field(f"A {role} cannot search by this field.{advice}")


def name_of(term: Term) -> str:
    """Return the name under which `may_use` knows a term's field."""
    if term.field == "is":
        return f"is:{term.text}"
    if field_of(term) is DIMENSION:
        return ANY_DIMENSION
    if is_answer(term.field):
        return "answer"
    return term.stem if term.stem in _FOLLOWED_BY_A_NAME else term.field
