"""What triggers keep about labels equals what the labels themselves say."""

from collections import Counter
from itertools import combinations, groupby

import pytest

from atlabel.model.annotation import Annotation
from atlabel.review.labels.final_labels import decision_in_force, votes
from atlabel.store import integrity
from atlabel.store.labels import annotations
from atlabel.store.teams import status_counts
from tests.random_labels import random_project


def clash(one, other):
    if one.verdict is None or other.verdict is None:
        return False
    leaves_differ = any(
        b.labels.get(name, leaf) != leaf or name in b.no_fit
        for a, b in ((one, other), (other, one))
        for name, leaf in a.labels.items()
    )
    return one.verdict != other.verdict or leaves_differ


@pytest.mark.parametrize("seed", range(4))
def test_status_equals_a_recount_after_random_edits(tmp_path, seed):
    with random_project(tmp_path, seed) as project:
        db = project.context.db
        by_people = list(annotations.current(db, kind="human"))
        status = status_counts.status(db)
        assert integrity.faults(db.connection) == []

    expected = Counter()
    for _, on_item in groupby(by_people, lambda event: event.trajectory):
        events = list(on_item)
        raters = {vote.annotator for vote in votes(events)}
        decision = decision_in_force(events)
        settled = decision.settles if decision else []
        disputed = not decision and any(clash(*pair) for pair in combinations(votes(events), 2))
        flagged = any(event.flagged and event.id not in settled for event in events)
        reopened = not decision and any(event.purpose == "decision" for event in events)
        expected.update(
            labelled=int(len(raters) > 0),
            rated_twice=int(len(raters) > 1),
            disputed=int(disputed),
            flagged=int(flagged),
            waiting=int(disputed or flagged or reopened),
            decided=int(decision is not None),
            excluded=int(decision is not None and decision.status == "excluded"),
        )
    assert {name: getattr(status, name) for name in expected} == expected
    for person in status.people:
        own = [event for event in by_people if event.annotator == person.annotator]
        assert person.seconds == pytest.approx(sum(event.seconds for event in own))
        assert person.cannot_judge == sum(event.status == "cannot_judge" for event in own)
        assert person.no_fit == sum(bool(event.no_fit) for event in own)


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        ("UPDATE label_patterns SET size = size + 1", "running counts of labels are wrong"),
        ("DELETE FROM ordered_slots WHERE key = 3", "missing from the index"),
        ("UPDATE review_states SET disputed = 0", "wrong record of their disputes"),
    ],
)
def test_doctor_notices_a_count_that_has_gone_wrong(tmp_path, damage, complaint):
    with random_project(tmp_path, 0) as project:
        project.context.db.execute(damage)
        (fault,) = integrity.faults(project.context.db.connection)
    assert complaint in fault


def test_a_label_whose_details_are_not_strict_json_is_still_saved(tmp_path):
    with random_project(tmp_path, 0, trajectories=1, events=0) as project:
        db = project.context.db
        (id_,) = db.row("SELECT id FROM trajectories")
        odd = {"no_fit": {"harm": "None fits."}, "other_details": {"score": float("nan")}}
        for name, leaf in (("ana", "a"), ("ben", "b")):
            fields = {"verdict": "unsafe", "labels": {name: leaf}, "flagged": True, **odd}
            annotations.record(db, Annotation(trajectory=id_, annotator=name, **fields))
        assert status_counts.status(db).rated_twice == 1
