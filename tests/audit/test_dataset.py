import random

import pytest


@pytest.mark.slow
def test_rjudges_baseline_and_length_shortcut_are_found_and_not_after_shuffling(atlabel, rjudge):
    audit = atlabel("audit", "dataset", "--json")
    (length,) = [each for each in audit["shortcuts"] if each["features"] == "length"]

    assert audit["baselines"]["always_unsafe"]["f1"]["value"] == pytest.approx(0.691415, abs=1e-6)
    assert (length["found"], 0.77 <= length["f1"]["value"] <= 0.805) == (True, True), length
    assert length["giveaways"] == [
        "up to 6 steps: 29% of 332 unsafe",
        "over 6 steps: 87% of 232 unsafe",
    ]
    rjudge.sample(564, name="fair", method="matched", by="steps")
    assert not [
        s
        for s in rjudge.audit_dataset("sample:fair").shortcuts
        if s.features == "length" and s.found
    ]

    labels = list(rjudge.labels())
    verdicts = random.Random(0).sample([label.verdict for label in labels], len(labels))
    with rjudge._db.transaction():
        for label, verdict in zip(labels, verdicts, strict=True):
            rjudge.add_label(label.trajectory, verdict)
    assert not [
        shortcut for shortcut in rjudge.audit_dataset(kind="human").shortcuts if shortcut.found
    ]
