"""Compiles the query terms about labels, rounds, tags, rule hits and samples."""

import json
from functools import reduce
from operator import and_

from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.query.fields import FIELDS, USAGE_FIELDS, is_answer
from atlabel.query.patterns import value_test
from atlabel.query.tree import Term
from atlabel.store.corpus import summaries
from atlabel.store.curation import exclusions
from atlabel.store.database import Database
from atlabel.store.labels import disputes, tags
from atlabel.store.search import facets
from atlabel.store.search.trajectory_terms import by_name
from atlabel.store.selection import EVERYTHING, Selection, from_ids, from_index, one_of

# A round that is still being written has items already.
_ITEMS_OF_ROUNDS = "round_items WHERE round IN (SELECT name FROM rounds)"
_AUTHOR_COLUMNS = {"annotator": "a.annotator", "kind": "a.kind", "check": "a.check_name"}
_DETAIL_COLUMNS = {"status": "a.status", "confidence": "json_extract(a.details, '$.confidence')"}
_LABELLED = from_ids(
    f"SELECT a.trajectory FROM {disputes.BY_PEOPLE} "
    "WHERE a.status = 'labelled' AND a.purpose != 'practice'"
)
_EXCLUDED = exclusions.EXCLUDED | disputes.EXCLUDED_BY_DECISION
_STATES = {
    "labelled": _LABELLED,
    "unlabelled": ~_LABELLED,
    "flagged": disputes.FLAGGED,
    "disputed": disputes.DISPUTED,
    "decided": disputes.DECIDED,
    "excluded": _EXCLUDED,
    "kept": ~_EXCLUDED,
    "restored": exclusions.RESTORED,
    "duplicate": Selection("t.key IN (SELECT key FROM clusters)"),
    "gold": from_ids(f"SELECT trajectory FROM {_ITEMS_OF_ROUNDS} AND gold"),
    "superseded": from_ids(
        "SELECT previous FROM trajectories WHERE previous NOT NULL "
        "UNION ALL SELECT trajectory FROM replaced_parts"
    ),
    "reread": from_ids("SELECT trajectory FROM earlier_readings"),
}
# These states belong to single labels, so the terms that narrow labels apply to them.
_LABEL_STATES = {
    "old_reading": Selection(
        "a.status NOT IN ('skipped', 'flag_only') "
        "AND (a.trajectory IN (SELECT trajectory FROM replaced_parts) "
        "OR json_extract(a.details, '$.extra.reread.seen') "
        "!= json_extract(a.details, '$.extra.reread.now'))"
    ),
    "lost_mark": Selection(
        "EXISTS (SELECT 1 FROM json_each(a.details, '$.marks') "
        "WHERE json_extract(value, '$.lost_text') != '')"
    ),
}
_MEMBERSHIPS = {
    "round": (
        "SELECT name, name FROM rounds "
        "UNION SELECT round, round FROM label_patterns WHERE kind = 'human'",
        from_ids(
            f"SELECT trajectory FROM {_ITEMS_OF_ROUNDS} AND round IN {{0}} UNION ALL "
            "SELECT trajectory FROM slots WHERE kind = 'human' AND round IN {0}"
        ).sql,
    ),
    "sample": (
        "SELECT name, name FROM samples",
        "t.key IN (SELECT key FROM sampled WHERE sample IN {0})",
    ),
    "tag": (
        f"SELECT name, name FROM ({tags.NAMES})",
        "t.key IN (SELECT key FROM tagged WHERE name IN {0})",
    ),
    "flag": (
        "SELECT name, id FROM rules UNION ALL SELECT pack, id FROM rules",
        "t.key IN (SELECT key FROM hits WHERE rule IN {0})",
    ),
    "severity": (
        "SELECT severity, id FROM rules",
        "t.key IN (SELECT key FROM hits WHERE rule IN {0})",
    ),
}
_CREATING_COMMAND = {"round": "assign", "sample": "sample", "flag": "filter"}


def narrows(term: Term) -> bool:
    """Return whether a term restricts whose labels the terms beside it refer to."""
    return term.field in _AUTHOR_COLUMNS or (term.field, term.text) == ("is", "mine")


def selection(db: Database, term: Term, narrowing: tuple[Term, ...], annotator: str) -> Selection:
    """Compile one term. Only the labels that match all of `narrowing` are considered."""
    if term.field == "is" and term.text in _STATES:
        return _STATES[term.text]
    if term.field == "is" and term.text in ("development", "test"):
        from atlabel.store.search.family_sets import in_family_set

        return in_family_set(db, "test" if term.text == "test" else "development")
    if is_answer(term.field):
        from atlabel.store.search import answer_terms

        return answer_terms.selection(db, term)
    if term.field in _MEMBERSHIPS and not _names_dimension_called_tag(db, term):
        return _membership(db, term)
    if term.field == "cluster":
        sql = (
            "t.key IN (SELECT key FROM clusters WHERE first = "
            "(SELECT first FROM clusters JOIN trajectories USING (key) WHERE id = ?))"
        )
        return Selection(sql, (summaries.resolve(db, term.text),))
    by_author = reduce(
        and_,
        (_annotation_condition(db, neighbour, annotator) for neighbour in narrowing),
        EVERYTHING,
    )
    if term.field in (*_AUTHOR_COLUMNS, *_DETAIL_COLUMNS, "note", "is"):
        wanted = by_author & _annotation_condition(db, term, annotator)
        if term.field in (*_AUTHOR_COLUMNS, "status"):
            # These ask only about columns that the patterns have too, and patterns are few.
            patterns = (
                f"SELECT id FROM label_patterns a WHERE a.status != 'withdrawn' AND ({wanted.sql})"
            )
            sql = f"SELECT DISTINCT key FROM ordered_slots WHERE pattern IN ({patterns})"
            return from_index(sql, wanted.parameters)
        sql = f"SELECT a.trajectory FROM current_annotations a WHERE {wanted.sql}"
        return from_ids(sql, wanted.parameters)
    field, values = _label_values(db, term)
    joined = "JOIN annotations a USING (seq) " if narrowing else ""
    wanted = Selection("i.field = ?", (field,)) & one_of("i.value", values) & by_author
    sql = f"SELECT DISTINCT i.key FROM label_index i {joined}WHERE {wanted.sql}"
    return from_index(sql, wanted.parameters)


def _names_dimension_called_tag(db: Database, term: Term) -> bool:
    """Say whether `tag:` means a leaf, as it does in a taxonomy with a dimension of that name."""
    if term.field != "tag":
        return False
    from atlabel.store.labels import taxonomies

    taxonomy = taxonomies.active(db)
    return taxonomy is not None and any(d.id == "tag" for d in taxonomy.dimensions)


def _annotation_condition(db: Database, term: Term, annotator: str) -> Selection:
    if term.field == "is" and term.text in _LABEL_STATES:
        return _LABEL_STATES[term.text]
    if term.field == "is":
        status = "= 'skipped'" if term.text == "skipped" else "NOT IN ('skipped', 'flag_only')"
        return Selection(
            f"a.annotator = ? AND a.kind = 'human' AND a.status {status}", (annotator,)
        )
    if term.field == "note":
        note = "json_extract(a.details, '$.note')"
        if term.form == "pattern" or term.is_wildcard:
            return by_name(db, note, term, "annotations a")
        return Selection(f"instr(lower({note}), lower(?))", (term.text.strip("*"),))
    table = "annotations a" if term.field == "confidence" else "label_patterns a"
    return by_name(db, (_AUTHOR_COLUMNS | _DETAIL_COLUMNS)[term.field], term, table)


def _membership(db: Database, term: Term) -> Selection:
    listing, condition = _MEMBERSHIPS[term.field]
    known = [(name, key) for name, key in db.rows(listing) if name]
    wanted = [key for name, key in known if value_test(term)(name)]
    if not wanted and term.field in _CREATING_COMMAND and not term.is_wildcard:
        advice = did_you_mean(term.text, (name for name, _ in known))
        advice = advice or f" `atlabel {_CREATING_COMMAND[term.field]}` makes them."
        raise term.bad_value(f"This project has no such {term.field}.{advice}")
    sql = condition.format("(SELECT value FROM json_each(?))")
    return Selection(sql, (json.dumps(wanted),) * sql.count("?"))


def _label_values(db: Database, term: Term) -> tuple[str, list[str]]:
    """Return the dimension that a term names, and the leaves that its value stands for."""
    from atlabel.model.taxonomy import Named, find, require
    from atlabel.store.labels import taxonomies

    taxonomy = taxonomies.active(db)
    dimension = find(taxonomy.dimensions, term.field) if taxonomy else None
    if dimension is None and term.field in USAGE_FIELDS:
        raise term.bad_value(f"This must be a number, as in {term.field}>10.")
    if dimension is None and term.field == "answer":
        raise term.bad_field("Name the question after a dot, as in answer.false_success:yes.")
    if taxonomy is None:
        return term.field, []
    if dimension is None and term.field != "verdict":
        names = [*FIELDS, *(d.id for d in taxonomy.dimensions), *facets.meta_names(db)]
        advice = did_you_mean(term.field, names) or " Put it in quotes to search for it as text."
        raise term.bad_field(f"There is no such field.{advice}")
    field = dimension.id if dimension else "verdict"
    if term.form == "pattern" or "*" in term.text:
        used = db.rows("SELECT DISTINCT value FROM label_index WHERE field = ?", (field,))
        return field, [value for (value,) in used if value_test(term)(value)]
    if db.row("SELECT 1 FROM label_index WHERE field = ? AND value = ?", (field, term.text)):
        return field, [term.text]
    options: list[Named] = (
        [*dimension.leaves, *dimension.groups] if dimension else [*taxonomy.verdicts]
    )
    try:
        named = require(options, term.text, field.replace("_", " "))
    except AtlabelError as error:
        raise term.bad_value(str(error)) from error
    descendants = (
        [leaf.id for leaf in dimension.leaves if named in dimension.ancestors(leaf)]
        if dimension
        else []
    )
    return field, descendants or [named.id]
