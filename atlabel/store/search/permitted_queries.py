"""Checks and completes the queries of people who have been invited to a project."""

from atlabel.model.roles import Role
from atlabel.query import permissions
from atlabel.query.fields import CHOICES, STATES
from atlabel.query.parser import parse
from atlabel.query.tree import Term
from atlabel.store.database import Database
from atlabel.store.search import compiler, completion


def check(db: Database, role: Role, query: str | None) -> None:
    """Refuse a query that the role may not run, before anything is looked up for it."""
    if role == "owner" or not query or not query.strip():
        return

    def refuse_view(term: Term) -> str:
        raise permissions.refusal_of(role, term)

    has_views = permissions.may_use(role, "view")
    node = compiler.parse_with_views(db, query) if has_views else parse(query, refuse_view)
    permissions.check_terms(role, node)


def completions(db: Database, role: Role, typed: str) -> list[str]:
    """Return the ways in which a half-typed query could go on, for a person with this role.

    A rater is offered only the words of the query language, and nothing from the project.
    """
    if role != "rater":
        return completion.completions(db, typed, lambda field: _may_complete(role, field))
    fields = permissions.usable_fields(role)
    states = [state for state in STATES if permissions.may_use(role, f"is:{state}")]
    choices = {field: CHOICES.get(field, ()) for field in fields} | {"is": tuple(states)}
    return completion.completions_among(typed, lambda: fields, lambda field: choices.get(field, ()))


def _may_complete(role: Role, field: str) -> bool:
    if field == "is":
        return True
    return permissions.may_use(role, permissions.name_of(Term(field, ":", "")))
