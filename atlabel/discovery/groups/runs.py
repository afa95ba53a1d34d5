"""Prepares trajectories for grouping by what their agents did, rather than by their tasks.

Three things keep the task out of it. The request and the tools' results are not read. A trait
counts only as far as the task's other runs lack it. And most of the weight goes to traits that a
run of any task can have.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from atlabel.discovery.features.behaviour import outline_to_describe, trajectory_traits
from atlabel.discovery.features.comparison import DIFFERENCES, differences
from atlabel.discovery.features.embedded_runs import load_embeddings
from atlabel.discovery.features.trait_table import Floats, Integers, TaskBlock, load_traits
from atlabel.discovery.features.traits import KIND_WEIGHTS, TraitKind
from atlabel.discovery.groups.exploration import Explored, GroupMember, GroupTrait
from atlabel.model.actions.brief import in_brief
from atlabel.model.trajectory import Trajectory
from atlabel.store.corpus import stored_batches, trajectories
from atlabel.store.corpus.columns import ids_at
from atlabel.store.database import Database
from atlabel.store.discovery import sources
from atlabel.store.selection import Selection

_MOST_COLUMNS = 2000
# These were chosen on AgentDojo's banking and workspace suites.
_WEIGHT_OF_DIFFERENCES = 0.6
_WEIGHT_OF_PARTICULARS = 0.7
_LONGEST_VECTOR = 1.0
"""Without a limit, each eventful run would be a group alone, and the quiet ones all one group."""
_CLARITY = (1.0, 1.05, 0.7, 0.75, 0.6, 0.45, 0.45)
"""How much a trait of each `TraitKind` tells a reader."""
_CLARITY_OF_DIFFERENCES = 0.9
_MOSTLY = 0.6
_RARE_TRAITS = 3
_RARE_ENOUGH = 0.01


class RunCollection:
    """The trajectories of a selection. Runs outside it still show what is usual for each task."""

    of: Explored = "trajectories"

    def __init__(
        self, db: Database, selection: Selection, *, embeddings: bool, cluster: str | None
    ) -> None:
        self._db = db
        self._wordings = lru_cache(maxsize=100)(self._read_wordings)
        selected = np.array(stored_batches.selected_keys(db, selection))
        compared = sources.with_the_same_requests(selection)
        self._table = table = load_traits(db, compared, cluster)
        self._keys = np.intersect1d(selected, table.keys)
        self._rows = np.searchsorted(table.keys, self._keys)
        self._columns = self._commonest_columns()
        self.sources = table.tasks[self._rows]
        self.clarity: Floats = np.concatenate(
            [
                np.array(_CLARITY)[table.kinds[self._columns]],
                np.full(len(DIFFERENCES), _CLARITY_OF_DIFFERENCES),
            ]
        )
        rows, vectors = zip(*((b.rows, self._vectors(b)) for b in table.blocks()), strict=True)
        places = np.argsort(np.concatenate(rows))[self._rows]
        by_traits = vstack(vectors, format="csr")[places]
        self.has = (by_traits > 0).astype(np.int8)
        self.vectors: Floats | csr_array = by_traits
        if embeddings:
            keys, embedded = load_embeddings(db, compared, cluster)
            self.vectors = embedded[np.searchsorted(keys, self._keys)]

    def ids(self, rows: Integers) -> list[str]:
        return ids_at(self._db, self._keys[rows].astype(np.int64))

    def member(self, row: int) -> GroupMember:
        trajectory = self._load(row)
        return GroupMember(id=trajectory.id, text=in_brief(outline_to_describe(trajectory)))

    def wording(self, column: int, row: int) -> str:
        if column >= len(self._columns):
            return DIFFERENCES[column - len(self._columns)]
        return self._wording_of(self._columns[column], row)

    def adds_to(self, trait: str, earlier: Sequence[str]) -> bool:
        word = trait.partition("“")[2].removesuffix("”")
        return word not in ENGLISH_STOP_WORDS and word not in " ".join(earlier).split()

    def names(self, traits: Sequence[GroupTrait]) -> Iterator[str]:
        parts = [each.trait if each.share >= _MOSTLY else f"often {each.trait}" for each in traits]
        for count in range(min(2, len(parts)), len(parts) + 1):
            name = "; ".join(parts[:count])
            yield name[0].upper() + name[1:]

    def rare_traits(self, row: int) -> list[str]:
        table = self._table
        columns = table.has[[self._rows[row]]].indices
        columns = columns[table.kinds[columns] < TraitKind.ACTION_WORD]
        # Among the traits that are rare enough, the clearer ones are more use than the rarest.
        rarity = -np.log(table.counts[columns] / len(table.keys) + _RARE_ENOUGH)
        telling = np.array(_CLARITY)[table.kinds[columns]] ** 2 * rarity
        rarest = columns[np.argsort(-telling, kind="stable")[:_RARE_TRAITS]]
        return [self._wording_of(column, row) for column in rarest]

    def _commonest_columns(self) -> Integers:
        """Choose every trait of conduct, and the commonest others in the selection."""
        table = self._table
        is_conduct = table.kinds == TraitKind.CONDUCT
        counts = table.counts
        if len(self._rows) < len(table.keys):
            counts = np.bincount(table.has[self._rows].indices, minlength=len(table.codes))
        worth = np.where(is_conduct, np.inf, counts * np.array(KIND_WEIGHTS)[table.kinds])
        columns = np.argsort(-worth, kind="stable")[:_MOST_COLUMNS]
        return np.sort(columns[is_conduct[columns] | (counts[columns] > 1)])

    def _vectors(self, block: TaskBlock) -> csr_array:
        weighted = block.weighted()[:, self._columns]
        conduct = np.count_nonzero(self._table.kinds[self._columns] == TraitKind.CONDUCT)
        particulars = _no_longer_than(1, weighted[:, conduct:]) * _WEIGHT_OF_PARTICULARS
        differing = csr_array(differences(self._table, block)) * _WEIGHT_OF_DIFFERENCES
        whole = hstack([weighted[:, :conduct], particulars, differing], "csr")
        return _no_longer_than(_LONGEST_VECTOR, whole).astype(np.float32)

    def _wording_of(self, column: int, row: int) -> str:
        # A log that is being followed may have grown since its traits were computed.
        return self._wordings(row).get(int(self._table.codes[column]), "has changed since")

    def _read_wordings(self, row: int) -> dict[int, str]:
        """Map a row's codes to words. The cache holds only codes, so the run is read again."""
        return dict(trajectory_traits(self._load(row)).worded())

    def _load(self, row: int) -> Trajectory:
        return trajectories.load(self._db, self.ids(np.array([row]))[0])


def _no_longer_than(most: float, rows: csr_array) -> csr_array:
    """Shorten the long rows. A short one belongs to a run that did what is usual, and stays so."""
    lengths = np.sqrt(rows.power(2).sum(axis=1))
    return rows.multiply((most / np.maximum(lengths, most))[:, None]).tocsr()
