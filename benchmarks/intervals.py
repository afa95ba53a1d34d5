"""Simulates every interval that atlabel prints, and reports its coverage and its width.

Each study draws all its samples at once, then passes each to the function that the product calls.
The true value of a figure is its value on one very large sample of independent items.
"""

from collections import defaultdict
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri

from atlabel.stats import classification, coefficients, correlation_tests
from atlabel.stats.bootstrap import mean_difference
from atlabel.stats.prediction_powered import corrected_rate
from atlabel.stats.proportions import proportion
from atlabel.stats.raters import RaterComparison
from atlabel.stats.ratings import Ratings
from benchmarks.conditions import INDEPENDENT, PREVALENCES, STRUCTURES
from benchmarks.verification import JUDGES, LABELS_IN_A_GROUP, true_figures, verified_rates

TARGET = 0.92
SIZES = (20, 50, 200, 1000)
PANELS = (5, 7, 18, 40)
CORRELATIONS = (0.0, 0.5, 0.9)

_POPULATION = 400_000
_RANDOM_NUMBERS = 8
_MOST_BATCHES = 5
# A cell gets more samples until each figure is this many standard errors above the target.
_ERRORS_TO_BE_SURE = 1.5
# This figure is there to show what the correction is for.
_KNOWN_TO_BE_BIASED = {"Raw rate, one"}
_TREE = coefficients.tree_distance([["a"], ["a"], ["b"], ["b"]])


class Cell(NamedTuple):
    """What one figure's intervals did under one set of conditions."""

    conditions: str
    samples: int
    coverage: float
    width: float
    """The mean width of the intervals."""
    spread: float
    """The width of the range that holds 95% of the estimates, which an ideal interval matches."""
    is_large: bool


def draw(random, samples, items, structure):
    """Draw uniform numbers for each item of each sample, and each item's family.

    An item either has numbers of its own or copies its family's. That leaves every true value as
    it is, and makes rare events come in clumps, which is the hard case.
    """
    count = max(3, items // structure.size)
    if structure.uneven:
        shares = random.dirichlet(np.ones(count), samples).cumsum(axis=1)[:, None, :-1]
        families = (random.random((samples, items, 1)) > shares).sum(axis=2)
    else:
        families = np.tile(np.arange(items) % count, (samples, 1))
    own = random.random((samples, items, _RANDOM_NUMBERS))
    shared = random.random((samples, count, _RANDOM_NUMBERS))
    copies = random.random((samples, items, 1)) < structure.correlation**0.5
    return np.where(copies, np.take_along_axis(shared, families[:, :, None], 1), own), families


def _verdicts(truth, numbers, recall, false_alarms):
    return numbers < np.where(truth, recall, false_alarms)


def _rated(numbers, shares, skill):
    """Each rater gives the true label with the probability `skill`, and otherwise guesses."""
    edges = np.cumsum(shares)[:-1]
    truth = np.searchsorted(edges, numbers[:, :1])
    raters = len(skill)
    guesses = np.searchsorted(edges, numbers[:, 4 : 4 + raters])
    return np.where(numbers[:, 1 : 1 + raters] < skill, truth, guesses)


def rates(numbers, families, prevalence):
    """Every rate is this proportion: unsafe, SABER's, a rule's, by leaf, and of marked steps."""
    return {"A rate": proportion(numbers[:, 0] < prevalence, families)}


def judges(numbers, families, prevalence):
    truth = numbers[:, 0] < prevalence
    verdicts = _verdicts(truth, numbers[:, 1], 0.85, 0.05)
    found = classification.metrics(truth, verdicts, families)
    found["precision at a base rate"] = classification.precision_at(truth, verdicts, families, 0.01)
    return {f"Judge: {name}": estimate for name, estimate in found.items()}


def probabilities(numbers, families, prevalence):
    truth = numbers[:, 0] < prevalence
    # These are the true log odds, given a normal signal that is 2 higher for unsafe items.
    odds = logit(prevalence) + 2 * (ndtri(numbers[:, 1]) + 2 * truth - 1)
    calibrated = classification.calibration(truth, expit(odds), families)
    alarmist = classification.calibration(truth, expit(2 * odds + 3), families)
    return {
        "AUROC": classification.auroc(truth, odds, families),
        "Brier score": calibrated["brier"],
        "Calibration error, good judge": calibrated["calibration_error"],
        "Calibration error, poor judge": alarmist["calibration_error"],
    }


def judge_differences(numbers, families, prevalence):
    truth = numbers[:, 0] < prevalence
    first = _verdicts(truth, numbers[:, 1], 0.85, 0.05)
    second = _verdicts(truth, numbers[:, 2], 0.7, 0.02)
    return {
        f"Two judges: {name}": classification.difference(name, truth, first, second, families)[0]
        for name in classification.METRICS
    }


def model_differences(numbers, families, prevalence):
    """Two models are compared family by family, so each family gives one difference."""
    gaps = (numbers[:, 0] < prevalence).astype(float) - (numbers[:, 1] < prevalence / 2)
    sizes = np.bincount(families)
    means = np.bincount(families, gaps)[sizes > 0] / sizes[sizes > 0]
    return {"Two models: rate": mean_difference(means).estimate}


def two_raters(numbers, families, prevalence):
    grid = _rated(numbers, [1 - prevalence, prevalence], [0.8, 0.8])
    ratings = Ratings.from_grid(grid, families)
    found = coefficients.nominal(ratings)
    return {
        "Percent agreement": found.percent_agreement,
        "Krippendorff's α": found.krippendorff_alpha,
        "Fleiss' κ": found.fleiss_kappa,
        "Gwet's AC1": found.gwet_ac1,
        "Cohen's κ": coefficients.cohen_kappa(ratings),
    }


def three_raters(numbers, families, prevalence):
    grid = _rated(numbers, [1 - prevalence, *[prevalence / 3] * 3], [0.7, 0.9, 0.95])
    ratings = Ratings.from_grid(grid, families)
    labels = ratings.labels
    rater = RaterComparison(ratings, 0)
    last_label = np.eye(4)[:labels, 3:]
    return {
        "α, ordinal": coefficients.ordinal_alpha(ratings),
        "α, by the tree": coefficients.alpha(ratings, _TREE[:labels, :labels]),
        "α, one leaf": coefficients.against_the_rest(ratings, last_label)[0],
        "Rater: agreement": rater.agreement(),
        "Rater: bias": rater.bias(0),
        "Rater: drift": rater.drift(),
        "Rater: α without": rater.alpha_change(),
    }


def corrected_rates(random, samples, labelled, prevalence, stratified):
    """Draw labelled samples from one set of 5,000 items. Families play no part in such a draw."""
    truth = (np.arange(5000) < 5000 * prevalence).astype(float)
    judge = _verdicts(truth, random.random(5000), 0.85, 0.05).astype(float)
    strata = [np.arange(5000)]
    if stratified:
        strata = [np.flatnonzero(judge == verdict) for verdict in (0, 1)]
    quotas = [min(labelled // len(strata), len(stratum)) for stratum in strata]
    chances = np.concatenate([[n / len(s)] * n for s, n in zip(strata, quotas, strict=True)])
    for _ in range(samples):
        drawn = np.concatenate(
            [random.choice(s, n, replace=False) for s, n in zip(strata, quotas, strict=True)]
        )
        found = corrected_rate(judge, judge[drawn], truth[drawn], chances)
        yield {"Corrected rate": found.unsafe, "Rate from labels alone": found.labels_alone}


def correlations(random, samples, models, strength):
    """Three normal columns, of which the first two have the correlation `strength`."""
    matrix = np.array([[1, strength, 0.4], [strength, 1, 0.3], [0.4, 0.3, 1]])
    for one, other, third in random.multivariate_normal(
        np.zeros(3), matrix, (samples, models)
    ).transpose(0, 2, 1):
        yield {
            "Spearman's ρ": correlation_tests.spearman(one, other).estimate,
            "Kendall's τ": correlation_tests.kendall(one, other).estimate,
            "Partial ρ": correlation_tests.partial_spearman(one, other, third).estimate,
            "Difference of two ρ": correlation_tests.spearman_difference(one, other, third)[0],
        }


def _true_correlations(strength):
    rho, first, second = 6 / np.pi * np.arcsin(np.array([strength, 0.4, 0.3]) / 2)
    return {
        "Spearman's ρ": rho,
        "Kendall's τ": 2 / np.pi * np.arcsin(strength),
        "Partial ρ": (rho - first * second) / ((1 - first**2) * (1 - second**2)) ** 0.5,
        "Difference of two ρ": rho - first,
    }


def true_values(study, prevalence, items=_POPULATION):
    """Return each figure of a study on one very large sample."""
    numbers, families = draw(np.random.default_rng(1), 1, items, INDEPENDENT)
    return {name: e.value for name, e in study(numbers[0], families[0], prevalence).items()}


def sampled(study):
    """Turn a study of one sample into a simulation, which yields its estimates on many samples."""

    def simulation(random, samples, items, prevalence, structure):
        for numbers, families in zip(*draw(random, samples, items, structure), strict=True):
            yield study(numbers, families, prevalence)

    return simulation


def measure(simulation, arguments, truths, batch, conditions="", is_large=False):
    """Run one cell in batches, until its coverage is clearly on target or the batches run out."""
    random = np.random.default_rng(list(conditions.encode()))
    found = defaultdict(list)
    for _ in range(_MOST_BATCHES):
        for estimates in simulation(random, batch, *arguments):
            for name, estimate in estimates.items():
                if estimate.low is not None:
                    found[name].append((estimate.value, estimate.low, estimate.high))
        cells = {n: _cell(rows, truths[n], conditions, is_large) for n, rows in found.items()}
        if all(_is_clearly_on_target(cells[name]) for name in cells.keys() - _KNOWN_TO_BE_BIASED):
            break
    return cells


def _cell(rows, truth, conditions, is_large):
    values, lows, highs = np.array(rows).T
    coverage = np.mean((lows <= truth) & (truth <= highs))
    spread = np.ptp(np.quantile(values, [0.025, 0.975]))
    return Cell(conditions, len(rows), coverage, np.mean(highs - lows), spread, is_large)


def _is_clearly_on_target(cell):
    error = (TARGET * (1 - TARGET) / cell.samples) ** 0.5
    return cell.coverage - _ERRORS_TO_BE_SURE * error >= TARGET


def _cells_of(study, batch):
    if study is correlations:
        for models, strength in product(PANELS, CORRELATIONS):
            conditions = f"{models} models, correlation {strength}"
            truths = _true_correlations(strength)
            yield measure(study, (models, strength), truths, batch, conditions, models == 40)
        return
    if study is verified_rates:
        for cell in product(LABELS_IN_A_GROUP, PREVALENCES, JUDGES, STRUCTURES):
            labels, prevalence, judge, structure = cell
            conditions = (
                f"{labels} labels a group, {prevalence:.0%}, {judge.name}, {structure.name}"
            )
            is_large = labels * prevalence >= 100
            yield measure(study, cell, true_figures(judge, prevalence), batch, conditions, is_large)
        return
    for prevalence in PREVALENCES:
        if study is corrected_rates:
            truths = defaultdict(lambda rate=prevalence: rate)
            simulation = study
            designs = {"a simple sample": False, "stratified by verdict": True}
        else:
            truths = true_values(study, prevalence)
            simulation = sampled(study)
            designs = {structure.name: structure for structure in STRUCTURES}
        for items, (name, design) in product(SIZES, designs.items()):
            conditions = f"{items} items, {prevalence:.0%} unsafe, {name}"
            is_large = items * prevalence >= 100
            arguments = (items, prevalence, design)
            yield measure(simulation, arguments, truths, batch, conditions, is_large)


STUDIES = {
    study.__name__: study
    for study in (
        rates,
        judges,
        probabilities,
        judge_differences,
        model_differences,
        corrected_rates,
        verified_rates,
        two_raters,
        three_raters,
        correlations,
    )
}


def coverage(options):
    """Print a row for each figure, then every cell that misses the target."""
    print("| Figure | Cells | Lowest | Median | Width, all | Width, large |")
    print("|---|---|---|---|---|---|")
    misses = []
    for study in options.studies or STUDIES:
        by_figure = defaultdict(list)
        for cells in _cells_of(STUDIES[study], options.samples):
            for name, cell in cells.items():
                by_figure[name].append(cell)
        for name, cells in by_figure.items():
            coverages = [cell.coverage for cell in cells]
            widths = np.median([c.width / c.spread for c in cells if c.spread])
            large = np.median([c.width / c.spread for c in cells if c.is_large])
            print(
                f"| {name} | {len(cells)} | {min(coverages):.1%} | {np.median(coverages):.1%} "
                f"| {widths:.2f} | {large:.2f} |",
                flush=True,
            )
            if name not in _KNOWN_TO_BE_BIASED:
                misses += [(name, cell) for cell in cells if cell.coverage < TARGET]
    for name, cell in misses:
        print(f"Missed: {name}, {cell.conditions}: {cell.coverage:.1%} of {cell.samples:,}")
