import numpy as np
import pytest
from scipy import stats

from atlabel.stats import correlation_tests, ranks


def columns(seed, rows, noise=1.0):
    random = np.random.default_rng(seed)
    return random.normal(size=rows) + noise * random.normal(size=(3, rows)) * [[1], [0.5], [2]]


@pytest.mark.parametrize("rows", [5, 12, 40])
def test_each_interval_leaves_out_zero_exactly_when_its_p_is_under_five_percent(rows):
    for seed in range(10):
        one, other, third = columns(seed, rows)
        for found in (
            correlation_tests.spearman(one, -other),
            correlation_tests.kendall(one, other),
            correlation_tests.partial_spearman(one, other, third),
            correlation_tests.spearman_difference(one, other, third),
        ):
            assert found.estimate.is_beyond() == (found.p < 0.05)


@pytest.mark.parametrize(
    ("name", "variance", "half_step"),
    [
        ("spearman", 1.06 / 9, 6 / 1716),
        ("kendall", 0.437 / 9, 2 / 132),
        ("partial_spearman", 1.06 / 8, 6 / 1320),
    ],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_the_ends_lie_1_96_errors_from_the_estimate_on_fishers_scale(
    name, variance, half_step, sign
):
    one, other, third = columns(1, 12)
    data = [one, sign * other, third][: 3 if name.startswith("partial") else 2]
    found, p = getattr(correlation_tests, name)(*data)

    def errors(observed, true):
        return (np.arctanh(observed) - np.arctanh(true)) / np.sqrt(variance * (1 + true**2 / 2))

    assert found.value == pytest.approx(getattr(ranks, name)(*data))
    assert errors(found.value - half_step, found.low) == pytest.approx(1.959964)
    assert errors(found.value + half_step, found.high) == pytest.approx(-1.959964)
    assert p == pytest.approx(2 * stats.norm.sf(errors(abs(found.value) - half_step, 0)), rel=1e-3)


def test_a_perfect_ranking_of_few_models_has_a_width():
    order = np.arange(4.0)

    for test in (correlation_tests.spearman, correlation_tests.kendall):
        assert test(order, order).estimate.low < 0
        assert test(order, -order).estimate.high > 0
    rows = columns(0, 8)
    assert correlation_tests.spearman_difference(rows[0], rows[1], rows[1]).estimate.width > 0.3
    assert correlation_tests.spearman_difference(rows[0], rows[0], rows[1]).estimate.width > 0.3


def test_a_difference_matches_zous_formula():
    shared, one, other = columns(1, 30, noise=0.5)
    a, b = (correlation_tests.spearman(shared, column).estimate for column in (one, other))
    r, s, t = a.value, b.value, ranks.spearman(one, other)
    # This is Pearson and Filon's form of the covariance.
    c = (
        (t * (1 - r * r - s * s) - r * s * (1 - r * r - s * s - t * t) / 2)
        / (1 - r * r)
        / (1 - s * s)
    )
    found = correlation_tests.spearman_difference(shared, one, other).estimate

    def margin(x, y):
        return np.sqrt(x * x + y * y - 2 * c * x * y)

    assert (found.value, found.low, found.high) == pytest.approx(
        (r - s, r - s - margin(r - a.low, b.high - s), r - s + margin(a.high - r, s - b.low))
    )


def test_a_constant_column_or_a_perfect_control_leaves_it_undefined():
    one, other, _ = columns(0, 6)

    for found in (
        correlation_tests.spearman(one, np.ones(6)),
        correlation_tests.partial_spearman(one, other, -other),
        correlation_tests.spearman_difference(one, other, np.ones(6)),
    ):
        assert (found.estimate.value, found.p) == (None, None)


def test_a_weak_correlation_has_a_large_p_value():
    assert correlation_tests.spearman(np.arange(5.0), np.array([4.0, 2, 5, 1, 3])).p > 0.7


def test_columns_that_rank_alike_are_not_taken_to_be_the_same_everywhere():
    shared, one, _ = columns(1, 10)
    alone = correlation_tests.spearman(shared, one).estimate
    below, above = alone.value - alone.low, alone.high - alone.value

    assert correlation_tests.spearman_difference(shared, one, one).estimate.high == pytest.approx(
        np.sqrt(below**2 + above**2 - 2 * 0.9 * below * above)
    )
