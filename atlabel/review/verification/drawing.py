"""Draws the sample for a question, adds to it, and shares its items among people.

Each stratum is put in a random order once, and the sample is always the start of each order. So a
sample that has grown is as random as one that was drawn at its final size.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nsmallest

import numpy as np

from atlabel.model.errors import AtlabelError, InvalidRequestError
from atlabel.model.identity import content_id
from atlabel.model.progress import tracked
from atlabel.model.question import AskedQuestion
from atlabel.model.text.phrases import counted
from atlabel.model.verification import (
    GroupFamilies,
    SampleDesign,
    SampleItem,
    SampleStratum,
    Verification,
)
from atlabel.review.curation.grouping import members_by_group
from atlabel.review.verification.categories import categories_of, category_of
from atlabel.stats.arrays import Ints, renumbered
from atlabel.stats.families import family_correlation, mean_family_size
from atlabel.stats.planning import allocate, stratum_weights
from atlabel.store.corpus import summaries
from atlabel.store.corpus.columns import ids_at
from atlabel.store.corpus.field_values import field_column
from atlabel.store.database import Database
from atlabel.store.questions import answer_keys, answers, verifications
from atlabel.store.selection import Selection
from atlabel.store.teams.rounds import stable_random

MOST_FROM_A_STRATUM = 2000
_MOST_GROUPS = 100
_USUAL_SIZE = 100
_USUAL_SIZE_OF_A_GROUP = 20
_READ_AT_ONCE = 50_000
_PLACES_IN_A_DRAW = 2**44


def design_sample(
    db: Database,
    asked: AskedQuestion,
    selection: Selection,
    *,
    where: str | None,
    by: str | None,
    seed: int,
    at_least: float | None,
) -> tuple[SampleDesign, list[list[str]]]:
    """Divide the selection into strata, and list each one's ids in the order to draw them in."""
    question = asked.question
    was_asked = answer_keys.with_status(asked, answer_keys.ASKED)
    population = field_column(db, selection & was_asked, "family")
    groups = members_by_group(db, population.row_keys, by)
    if not groups:
        raise AtlabelError(
            f"No model has answered {question.name} for these trajectories. Run `atlabel ask` first."
        )
    if len(groups) > _MOST_GROUPS:
        raise InvalidRequestError(
            f"`by` makes {len(groups):,} groups, and each needs labels of its own. "
            f"The most is {_MOST_GROUPS}.",
            "by",
        )
    categories = categories_of(question, at_least)
    replies: list[str | None] = [*categories, None]
    predicted = np.full(len(population.row_keys), replies.index(None))
    for category, keys in _keys_by_category(db, asked, at_least).items():
        predicted[np.isin(population.row_keys, keys)] = replies.index(category)
    strata, order, families = [], [], {}
    for group, members in groups.items():
        families[group] = _families(population.codes[members], predicted[members], categories)
        for number, reply in enumerate(replies):
            keys = population.row_keys[members[predicted[members] == number]]
            if len(keys):
                strata.append(SampleStratum(group=group, answer=reply, size=len(keys)))
                # Examples come from an earlier sample, which must therefore not be drawn again.
                order.append(_in_random_order(db, keys, question.name + question.examples, seed))
    design = SampleDesign(
        where=where,
        by=by,
        seed=seed,
        at_least=at_least,
        strata=strata,
        families=families,
        all_families=_families(population.codes, predicted, categories),
        asked=summaries.count(db, was_asked),
        not_asked=summaries.count(db, selection & ~was_asked),
    )
    return design, order


def name_sample(
    asked: AskedQuestion,
    annotator: str,
    design: SampleDesign,
    order: list[list[str]],
) -> Verification:
    """Return the sample that a design makes, whose id is a hash of all that was drawn."""
    question = asked.question
    # The same draw in two copies of a project is one sample when they are merged.
    id_ = content_id([question.name, question.version, asked.model, design.model_dump(), order])
    return Verification(id_, question.name, question.version, asked.model, annotator)


def weights_of(design: SampleDesign) -> list[float]:
    """Return each stratum's part of the sample."""
    strata = design.strata
    return stratum_weights([s.size for s in strata], [s.group for s in strata])


def sizes_in_sample(design: SampleDesign, size: int | None) -> list[int]:
    """Return how many items each stratum gives to a sample of this size, or of the usual one."""
    if size is None:
        size = max(_USUAL_SIZE, _USUAL_SIZE_OF_A_GROUP * len(design.families), len(design.strata))
    if size < len(design.strata):
        raise InvalidRequestError(
            f"`size` must be at least {len(design.strata):,}, which is one for each answer that "
            f"the model gave in each of {counted(len(design.families), 'group')}.",
            "size",
        )
    limits = [min(stratum.size, MOST_FROM_A_STRATUM) for stratum in design.strata]
    return allocate(weights_of(design), limits, size)


def fill_and_assign(
    db: Database,
    sample: Verification,
    design: SampleDesign,
    size: int | None,
    raters: Sequence[str],
    default_rater: str,
) -> None:
    """Bring a sample up to a size, and leave all its unanswered items with these raters.

    Without a size, a sample that has items keeps its size. Without raters, it keeps its raters.
    """
    items = verifications.items(db, sample)
    answerers = {
        answer.trajectory: answer.annotator
        for answer in answers.current(db, sample.question, kind="human", version=sample.version)
    }
    holders = raters_of(items)
    has_newcomer = not set(raters) <= {item.annotator for item in items}
    moving = {
        item.trajectory: item.stratum
        for item in items
        if raters and item.trajectory not in answerers
        if has_newcomer or item.annotator not in raters
    }
    if size is not None or not items:
        moving |= _further_items(db, sample, items, sizes_in_sample(design, size))
    people = raters or holders or [default_rater]
    # Each draw comes after the earlier ones, so that nothing appears among a person's done items.
    first_place = (items[-1].place // _PLACES_IN_A_DRAW + 1) * _PLACES_IN_A_DRAW if items else 0
    places = {
        id_: first_place + stable_random("place", design.seed, first_place, id_) % _PLACES_IN_A_DRAW
        for id_ in moving
    }
    assigned = []
    turn = 0
    for id_ in sorted(moving, key=places.__getitem__):
        person = answerers.get(id_) or people[turn % len(people)]
        turn += id_ not in answerers
        assigned.append(SampleItem(id_, person, places[id_], moving[id_], id_ in answerers))
    verifications.put_items(db, sample, assigned)


def raters_of(items: Sequence[SampleItem]) -> list[str]:
    """List the people among whom these items were shared."""
    return sorted({item.annotator for item in items if not item.answered_before})


def _further_items(
    db: Database, sample: Verification, items: Sequence[SampleItem], wanted: Sequence[int]
) -> dict[str, int]:
    """Map the id of each item that is still to be drawn to its stratum."""
    drawn = Counter(item.stratum for item in items)
    return {
        id_: stratum
        for stratum, order in enumerate(verifications.candidates(db, sample))
        for id_ in order[drawn[stratum] : wanted[stratum]]
    }


def _keys_by_category(
    db: Database, asked: AskedQuestion, at_least: float | None
) -> dict[str, Ints]:
    """Map each category to the keys of the trajectories that the model's answers put in it."""
    parts = defaultdict(list)
    for value, keys in answer_keys.keys_by_value(db, asked):
        parts[category_of(value, at_least)].append(keys)
    return {category: np.concatenate(keys) for category, keys in parts.items()}


def _in_random_order(db: Database, keys: Ints, question: str, seed: int) -> list[str]:
    """Return the first ids of a shuffle that is the same in every copy of the project."""
    batches = np.split(keys, range(_READ_AT_ONCE, len(keys), _READ_AT_ONCE))
    ids = (id_ for batch in batches for id_ in ids_at(db, batch))
    return nsmallest(
        MOST_FROM_A_STRATUM,
        tracked(ids, "Drawing", len(keys)),
        key=lambda id_: stable_random("verify", question, seed, id_),
    )


def _families(codes: Ints, predicted: Ints, categories: Sequence[str]) -> GroupFamilies:
    families, _ = renumbered(codes)
    return GroupFamilies(
        count=int(families.max()) + 1,
        mean_size=mean_family_size(families),
        # They are rounded so that the order of import cannot change the sample's id.
        correlations={
            category: round(family_correlation(predicted == number, families), 6)
            for number, category in enumerate(categories)
        },
    )
