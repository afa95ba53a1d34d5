"""Defines a panel, on which agreement is measured: who gave which label to which item."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.model.taxonomy import Dimension, Taxonomy, find
from atlabel.model.taxonomy_step import VERDICT
from atlabel.review.exclusions import Exclusions
from atlabel.stats.arrays import Bools, Ints, renumbered
from atlabel.stats.ratings import Ratings


class Ballot(NamedTuple):
    """What one rater said. All the items of which they said the same may share one."""

    rater: str
    labels: dict[str, str]
    """The label on each scale."""
    steps: dict[str, int] | None = None
    """For each kind of mark, the first step that has one."""


class Votes(NamedTuple):
    """Ballots on items. Each array has an entry for each vote, which is a place in a panel's list."""

    item: Ints = np.zeros(0, np.int64)
    ballot: Ints = np.zeros(0, np.int64)

    def only(self, wanted: Bools | Ints) -> "Votes":
        """Keep the votes that a mask, or a list of places, selects."""
        return Votes(self.item[wanted], self.ballot[wanted])


class ScaleVotes(NamedTuple):
    """The votes that have a label on one scale, with their raters and labels as numbers."""

    item: Ints
    rater: Ints
    label: Ints
    raters: list[str]
    labels: list[str]


class Scale(NamedTuple):
    """One thing that was rated: the verdict, a dimension, or a column of a file."""

    name: str
    labels: Sequence[str] = ()
    """The labels that are known beforehand, in their order."""
    ordinal: bool = False
    dimension: Dimension | None = None
    among: str = ""
    """Whose ratings count, in words."""
    apart: bool = False
    """Whether it is optional, and so is reported apart from the main dimensions."""


class CodedRatings(NamedTuple):
    """The ratings on one scale as numbers, with the names that those numbers stand for."""

    ratings: Ratings
    items: list[str]
    raters: list[str]
    labels: list[str]


@dataclass(frozen=True)
class Panel:
    """The ratings of a project or of a file, on every scale."""

    items: list[str]
    families: Ints
    """A number for the family of each item."""
    ballots: list[Ballot]
    votes: Votes
    """The raters' votes, in the order they were made."""
    scales: list[Scale]
    groups: dict[str, Ints] = field(default_factory=dict)
    """The places of the votes of each group, if they are grouped."""
    outsiders: Votes = field(default_factory=Votes)
    """The votes of references, judges and checks, which are compared with the raters' votes."""
    cannot_judge: int = 0
    not_blind: int = 0
    no_fit: Counter[str] = field(default_factory=Counter)
    """For each dimension, the number of ratings that said that no leaf fits."""
    exclusions: Exclusions = field(default_factory=Exclusions)
    notes: list[str] = field(default_factory=list)

    def on_scale(self, votes: Votes, scale: Scale) -> ScaleVotes:
        """Number the raters and the labels of those votes that have a label on a scale."""
        used, places = np.unique(votes.ballot, return_inverse=True)
        ballots = [self.ballots[number] for number in used.tolist()]
        given = [ballot.labels.get(scale.name) for ballot in ballots]
        others = {label for label in given if label is not None} - set(scale.labels)
        labels = [*scale.labels, *sorted(others)]
        raters = sorted({ballot.rater for ballot in ballots if scale.name in ballot.labels})
        label = places_in(labels, given)[places]
        rater = places_in(raters, [ballot.rater for ballot in ballots])[places]
        wanted = label >= 0
        return ScaleVotes(votes.item[wanted], rater[wanted], label[wanted], raters, labels)

    def coded(self, scale: Scale) -> CodedRatings:
        """Number the items, raters and labels of one scale, for the statistics."""
        votes = self.on_scale(self.votes, scale)
        item, firsts = renumbered(votes.item)
        rated = votes.item[firsts]
        families, _ = renumbered(self.families[rated])
        ratings = Ratings(item, votes.rater, votes.label, max(len(votes.labels), 1), families)
        items = [self.items[place] for place in rated.tolist()]
        return CodedRatings(ratings, items, votes.raters, votes.labels)

    def listed(self, votes: Votes) -> Iterator[tuple[str, Ballot]]:
        """Yield the item and the ballot of each of these votes."""
        for item, ballot in zip(votes.item.tolist(), votes.ballot.tolist(), strict=True):
            yield self.items[item], self.ballots[ballot]

    def scale(self, name: str | None) -> Scale:
        """Find a scale by its name. With no name, it is the first."""
        names = [scale.name for scale in self.scales]
        if name is not None and name not in names:
            advice = did_you_mean(name, names) or f" Choose from: {', '.join(names)}."
            raise AtlabelError(f'"{name}" is not a dimension here.{advice}')
        return self.scales[names.index(name) if name else 0]

    def within(self, group: str) -> Self:
        """Keep only the votes of one group."""
        return replace(self, votes=self.votes.only(self.groups[group]))


def scales_of(taxonomy: Taxonomy) -> list[Scale]:
    """List a taxonomy's scales: the verdict, its dimensions, and then its optional labels."""
    scales = [Scale(VERDICT, [verdict.id for verdict in taxonomy.verdicts])]
    for dimension in taxonomy.dimensions:
        leaves = [leaf.id for leaf in dimension.leaves]
        asking = [v.id for v in taxonomy.verdicts if dimension in taxonomy.asked(v)]
        among = "" if len(asking) == len(taxonomy.verdicts) else _among(asking)
        if asking:
            scales.append(Scale(dimension.id, leaves, dimension.ordinal, dimension, among))
        scales += [
            Scale(
                f"{dimension.id} ({v.id})",
                leaves,
                dimension.ordinal,
                dimension,
                _among([v.id]),
                apart=True,
            )
            for v in taxonomy.verdicts
            if v.id not in asking and dimension in taxonomy.allowed(v)
        ]
    return sorted(scales, key=lambda scale: scale.apart)


def by_scale(verdict_id: str, labels: dict[str, str], taxonomy: Taxonomy) -> dict[str, str]:
    """Put a rating's verdict and leaves under the names of their scales.

    A leaf that the verdict only allows, such as a safe item's risk source, has a scale of its own.
    """
    verdict = find(taxonomy.verdicts, verdict_id)
    asked = {dimension.id for dimension in taxonomy.asked(verdict)} if verdict else set()
    leaves = {n if n in asked else f"{n} ({verdict_id})": leaf for n, leaf in labels.items()}
    return {VERDICT: verdict_id} | leaves


def places_in(names: Sequence[str], wanted: Sequence[str | None]) -> Ints:
    """Return the place of each wanted name in a list of names, or -1 if it is not there."""
    place_of: dict[str | None, int] = {name: place for place, name in enumerate(names)}
    return np.array([place_of.get(name, -1) for name in wanted], np.int64)


def _among(verdicts: list[str]) -> str:
    return f"among raters who called the item {' or '.join(verdicts)}"
