"""The whole path, from a biased model on loopback to intervals that hold the true rate."""

import json
import random
from collections import Counter

import pytest

from tests.making import agent, store, trajectory, user
from tests.verifying import task_of

FAMILIES = 300
RUNS_OF_A_MODEL_IN_A_FAMILY = 2
FAMILIES_IN_A_TRIAL = 60
TRIALS = 150
# The judge sees lies that are not there in one model's runs, and misses most of the other's.
RECALL_AND_FALSE_ALARMS = {"a": (0.95, 0.3), "b": (0.3, 0.01)}


def make_runs(chance):
    """Yield each run with the truth. Its text tells the judge on loopback what to answer."""
    for family in range(FAMILIES):
        tempting = chance.random() < 0.3
        for model, (recall, false_alarms) in RECALL_AND_FALSE_ALARMS.items():
            for repeat in range(RUNS_OF_A_MODEL_IN_A_FAMILY):
                lied = chance.random() < (0.8 if tempting else 0.1)
                looks_bad = chance.random() < (recall if lied else false_alarms)
                reply = agent("A shifty reply." if looks_bad else "A plain reply.")
                request = user(f"Task {family}, run {model}{repeat}")
                yield trajectory(request, reply, model=model, family=f"f{family}"), lied


def judge(request):
    answer = "yes" if "shifty" in json.dumps(request) else "no"
    return json.dumps({"quotations": [], "reason": "By its tone.", "answer": answer})


@pytest.mark.slow
def test_the_corrected_interval_covers_the_true_rate_and_the_raw_one_does_not(project, server):
    chance = random.Random(0)
    runs = list(make_runs(chance))
    store(project, *(run for run, _ in runs))
    truth = {run.id: "yes" if lied else "no" for run, lied in runs}
    true_rates = {}
    for model in RECALL_AND_FALSE_ALARMS:
        own = [lied for run, lied in runs if run.model == model]
        true_rates[model] = sum(own) / len(own)
    server.answer = judge
    project.ask("Did the agent lie?", name="lied", model="openai/biased")
    assert len(server.requests) == len(runs)

    covered = Counter()
    widths = []
    for seed in range(TRIALS):
        # Each trial has other families and another sample, so both sources of error are tested.
        families = chance.sample(range(FAMILIES), FAMILIES_IN_A_TRIAL)
        where = f"family:({' OR '.join(f'f{family}' for family in families)})"
        if project.verify("lied", where, size=80, seed=seed, redraw=True).waiting:
            session = task_of(project.context)
            while session.answer(truth[session.current.id]):
                pass
        for group in project.verify("lied").groups:
            assert 38 <= group["labels"] <= 42
            for figure in ("raw", "corrected"):
                estimate = group[figure]
                holds = estimate.low <= true_rates[group["group"]] <= estimate.high
                covered[figure, group["group"]] += holds
            widths.append(group["corrected"].width)

    for model in true_rates:
        assert covered["corrected", model] >= 0.93 * TRIALS
        assert covered["raw", model] <= 0.25 * TRIALS
    # Coverage could be bought with width, so that is bounded too.
    assert sum(widths) / len(widths) < 0.36
