"""Estimates the share of trajectories that match any query, overall or by any field."""

from collections.abc import Iterator, Sequence

import numpy as np
from typing_extensions import TypedDict

from atlabel.judges.rates import ModelComparison, compare_groups
from atlabel.model.base import Frozen
from atlabel.model.errors import AtlabelError
from atlabel.model.progress import tracked
from atlabel.model.question import CANNOT_TELL
from atlabel.model.text.phrases import counted
from atlabel.query.fields import DIMENSION, field_of, is_answer
from atlabel.query.tree import Term, terms
from atlabel.review.curation.grouping import members_by_group
from atlabel.review.exclusions import Exclusions, exclusions_of
from atlabel.stats.arrays import renumbered
from atlabel.stats.estimate import Estimate
from atlabel.stats.proportions import proportion
from atlabel.store.corpus import summaries
from atlabel.store.corpus.columns import TrajectoryColumn
from atlabel.store.corpus.field_values import field_column
from atlabel.store.curation.key_arrays import selected_key_array
from atlabel.store.database import Database
from atlabel.store.questions import answer_keys, versions
from atlabel.store.search import compiler
from atlabel.store.selection import EVERYTHING, Selection, rated_by

_MOST_GROUPS = 10_000


class ShareGroup(TypedDict):
    """The share of a group's `n` trajectories that match."""

    group: str
    n: int
    share: Estimate
    matches: int
    families: int
    unanswered: int
    """The trajectories that are left out of `n`, because a model gave no answer for them."""


class Shares(Frozen):
    """The share of trajectories that match the query `of`, for each value of the field `by`."""

    of: str
    by: str | None
    groups: list[ShareGroup]
    comparison: ModelComparison | None = None
    warnings: list[str]
    exclusions: Exclusions


def shares(
    db: Database,
    selection: Selection,
    query: str,
    matching: Selection,
    by: str | None,
    compare: Sequence[str] = (),
) -> Shares:
    """Estimate each group's share of matches. `matching` is the compiled `query`."""
    query_terms = list(terms(compiler.parse_with_views(db, query)))
    families = field_column(db, selection, "family")
    keys = families.row_keys
    if not len(keys):
        raise AtlabelError("No trajectory is selected.")
    members = members_by_group(db, keys, by)
    if len(members) > _MOST_GROUPS:
        raise AtlabelError(
            f"That makes {len(members):,} groups, and the most is {_MOST_GROUPS:,}. "
            "Choose another field for `by`, or narrow with `where`."
        )
    answered = _answered(db, query_terms)
    is_counted = np.isin(keys, keys if answered == EVERYTHING else selected_key_array(db, answered))
    is_match = np.isin(keys, selected_key_array(db, selection & matching))
    groups = []
    for name, places in tracked(members.items(), "Estimating", len(members)):
        used = places[is_counted[places]]
        family, first_of_each = renumbered(families.codes[used])
        groups.append(
            ShareGroup(
                group=name,
                n=len(used),
                share=proportion(is_match[used], family, undefined="none of them has an answer"),
                matches=int(is_match[used].sum()),
                families=len(first_of_each),
                unanswered=len(places) - len(used),
            )
        )
    warnings = [
        *_answer_warnings(db, query_terms, int((~is_counted).sum())),
        *_label_warnings(db, query_terms, selection & answered),
    ]
    matches = TrajectoryColumn(db, keys, is_match.astype(np.int64), [False, True]).only(is_counted)
    comparison = None
    if compare:
        comparison = compare_groups(db, matches, families.only(is_counted), compare, by, "counts")
    return Shares(
        of=query,
        by=by,
        groups=groups,
        comparison=comparison,
        warnings=warnings,
        exclusions=exclusions_of(db, matches),
    )


def _answer_terms(query_terms: Sequence[Term]) -> Iterator[tuple[str, str]]:
    """Yield the question and the value of each term about what a model replied."""
    for term in query_terms:
        value = term.text.lower()
        if is_answer(term.field) and value not in ("answered", "unanswered"):
            yield term.field.partition(".")[2].lower(), value


def _answered(db: Database, query_terms: Sequence[Term]) -> Selection:
    """Select the trajectories for which the model has said what the query asks about."""
    selection = EVERYTHING
    for name in sorted({name for name, _ in _answer_terms(query_terms)}):
        values = {value for question, value in _answer_terms(query_terms) if question == name}
        counts_non_answers = not values.isdisjoint((CANNOT_TELL, "failed"))
        statuses = answer_keys.ASKED if counts_non_answers else ("answered",)
        selection &= answer_keys.with_status(versions.get(db, name), statuses)
    return selection


def _answer_warnings(db: Database, query_terms: Sequence[Term], unanswered: int) -> Iterator[str]:
    for name in sorted({name for name, _ in _answer_terms(query_terms)}):
        question, model = versions.get(db, name)
        advice = "Read some of its answers before you rely on it."
        if question.options:
            advice = f"`atlabel verify {name}` corrects it with people's answers on a blind sample."
        elif question.type == "number":
            advice = f"`atlabel verify {name} --at-least N` corrects it on a blind sample."
        yield f"This is the rate by the answers of {model or 'a model'}, uncorrected. {advice}"
    if unanswered:
        yield (
            f"It leaves out {counted(unanswered, 'trajectory')} for which the model was not "
            "asked, could not tell or failed. If those differ from the rest, the rate is biased."
        )


def _label_warnings(db: Database, query_terms: Sequence[Term], among: Selection) -> Iterator[str]:
    if not any(term.field == "verdict" or field_of(term) is DIMENSION for term in query_terms):
        return
    labelled = rated_by(["human", "reference", "check", "model"])
    if unlabelled := summaries.count(db, among & ~labelled):
        yield (
            f"The query asks about labels, and the share includes {counted(unlabelled, 'trajectory')} "
            "without any. `where=verdict:*` leaves those out."
        )
