"""Draws a seeded sample, and records each member's probability of being drawn."""

from collections import Counter
from heapq import heapify, heappop, heappush
from typing import Literal

import numpy as np

from atlabel.model.base import Frozen
from atlabel.model.errors import AtlabelError
from atlabel.model.identity import content_id
from atlabel.review.curation.grouping import group_column
from atlabel.review.labelling import blindness
from atlabel.store.corpus.columns import ids_at, stream_ids
from atlabel.store.corpus.field_values import NONE, blank_column
from atlabel.store.curation import samples
from atlabel.store.database import Database
from atlabel.store.selection import Selection
from atlabel.store.teams import rounds

Method = Literal["random", "stratified", "balanced", "matched"]


class Member(Frozen):
    """One trajectory in a sample, with its stratum and its inclusion probability."""

    id: str
    stratum: str
    probability: float


class Sample(Frozen):
    """A sample and how it was drawn."""

    name: str
    method: Method
    by: str | None
    seed: int
    where: str | None
    population: int
    size: int
    complete: bool
    """Whether every trajectory could have been drawn, which weighting to the population needs."""
    trajectories: list[Member]


def draw(
    db: Database,
    selection: Selection,
    size: int,
    *,
    name: str | None,
    method: Method,
    by: str | None,
    seed: int,
    where: str | None,
    dry_run: bool = False,
) -> Sample:
    """Draw a sample of the selected trajectories that are not excluded.

    It is stored unless `dry_run` is set.
    """
    selection &= rounds.not_excluded(db)
    fields = by
    if method == "random":
        fields = None
    elif method == "matched":
        fields = f"{by},verdict"
    population = (
        group_column(db, selection, fields)
        if fields
        else blank_column(db, selection).map(lambda _: "")
    )
    if not population:
        raise AtlabelError("There is no trajectory to draw from. Excluded ones are never drawn.")
    random_ranks = np.fromiter(
        rounds.stable_randoms(stream_ids(db, population.row_keys), "sample", seed), np.int64
    )
    strata = {
        stratum: population.row_keys[places[np.argsort(random_ranks[places], kind="stable")]]
        for stratum, places in population.places()
    }
    sizes = {stratum: len(members) for stratum, members in strata.items()}
    quotas = (
        _matched_quotas(sizes, size)
        if method == "matched"
        else _quotas(sizes, size, even=method == "balanced")
    )
    members = [
        Member(id=id_, stratum=stratum, probability=quota / sizes[stratum])
        for stratum, quota in sorted(quotas.items())
        for id_ in ids_at(db, strata[stratum][:quota])
    ]
    if not members:
        raise AtlabelError(f"No value of {by} has trajectories of each verdict.")
    sample = Sample(
        name=name or f"{method}-{content_id([member.id for member in members])[:6]}",
        method=method,
        by=by,
        seed=seed,
        where=where,
        population=len(population),
        size=len(members),
        complete=all(quotas.get(stratum) for stratum in strata),
        trajectories=members,
    )
    if _is_stored_already(db, sample) or dry_run:
        return sample
    rows = ((member.id, member.stratum, member.probability) for member in members)
    recipe = sample.model_dump(exclude={"trajectories"})
    # Stored now, because a view that the query names may be changed later.
    recipe["reveals"] = blindness.revealed_by_draw(db, where, fields)
    if not samples.add(db, sample.name, recipe, selection, rows):
        # Another command has just taken the name, which is an error unless it drew the same.
        _is_stored_already(db, sample)
    return sample


def _is_stored_already(db: Database, sample: Sample) -> bool:
    """Say whether this very sample is stored, and refuse a name that another sample has."""
    if sample.name not in samples.recipes_by_name(db):
        return False
    members = {member.id: member.probability for member in sample.trajectories}
    if samples.probabilities(db, sample.name) != members:
        raise AtlabelError(f'Another sample is called "{sample.name}" already. Choose a new name.')
    return True


def _quotas(sizes: dict[str, int], size: int, *, even: bool) -> Counter[str]:
    """Divide `size` places among the strata, one place at a time.

    With `even`, each goes to the stratum that has the fewest. Otherwise they are divided in
    proportion to size by the Huntington-Hill method, which first gives every stratum one.
    """
    quotas = Counter[str]()
    waiting = [(0.0, -count, stratum) for stratum, count in sizes.items()]
    heapify(waiting)
    for _ in range(min(size, sum(sizes.values()))):
        _, rank, stratum = heappop(waiting)
        quotas[stratum] += 1
        quota = quotas[stratum]
        if quota < sizes[stratum]:
            priority = quota if even else (quota * (quota + 1)) ** 0.5 / sizes[stratum]
            heappush(waiting, (priority, rank, stratum))
    return quotas


def _matched_quotas(sizes: dict[str, int], size: int) -> Counter[str]:
    """Give each verdict the same quota at each value, so that no value predicts the verdict."""
    split = [stratum.rpartition(" / ") for stratum in sizes]
    verdicts = {verdict for _, _, verdict in split} - {NONE}
    available = {
        value: min((sizes.get(f"{value} / {v}", 0) for v in verdicts), default=0)
        for value, _, _ in split
    }
    quota_by_value = _quotas(
        {value: n for value, n in available.items() if n}, size // max(len(verdicts), 1), even=False
    )
    return Counter(
        {f"{value} / {verdict}": n for value, n in quota_by_value.items() for verdict in verdicts}
    )
