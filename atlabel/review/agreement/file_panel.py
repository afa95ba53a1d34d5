"""Reads a file of ratings as a panel, so that agreement can be measured without a project."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from atlabel.formats.io.tables import column_called, column_key
from atlabel.formats.ratings.rating_file import RatingFile, RawRating, read_ratings
from atlabel.model.errors import AtlabelError
from atlabel.model.taxonomy import Taxonomy, find
from atlabel.model.taxonomy_step import VERDICT
from atlabel.model.views.nested_values import as_number
from atlabel.review.agreement.panel import Ballot, Panel, Scale, Votes, by_scale, scales_of
from atlabel.stats.arrays import codes, places_by_code

_LEADING_NUMBER = re.compile(r"-?\d+(\.\d+)?(?!\w)")


class _FileVote(NamedTuple):
    item: str
    rater: str
    labels: dict[str, str]
    group: str


def file_panel(
    path: str | Path,
    taxonomy: Taxonomy,
    *,
    item: Sequence[str] = (),
    rater: Sequence[str] = (),
    by: str | None = None,
    family: str | None = None,
    sheet: str | None = None,
    kinds: Sequence[str] = ("human",),
) -> Panel:
    """Read the ratings in a file. If a rater rated an item more than once, the last one counts."""
    fields = [name for name in (by, family) if name and name not in item]
    file = read_ratings(path, item=item, rater=rater, fields=fields, sheet=sheet)
    families: dict[str, str] = {}
    spellings = _Spellings(taxonomy)
    repeated = 0
    latest: dict[tuple[str, str], _FileVote] = {}
    ratings = [rating for rating in file.ratings if rating.labels]
    # A file that atlabel exported says which of its rows are independent ratings.
    independent = [
        r
        for r in ratings
        if r.fields.get("purpose") not in ("verification", "practice", "decision")
        and r.fields.get("kind") not in {"human", "reference", "model", "check"} - set(kinds)
    ]
    for rating in independent or ratings:
        if not any(rating.item) or not rating.rater:
            missing = "rater. Name its column with `rater`" if any(rating.item) else "item"
            raise AtlabelError(f"{path}, {rating.where}: this rating names no {missing}.")
        key = " / ".join(spellings.canonical("item", part) for part in rating.item)
        vote = _FileVote(
            key,
            spellings.canonical("rater", rating.rater),
            spellings.labels(rating),
            _cell(file, rating, by),
        )
        if (earlier := latest.get((key, vote.rater))) is not None:
            if earlier.labels.keys() & vote.labels.keys():
                repeated += 1
            vote = vote._replace(labels=earlier.labels | vote.labels)
        latest[key, vote.rater] = vote
        if family:
            families[key] = _cell(file, rating, family) or key
    if not latest:
        raise AtlabelError(f"{path}: no column holds labels. It has: {', '.join(file.columns)}.")
    panel = _panel_of(list(latest.values()), families, taxonomy)
    if file.wide:
        panel.notes.append(f"Read as a column for each rater: {', '.join(file.rater_columns)}.")
    if repeated:
        advice = "If these are different items, name every column of an item with `item=A,B`."
        panel.notes.append(
            f"{repeated:,} times a rater rated an item again; the last counts. {advice}"
        )
    return panel


def _panel_of(votes: list[_FileVote], families: dict[str, str], taxonomy: Taxonomy) -> Panel:
    items = list(dict.fromkeys(vote.item for vote in votes))
    groups = places_by_code(codes(vote.group for vote in votes))
    return Panel(
        items,
        codes(families.get(item, item) for item in items),
        [Ballot(vote.rater, vote.labels) for vote in votes],
        Votes(codes(vote.item for vote in votes), np.arange(len(votes))),
        _scales(votes, taxonomy),
        groups={votes[places[0]].group: places for _, places in groups},
    )


class _Spellings:
    """Treats texts as the same despite case, spaces or a trailing ".0", and keeps the first."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._first: dict[tuple[str, str], str] = {}
        self._resolved: dict[tuple[str, str], tuple[str, str | None]] = {}

    def canonical(self, column: str, text: str) -> str:
        text = " ".join(text.split())
        key = re.sub(r"(?<=\d)[.,]0+$", "", text if column == "item" else text.casefold())
        if column not in ("item", "rater") and (number := as_number(key)) is not None:
            key = repr(number)
        return self._first.setdefault((column, key), text)

    def labels(self, rating: RawRating) -> dict[str, str]:
        pairs = (
            self._label(name, " + ".join(sorted(given))) for name, given in rating.labels.items()
        )
        labels = {name: label for name, label in pairs if label is not None}
        if not find(self._taxonomy.verdicts, labels.get(VERDICT, "")):
            return labels
        known = {dimension.id for dimension in self._taxonomy.dimensions}
        leaves = {name: labels.pop(name) for name in known & labels.keys()}
        return labels | by_scale(labels[VERDICT], leaves, self._taxonomy)

    def _label(self, column: str, text: str) -> tuple[str, str | None]:
        if (column, text) not in self._resolved:
            self._resolved[column, text] = self._resolve(column, text)
        return self._resolved[column, text]

    def _resolve(self, column: str, text: str) -> tuple[str, str | None]:
        if column_key(column) == VERDICT:
            verdict = find(self._taxonomy.verdicts, text)
            return VERDICT, verdict.id if verdict else self.canonical(column, text)
        for dimension in self._taxonomy.dimensions:
            if column_key(dimension.id) == column_key(column):
                leaf = find(dimension.leaves, text)
                label = leaf.id if leaf else self.canonical(column, text)
                return dimension.id, None if dimension.is_blank(text) else label
        return column, self.canonical(column, text)


def _scales(votes: list[_FileVote], taxonomy: Taxonomy) -> list[Scale]:
    known = {scale.name: scale for scale in scales_of(taxonomy)}
    used: dict[str, set[str]] = {}
    for vote in votes:
        for name, label in vote.labels.items():
            used.setdefault(name, set()).add(label)
    scales = []
    for name, labels in used.items():
        ranks = {label: _rank(label) for label in labels}
        if name in known and labels & set(known[name].labels):
            scales.append(known[name] if VERDICT in used else known[name]._replace(among=""))
        elif len(labels) > 2 and None not in ranks.values():
            in_order = sorted(labels, key=lambda label: ranks[label] or 0)
            scales.append(Scale(name, in_order, ordinal=True))
        else:
            scales.append(Scale(name))
    return sorted(scales, key=lambda scale: (scale.apart, scale.name != VERDICT))


def _rank(label: str) -> float | None:
    """Read the position on a scale from a label such as "3" or "2. Suboptimal"."""
    if (whole := as_number(label)) is not None:
        return whole
    found = _LEADING_NUMBER.match(label)
    return as_number(found[0]) if found else None


def _cell(file: RatingFile, rating: RawRating, name: str | None) -> str:
    if name is None:
        return ""
    column = column_called(name, file.columns, file.path)
    item_cells = dict(zip(file.item_columns, rating.item, strict=False))
    return item_cells.get(column) or rating.fields.get(column, "")
