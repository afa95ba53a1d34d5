"""Gathers a project's independent ratings as a panel."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

import numpy as np

from atlabel.model.annotation import Annotation, Kind
from atlabel.model.taxonomy import Taxonomy
from atlabel.review.agreement.panel import Ballot, Panel, Votes, by_scale, places_in, scales_of
from atlabel.review.curation.grouping import groups_at
from atlabel.review.exclusions import exclusions_of
from atlabel.review.labels.final_labels import votes
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.stats.arrays import Ints, places_by_code
from atlabel.store.corpus.columns import ids_at
from atlabel.store.corpus.field_values import NONE, field_at
from atlabel.store.database import Database
from atlabel.store.labels.alike_labels import AlikeLabels, times_of
from atlabel.store.selection import Selection, rated_by


class _ProjectRating(NamedTuple):
    """What a panel needs to know of a rating in a project."""

    ballot: Ballot
    is_rater: bool
    is_judged: bool
    is_blind: bool
    no_fit: tuple[str, ...]
    round: str


def project_panel(
    db: Database,
    selection: Selection,
    *,
    kinds: Sequence[str] = ("human",),
    round_name: str | None = None,
    raters: Sequence[str] = (),
    by: str | None = None,
) -> Panel:
    """Gather a project's independent ratings, without verifications, practice or decisions."""
    taxonomy = taxonomy_of(db)

    def ratings_that_count(events: list[Annotation]) -> Iterator[tuple[Annotation, _ProjectRating]]:
        independent = [event for event in events if event.purpose == "rating"]
        wanted = [e for e in independent if e.kind in kinds and round_name in (None, e.round)]
        for event in votes(wanted):
            if not raters or event.annotator in raters:
                name = event.annotator if len(kinds) == 1 else f"{event.annotator} ({event.kind})"
                yield event, _project_rating(event, taxonomy, name, is_rater=True)
        for event in votes(independent):
            if event.kind not in kinds and event.verdict:
                name = f"{event.annotator} ({event.check or event.kind})"
                yield event, _project_rating(event, taxonomy, name, is_rater=False)

    alike = AlikeLabels(db, selection & rated_by(kinds), get_args(Kind), ("no_fit", "saw", "marks"))
    picked = alike.pick(ratings_that_count)
    row_keys, item = np.unique(picked.row_keys, return_inverse=True)
    everyone = Votes(item, picked.codes)
    is_rater = np.array([choice.is_rater for choice in picked.choices], bool)[picked.codes]
    is_judged = np.array([choice.is_judged for choice in picked.choices], bool)[picked.codes]
    judged = np.flatnonzero(is_rater & is_judged)
    times = np.array(times_of(db, picked.seqs[judged]), object)
    panel_votes = everyone.only(judged[np.argsort(times, kind="stable")])

    cannot_judge = not_blind = 0
    no_fit = Counter[str]()
    for choice, size in zip(picked.choices, np.bincount(picked.codes).tolist(), strict=True):
        if choice.is_rater:
            cannot_judge += 0 if choice.is_judged else size
            not_blind += 0 if choice.is_blind else size
            no_fit.update(dict.fromkeys(choice.no_fit, size))
    families = field_at(db, row_keys, "family")
    rated_twice = families.only(np.bincount(panel_votes.item, minlength=len(row_keys)) > 1)
    return Panel(
        ids_at(db, row_keys),
        families.codes,
        [choice.ballot for choice in picked.choices],
        panel_votes,
        scales_of(taxonomy),
        groups=_groups(db, by, row_keys, picked.choices, panel_votes) if by else {},
        outsiders=everyone.only(~is_rater),
        cannot_judge=cannot_judge,
        not_blind=not_blind,
        no_fit=no_fit,
        exclusions=exclusions_of(db, rated_twice),
    )


def _project_rating(
    event: Annotation, taxonomy: Taxonomy, name: str, *, is_rater: bool
) -> _ProjectRating:
    latest_first = sorted(event.marks, key=lambda mark: -mark.step)
    steps = {str(mark.kind): mark.step for mark in latest_first if mark.kind != "comment"}
    return _ProjectRating(
        Ballot(name, by_scale(event.verdict or "", event.labels, taxonomy), steps),
        is_rater=is_rater,
        is_judged=event.verdict is not None,
        is_blind=not event.saw,
        no_fit=tuple(event.no_fit) if event.verdict is not None else (),
        round=event.round or NONE,
    )


def _groups(
    db: Database, by: str, row_keys: Ints, choices: list[_ProjectRating], votes: Votes
) -> dict[str, Ints]:
    """Divide the votes by their round, or by a field of their items."""
    if by == "round":
        names = sorted({choice.round for choice in choices})
        group = places_in(names, [choice.round for choice in choices])[votes.ballot]
    else:
        column = groups_at(db, row_keys, by)
        names, group = list(column.choices), column.codes[votes.item]
    return {names[code]: places for code, places in places_by_code(group)}
