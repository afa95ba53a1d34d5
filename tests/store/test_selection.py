"""Counting from indexes alone agrees with testing each trajectory."""

import random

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
