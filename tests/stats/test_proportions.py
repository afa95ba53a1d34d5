import numpy as np
import pytest
from scipy import stats

from atlabel.stats.families import design_effect, family_codes
from atlabel.stats.proportions import combined_margin, proportion, sum_of_two
from tests.stats.simulated import ends


def hits(count, of):
    return np.arange(of) < count


@pytest.mark.parametrize(("count", "of"), [(1, 10), (7, 20), (49, 50)])
def test_independent_items_get_a_beta_interval(count, of):
    low = stats.beta.ppf(0.025, count + 0.25, of - count + 0.75)
    high = stats.beta.ppf(0.975, count + 0.75, of - count + 0.25)

    assert ends(proportion(hits(count, of))) == pytest.approx((count / of, low, high))


def test_three_of_three_and_none_of_twenty_have_a_width():
    assert ends(proportion([1, 1, 1])) == pytest.approx((1, 0.368, 1), abs=0.001)
    assert ends(proportion([0] * 20)) == pytest.approx((0, 0, 0.144), abs=0.001)


@pytest.mark.parametrize("size", [5, 20, 100])
def test_the_exact_coverage_is_at_least_92_percent_at_every_rate(size):
    _, lows, highs = np.array([ends(proportion(hits(n, size))) for n in range(size + 1)]).T
    rates = np.linspace(0.001, 0.999, 999)[:, None]
    chances = stats.binom.pmf(np.arange(size + 1), size, rates)

    assert (chances * ((lows <= rates) & (rates <= highs))).sum(axis=1).min() >= 0.92


def test_one_event_in_five_families_does_not_shrink_the_interval_to_nothing():
    families = np.arange(100) // 20
    none, one = proportion(hits(0, 100), families), proportion(hits(1, 100), families)

    assert none.high == pytest.approx(proportion([0] * 5).high)
    assert one.high > none.high / 2


def test_values_between_zero_and_one_give_a_narrower_interval_than_coin_flips():
    steady = proportion([0.4, 0.6] * 200)

    assert ends(steady) == pytest.approx((0.5, 0.4893, 0.5107), abs=1e-4)


def test_no_items_give_the_reason():
    assert proportion([]).reason == "there is nothing to measure it on"
    assert sum_of_two(np.ones(2), [True, True], np.arange(2), (1, 1)).value is None


def test_a_difference_combines_the_two_intervals_as_newcombe_does():
    first, second = proportion(hits(9, 10)), proportion(hits(3, 20))
    values = np.concatenate([hits(9, 10), hits(3, 20)]).astype(float)

    assert ends(sum_of_two(values, hits(10, 30), np.arange(30), (2, -1))) == pytest.approx(
        (
            1.65,
            1.65 - np.hypot(2 * (0.9 - first.low), second.high - 0.15),
            1.65 + np.hypot(2 * (first.high - 0.9), 0.15 - second.low),
        )
    )


def test_families_that_span_both_groups_widen_a_sum_and_narrow_a_difference():
    values, families = np.tile(hits(15, 30), 2).astype(float), np.tile(np.arange(30), 2)
    alone = proportion(hits(15, 30)).width

    assert sum_of_two(values, hits(30, 60), families, (3, 3)).width == pytest.approx(6 * alone)
    # Thirty families earn the correlation of -1 three quarters of its weight.
    assert sum_of_two(values, hits(30, 60), families, (1, -1)).width == pytest.approx(
        alone * 0.5**0.5
    )
    assert combined_margin(0.3, 0.3, -1) == 0


def test_families_are_numbered_from_their_names():
    assert family_codes(["b", "a", "b"], 3).tolist() == [0, 1, 0]
    assert family_codes([0.5, 0.2], 2).tolist() == [0, 1]
    assert family_codes(None, 3).tolist() == [0, 1, 2]


def test_copies_count_once_and_unrelated_items_nearly_in_full():
    values = np.random.default_rng(0).normal(size=5000)
    families = np.arange(5000) // 5

    assert design_effect(values, np.arange(5000)) == 1
    assert design_effect(values[families], families) == pytest.approx(5, rel=0.01)
    assert 1 <= design_effect(values, families) < 1.15


def test_without_variation_or_with_one_family_the_worst_case_is_assumed():
    assert design_effect(np.full(4, 0.1), np.array([0, 0, 0, 2])) == 2.5
    assert design_effect(np.zeros(4), np.array([0, 0, 1, 1])) == 2
    assert design_effect(np.arange(4.0), np.zeros(4, int)) == 4


@pytest.mark.parametrize(
    ("values", "observed", "evidence"),
    [
        # The families' pulls are 1, -1 and 0, and the items' squares add up to 3.
        ([1, 1, 1, 0, 1, 0, 0, 0, 1, 1, 0, 0], (2 * 3 / 2 + 4 * 0.1) / (3 + 0.1), 2),
        # One family of six pulls by 5/3, and each of the others by -1/3.
        (
            [1, 1] + [0] * 22,
            (4 + 4 * 0.4 * (11 / 12) ** 2) / (11 / 6 + 0.4 * (11 / 12) ** 2),
            10 / 7,
        ),
    ],
)
def test_the_design_effect_of_a_worked_example(values, observed, evidence):
    trust = evidence / (evidence + 1.5)
    families = np.arange(len(values)) // 4

    for scale in (1, 1e-4):
        assert design_effect(scale * np.array(values, float), families) == pytest.approx(
            observed**trust * 4 ** (1 - trust)
        )


def test_two_families_that_differ_little_are_not_the_worst_case():
    values = np.concatenate([hits(10, 20), hits(11, 20)]).astype(float)

    assert 1 < design_effect(values, np.arange(40) // 20) < 10


def test_only_the_families_in_both_groups_earn_trust_in_a_negative_correlation():
    values = np.tile(hits(15, 30), 2).astype(float)
    families = np.concatenate([np.arange(30), np.arange(10), np.arange(30, 50)])
    # Ten of the thirty pulls coincide, so the correlation is -1/3, and it gets half its weight.
    wanted = proportion(hits(15, 30)).width * (2 - 1 / 3) ** 0.5

    assert sum_of_two(values, hits(30, 60), families, (1, -1)).width == pytest.approx(wanted)
