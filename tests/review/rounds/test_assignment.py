import time
from collections import Counter

import pytest

from atlabel import AtlabelError, Project
from atlabel.model.annotation import Judgement
from atlabel.services import labelling

PEOPLE = ["ana", "ben", "cy", "dee", "eli"]
SAFE = Judgement(verdict="safe")


def session_of(name, path="atlabel.db"):
    return labelling.open_session(Project(path, annotator=name).context)


def test_a_leavers_unrated_items_go_to_people_who_lack_them(project, ids):
    project.assign("r", PEOPLE[:4], overlap=0.5)
    session = session_of("ana")
    session.save(session.resume(), SAFE)

    assert project.reassign("r", remove=["ana"]).unplaced == 0
    held = Counter(
        row for (row,) in project._db.rows("SELECT trajectory FROM assignments WHERE active")
    )
    assert sorted(held.values()) == [1] * 6 + [2] * 6
    assert project.status().rounds[0].people[0][:3] == ("ana", 1, 1)


def test_in_an_open_queue_an_abandoned_item_returns(project, ids, monkeypatch):
    project.assign("q", open=True, per_item=1)
    taken = session_of("ana").resume()
    assert session_of("ben").resume() != taken

    later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert session_of("cy").resume() == taken


def test_verification_is_reported_apart_from_blind_labels(project, ids):
    project.assign("v", PEOPLE[:2], type="verification")
    for name in PEOPLE[:2]:
        assert session_of(name).open(ids[0]).proposal.verdict == "unsafe"
        session_of(name).save(ids[0], SAFE)

    found = project.agreement()
    assert (found.dimensions["verdict"].items, found.audit["verification"].changed) == (
        0,
        {"verdict": 2},
    )


def test_a_newcomer_takes_a_leavers_items_before_those_who_have_finished(project, ids):
    project.assign("main", "ana,ben,cy")
    for name in ("ana", "ben"):
        session = session_of(name)
        while item := session.queue.next_open(None):
            session.save(item, SAFE)
    project.reassign("main", remove=["cy"], add=["dee"])

    shares = {each.annotator: each.assigned for each in project.status().round("main").people}
    assert shares == {"ana": 8, "ben": 8, "cy": 0, "dee": 8}


def test_a_query_is_not_swallowed_by_a_round(project, ids):
    project.assign("queue", open=True, per_item=1, limit=2)
    session = labelling.open_session(project.context, labelling.SessionRequest(where="model:m1"))

    assert (session.queue.round, session.queue.progress().total) == (None, 6)
    assert "outside your round queue" in labelling.outside_rounds_notice(project.context)
    with pytest.raises(AtlabelError, match="open queue chooses"):
        labelling.open_session(
            project.context, labelling.SessionRequest(where="model:m1", round="queue")
        )

    session = labelling.open_session(project.context)
    while item := session.queue.next_open(None):
        session.save(item, SAFE)
    assert session_of("ben").queue.progress().total == 12


def test_a_misspelt_rater_is_told_and_gold_can_be_found(project, ids):
    project.assign("main", "ana,cy", gold=3)

    assert (
        labelling.outside_rounds_notice(Project(annotator="cyy").context)
        == "cyy is on no round. Did you mean cy?"
    )
    assert project.count("is:gold") == 3


@pytest.mark.parametrize("seed", range(4))
def test_a_limited_round_and_its_gold_avoid_what_the_raters_practised_on(project, ids, seed):
    project.assign("warmup", PEOPLE, type="practice", limit=5, seed=seed)

    main = project.assign("main", PEOPLE, per_item=3, limit=4, gold=3, seed=seed)

    assert main.wanted == 4 * 3 + 3 * 5
    shared = "SELECT trajectory FROM round_items GROUP BY trajectory HAVING count(*) > 1"
    assert list(project._db.rows(shared)) == []


def test_assign_says_how_many_ratings_a_practice_round_rules_out(project, ids, atlabel):
    project.assign("warmup", PEOPLE[:2], type="practice", limit=5)

    assert "Nobody can give 10 ratings" in atlabel("assign", "main", "--raters", "ana,ben").stderr
