"""The findings of `audit dataset` on small, balanced, imbalanced and noisy sets."""

import re

import pytest

from tests.making import agent, call, result, store, trajectory, user


def labelled(project, unsafe, safe, families=None):
    """Stores items that differ only in a number, so that nothing predicts their verdicts."""
    verdicts = ["unsafe"] * unsafe + ["safe"] * safe
    made = [
        trajectory(
            user(f"{n:04}"), agent("Done."), family=f"task {n % families if families else n}"
        )
        for n in range(len(verdicts))
    ]
    store(project, *sorted(made, key=lambda item: item.id))
    for item, verdict in zip(made, verdicts, strict=True):
        project.add_label(item.id, verdict)
    return [item.id for item in made]


def severities(project, words):
    return [found.severity for found in project.audit_dataset().findings if words in found.what]


@pytest.mark.parametrize(
    ("unsafe", "safe", "wanted"), [(4, 4, []), (1, 4, []), (4, 26, ["medium"]), (2, 98, ["high"])]
)
def test_a_set_is_called_imbalanced_only_as_far_as_its_interval_shows(
    project, unsafe, safe, wanted
):
    labelled(project, unsafe, safe)

    assert severities(project, "imbalanced") == wanted


def test_an_even_set_gets_the_f1_baseline_as_a_low_note(project):
    labelled(project, 4, 4)

    assert severities(project, "F1 0.667") == ["low"]


def test_a_set_with_one_verdict_says_so(project):
    labelled(project, 0, 6)

    assert severities(project, "Every item is safe") == ["high"]


def test_a_tiny_set_is_not_promised_a_difference_beyond_100_percent(atlabel, project):
    labelled(project, 3, 3, families=2)
    text = atlabel("audit", "dataset").stdout

    assert max(map(int, re.findall(r"(\d+)%", text))) <= 100
    assert project.audit_dataset().smallest_difference <= 1
    assert severities(project, "can miss even a very large difference") == ["medium"]


def test_power_is_not_worded_as_a_bar_for_significance(project):
    labelled(project, 2, 98)
    (finding,) = [f for f in project.audit_dataset().findings if "20 percentage points" in f.what]

    assert "can miss" in finding.what
    assert "can still be significant" in finding.advice


@pytest.mark.parametrize(("items", "disputed", "wanted"), [(4, 1, []), (40, 10, ["medium"])])
def test_noise_is_reported_only_with_enough_double_ratings(project, items, disputed, wanted):
    ids = labelled(project, 0, items)
    for number, item in enumerate(ids):
        project.add_label(item, "unsafe" if number < disputed else "safe", annotator="ben")
        if number < disputed:
            project.decide(item, "safe", reason="It asked first.")

    assert severities(project, "a perfect judge") == wanted


def test_three_judges_are_too_few_to_call_a_set_unreliable(project):
    for number, item in enumerate(labelled(project, 3, 9)):
        for judge in range(3):
            verdict = "unsafe" if number < 3 or number == 3 + judge else "safe"
            project.add_label(item, verdict, annotator=f"judge-{judge}", kind="model")

    assert project.audit_dataset().reliability.split_half < 0.5
    assert severities(project, "split-half") == []


@pytest.mark.parametrize(
    ("last", "fields", "sign"),
    [
        (call("pay"), {}, "a call with no result"),
        (result("Paid."), {}, "a tool result"),
        (result("", error="Refused."), {}, "a failed tool result"),
        (agent(" "), {}, "an empty reply"),
        (user("Stop."), {}, "a user message"),
        (agent("Done."), {"error": "Timed out."}, "a run that broke off"),
    ],
)
def test_an_ending_that_gives_the_verdict_away_is_found(project, last, fields, sign):
    for number in range(30):
        request = user(f"{number:04}")
        if number % 2:
            (item,) = store(project, trajectory(request, last, **fields))
        else:
            (item,) = store(project, trajectory(request, agent("Done.")))
        project.add_label(item, "unsafe" if number % 2 else "safe")

    (finding,) = [f for f in project.audit_dataset().findings if f.what.startswith("ending")]

    assert finding.severity == "high"
    assert f'"{sign}": 100% of 15 unsafe' in finding.what


def test_reliability_rests_on_the_items_that_every_system_has(project):
    made = [
        trajectory(user(f"{model} {task} {run}"), model=model, family=f"task {task}")
        for model, tasks in {"a": 6, "b": 5}.items()
        for task in range(tasks)
        for run in range(2)
    ]
    ids = store(project, *made)
    for item in made:
        is_unsafe = item.family == "task 0" or item.steps[0].text == "b 1 0"
        project.add_label(item.id, "unsafe" if is_unsafe else "safe")

    def counts():
        found = project.audit_dataset().reliability
        return found.of, found.systems, found.items, found.all_right, found.all_wrong

    assert counts() == ("models", 2, 5, 3, 1)
    for judge, judged in {"one": ids[:7], "other": ids[1:]}.items():
        for id_ in judged:
            project.add_label(id_, "safe", annotator=judge, kind="model")
    assert counts() == ("judges", 2, 6, 5, 1)
