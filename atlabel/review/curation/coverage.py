"""Counts the trajectories in each cell of the taxonomy, to show which cells are empty."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

from pydantic import Field, SkipValidation

from atlabel.model.annotation import Kind
from atlabel.model.base import Frozen
from atlabel.review.labels.ground_truth import settled_labels
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.store.database import Database
from atlabel.store.selection import Selection
from atlabel.store.teams import rounds


class Crossing(Frozen):
    """The counts for each pair of leaves from two dimensions."""

    rows: str
    columns: str
    counts: list[list[int]]
    empty: int


class Coverage(Frozen):
    """The counts for each leaf and for each pair of dimensions."""

    labelled: int
    """The number of trajectories whose verdict asks for leaves and that have at least one."""
    kinds: dict[str, int]
    dimensions: dict[str, dict[str, int]]
    crossings: list[Crossing]
    labels: SkipValidation[Mapping[str, Mapping[str, str]]] = Field(exclude=True)
    """The leaves of each trajectory. Validation would make a copy for each."""


def coverage(db: Database, selection: Selection, kinds: Sequence[Kind]) -> Coverage:
    """Count each selected trajectory once, under its final label from the first of `kinds` it has."""
    taxonomy = taxonomy_of(db)
    verdicts_with_leaves = {verdict.id for verdict in taxonomy.verdicts if taxonomy.asked(verdict)}
    finals = settled_labels(db, selection & rounds.not_excluded(db), kinds).where(
        lambda final: final.verdict in verdicts_with_leaves and final.labels
    )
    used = Counter[str]()
    given = Counter[tuple[str, str]]()
    for final, size in finals.counts():
        used[final.kind] += size
        given.update(dict.fromkeys(final.labels.items(), size))
    leaves = {d.id: [leaf.id for leaf in d.leaves] for d in taxonomy.dimensions}
    crossings = []
    for one, other in combinations(leaves, 2):
        pairs = Counter[tuple[str | None, str | None]]()
        for final, size in finals.counts():
            pairs[final.labels.get(one), final.labels.get(other)] += size
        counts = [[pairs[row, column] for column in leaves[other]] for row in leaves[one]]
        empty = sum(row.count(0) for row in counts)
        crossings.append(Crossing(rows=one, columns=other, counts=counts, empty=empty))
    return Coverage(
        labelled=len(finals),
        kinds={kind: used[kind] for kind in kinds if used[kind]},
        dimensions={
            name: {leaf: given[name, leaf] for leaf in ids} for name, ids in leaves.items()
        },
        crossings=crossings,
        labels={id_: final.labels for id_, final in finals.items()},
    )
