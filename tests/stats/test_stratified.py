import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atlabel.stats import planning, stratified
from atlabel.stats.proportions import proportion_of_counts
from atlabel.stats.stratified import FamilyStructure, StratumLabels
from benchmarks.conditions import INDEPENDENT, STRUCTURES
from benchmarks.verification import JUDGES, Trial, width_after_the_plan

NO_FAMILIES = FamilyStructure(1, 1, 1)
STRATA = [StratumLabels(1000, True, 16, 4), StratumLabels(9000, False, 2, 38)]


@st.composite
def strata(draw):
    hits, misses, undecided = (draw(st.integers(0, 12)) for _ in range(3))
    size = hits + misses + undecided + draw(st.sampled_from([0, 1, 50, 10**6]))
    return StratumLabels(max(size, 1), draw(st.booleans()), hits, misses, undecided)


def test_the_values_weight_each_stratum_by_its_size():
    assert stratified.corrected_share(STRATA, 1).value == pytest.approx(0.125)
    assert stratified.precision(STRATA, 1).value == pytest.approx(0.8)
    assert stratified.recall(STRATA, 1).value == pytest.approx(800 / 1250)


@pytest.mark.parametrize(("hits", "items"), [(0, 20), (1, 20), (7, 20), (20, 20), (30, 400)])
def test_one_stratum_has_nearly_the_interval_of_any_other_rate(hits, items):
    expected = proportion_of_counts(hits, items, 1)
    for size in (items, 10**9):
        found = stratified.corrected_share([StratumLabels(size, True, hits, items - hits)], 1)
        assert (found.low, found.high) == pytest.approx((expected.low, expected.high), abs=0.006)


def test_families_and_undecided_items_widen_the_interval_and_leave_the_value():
    plain = stratified.corrected_share(STRATA, 1)
    undecided = [STRATA[0], STRATA[1]._replace(undecided=4)]

    for wider in (
        stratified.corrected_share(STRATA, 200),
        stratified.corrected_share(undecided, 1),
    ):
        assert wider.value == plain.value
        assert wider.width > 1.2 * plain.width


@given(st.lists(strata(), min_size=1, max_size=5), st.floats(1, 5), st.floats(0, 1))
def test_any_counts_give_an_interval_within_0_and_1_or_a_reason(counts, size, correlation):
    families = FamilyStructure(size, correlation, 1 - correlation)
    effect = stratified.design_effect_of_truth(counts, families)

    for figure in (stratified.corrected_share, stratified.precision, stratified.recall):
        found = figure(counts, effect)
        assert found.reason or 0 <= found.low <= found.value <= found.high <= 1 + 1e-12
    plan = planning.plan_halving(counts, [1] * len(counts), families)
    if plan and plan.more_labels is not None:
        assert 0 <= plan.more_labels <= sum(s.size - s.looked_at for s in counts)


@given(st.lists(st.integers(1, 300), min_size=1, max_size=8), st.integers(0, 200))
def test_a_larger_sample_takes_nothing_from_any_stratum(sizes, size):
    weights = planning.stratum_weights(sizes, [number // 2 for number in range(len(sizes))])
    smaller, larger = (planning.allocate(weights, sizes, n) for n in (size, size + 7))

    assert sum(smaller) == min(size, sum(sizes))
    assert all(a <= b <= limit for a, b, limit in zip(smaller, larger, sizes, strict=True))
    assert size < len(sizes) or all(smaller)


def test_halving_takes_about_three_times_as_many_more_unless_families_are_too_few():
    large = [StratumLabels(10**6, True, 160, 40), StratumLabels(10**6, False, 40, 160)]

    assert planning.plan_halving(large, [1, 1], NO_FAMILIES).more_labels == pytest.approx(
        1200, 0.05
    )
    plan = planning.plan_halving(large, [1, 1], FamilyStructure(10**5, 0.3, 0.3))
    assert plan.more_labels is None
    assert plan.narrowest > 0.2


@pytest.mark.parametrize("structure", [INDEPENDENT, STRUCTURES[3]])
def test_the_advised_number_of_labels_halves_the_interval_in_simulation(structure):
    random = np.random.default_rng(0)
    trials = (Trial(random, JUDGES[0], 0.3, structure) for _ in range(100))
    results = [width_after_the_plan(trial, 20, 1) for trial in trials]

    assert 0.45 < np.median([ratio for has_number, ratio in results if has_number]) < 0.55
