"""Counting from indexes alone agrees with testing each trajectory."""

import json
import random

from atlabel import Project
from atlabel.store.corpus import summaries
from tests.random_labels import random_project

TERMS = [
    "task",
    '"task 3"',
    "user:5",
    "4*",
    "verdict:unsafe",
    "verdict:*",
    "kind:model",
    "status:skipped",
    "is:disputed",
    "is:decided",
    "format:*",
    "model:m1",
]


def random_query(draw, depth):
    if depth == 0 or draw.random() < 0.2:
        return draw.choice(["", "", "", "", "-"]) + draw.choice(TERMS)
    parts = [random_query(draw, depth - 1) for _ in range(draw.randint(2, 3))]
    return "(" + draw.choice([" ", " OR "]).join(parts) + ")"


def test_any_query_is_counted_as_it_is_listed(tmp_path):
    draw = random.Random(0)
    from_indexes = 0
    with random_project(tmp_path, 0) as project:
        db = project.context.db
        for _ in range(300):
            query = random_query(draw, 2)
            selection = project.context.select(query)
            from_indexes += selection.keys is not None
            listed = summaries.keys_and_ids(db, selection)
            assert summaries.count(db, selection) == len(listed), query
            wanted = selection.on_column("key")
            rows = db.rows(f"SELECT key FROM headings WHERE {wanted.sql}", wanted.parameters)
            assert sorted(key for (key,) in rows) == [key for key, _ in listed], query
    assert from_indexes > 50


def test_hundreds_of_alternatives_are_counted(tmp_path):
    with random_project(tmp_path, 0) as project:
        many = " OR ".join(["verdict:unsafe", "task"] * 150)
        assert project.count(many) == 60


def test_alternative_words_find_what_each_finds_alone(tmp_path):
    words = ['"task 3"', "user:5", "4*", "agent:6"]
    with random_project(tmp_path, 0, events=0) as project:
        assert project.count(" OR ".join(words)) == sum(map(project.count, words)) == 25


def test_a_metadata_value_is_found_however_it_is_spelt(tmp_path):
    values = [5, 5.0, "5", 0.1 + 0.2, 1e-07, "Blue", "blue", "\u212a", "bl\u00fc", 50]
    records = (
        {"id": n, "shade": value, "messages": [{"role": "user", "content": "Hello"}]}
        for n, value in enumerate(values)
    )
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
    expected = {"5": 3, "5.0": 2, "0.30000000000000004": 1, "1e-07": 1, "BLUE": 2, "k": 1, "bl*": 3}
    with Project(tmp_path / "a.db") as project:
        project.import_paths(tmp_path / "log.jsonl")
        assert {text: project.count(f"meta.shade:{text}") for text in expected} == expected
