"""Seeded cells of the coverage benchmark, chosen where labels are rare or families are few."""

import pytest

from benchmarks import intervals, verification
from benchmarks.conditions import STRUCTURES

INDEPENDENT, _, CORRELATED, UNEVEN = STRUCTURES

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("study", "items", "prevalence", "structure"),
    [
        (intervals.judges, 50, 0.1, INDEPENDENT),
        (intervals.two_raters, 20, 0.05, INDEPENDENT),
        (intervals.two_raters, 50, 0.05, INDEPENDENT),
        (intervals.rates, 15, 0.1, CORRELATED),
        (intervals.rates, 200, 0.05, UNEVEN),
    ],
)
def test_intervals_cover_the_truth_where_labels_are_rare(study, items, prevalence, structure):
    truths = intervals.true_values(study, prevalence, 100_000)
    cells = intervals.measure(intervals.sampled(study), (items, prevalence, structure), truths, 150)

    assert min(cell.coverage for cell in cells.values()) >= intervals.TARGET


def test_a_corrected_rate_covers_a_rare_truth():
    truths = {"Corrected rate": 0.02, "Rate from labels alone": 0.02}
    cells = intervals.measure(intervals.corrected_rates, (100, 0.02, False), truths, 300)

    assert cells["Corrected rate"].coverage >= intervals.TARGET


def test_intervals_on_many_items_are_not_needlessly_wide():
    truths = intervals.true_values(intervals.two_raters, 0.5, 100_000)
    simulation = intervals.sampled(intervals.two_raters)
    cells = intervals.measure(simulation, (500, 0.5, INDEPENDENT), truths, 300)

    assert all(0.85 < cell.width / cell.spread < 1.15 for cell in cells.values())


@pytest.mark.parametrize(("labels", "prevalence", "judge"), [(20, 0.02, 1), (60, 0.1, 2)])
def test_verified_figures_cover_the_truth_in_correlated_families(labels, prevalence, judge):
    cell = (labels, prevalence, verification.JUDGES[judge], CORRELATED)
    truths = verification.true_figures(cell[2], prevalence)
    cells = intervals.measure(verification.verified_rates, cell, truths, 200)

    del cells["Raw rate, one"]
    assert min(cell.coverage for cell in cells.values()) >= intervals.TARGET
