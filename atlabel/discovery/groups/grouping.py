"""Groups a collection, names the groups, and picks their typical members and the outliers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from atlabel.discovery.features.trait_table import Floats, Integers
from atlabel.discovery.groups.clustering import Partition, partition
from atlabel.discovery.groups.exploration import (
    Exploration,
    Explored,
    FoundGroup,
    GroupMember,
    GroupTrait,
    Outlier,
)
from atlabel.discovery.groups.naming import distinctions
from atlabel.model.progress import tracked

_TYPICAL = 3
_MOST_TRAITS = 5
_MOST_OUTLIERS = 10
_MEMBERS_FOR_EACH_OUTLIER = 10
_CANDIDATES_FOR_EACH_OUTLIER = 4
_FARTHER_THAN_MOST = 0.02


class Collection(Protocol):
    """What is grouped: one row for each trajectory, note or answer."""

    of: Explored
    vectors: Floats | csr_array
    """The rows whose distances decide the groups."""
    has: csr_array
    """Which row has which of the traits that can name a group."""
    clarity: Floats
    """How much each column of `has` tells a reader."""
    sources: Integers
    """Rows with the same number would make dull examples together: one task, or the same text."""

    def ids(self, rows: Integers) -> list[str]:
        """Return the id of each row's trajectory."""

    def member(self, row: int) -> GroupMember:
        """Return a row as it is shown."""

    def wording(self, column: int, row: int) -> str:
        """Put a trait into words, given a row that has it."""

    def adds_to(self, trait: str, earlier: Sequence[str]) -> bool:
        """Say whether a trait tells a reader anything that the earlier ones do not."""

    def names(self, traits: Sequence[GroupTrait]) -> Iterator[str]:
        """Yield the names for a group with these traits, shortest first."""

    def rare_traits(self, row: int) -> list[str]:
        """Say what is unusual about a row."""


def explore(collection: Collection, count: int | None, seed: int) -> Exploration:
    """Divide a collection into at most `count` groups. The same seed gives the same groups."""
    found = partition(collection.vectors, count, seed)
    nearest_first = np.argsort(found.distances, kind="stable")
    total = int(found.groups.max()) + 1
    groups: list[FoundGroup] = []
    for index in tracked(range(total), "Naming the groups", total):
        rows = nearest_first[found.groups[nearest_first] == index]
        traits, rows = _traits(collection, rows) if total > 1 else ([], rows)
        names = list(collection.names(traits)) if traits else ["Nothing sets these apart"]
        taken = {group.name for group in groups}
        name = next((name for name in names if name not in taken), f"{names[0]} ({index + 1})")
        groups.append(
            FoundGroup(
                group=index + 1,
                name=name,
                n=len(rows),
                traits=traits,
                typical=[collection.member(row) for row in _varied(collection, rows, _TYPICAL)],
                ids=list(dict.fromkeys(collection.ids(rows))),
            )
        )
    outliers = _outliers(collection, found, nearest_first[::-1])
    return Exploration(of=collection.of, n=len(nearest_first), groups=groups, outliers=outliers)


def _traits(collection: Collection, rows: Integers) -> tuple[list[GroupTrait], Integers]:
    """Return a group's traits, and its rows with those that have the first trait moved to the front."""
    traits: list[GroupTrait] = []
    for column, share, elsewhere in distinctions(collection.has, rows, collection.clarity):
        has_it = collection.has[:, [column]].toarray()[rows, 0] > 0
        wording = collection.wording(column, int(rows[np.argmax(has_it)]))
        if not collection.adds_to(wording, [trait.trait for trait in traits]):
            continue
        if not traits:
            rows = rows[np.argsort(~has_it, kind="stable")]
        traits.append(GroupTrait(trait=wording, share=share, elsewhere=elsewhere))
        if len(traits) == _MOST_TRAITS:
            break
    return traits, rows


def _outliers(collection: Collection, found: Partition, farthest_first: Integers) -> list[Outlier]:
    """List the rows that are farthest from their groups, and those that are a group alone."""
    is_alone = np.bincount(found.groups)[found.groups] == 1
    is_far = found.distances > np.median(found.distances) + _FARTHER_THAN_MOST
    rows = [*np.flatnonzero(is_alone), *farthest_first[is_far[farthest_first]]]
    count = min(len(found.groups) // _MEMBERS_FOR_EACH_OUTLIER, _MOST_OUTLIERS)
    outliers: list[Outlier] = []
    for row in _varied(collection, rows, count * _CANDIDATES_FOR_EACH_OUTLIER):
        traits = collection.rare_traits(row)
        # One example of each oddity leaves room for the others.
        if traits and any(traits[:1] == earlier.traits[:1] for earlier in outliers):
            continue
        group = int(found.groups[row]) + 1
        outliers.append(Outlier(**dict(collection.member(row)), group=group, traits=traits))
        if len(outliers) == count:
            break
    return outliers


def _varied(collection: Collection, rows: Iterable[np.integer], count: int) -> list[int]:
    """Return the first `count` rows, passing over any whose source has been seen."""
    first_of_source: dict[int, int] = {}
    for row in rows:
        if len(first_of_source) == count:
            break
        first_of_source.setdefault(int(collection.sources[row]), int(row))
    return list(first_of_source.values())
