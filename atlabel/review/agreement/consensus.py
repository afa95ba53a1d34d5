"""Estimates each item's label, finds the ratings that are probably wrong, and plans more."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from atlabel.model.errors import AtlabelError
from atlabel.model.text.phrases import counted
from atlabel.review.agreement.measurement import FEW_ITEMS, main_coefficients
from atlabel.review.agreement.panel import CodedRatings, Panel
from atlabel.stats import consensus as models
from atlabel.stats import planning
from atlabel.stats.arrays import Floats

METHODS = {"majority": models.majority, "dawid-skene": models.dawid_skene}

_TIED = 1e-9


class ItemConsensus(NamedTuple):
    """An item's likeliest label, and the probability of each label."""

    item: str
    label: str | None
    """It is None if two labels are equally likely."""
    probability: float
    probabilities: dict[str, float]
    ratings: int


class Suspect(NamedTuple):
    """A label that goes against the consensus on its item."""

    item: str
    annotator: str
    label: str
    likelier: str
    probability: float
    """The probability that the label is wrong."""


class ConsensusFit(NamedTuple):
    """A consensus method, fitted to the ratings on one scale."""

    panel: Panel
    scale: str
    method: str
    coded: CodedRatings
    probabilities: Floats
    """A row for each item, with the probability of each label."""


class SampleSizePlan(NamedTuple):
    """How many double-rated items a dimension has, and how many it needs."""

    dimension: str
    items: int
    width: float | None
    needed: int
    more: int
    basis: str


def fit_consensus(panel: Panel, dimension: str | None, method: str) -> ConsensusFit:
    """Fit one of `METHODS` to the ratings of a dimension, or by default to the verdicts."""
    scale = panel.scale(dimension)
    coded = panel.coded(scale)
    return ConsensusFit(panel, scale.name, method, coded, _label_probabilities(coded, method))


def consensus(fit: ConsensusFit) -> list[ItemConsensus]:
    """Give each item its likeliest label."""
    labels = fit.coded.labels
    times_rated = np.bincount(fit.coded.ratings.item).tolist()
    found = []
    for item, row, ratings in zip(fit.coded.items, fit.probabilities, times_rated, strict=True):
        is_tied = (row > row.max() - _TIED).sum() > 1
        likeliest = None if is_tied else labels[int(row.argmax())]
        probabilities = {label: float(p) for label, p in zip(labels, row, strict=True) if p > 1e-6}
        found.append(ItemConsensus(item, likeliest, float(row.max()), probabilities, ratings))
    return found


def fit_warnings(fit: ConsensusFit) -> list[str]:
    """Warn if the method overrules raters who all agreed.

    That happens when raters agree little more than chance, and so look like noise around one label.
    """
    votes = _label_probabilities(fit.coded, "majority")
    unanimous = (np.bincount(fit.coded.ratings.item) > 1) & (votes.max(axis=1) == 1)
    overruled = int((unanimous & (votes.argmax(axis=1) != fit.probabilities.argmax(axis=1))).sum())
    if not overruled:
        return []
    return [
        f"{fit.method} overrules {counted(overruled, 'item')} on which all raters agreed. They may "
        "agree too little for it to tell who is right: compare `method=majority`."
    ]


def suspects(fit: ConsensusFit) -> list[Suspect]:
    """List the labels of raters, references and judges that go against the consensus, worst first."""
    by_item = {estimate.item: estimate for estimate in consensus(fit)}
    found = []
    panel = fit.panel
    for item, ballot in chain(panel.listed(panel.votes), panel.listed(panel.outsiders)):
        estimate = by_item.get(item)
        label = ballot.labels.get(fit.scale)
        if estimate and estimate.label and label and label != estimate.label:
            wrong = 1 - estimate.probabilities.get(label, 0)
            found.append(Suspect(item, ballot.rater, label, estimate.label, wrong))
    return sorted(found, key=lambda s: (-round(s.probability, 6), -by_item[s.item].ratings))


def plan(panel: Panel, width: float, assumed_alpha: float) -> list[SampleSizePlan]:
    """Work out how many double-rated items give alpha a 95% interval of this width."""
    plans = []
    for scale in panel.scales:
        if scale.apart:
            continue
        coded = panel.coded(scale)
        found = main_coefficients(coded)
        now = found.krippendorff_alpha.width
        if now and found.items >= FEW_ITEMS // 3:
            needed = planning.items_from_pilot(found.items, now, width)
            basis = "the ratings so far"
        else:
            needed = planning.items_assuming(assumed_alpha, max(len(coded.labels), 2), width)
            basis = f"alpha {assumed_alpha:g}, even labels"
        plans.append(
            SampleSizePlan(
                scale.name, found.items, now, needed, max(0, needed - found.items), basis
            )
        )
    return plans


def _label_probabilities(coded: CodedRatings, method: str) -> Floats:
    if not coded.items:
        raise AtlabelError("Nobody has rated this yet.")
    return METHODS[method](coded.ratings)[1]
