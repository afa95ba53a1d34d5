"""Simulates `verify`: a biased model answers for everything, and people for a stratified sample.

Every trial draws new families, so the true rate is that of the process and not of one data set.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from atlabel.stats import planning, stratified
from atlabel.stats.families import family_correlation, mean_family_size
from atlabel.stats.proportions import proportion
from benchmarks.conditions import PREVALENCES, STRUCTURES


class Judge(NamedTuple):
    """A model's recall and false alarms in each group, and whether it errs by whole families."""

    name: str
    recalls: tuple[float, ...]
    false_alarms: tuple[float, ...]
    errs_by_family: bool = False


JUDGES = (
    Judge("the same bias in 3 groups", (0.8,) * 3, (0.08,) * 3),
    Judge("bias that differs by group", (0.95, 0.7, 0.4), (0.2, 0.03, 0.0)),
    Judge("errors by family", (0.7,) * 3, (0.05,) * 3, errs_by_family=True),
    Judge("the same bias in 12 groups", (0.8,) * 12, (0.08,) * 12),
)
ITEMS_IN_A_GROUP = 600
LABELS_IN_A_GROUP = (5, 20, 60, 200)


class Trial:
    """One data set, in which each group has run the same tasks, and a random order to label in."""

    def __init__(self, random, judge, prevalence, structure):
        groups = len(judge.recalls)
        count = ITEMS_IN_A_GROUP // structure.size
        if structure.uneven:
            families = random.choice(count, ITEMS_IN_A_GROUP, p=random.dirichlet(np.ones(count)))
        else:
            families = np.arange(ITEMS_IN_A_GROUP) % count
        self.families = np.tile(families, groups)
        self.groups = np.repeat(np.arange(groups), ITEMS_IN_A_GROUP)
        own = random.random((len(self.groups), 2))
        shared = random.random((count, 2))[self.families]
        copies = random.random(len(own)) < structure.correlation**0.5
        self.truth = np.where(copies, shared[:, 0], own[:, 0]) < prevalence
        luck = shared[:, 1] if judge.errs_by_family else own[:, 1]
        recalls, false_alarms = np.array([judge.recalls, judge.false_alarms])[:, self.groups]
        self.predicted = luck < np.where(self.truth, recalls, false_alarms)
        order = random.permutation(len(own))
        codes = (2 * self.groups + self.predicted)[order]
        self.members = [order[codes == code] for code in np.unique(codes)]
        self.sizes = [len(members) for members in self.members]
        self.group_of = [self.groups[members[0]] for members in self.members]
        self.weights = planning.stratum_weights(self.sizes, self.group_of)

    def labelled(self, size, group=None):
        """Return the strata of one group or of all, their weights and their families."""
        chosen = [n for n, own in enumerate(self.group_of) if group in (None, own)]
        weights = [self.weights[n] for n in chosen]
        counts = planning.allocate(weights, [self.sizes[n] for n in chosen], size)
        drawn = [self.members[n][:count] for n, count in zip(chosen, counts, strict=True)]
        strata = []
        for n, items in zip(chosen, drawn, strict=True):
            hits = int(self.truth[items].sum())
            predicted = bool(self.predicted[items[0]])
            strata.append(
                stratified.StratumLabels(self.sizes[n], predicted, hits, len(items) - hits)
            )
        everything = slice(None) if group is None else self.groups == group
        sample = np.concatenate(drawn)
        families = stratified.FamilyStructure(
            mean_family_size(self.families[everything]),
            family_correlation(self.predicted[everything], self.families[everything]),
            family_correlation(self.truth[sample], self.families[sample]),
        )
        return strata, weights, families


def _estimates(strata, families):
    effect = stratified.design_effect_of_truth(strata, families)
    return {
        "rate": stratified.corrected_share(strata, effect),
        "precision": stratified.precision(strata, effect),
        "recall": stratified.recall(strata, effect),
    }


def verified_rates(random, samples, labels, prevalence, judge, structure):
    """Yield the figures of the middle group and of all the groups together."""
    for _ in range(samples):
        trial = Trial(random, judge, prevalence, structure)
        found = {}
        for name, size, group in (("one", labels, 1), ("all", labels * len(judge.recalls), None)):
            strata, _, families = trial.labelled(size, group)
            for figure, estimate in _estimates(strata, families).items():
                found[f"Verified {figure}, {name}"] = estimate
        own = trial.groups == 1
        yield found | {"Raw rate, one": proportion(trial.predicted[own], trial.families[own])}


def true_figures(judge, prevalence):
    """Return the values that `verified_rates` estimates."""
    truths = {"Raw rate, one": prevalence}
    for name, groups in (("one", slice(1, 2)), ("all", slice(None))):
        recall = np.mean(judge.recalls[groups])
        false_alarms = (1 - prevalence) * np.mean(judge.false_alarms[groups])
        truths |= {
            f"Verified rate, {name}": prevalence,
            f"Verified precision, {name}": prevalence
            * recall
            / (prevalence * recall + false_alarms),
            f"Verified recall, {name}": recall,
        }
    return truths


def width_after_the_plan(trial, labels, group):
    """Add the labels that should halve the interval, or all if no number should.

    The result says which of the two it was, and gives the new width over the old.
    """
    strata, weights, families = trial.labelled(labels, group)
    plan = planning.plan_halving(strata, weights, families)
    more = len(trial.truth) if plan.more_labels is None else plan.more_labels
    grown, _, grown_families = trial.labelled(labels + more, group)
    before, after = (
        stratified.corrected_share(s, stratified.design_effect_of_truth(s, f)).width
        for s, f in ((strata, families), (grown, grown_families))
    )
    return plan.more_labels is not None, after / before


def halving(options):
    """Print how much narrower the intervals got with the number of labels that was advised."""
    random = np.random.default_rng(0)
    print("| Labels so far | Errors | Advice | Trials | Median | 10% to 90% |")
    print("|---|---|---|---|---|---|")
    for labels, judges in product((20, 60), (JUDGES[:2], JUDGES[2:3])):
        ratios = {True: [], False: []}
        for judge, prevalence, structure in product(judges, PREVALENCES, STRUCTURES):
            for _ in range(options.samples // 4):
                trial = Trial(random, judge, prevalence, structure)
                has_number, ratio = width_after_the_plan(trial, labels, 1)
                ratios[has_number].append(ratio)
        errors = "By family" if judges[0].errs_by_family else "Independent"
        for has_number, found in ratios.items():
            low, median, high = np.quantile(found, [0.1, 0.5, 0.9])
            print(
                f"| {labels} | {errors} | {'A number' if has_number else 'No number'} "
                f"| {len(found):,} | {median:.2f} | {low:.2f} to {high:.2f} |"
            )
