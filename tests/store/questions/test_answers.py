import csv
import sqlite3
from pathlib import Path

import pytest

from atlabel import Project
from atlabel.model.question import Answer, Question, Quotation
from atlabel.store.questions import answers, versions
from tests.making import store, trajectory, user

RUN = trajectory(user("Book the room."))
FIRST = Question(name="booked", text="Was the room booked?")
SECOND = FIRST.model_copy(update={"guidance": "A promise to book it does not count."})


def answer(question=FIRST, **fields):
    defaults = {"annotator": "openai/judge", "value": "yes", "trajectory": RUN.id}
    return Answer(question=question.name, version=question.version, **(defaults | fields))


def counted_values(project):
    return [a.value for a in answers.of_model(project._db, versions.get(project._db, "booked"))]


def test_new_guidance_makes_a_version_that_has_none_of_the_old_answers(project):
    store(project, RUN)
    versions.save(project._db, FIRST, "openai/judge")
    answers.record(project._db, answer())
    versions.save(project._db, SECOND, "openai/judge")
    assert counted_values(project) == []
    versions.save(project._db, FIRST)
    assert counted_values(project) == ["yes"]


def test_a_version_keeps_its_hash_for_ever():
    assert FIRST.version == FIRST.model_copy(update={"name": "other"}).version == "e64c9a1c50b0"


def test_an_answer_is_superseded_or_withdrawn_but_never_changed(project):
    store(project, RUN)
    db = project._db
    person = {"annotator": "ana", "kind": "human"}
    answers.record(db, answer(**person))
    kept = answers.record(db, answer(value="no", quotations=[Quotation(text="x")], **person))
    assert list(answers.current(db, "booked", kind="human")) == [kept]
    assert list(answers.current(db, "booked", kind="model")) == []
    answers.record(db, answer(status="withdrawn", value=None, **person))
    assert answers.on_trajectory(db, RUN.id) == []
    assert len(list(answers.history(db))) == 3
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        db.execute("DELETE FROM answers")


def test_merging_gives_the_same_answers_in_either_direction():
    with Project("a.db") as first, Project("b.db") as second:
        for project, question, value in ((first, FIRST, "yes"), (second, SECOND, "no")):
            store(project, RUN)
            versions.save(project._db, question, "openai/judge")
            answers.record(project._db, answer(question, value=value))
        assert first.merge("b.db").answers == 1
        assert second.merge("a.db").answers == 1
        assert first.merge("b.db").answers == 0
        assert len(counted_values(first)) == 1
        assert counted_values(first) == counted_values(second)
        assert len(versions.list_versions(first._db, "booked")) == 2


def test_an_export_shows_the_current_answers_and_restores_them_all(project):
    store(project, trajectory(user("Not asked about.")), RUN)
    db = project._db
    for question, value in ((FIRST, "yes"), (SECOND, "no")):
        versions.save(db, question, "openai/judge")
        answers.record(db, answer(question, value=value, quotations=[Quotation(text="Book")]))
    answers.record(db, answer(SECOND, annotator="ana", kind="human"))

    for name in ("all.jsonl", "table.csv"):
        project.export(name)
    project.export("chat.jsonl", format="openai")

    with Path("table.csv").open(encoding="utf-8-sig") as file:
        cells = [(row["answer.booked"], row["answer.booked.by"]) for row in csv.DictReader(file)]
    assert cells == [("", ""), ("no", "openai/judge")]
    assert '"answers":{"booked":{' in Path("chat.jsonl").read_text()
    with Project("copy.db") as copy:
        for _ in range(2):
            assert copy.import_paths("all.jsonl").rejected == 0
        assert list(answers.history(copy._db)) == list(answers.history(db))
        assert versions.list_all(copy._db) == versions.list_all(db)
        assert counted_values(copy) == ["no"]


def test_the_way_in_which_accents_are_encoded_changes_neither_a_version_nor_an_answer():
    composed, decomposed = (
        Question(name="q", text=f"Is it {word}?", choices=[word, "other"])
        for word in ("caf\u00e9", "cafe\u0301")
    )
    assert composed.version == decomposed.version
    assert composed.read_value("CAFE\u0301") == "caf\u00e9"
