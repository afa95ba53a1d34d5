"""Measures how far the raters of a panel agree, and where they do not."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from atlabel.model.progress import advance
from atlabel.model.text.phrases import counted
from atlabel.review.agreement.panel import CodedRatings, Panel, Scale
from atlabel.review.agreement.results import (
    Agreement,
    Coefficients,
    ConfusedLabels,
    Confusion,
    RaterPair,
    RaterSummary,
    ScaleAgreement,
    StepAgreement,
)
from atlabel.review.curation.grouping import group_order
from atlabel.stats import coefficients
from atlabel.stats.arrays import Floats, places_by_code, renumbered
from atlabel.stats.bootstrap import DEFAULT, Resampling
from atlabel.stats.estimate import Estimate, number_text
from atlabel.stats.proportions import proportion
from atlabel.stats.raters import RaterComparison

FEW_ITEMS = 30
_FEW_FAMILIES = 20
_MOST_RATERS = 30
_MOST_LABELS = 60
_CONFUSED_SHOWN = 8
_GAP_WORTH_EXPLAINING = 0.2


def measure(panel: Panel, resampling: Resampling = DEFAULT) -> Agreement:
    """Measure agreement on every scale, on marked steps, and within each group of votes."""
    main = [scale for scale in panel.scales if not scale.apart]
    optional = [scale for scale in panel.scales if scale.apart]
    by_group = {}
    for group in sorted(panel.groups.keys() - {""}, key=group_order):
        part = panel.within(group)
        by_group[group] = {
            scale.name: main_coefficients(part.coded(scale), resampling) for scale in main
        }
    return Agreement(
        dimensions={scale.name: _scale_agreement(panel, scale, resampling) for scale in main},
        apart={scale.name: _scale_agreement(panel, scale, resampling) for scale in optional},
        steps=dict(_steps(panel)),
        by=by_group,
        cannot_judge=panel.cannot_judge,
        not_blind=panel.not_blind,
        resamples=resampling.resamples,
        seed=resampling.seed,
        notes=panel.notes,
        exclusions=panel.exclusions,
    )


def main_coefficients(coded: CodedRatings, resampling: Resampling = DEFAULT) -> Coefficients:
    """Measure the main coefficients on one scale."""
    paired = coded.ratings.paired
    items = np.unique(paired.item)
    return Coefficients(
        items=len(items),
        annotators=len(paired.raters),
        families=len(np.unique(paired.families(items))),
        cohen_kappa=coefficients.cohen_kappa(coded.ratings, resampling),
        **coefficients.nominal(coded.ratings, resampling)._asdict(),
    )


def _scale_agreement(panel: Panel, scale: Scale, resampling: Resampling) -> ScaleAgreement:
    advance(f"Measuring {scale.name}")
    coded = panel.coded(scale)
    ratings = coded.ratings
    summary = main_coefficients(coded, resampling)
    # Free text and ids have as many labels as rows: a matrix of those would say nothing.
    used = np.unique(ratings.paired.label).tolist() if len(coded.labels) <= _MOST_LABELS else []
    matrix = ratings.paired.confusion()[np.ix_(used, used)] if used else np.zeros((0, 0), np.int64)
    raters = ratings.paired.raters.tolist() if used else []
    holders = _groups(scale, coded.labels)
    groups = list(dict.fromkeys(group for held in holders for group in held))
    in_group = np.array([[group in held for group in groups] for held in holders], np.float64)

    def against_the_rest(names: list[str], members: Floats) -> dict[str, Estimate]:
        found = coefficients.against_the_rest(ratings, members, resampling) if names else []
        return dict(zip(names, found, strict=True))

    by_tree = ordinal = None
    if groups:
        by_tree = coefficients.alpha(ratings, coefficients.tree_distance(holders), resampling)
    if scale.ordinal and used:
        ordinal = coefficients.ordinal_alpha(ratings, resampling)
    named = [coded.labels[label] for label in used]
    return ScaleAgreement(
        **dict(summary),
        among=scale.among,
        no_fit=panel.no_fit[scale.name] if scale.dimension else 0,
        krippendorff_alpha_ordinal=ordinal,
        krippendorff_alpha_tree=by_tree,
        confusion=Confusion(
            labels=named,
            counts=matrix.tolist(),
            raters=[coded.raters[rater] for rater in raters] if len(raters) == 2 else [],
        ),
        confused=_confused(coded, used),
        leaves=against_the_rest(named, np.eye(ratings.labels)[:, used]) if used else {},
        groups=against_the_rest(groups, in_group) if used else {},
        pairs=list(_pairs(coded, resampling)) if len(raters) <= _MOST_RATERS else [],
        raters={coded.raters[r]: _rater(coded, r, used, resampling) for r in raters[:_MOST_RATERS]},
        against=list(_against_outsiders(panel, scale, resampling)),
        notes=list(_notes(summary, coded)),
    )


def _groups(scale: Scale, labels: list[str]) -> list[list[str]]:
    """List, for each label, the groups of the taxonomy that hold it."""
    dimension = scale.dimension
    held = {leaf.id: dimension.ancestors(leaf) for leaf in dimension.leaves} if dimension else {}
    return [[group.id for group in held.get(label, ())] for label in labels]


def _confused(coded: CodedRatings, used: list[int]) -> list[ConfusedLabels]:
    given = [(pair, coded.ratings.paired.items_given(*pair)) for pair in combinations(used, 2)]
    return [
        ConfusedLabels(
            labels=[coded.labels[n] for n in pair], items=[coded.items[n] for n in items]
        )
        for pair, items in sorted(given, key=lambda entry: -len(entry[1]))[:_CONFUSED_SHOWN]
        if len(items)
    ]


def _pairs(coded: CodedRatings, resampling: Resampling) -> Iterator[RaterPair]:
    paired = coded.ratings.paired
    first, second = paired.pairs
    # Each two raters get one number, from which `divmod` gives them back.
    pair_codes = paired.rater[first] * len(coded.raters) + paired.rater[second]
    for code, places in places_by_code(pair_codes):
        one, other = first[places], second[places]
        families = paired.families(paired.item[one])
        found = coefficients.two_raters(
            paired.label[one], paired.label[other], families, resampling
        )
        names = [coded.raters[rater] for rater in divmod(code, len(coded.raters))]
        yield RaterPair(raters=names, items=len(one), **found._asdict())


def _rater(
    coded: CodedRatings, rater: int, used: list[int], resampling: Resampling
) -> RaterSummary:
    advance(f"Measuring {coded.raters[rater]}")
    comparison = RaterComparison(coded.ratings, rater, resampling)
    return RaterSummary(
        items=comparison.items,
        agreement=comparison.agreement(),
        bias={coded.labels[label]: comparison.bias(label) for label in used},
        drift=comparison.drift(),
        alpha_without=comparison.alpha_change(),
    )


def _against_outsiders(panel: Panel, scale: Scale, resampling: Resampling) -> Iterator[RaterPair]:
    ours = panel.on_scale(panel.votes, scale)
    # The outsiders' labels get the same numbers as the raters'.
    theirs = panel.on_scale(panel.outsiders, scale._replace(labels=ours.labels))
    for rater, places in places_by_code(theirs.rater):
        label_of_item = np.full(len(panel.items), -1)
        label_of_item[theirs.item[places]] = theirs.label[places]
        is_shared = label_of_item[ours.item] >= 0
        if is_shared.any():
            items = ours.item[is_shared]
            labels, _ = renumbered(np.concatenate([ours.label[is_shared], label_of_item[items]]))
            families, _ = renumbered(panel.families[items])
            found = coefficients.two_raters(
                labels[: len(items)], labels[len(items) :], families, resampling
            )
            names = ["raters", theirs.raters[rater]]
            yield RaterPair(
                raters=names, items=int(np.count_nonzero(np.bincount(items))), **found._asdict()
            )


def _steps(panel: Panel) -> Iterator[tuple[str, StepAgreement]]:
    for kind in ("unsafe_act", "risk_enters"):
        first_marks = np.array([(b.steps or {}).get(kind, -1) for b in panel.ballots], np.int64)
        votes = panel.votes.only(first_marks[panel.votes.ballot] >= 0)
        marked: dict[int, list[int]] = defaultdict(list)
        for item, step in zip(votes.item.tolist(), first_marks[votes.ballot].tolist(), strict=True):
            marked[item].append(step)
        gaps, families = [], []
        for item, steps in marked.items():
            for one, other in combinations(steps, 2):
                gaps.append(abs(one - other))
                families.append(panel.families[item])
        if gaps:
            exact = proportion([gap == 0 for gap in gaps], families)
            within_one = proportion([gap <= 1 for gap in gaps], families)
            yield kind, StepAgreement(pairs=len(gaps), exact=exact, within_one=within_one)


def _notes(found: Coefficients, coded: CodedRatings) -> Iterator[str]:
    if not found.items:
        return
    kappa = found.fleiss_kappa.value
    ac1 = found.gwet_ac1.value
    given = np.bincount(coded.ratings.paired.label)
    commonest = coded.labels[int(given.argmax())]
    share = given.max() / given.sum()
    if kappa is not None and ac1 is not None and ac1 - kappa > _GAP_WORTH_EXPLAINING:
        yield (
            f'{share:.0%} of the ratings are "{commonest}". Kappa ({number_text(kappa)}) and alpha expect '
            f"nearly that much agreement by chance, so they rest on the few other items; AC1 "
            f"({ac1:.2f}) does not. Report both, and rate more items of the rarer kinds."
        )
    if found.items < FEW_ITEMS:
        yield (
            f"Only {counted(found.items, 'item')} had two ratings, which is too few for firm figures. "
            "`atlabel agreement plan` says how many more it takes."
        )
    elif found.families < _FEW_FAMILIES:
        yield f"The items come from only {counted(found.families, 'family')}, so the intervals are wide."
