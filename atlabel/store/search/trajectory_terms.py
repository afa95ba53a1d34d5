"""Compiles the query terms about a trajectory's own text and fields."""

import json
import re
from collections.abc import Sequence

from atlabel.model.errors import did_you_mean
from atlabel.model.text.search_words import indexable, phrase
from atlabel.model.views.nested_values import as_number
from atlabel.query.fields import USAGE_FIELDS, field_of
from atlabel.query.patterns import value_test
from atlabel.query.tree import Term
from atlabel.store.database import Database
from atlabel.store.search import facets
from atlabel.store.selection import EVERYTHING, Selection, from_index, one_of, with_keys

_WORD_COLUMNS = {
    "": "",
    "user": "user",
    "agent": "agent",
    "result": "tool",
    "system": "system",
    "definitions": "definitions",
}
_PARTS_OF_AGENT = ("reasoning", "reply", "call")
_COUNTS = {"steps": "t.steps", "calls": "t.tool_calls"}
USAGE_COLUMNS = USAGE_FIELDS | {
    "tokens": "coalesce(input_tokens + output_tokens, input_tokens, output_tokens)"
}
"""Maps each field about what a run used to an expression on the table `usage`."""
_NAMES = {"model": "t.model", "dataset": "t.dataset", "family": "t.family", "source": "t.source_id"}


def is_indexed(term: Term) -> bool:
    """Return whether a term can be answered without loading any steps."""
    if field_of(term).source == "text":
        return term.field in _WORD_COLUMNS and _has_words(term)
    return field_of(term).source == "heading" or term.field == "tool"


def superset(db: Database, term: Term) -> Selection:
    """Return a selection that indexes can answer and that includes every match of the term."""
    if is_indexed(term):
        return selection(db, term)
    if term.field in _PARTS_OF_AGENT and _has_words(term):
        return _words("agent", term)
    return Selection("t.tool_calls > 0") if term.stem in ("arg", "from") else EVERYTHING


def selection(db: Database, term: Term) -> Selection:
    """Compile a term for which `is_indexed` is true."""
    if term.field in _WORD_COLUMNS:
        return _words(_WORD_COLUMNS[term.field], term)
    comparison = f"{term.operator.replace(':', '=')} ?"
    if term.field in _COUNTS:
        return Selection(f"{_COUNTS[term.field]} {comparison}", (float(term.text),))
    if term.field in USAGE_COLUMNS:
        sql = f"t.key IN (SELECT key FROM usage WHERE {USAGE_COLUMNS[term.field]} {comparison})"
        return Selection(sql, (float(term.text),))
    if term.field == "id":
        prefix = term.text.lower().rstrip("*")
        return Selection("t.id >= ? AND t.id < ?", (prefix, f"{prefix}g"))
    if term.field in _NAMES:
        return by_name(db, _NAMES[term.field], term)
    if term.stem == "meta":
        indexed, large = _with_facets(db, term), _in_large_fields(db, term)
        return indexed if large is None else indexed | large
    return _with_facets(db, term)


def is_word_search(term: Term) -> bool:
    """Return whether the word index answers a term."""
    return term.field in _WORD_COLUMNS and is_indexed(term)


def any_words(terms: Sequence[Term]) -> Selection:
    """Compile alternatives for which `is_word_search` is true, as one pass over the word index."""
    return _matching(" OR ".join(_word_query(_WORD_COLUMNS[term.field], term) for term in terms))


def by_name(db: Database, column: str, term: Term, table: str = "trajectories t") -> Selection:
    """Compare a text column with a term, ignoring case. `column` must never come from the user."""
    if term.form != "pattern" and term.text.isascii():
        like = re.sub(r"[\\%_]", r"\\\g<0>", term.text)
        return Selection(
            f"{column} LIKE ? ESCAPE '\\'",
            (like.replace("*", "%") if term.form == "word" else like,),
        )
    rows = db.rows(f"SELECT DISTINCT {column} FROM {table} WHERE {column} IS NOT NULL")
    wanted = [value for (value,) in rows if value_test(term)(value)]
    return Selection(f"{column} IN (SELECT value FROM json_each(?))", (json.dumps(wanted),))


def _has_words(term: Term) -> bool:
    return term.form != "pattern" and re.search(r"[^\W_]", indexable(term.text)) is not None


def _words(column: str, term: Term) -> Selection:
    return _matching(_word_query(column, term))


def _word_query(column: str, term: Term) -> str:
    match = phrase(term.text)
    if column:
        match = f"{column} : {match}"
    if term.form == "word" and term.text.endswith("*"):
        match += " *"
    return match


def _matching(word_query: str) -> Selection:
    return from_index("SELECT rowid FROM words WHERE words MATCH ?", (word_query,))


def _with_facets(db: Database, term: Term) -> Selection:
    named = Selection(
        "name = ? OR (name > ? AND name < ?)", (term.field, f"{term.field}.", f"{term.field}/")
    )
    is_known = db.row(f"SELECT 1 FROM facets WHERE {named.sql}", named.parameters) is not None
    if not is_known and term.stem == "meta":
        names = facets.meta_names(db)
        if not any(f"{term.field}.".startswith(f"{name}.") for name in names):
            raise term.bad_field(f"No trajectory has this field.{did_you_mean(term.field, names)}")
    candidates = named & _may_equal(term)
    rows = db.rows(f"SELECT id, value FROM facets WHERE {candidates.sql}", candidates.parameters)
    test = value_test(term)
    return _having_any_facet([id_ for id_, value in rows if test(value)])


def _may_equal(term: Term) -> Selection:
    """Rule out in SQL the facets that plainly differ, since a field can have one for each run."""
    if (
        term.operator != ":"
        or term.form == "pattern"
        or "*" in term.text
        or not term.text.isascii()
    ):
        return EVERYTHING
    # SQLite writes fractions differently from Python, and knows the case of ASCII letters only.
    is_unusual = "typeof(value) = 'real' OR length(value) != length(CAST(value AS BLOB))"
    sql = f"value = ? OR CAST(value AS TEXT) = ? COLLATE NOCASE OR {is_unusual}"
    return Selection(sql, (as_number(term.text), term.text))


def _in_large_fields(db: Database, term: Term) -> Selection | None:
    rows = db.rows("SELECT id, value FROM facets WHERE name = ?", (facets.UNINDEXED,))
    large = [id_ for id_, name in rows if f"{term.field}.".startswith(f"{name}.")]
    if not large:
        return None
    from atlabel.query.matching import meta_matches
    from atlabel.store.corpus import trajectories

    among = _having_any_facet(large)
    rows = db.rows(f"SELECT t.key, t.id FROM trajectories t WHERE {among.sql}", among.parameters)
    return with_keys(k for k, id_ in rows if meta_matches(term, trajectories.heading(db, id_).meta))


def _having_any_facet(facet_ids: list[int]) -> Selection:
    wanted = one_of("facet", facet_ids)
    return from_index(f"SELECT DISTINCT key FROM faceted WHERE {wanted.sql}", wanted.parameters)
