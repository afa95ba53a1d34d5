"""Groups the trajectories whose labels say the same, so that a report need work out only one of each.

A million trajectories are often labelled in only a few dozen ways. A report applies its ordinary
logic to the annotations of one example from each group, and the result is spread over the group
with arrays.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from atlabel.model.annotation import Annotation
from atlabel.model.progress import advance, tracked
from atlabel.stats.arrays import Bools, Ints, codes, group_by_members, renumbered
from atlabel.store.corpus.columns import TrajectoryColumn, parse_integers
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.selection import Selection

T = TypeVar("T")


class PickedLabels(NamedTuple, Generic[T]):
    """Some labels, in the order of their trajectories. Label `i` gave the value `choices[codes[i]]`."""

    row_keys: Ints
    seqs: Ints
    codes: Ints
    choices: list[T]


class _Patterns(NamedTuple):
    """What is needed of the table `label_patterns`, in arrays that a pattern's id indexes."""

    rank: Ints
    """The pattern's place in the order in which a trajectory's labels are listed."""
    author: Ints
    round: Ints
    is_withdrawal: Bools
    is_decision: Bools
    has_details: Bools


class AlikeLabels:
    """The labels in force of some kinds, on those of the selected trajectories that have any.

    Two trajectories are in one group if their labels differ at most in id, time, seconds, and in
    details other than those named in `details`, which are paths such as `no_fit` or
    `extra.outcome`. A function that is given a group's example must read none of what may differ.
    Where ids and times decide what counts, a trajectory is in a group of its own. That is so if it
    has a decision, or labels by one annotator in several rounds.
    """

    def __init__(
        self, db: Database, selection: Selection, kinds: Sequence[str], details: Sequence[str] = ()
    ) -> None:
        self._db = db
        advance("Reading labels")
        keys, seqs, pattern = _read_slots(db, selection, kinds)
        patterns = _read_patterns(db)
        order = np.argsort(keys * len(patterns.rank) + patterns.rank[pattern], kind="stable")
        order = order[~patterns.is_withdrawal[pattern[order]]]
        keys, self._seqs, pattern = keys[order], seqs[order], pattern[order]

        is_first = np.diff(keys, prepend=-1) != 0
        self._starts = np.flatnonzero(is_first)
        self._sizes = np.diff(self._starts, append=len(keys))
        self._row_keys = keys[self._starts]

        # Labels that differ in a way that matters get different variants of their pattern.
        variant = np.zeros(len(keys), np.int64)
        detailed = patterns.has_details[pattern]
        if details:
            variant[detailed] = 1 + codes(_detail_texts(db, self._seqs[detailed], details))
        is_in_another_round = (
            ~is_first
            & (np.diff(patterns.author[pattern], prepend=-1) == 0)
            & (np.diff(patterns.round[pattern], prepend=-1) != 0)
        )
        is_unique = is_in_another_round | patterns.is_decision[pattern]
        variant[is_unique] = -self._seqs[is_unique]
        _, groups = group_by_members(
            np.cumsum(is_first) - 1, variant * len(patterns.rank) + pattern
        )
        self._groups, self._examples = renumbered(groups)

    def column(self, summarise: Callable[[list[Annotation]], T | None]) -> TrajectoryColumn[T]:
        """Give each trajectory the summary of its labels. Those whose summary is None are left out."""
        choices: list[T] = []
        code_of_group = np.full(len(self._examples), -1)
        for group, events in enumerate(self._example_labels()):
            if (summary := summarise(events)) is not None:
                code_of_group[group] = len(choices)
                choices.append(summary)
        found = code_of_group[self._groups]
        return TrajectoryColumn(self._db, self._row_keys, found, choices).only(found >= 0)

    def pick(
        self, choose: Callable[[list[Annotation]], Iterable[tuple[Annotation, T]]]
    ) -> PickedLabels[T]:
        """Pick some of each trajectory's labels. `choose` yields each wanted one with a value."""
        choices: list[T] = []
        positions: list[int] = []
        first_codes = [0]
        for events in self._example_labels():
            position_of = {event.id: position for position, event in enumerate(events)}
            for event, value in choose(events):
                positions.append(position_of[event.id])
                choices.append(value)
            first_codes.append(len(choices))
        counts = np.diff(first_codes)[self._groups]
        picked = _ranges(np.array(first_codes)[self._groups], counts)
        places = np.repeat(self._starts, counts) + np.array(positions, np.int64)[picked]
        return PickedLabels(np.repeat(self._row_keys, counts), self._seqs[places], picked, choices)

    def _example_labels(self) -> Iterator[list[Annotation]]:
        """Yield the labels of each group's first trajectory."""
        sizes = self._sizes[self._examples]
        seqs = self._seqs[_ranges(self._starts[self._examples], sizes)]
        events = annotations.with_seqs(self._db, seqs.tolist())
        for size in tracked(sizes.tolist(), "Reading labels", len(sizes)):
            yield list(islice(events, size))


def times_of(db: Database, seqs: Ints) -> list[str]:
    """List when each of these labels was made. The text is empty where that is not known."""
    return _column_at(db, "a.created_at", seqs)


def probabilities_of(db: Database, seqs: Ints) -> list[float | None]:
    """List the probability that each of these labels states, if any."""
    stating = "CASE WHEN instr(a.details, '\"probability\"') THEN a.details END"
    return [text and json.loads(text).get("probability") for text in _column_at(db, stating, seqs)]


def _column_at(db: Database, expression: str, seqs: Ints) -> list[Any]:
    # Labels are often stored in no useful order, and it is much quicker to read them as they lie.
    order = np.argsort(seqs)
    found = np.empty(len(seqs), object)
    found[order] = [
        value for (value,) in annotations.columns_at(db, expression, seqs[order].tolist())
    ]
    return list(found)


def _detail_texts(db: Database, seqs: Ints, paths: Sequence[str]) -> list[str]:
    """List, for each label, a text that differs if any of these details does."""
    # With several paths SQLite gives JSON text, whatever the types of the values.
    listed = ", ".join(f"'$.{path}'" for path in ("none", *paths))
    extracted = f"json_extract(a.details, {listed})"
    return _column_at(
        db, f"CASE WHEN json_valid(a.details) THEN {extracted} ELSE a.details END", seqs
    )


def _read_slots(db: Database, selection: Selection, kinds: Sequence[str]) -> list[Ints]:
    """Read the row key, the sequence number and the pattern of each slot."""
    of_kinds = Selection(f"+kind IN ({', '.join('?' * len(kinds))})", tuple(kinds))
    wanted = selection.on_column("key") & of_kinds
    texts = db.row(
        "SELECT group_concat(key), group_concat(seq), group_concat(pattern) "
        f"FROM ordered_slots WHERE {wanted.sql}",
        wanted.parameters,
    )
    return [parse_integers(text) for text in texts]


def _read_patterns(db: Database) -> _Patterns:
    rows = db.rows(
        "SELECT id, dense_rank() OVER (ORDER BY kind, annotator, round, check_name), "
        "dense_rank() OVER (ORDER BY kind, annotator), dense_rank() OVER (ORDER BY round), "
        "status = 'withdrawn', purpose = 'decision', has_details FROM label_patterns"
    )
    found = np.array(list(rows), np.int64).reshape(-1, 7)
    table = np.zeros((found[:, 0].max(initial=0) + 1, 7), np.int64)
    table[found[:, 0]] = found
    _, rank, author, round_, is_withdrawal, is_decision, has_details = table.T
    return _Patterns(rank, author, round_, is_withdrawal > 0, is_decision > 0, has_details > 0)


def _ranges(starts: Ints, sizes: Ints) -> Ints:
    """Join the ranges of these sizes that begin at these starts."""
    offsets = np.cumsum(sizes) - sizes
    return np.asarray(np.repeat(starts - offsets, sizes) + np.arange(sizes.sum()))
