"""Works out what a rater learns from the way in which their trajectories were chosen.

A queue of `verdict:unsafe` tells the answer without showing a single label. So does a sample or
a round that was made from such a query, however many views, samples and rounds lie between.
Each function returns the names that are then recorded in a label's `saw`.
"""

import json
from collections.abc import Iterable
from typing import Any

from atlabel.model.errors import AtlabelError
from atlabel.model.rounds import Round
from atlabel.model.taxonomy import find
from atlabel.query.fields import ANSWER, field_of, is_answer
from atlabel.query.patterns import value_test
from atlabel.query.tree import Term, terms
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.store import settings
from atlabel.store.corpus.field_values import COLUMN_FIELDS
from atlabel.store.curation import samples
from atlabel.store.database import Database
from atlabel.store.search import compiler
from atlabel.store.teams import rounds

# Leads routinely draw from one dataset or model, which says nothing about any one answer.
_NEUTRAL_IN_A_DRAW = ("dataset", "model", "family", "format")
_BUNDLE_SETTING = "bundle_reveals"


def revealed_by_query(db: Database, query: str | None) -> list[str]:
    """Return what a rater learns from seeing the matches of a query that they wrote."""
    return _revealed_by_terms(db, _terms(db, query), frozenset())


def revealed_by_draw(
    db: Database,
    query: str | None,
    strata: str | None = None,
    visited: frozenset[str] = frozenset(),
) -> list[str]:
    """Return what a sample, round or bundle gives away, given its query and its strata.

    `strata` holds field names separated by commas. `visited` holds the samples that are being
    examined already, since a wildcard can make a sample's query match the sample itself.
    """
    telling = [term for term in _terms(db, query) if term.field not in _NEUTRAL_IN_A_DRAW]
    revealed = set(_revealed_by_terms(db, telling, visited))
    for field in (strata or "").split(","):
        revealed.update(_revealed_by_stratum(db, field.strip()))
    return sorted(revealed)


def revealed_by_round(definition: Round) -> list[str]:
    """Return what it gives away that a trajectory belongs to this round."""
    return list(json.loads(definition.recipe).get("reveals", ()))


def mark_bundle(bundle: Database, revealed: Iterable[str]) -> None:
    """Store in a new bundle what the choice of its trajectories gives away."""
    settings.put(bundle, _BUNDLE_SETTING, list(revealed))


def revealed_by_bundle(db: Database) -> list[str]:
    """Return what it gives away that a trajectory is in this file. Only a bundle can do so."""
    return list(settings.get(db, _BUNDLE_SETTING) or ())


def _terms(db: Database, query: str | None) -> list[Term]:
    """Return the terms of a query, with each view replaced by the terms that it stands for."""
    if not query or not query.strip():
        return []
    return list(terms(compiler.parse_with_views(db, query)))


def _revealed_by_terms(db: Database, found: Iterable[Term], visited: frozenset[str]) -> list[str]:
    revealed = set()
    for term in found:
        if direct := field_of(term).reveals:
            revealed.add(direct)
        if term.field == "sample":
            for name, recipe in samples.recipes_by_name(db).items():
                if name not in visited and value_test(term)(name):
                    revealed.update(_revealed_by_sample(db, recipe, visited | {name}))
        if term.field == "round":
            for definition in rounds.list_rounds(db):
                if value_test(term)(definition.name):
                    revealed.update(revealed_by_round(definition))
    return sorted(revealed)


def _revealed_by_sample(db: Database, recipe: dict[str, Any], visited: frozenset[str]) -> list[str]:
    if "reveals" in recipe:
        return list(recipe["reveals"])
    # A sample of format 1 has only its query and strata, so the answer is worked out from those.
    strata = None if recipe["method"] == "random" else recipe["by"]
    if recipe["method"] == "matched":
        strata = f"{strata},verdict"
    try:
        return revealed_by_draw(db, recipe["where"], strata, visited)
    except AtlabelError:
        # Its query names a view that is gone, so nobody can say that the sample is blind.
        return ["labels"]


def _revealed_by_stratum(db: Database, field: str) -> list[str]:
    if not field or field in COLUMN_FIELDS or field in _NEUTRAL_IN_A_DRAW:
        return []
    if field == "verdict" or find(taxonomy_of(db).dimensions, field):
        return ["labels"]
    if field == "tag":
        return ["tags"]
    if is_answer(field):
        return [ANSWER.reveals]
    return ["metadata"]
