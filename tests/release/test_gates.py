from types import SimpleNamespace

import pytest

from atlabel.release.gates import GateEvidence, failures
from atlabel.release.recipe import Gates
from atlabel.stats.estimate import Estimate

A, B, C, D = (letter * 32 for letter in "abcd")


def shortcut(features, reached, found=True):
    return SimpleNamespace(features=features, found=found, balanced_accuracy=estimate(reached))


def estimate(value, reason=None):
    return Estimate(value=value, low=value, high=value, reason=reason)


POOR = GateEvidence(
    verdict_kinds={A: ["human", "human"], B: ["human", "model"], C: ["reference"]},
    alpha=estimate(0.5),
    open_disputes=[A, B, C, D],
    secrets=[SimpleNamespace(fingerprint=f"s{n}") for n in range(3)],
    shortcuts=[shortcut("length", 0.9), shortcut("tool_names", 0.8)],
)


def failed(evidence=POOR, **gates):
    return failures(Gates(**gates), evidence)


def test_gates_that_are_not_set_pass_anything():
    assert failed() == []


def test_min_raters_counts_only_the_kinds_that_audit():
    assert failed(min_raters=2) == [
        "min_raters: found 2 trajectories (bbbbbbbb, cccccccc) with fewer than 2 human ratings. "
        "Get more with `atlabel assign`, or count model or reference ratings with the gate "
        "audited_by."
    ]
    assert failed(min_raters=1, audited_by=["human", "reference"]) == []
    (message,) = failed(min_raters=2, audited_by=["human", "model"])
    assert "1 trajectory (cccccccc) with fewer than 2 human or model ratings" in message


@pytest.mark.parametrize(
    ("alpha", "least", "passes"),
    [(0.7, 0.6, True), (0.6, 0.6, True), (0.599, 0.6, False), (-0.1, 0, False), (0.0, 0, True)],
)
def test_min_alpha_passes_at_or_above_its_threshold(alpha, least, passes):
    assert (failed(POOR._replace(alpha=estimate(alpha)), min_alpha=least) == []) == passes


def test_min_alpha_says_what_it_found_and_fails_if_alpha_is_undefined():
    assert failed(min_alpha=0.6)[0].startswith(
        "min_alpha: alpha on the verdict is 0.500, below 0.6."
    )
    undefined = POOR._replace(alpha=estimate(None, "no item was rated twice"))
    assert "undefined (no item was rated twice)" in failed(undefined, min_alpha=-1)[0]


def test_open_disputes_fail_and_three_are_named():
    assert failed(no_open_disputes=True) == [
        "no_open_disputes: found 4 trajectories (aaaaaaaa, bbbbbbbb, cccccccc, …) with an open "
        "dispute or flag. Run `atlabel adjudicate`."
    ]
    assert failed(POOR._replace(open_disputes=[]), no_open_disputes=True) == []


def test_possible_secrets_fail_and_are_named_by_fingerprint():
    assert failed(no_secrets=True) == [
        "no_secrets: found 3 possible secrets (s0, s1, s2). Set `redact: true`, and review what "
        "remains with `atlabel release scan`."
    ]
    assert failed(POOR._replace(secrets=[]), no_secrets=True) == []


def test_a_recipe_that_redacts_is_not_told_to_redact():
    (message,) = failed(POOR._replace(is_redacted=True), no_secrets=True)

    assert "redact: true" not in message
    assert "allow or remove each under secrets" in message


def test_max_shortcut_fails_only_above_its_threshold():
    assert failed(max_shortcut=0.9) == []
    assert failed(max_shortcut=0.7) == [
        "max_shortcut: length alone reaches 0.900, and tool_names alone reaches 0.800 "
        "in balanced accuracy, above 0.7. See `atlabel audit dataset`."
    ]


def test_max_shortcut_ignores_metadata_chance_and_undefined_scores():
    harmless = [shortcut("model", 1.0), shortcut("length", 1.0, False), shortcut("length", None)]
    assert failed(POOR._replace(shortcuts=harmless), max_shortcut=0.5) == []
