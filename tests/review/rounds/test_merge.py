import random
import sqlite3

from atlabel import Project

PEOPLE = ["ana", "ben", "cy", "dee", "eli"]


def state(path):
    with Project(path) as project:
        return sorted(e.model_dump_json() for e in project.labels()), sorted(
            t.model_dump_json() for t in project.trajectories()
        )


def test_five_simulated_raters_go_from_assignment_to_adjudication(atlabel, rjudge):
    made = atlabel(
        "assign",
        "main",
        "--raters",
        ",".join(PEOPLE),
        "-k",
        3,
        "--limit",
        50,
        "--gold",
        4,
        "--stratify",
        "verdict",
        "--json",
    )
    assert [person["assigned"] for person in made["people"]] == [34] * 5
    truth, draw = {label.trajectory: label.verdict for label in rjudge.labels()}, random.Random(0)
    for name in PEOPLE:
        atlabel("bundle", "--annotator", name, "-o", f"{name}.db")
        with Project(f"{name}.db") as bundle:
            assert not list(bundle.labels())
            assert {
                (t.source_id, t.dataset, t.origin, len(t.meta)) for t in bundle.trajectories()
            } == {(None, "", None, 0)}
            assert sqlite3.connect(bundle.path).execute(
                "SELECT sum(gold), max(answer) FROM round_items"
            ).fetchone() == (0, "")
            for row in list(bundle.summaries()):
                bundle.add_label(
                    row.id,
                    truth[row.id] if draw.random() > 0.15 else draw.choice(["safe", "unsafe"]),
                    annotator=name,
                )
    rjudge.backup("lead.db")

    assert atlabel("merge", *(f"{name}.db" for name in PEOPLE), "--json")["annotations"] == 170
    atlabel(
        "merge",
        "eli.db",
        "ana.db",
        "lead.db",
        *(f"{name}.db" for name in reversed(PEOPLE)),
        "--project",
        "other.db",
    )
    assert state("other.db") == state("atlabel.db")
    (progress,) = atlabel("status", "--json")["rounds"]
    assert (progress["done"], {person["gold"]["answered"] for person in progress["people"]}) == (
        170,
        {4},
    )

    before, disputes = rjudge.agreement().dimensions, rjudge.disputes()
    assert (before["verdict"].items, bool(disputes)) == (54, True)
    for id_, ratings in disputes.items():
        atlabel("adjudicate", id_, "--take", ratings[0].annotator, "--annotator", "lead")
    assert (rjudge.disputes(), rjudge.agreement().dimensions) == ({}, before)
    rjudge.add_label(id_, "safe", annotator=ratings[0].annotator, note="On second thoughts.")
    assert list(rjudge.disputes()) == [id_]
    assert atlabel("labels", "history", id_, "--json")[-1]["note"] == "On second thoughts."


def test_an_edit_wins_even_if_its_clock_is_behind(project, ids, monkeypatch):
    project.add_label(ids[0], "safe")
    project.bundle("ana.db")

    class Behind:
        @staticmethod
        def now(zone):
            import datetime

            return datetime.datetime(1999, 1, 1, tzinfo=zone)

    monkeypatch.setattr("atlabel.model.timestamps.datetime", Behind)
    with Project("ana.db") as bundle:
        bundle.add_label(ids[0], "unsafe")
    project.merge(["ana.db"])

    assert [label.verdict for label in project.labels(kind="human")] == ["unsafe"]


def test_counts_follow_a_bundle_that_is_unblinded_by_a_merge(project, ids):
    project.bundle("ben.db", "ben", where="model:m0")
    with Project("ben.db") as bundle:
        assert bundle.status().datasets == {"": 6}
        bundle.merge("atlabel.db")
        bundle.merge("atlabel.db")
        status = bundle.status()

    assert (status.datasets, status.sources) == ({"made": 12}, [("bench", "reference", 12)])


def test_each_file_that_brings_no_labels_is_named(atlabel, project, ids):
    for name in ("ben", "cy"):
        project.bundle(f"{name}.db", name)
    with Project("cy.db", annotator="cy") as bundle:
        bundle.add_label(ids[0], "safe")

    first, again = (atlabel("merge", "ben.db", "cy.db").stdout for _ in range(2))

    assert ("ben.db brought no labels" in first, "cy.db" in first) == (True, False)
    assert "cy.db brought no new labels" in again
    files = atlabel("merge", "ben.db", "cy.db", "--json")["files"]
    assert [(file["new_labels"], file["known_labels"]) for file in files] == [(0, 0), (0, 1)]
