"""Jobs that are stopped or overtaken between two of their transactions."""

from contextlib import contextmanager
from unittest.mock import patch

import pytest

from atlabel import AtlabelError, Project
from atlabel.model.annotation import Judgement
from atlabel.review.taxonomy import taxonomy_update
from atlabel.services.labelling import SessionRequest, open_session
from atlabel.store import short_writes
from atlabel.store.database import Database
from atlabel.store.teams import rounds
from tests.lab import taxonomy_file
from tests.making import store, trajectory, user
from tests.store.dumping import dump, query


@pytest.fixture
def ids(project, monkeypatch):
    """The ids of a project in which jobs write five rows at a time, since a rater has it open."""
    monkeypatch.setattr(short_writes, "_LARGEST_SLICE", 5)
    monkeypatch.setattr(short_writes, "_GAP_SECONDS", 0)
    # Slices would otherwise shrink on a busy machine.
    monkeypatch.setattr(short_writes, "_SHORT_SECONDS", 3600)
    monkeypatch.setattr(Database, "is_alone", lambda db: False)
    return store(project, *(trajectory(user(str(n))) for n in range(20)))


@contextmanager
def after_each_transaction(project, act):
    """Call `act` with the number of transactions that the project has saved so far."""
    db = project._db
    original = db.transaction
    saved = []

    @contextmanager
    def transaction(**options):
        with original(**options):
            yield
        if not db.connection.in_transaction:
            saved.append(True)
            act(len(saved))

    with patch.object(db, "transaction", transaction):
        yield


@contextmanager
def stopped_after(project, transactions):
    def stop(saved):
        if saved == transactions:
            raise KeyboardInterrupt

    with after_each_transaction(project, stop), pytest.raises(KeyboardInterrupt):
        yield


def contents(path):
    return dump(path, without_columns=["created_at"])


def test_a_round_is_never_seen_in_part(project, ids):
    project.add_label(ids[0], "safe", annotator="source", kind="reference")
    seen = set()

    def look(_):
        with Project(annotator="ben") as rater:
            shown = [round_.wanted for round_ in rater.status().rounds]
            seen.add((rater.count("is:gold"), *shown))

    with after_each_transaction(project, look):
        wanted = project.assign("main", ["ben", "cy"], gold=1).wanted

    assert seen == {(0,), (1, wanted)}


def test_a_half_written_round_leaks_into_no_later_round_and_no_other_project(project, ids):
    project.backup("unbroken.db")
    with stopped_after(project, 7):
        project.assign("main", ["ben", "cy"])
    assert query("atlabel.db", "SELECT count(*) FROM assignments") == [(10,)]

    with Project("elsewhere.db") as elsewhere:
        elsewhere.merge("atlabel.db")
    assert query("elsewhere.db", "SELECT * FROM round_items") == []
    project.assign("main", ["dee"], limit=3)
    with Project("unbroken.db", annotator=project.annotator) as unbroken:
        unbroken.assign("main", ["dee"], limit=3)
    assert contents("atlabel.db") == contents("unbroken.db")


def test_a_stopped_round_ends_as_an_unbroken_one(project, ids):
    project.backup("unbroken.db")
    with stopped_after(project, 7):
        project.assign("main", ["ben", "cy", "dee"])

    project.assign("main", ["ben", "cy", "dee"])
    with Project("unbroken.db", annotator=project.annotator) as unbroken:
        unbroken.assign("main", ["ben", "cy", "dee"])
    assert contents("atlabel.db") == contents("unbroken.db")


def test_a_half_written_round_does_not_leak_into_a_queue_of_its_name(project, ids):
    with stopped_after(project, 7):
        project.assign("main", ["ben", "cy"])
    rounds.add_to_open_round(project._db, "main", ids[:1])

    assert project.count("round:main") == 1
    assert query("atlabel.db", "SELECT * FROM assignments") == []


def test_of_two_jobs_that_write_one_round_the_later_wins_whole(project, ids):
    def overtake(saved):
        if saved == 7:
            with Project() as other:
                other.assign("main", ["dee"], limit=3)

    with after_each_transaction(project, overtake), pytest.raises(AtlabelError, match="Another"):
        project.assign("main", ["ben", "cy"])

    assert query("atlabel.db", "SELECT annotator FROM assignments") == [("dee",)] * 3
    assert project.count("round:main") == 3


def test_a_blind_round_is_refused_if_its_rater_was_shown_the_labels_meanwhile(project, ids):
    project.add_label(ids[0], "safe", annotator="source", kind="reference")

    def show_labels(saved):
        if saved == 3:
            with Project() as other:
                other.assign("check", ["ben"], type="verification")

    with after_each_transaction(project, show_labels), pytest.raises(AtlabelError, match="check"):
        project.assign("main", ["ben"])

    assert project.assign("main", ["ben"]).name == "main"
    sql = f"SELECT round FROM assignments WHERE trajectory = '{ids[0]}'"
    assert query("atlabel.db", sql) == [("check",)]


def test_a_half_written_sample_is_not_there_and_leaves_its_name_free(project, ids):
    with stopped_after(project, 3):
        project.sample(20, name="some")
    assert query("atlabel.db", "SELECT count(*) FROM sampled") == [(10,)]
    with pytest.raises(AtlabelError, match="some"):
        project.count("sample:some")

    project.sample(2, name="some")
    assert project.count("sample:some") == 2


@pytest.mark.parametrize("transactions", [1, 2, 4])
def test_a_stopped_change_of_raters_ends_as_an_unbroken_one(project, ids, transactions):
    project.assign("main", ["ben", "cy", "dee", "eve"], per_item=3)
    project.backup("unbroken.db")
    change = {"remove": ["ben", "cy"], "add": ["flo", "gus"]}
    with stopped_after(project, transactions):
        project.reassign("main", **change)

    assert query("atlabel.db", "SELECT sum(active) FROM assignments") == [(60,)]
    project.reassign("main", **change)
    with Project("unbroken.db") as unbroken:
        unbroken.reassign("main", **change)
    assert contents("atlabel.db") == contents("unbroken.db")


def test_a_merged_label_is_never_in_force_before_it_is_carried_over(ids):
    old = taxonomy_file(1, bad="bad1", harm1=["a1", "b1"])
    with Project("lead.db", taxonomy=old) as lead:
        store(lead, *(trajectory(user(str(n))) for n in range(20)))
        lead.bundle("ben.db", "ben")
        with Project("ben.db") as bundle:
            for id_ in ids:
                bundle.add_label(id_, "ok")
                bundle.add_label(id_, "bad1", {"harm1": "a1"})
        lead.update_taxonomy(taxonomy_file(2, bad="bad1", harm1=["a2", "b1"]), {"a1": "a2"})
        seen = []

        def look(_):
            seen.append(query("lead.db", "SELECT labels FROM current_annotations"))

        with after_each_transaction(lead, look):
            lead.merge("ben.db")

    assert {len(labels) for labels in seen} == {0, 5, 10, 15, 20}
    assert {label for labels in seen for label in labels} == {('{"harm1": "a2"}',)}


SWAP_AND_SPLIT = {"a": ["b"], "b": ["a"], "c": ["c1", "c2"]}


@pytest.fixture
def lab(ids):
    """A project of labels, a decision, proposals and gold answers, with a copy in `unbroken.db`."""
    with Project("lab.db", taxonomy=taxonomy_file(1, harm=["a", "b", "c"])) as lab:
        store(lab, *(trajectory(user(str(n))) for n in range(20)))
        for number, id_ in enumerate(ids):
            lab.add_label(id_, "bad", {"harm": "abc"[number % 3]})
        lab.decide(ids[0], take="ana")
        lab.assign("check", ["ben"], type="verification", source="ana")
        lab.assign("main", ["eve", "flo"], source="ana", gold=2)
        lab.backup("unbroken.db")
        yield lab


def second_version():
    return taxonomy_file(2, harm=["a", "b", "c1", "c2"])


def test_a_taxonomy_update_can_be_stopped_after_every_transaction(lab):
    with Project("unbroken.db") as unbroken:
        moved = unbroken.update_taxonomy(second_version(), SWAP_AND_SPLIT)
    assert (moved.relabelled, moved.requeued, moved.dropped) == (21, 6, {"harm.c": 6})

    # Each try gets one transaction further, and repeats the slices of proposals before that.
    for transactions in (1, 1, 2, 4, 6, 7):
        with stopped_after(lab, transactions):
            lab.update_taxonomy(second_version(), SWAP_AND_SPLIT)
    assert 0 < lab.update_taxonomy(second_version()).relabelled < 21

    assert contents("lab.db") == contents("unbroken.db")


def test_an_unfinished_taxonomy_update_is_announced_and_holds_up_what_needs_it(atlabel, lab):
    with stopped_after(lab, 1):
        lab.update_taxonomy(second_version(), SWAP_AND_SPLIT)
    third = taxonomy_file(3, harm=["a", "b", "c1", "c2"])

    assert "update to lab@2 has not finished" in atlabel("status", "--project", "lab.db").stderr
    for refused in (
        lambda: lab.create_release("v1", "v1"),
        lambda: lab.assign("more", ["cy"]),
        lambda: lab.update_taxonomy(third),
        lambda: Project("lab.db", taxonomy=third),
    ):
        with pytest.raises(AtlabelError, match="until the update to lab@2 has finished"):
            refused()
    with pytest.raises(AtlabelError, match="begun with other"):
        lab.update_taxonomy(second_version(), {"c": ["c1"]})
    lab.update_taxonomy(second_version(), SWAP_AND_SPLIT)
    assert "not finished" not in atlabel("status", "--project", "lab.db").stderr


def harm_said_by(project, annotator, id_):
    (label,) = (each for each in project.labels(annotator=annotator) if each.trajectory == id_)
    return label.labels["harm"]


def test_a_note_added_during_an_update_leaves_the_label_its_meaning(lab, ids):
    with stopped_after(lab, 1):
        lab.update_taxonomy(second_version(), SWAP_AND_SPLIT)
    with Project("lab.db", annotator="ana") as rater:
        session = open_session(rater.context, SessionRequest(round=""))
        session.open(ids[3])
        session.set_note("A second look.")
    lab.update_taxonomy(second_version())

    assert harm_said_by(lab, "ana", ids[3]) == "b"


def test_a_proposal_accepted_during_an_update_keeps_its_meaning(lab, ids):
    with stopped_after(lab, 1):
        lab.update_taxonomy(second_version(), SWAP_AND_SPLIT)
    with Project("lab.db", annotator="ben") as rater:
        session = open_session(rater.context, SessionRequest(round="check"))
        session.adopt(session.open(ids[3]).proposal)
    lab.update_taxonomy(second_version())

    assert harm_said_by(lab, "ben", ids[3]) == "b"


@pytest.mark.parametrize("action", ["note", "label"])
def test_a_session_that_was_open_before_an_update_saves_nothing_in_the_old_version(
    lab, ids, action
):
    with Project("lab.db", annotator="ana") as rater:
        session = open_session(rater.context, SessionRequest(round=""))
        session.open(ids[3])
        act = {
            "note": lambda: session.set_note("A second look."),
            "label": lambda: session.finish(Judgement(verdict="bad", labels={"harm": "c1"})),
        }[action]
        lab.update_taxonomy(second_version(), SWAP_AND_SPLIT)

        with pytest.raises(AtlabelError, match="updated to lab@2, so this was not saved"):
            act()
        act()

    assert harm_said_by(lab, "ana", ids[3]) == {"note": "b", "label": "c1"}[action]
    assert {label.taxonomy for label in lab.labels(annotator="ana")} == {"lab@2"}


def test_a_label_that_is_saved_while_an_update_is_planned_is_accounted_for(ids):
    read_labels = taxonomy_update.label_uses

    def read_and_be_overtaken(db):
        uses = read_labels(db)
        rater.add_label(ids[0], "bad", {"harm": "a"})
        return uses

    with (
        Project("lab.db", taxonomy=taxonomy_file(1, harm=["a"])) as lab,
        Project("lab.db", annotator="ben") as rater,
    ):
        store(lab, trajectory(user("0")))
        with (
            patch.object(taxonomy_update, "label_uses", read_and_be_overtaken),
            pytest.raises(AtlabelError, match="no dimension harm"),
        ):
            lab.update_taxonomy(taxonomy_file(2, damage=["x"]))
        assert lab.taxonomy.ref == "lab@1"


@pytest.mark.parametrize("transactions", [1, 3, 8])
def test_a_stopped_merge_that_brings_a_taxonomy_update_is_finished_by_repeating_it(
    lab, ids, transactions
):
    lab.backup("updated.db")
    with Project("updated.db") as updated:
        updated.update_taxonomy(second_version(), SWAP_AND_SPLIT)
    for id_ in ids:
        lab.add_label(id_, "bad", {"harm": "a"}, annotator="cy")

    with stopped_after(lab, transactions):
        lab.merge("updated.db")
    lab.merge("updated.db")

    assert [label.labels for label in lab.labels(annotator="cy")] == [{"harm": "b"}] * 20
    lab.assign("more", ["dee"])


def test_filter_finds_every_hit_again_after_a_stopped_clearing(project, ids):
    project.filter()
    hits = query("atlabel.db", "SELECT * FROM hits")
    for transactions in range(1, 100):
        with stopped_after(project, transactions):
            project.restore("dataset:made tool:*", clear=True)
        is_half_cleared = query("atlabel.db", "SELECT * FROM hits") != hits
        project.filter()
        if is_half_cleared:
            break

    assert is_half_cleared
    assert query("atlabel.db", "SELECT * FROM hits") == hits
