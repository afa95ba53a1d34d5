"""Suggests completions for a query that is being typed."""

import re
from collections.abc import Callable, Iterable
from itertools import islice

from atlabel.query.fields import CHOICES, FIELDS, is_answer
from atlabel.query.tokens import quoted
from atlabel.store.database import Database
from atlabel.store.labels import tags, taxonomies
from atlabel.store.search import facets

_LAST_TERM = re.compile(r"(?:(\w[\w.-]*):)?([\w./@-]*)$")
_MAX_COMPLETIONS = 40
# Whatever would give a label away is left out: blind raters type here too.
_VALUE_QUERIES = {
    "view": "SELECT name FROM views",
    "round": "SELECT name FROM rounds",
    "sample": "SELECT name FROM samples",
    "tag": tags.NAMES,
    "flag": "SELECT name FROM rules UNION SELECT pack FROM rules",
    "dataset": "SELECT DISTINCT dataset FROM trajectories",
    "annotator": "SELECT DISTINCT annotator FROM label_patterns",
}


def completions(
    db: Database, typed: str, is_offered: Callable[[str], bool] = lambda field: True
) -> list[str]:
    """Return the query once for each way in which its last word can be completed."""
    return completions_among(
        typed,
        lambda: filter(is_offered, _fields(db)),
        lambda field: _values(db, field) if is_offered(field) else (),
    )


def completions_among(
    typed: str, fields: Callable[[], Iterable[str]], values: Callable[[str], Iterable[str]]
) -> list[str]:
    """Complete the last word of a query with one of these fields, or with one of its values."""
    last = _LAST_TERM.search(typed)
    if last is None or not last[0]:
        return []
    field = last[1]
    start = last[2].lower()
    options = map(quoted, values(field)) if field else (f"{name}:" for name in fields())
    fitting = (option for option in options if option.lower().startswith(start))
    return [typed[: last.start(2)] + option for option in islice(fitting, _MAX_COMPLETIONS)]


def answer_fields(db: Database) -> list[str]:
    """Return the field `answer.NAME` of each of the project's questions."""
    rows = db.rows("SELECT DISTINCT 'answer.' || name FROM questions ORDER BY 1")
    return [field for (field,) in rows]


def _fields(db: Database) -> Iterable[str]:
    taxonomy = taxonomies.active(db)
    yield from (name for name in FIELDS if name not in ("", "meta"))
    yield from (dimension.id for dimension in (taxonomy.dimensions if taxonomy else ()))
    yield from answer_fields(db)
    yield from facets.meta_names(db)


def _values(db: Database, field: str) -> Iterable[str]:
    taxonomy = taxonomies.active(db)
    if field in CHOICES:
        return CHOICES[field]
    if is_answer(field):
        from atlabel.store.search import answer_terms

        return answer_terms.completions(db, field)
    if field in _VALUE_QUERIES:
        return (name for (name,) in db.rows(_VALUE_QUERIES[field]))
    if field == "verdict" and taxonomy:
        return (verdict.id for verdict in taxonomy.verdicts)
    if field == "file":
        return ()
    named = [d for d in taxonomy.dimensions if d.id == field] if taxonomy else []
    return [choice.id for d in named for choice in (*d.leaves, *d.groups)] or facets.values(
        db, field
    )
