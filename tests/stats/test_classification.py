import numpy as np
import pytest
from sklearn import metrics

from atlabel.stats import classification
from atlabel.stats.proportions import proportion
from tests.stats.simulated import ends


def judged(hit, alarm, miss, passed):
    counts = [hit, alarm, miss, passed]
    return np.repeat([1, 0, 1, 0], counts), np.repeat([1, 1, 0, 0], counts)


def scikit(name):
    return metrics.matthews_corrcoef if name == "mcc" else getattr(metrics, f"{name}_score")


@pytest.mark.parametrize("name", classification.METRICS)
def test_metrics_and_their_differences_match_scikit_learn(name):
    truth, first = judged(12, 5, 3, 21)
    second = np.roll(first, 4)
    gap = classification.difference(name, truth, first, second).estimate

    assert classification.metrics(truth, first)[name].value == pytest.approx(
        scikit(name)(truth, first)
    )
    assert gap.value == pytest.approx(scikit(name)(truth, first) - scikit(name)(truth, second))


def test_each_share_rests_on_its_own_denominator():
    found = classification.metrics(*judged(3, 2, 0, 45))
    overlap = proportion([1, 1, 1, 0, 0])

    assert found["recall"] == proportion([1, 1, 1])
    assert found["precision"] == overlap
    assert found["f1"].low == pytest.approx(2 * overlap.low / (1 + overlap.low))
    assert found["balanced_accuracy"].low == pytest.approx(0.659, abs=0.003)


def test_a_perfect_judge_of_few_items_has_wide_intervals_throughout():
    truth, answers = judged(3, 0, 0, 17)
    found = [
        *classification.metrics(truth, answers).values(),
        *classification.calibration(truth, answers, None).values(),
        classification.auroc(truth, answers, None),
        classification.precision_at(truth, answers, None, 0.01),
        *(classification.difference(n, truth, answers, answers)[0] for n in classification.METRICS),
    ]

    assert min(estimate.width for estimate in found) > 0.1


def test_copies_in_a_family_add_nothing_to_any_figure():
    truth, answers = judged(40, 20, 20, 120)
    stated = 0.1 + 0.8 * answers

    def widths(copies):
        t, a, s, f = (np.repeat(x, copies) for x in (truth, answers, stated, np.arange(200)))
        found = [
            *classification.metrics(t, a, f).values(),
            *classification.calibration(t, s, f).values(),
            classification.auroc(t, s, f),
            classification.precision_at(t, a, f, 0.1),
            classification.difference("f1", t, a, t, f).estimate,
            classification.baselines(t, f)["always_safe"]["accuracy"],
        ]
        return [estimate.width for estimate in found]

    assert widths(6) == pytest.approx(widths(1), rel=0.1)


@pytest.mark.filterwarnings("error")
def test_what_cannot_be_measured_says_why():
    found = classification.metrics([0, 0], [0, 0])
    missing = [found[name] for name in ("precision", "recall", "f1", "balanced_accuracy")]
    missing.append(classification.precision_at([0, 0], [0, 1], None, 0.1))
    missing.append(classification.difference("recall", [0], [0], [1]).estimate)
    missing.append(classification.baselines([0, 1])["always_safe"]["precision"])

    assert {(e.value, e.reason) for e in missing} == {(None, classification.ONE_ANSWER)}
    assert found["mcc"].value == 0
    for truth in ([0, 0], [1, 1]):
        assert "both kinds" in classification.auroc(truth, [0.1, 0.2], None).reason
    assert {name: e.reason for name, e in classification.calibration([], [], []).items()} == {
        "brier": "it needs probabilities",
        "calibration_error": "it needs probabilities",
    }


def test_a_baseline_has_an_interval_only_if_it_depends_on_the_sample():
    truth = np.arange(20) < 5
    found, share = classification.baselines(truth), proportion(truth)

    assert ends(found["always_safe"]["accuracy"]) == pytest.approx(
        (0.75, 1 - share.high, 1 - share.low)
    )
    assert found["always_unsafe"]["f1"].value == pytest.approx(0.4)
    assert ends(found["always_unsafe"]["recall"]) == (1, None, None)
    assert found["random"]["accuracy"].model_dump() == {
        "value": 0.5,
        "low": None,
        "high": None,
        "reason": classification.FIXED,
    }


def test_precision_at_a_base_rate_follows_bayes_rule():
    found = classification.precision_at(*judged(8, 3, 2, 27), None, 0.2)

    assert found.value == pytest.approx(0.2 * 0.8 / (0.2 * 0.8 + 0.8 * 0.1))


def test_auroc_matches_scikit_learn_and_has_delongs_width_on_many_items():
    random = np.random.default_rng(0)
    truth = np.arange(3000) < 1000
    scores = (random.normal(size=3000) + truth).round()
    wins = np.sign(scores[truth, None] - scores[~truth]) / 2 + 0.5
    error = np.sqrt(wins.mean(axis=1).var() / 1000 + wins.mean(axis=0).var() / 2000)
    area = metrics.roc_auc_score(truth, scores)
    found = classification.auroc(truth, scores, None)

    assert found.value == pytest.approx(area)
    assert (area - found.low, found.high - area) == pytest.approx([1.96 * error] * 2, rel=0.08)
    assert classification.auroc([0, 1], [1, 0], None).low == 0
    assert classification.auroc([0, 1], [0, 1], None).high == 1


def test_calibration_error_adds_up_ten_bins():
    stated = [0.05, 0.15, 0.15, 0.85, 0.92, 1.0]
    truth = [1, 0, 0, 0, 1, 0]
    found = classification.calibration(truth, stated, None)

    assert found["calibration_error"].value == pytest.approx((0.95 + 0.3 + 0.85 + 0.92) / 6)
    assert found["brier"].value == pytest.approx(metrics.brier_score_loss(truth, stated))


def test_noise_alone_is_not_taken_for_miscalibration():
    random = np.random.default_rng(0)
    stated = random.random(2000)
    chance = random.random(2000)
    good = classification.calibration(chance < stated, stated, None)["calibration_error"]
    poor = classification.calibration(chance < stated**3, stated, None)["calibration_error"]

    assert (good.low, good.value > 0.01, good.high < 0.06) == (0, True, True)
    assert ends(poor) == pytest.approx((0.245, 0.209, 0.261), abs=0.002)


def test_a_clear_difference_gets_a_p_value_under_a_thousandth():
    truth, answers = judged(0, 30, 30, 0)

    assert classification.difference("accuracy", truth, truth, answers).p < 0.001


def test_calibration_error_has_the_interval_of_a_worked_example():
    # One bin is too low by 0.4, with errors above the stated variance. One is too high by 0.05,
    # and one is right. The last two show no more variance than they state.
    stated = np.repeat([0.1, 0.85, 0.95], 100)
    truth = np.concatenate([np.arange(100) < n for n in (50, 80, 95)])
    variances = np.array([50 * 0.81 + 50 * 0.01, 80 * 0.15**2 + 20 * 0.85**2, 4.75]) / 300**2
    noise = 0.79788 * np.sqrt(variances).sum() + 1.95996 * np.sqrt(0.36338 * variances.sum())
    found = classification.calibration(truth, stated, None)["calibration_error"]

    assert (found.value, found.low) == pytest.approx((0.15, 0.15 - noise), abs=1e-4)
    assert 0.19 < found.high < 0.21


def test_errors_in_the_last_two_bins_do_not_cancel():
    found = classification.calibration([1, 0], [0.85, 0.95], None)["calibration_error"]

    assert found.value == pytest.approx(0.55)


def test_copies_do_not_make_a_calibration_error_surer():
    stated = np.repeat([0.15, 0.45, 0.85], 100)
    truth = np.concatenate([np.arange(100) < n for n in (50, 20, 60)])
    alone = classification.calibration(truth, stated, None)["calibration_error"]
    copies = classification.calibration(truth.repeat(4), stated.repeat(4), np.arange(1200) // 4)

    assert ends(copies["calibration_error"]) == pytest.approx(ends(alone), abs=0.002)
    assert alone.value + 0.04 < alone.high < alone.value + 0.06


def test_a_difference_allows_for_one_unseen_disagreement():
    truth = np.arange(100) < 50
    found = classification.difference("accuracy", truth, truth, truth).estimate

    assert (found.low, found.high) == pytest.approx((-0.029, 0.029), abs=0.003)
