"""Labels that are listed from shared text read exactly as those that are listed one by one."""

import json

import pytest

from atlabel.model.annotation import Annotation, Mark
from atlabel.store.labels import annotations, label_listing
from atlabel.store.labels.label_listing import LabelFilter
from atlabel.store.selection import EVERYTHING
from tests.random_labels import random_project


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    with random_project(tmp_path_factory.mktemp("listing"), 0, 300, 900) as project:
        db = project.context.db
        (id_,) = db.row("SELECT id FROM trajectories")
        odd = Annotation(
            id='caf\u00e9 "1"',
            trajectory=id_,
            annotator="\u202e\U0001f600",
            seconds=1e22,
            marks=[Mark(step=0)],
            other_details={"id": "inner", "seconds": 3},
        )
        # These say the same, and each but the last departs from the defaults in one own field.
        own = [{"seconds": 0.1}, {"supersedes": "é"}, {"revision": 2}, {"created_at": "2026"}, {}]
        alike = [
            Annotation(id=f'é"{number}', trajectory=other, annotator="alike", **fields)
            for number, ((other,), fields) in enumerate(
                zip(list(db.rows("SELECT id FROM trajectories LIMIT 5")), own, strict=True)
            )
        ]
        annotations.add(db, [odd, *alike])
        yield db


@pytest.mark.parametrize("kind", [None, "model", "check"])
def test_the_json_is_that_of_each_annotation(db, kind):
    batches = label_listing.as_json(db, LabelFilter(EVERYTHING, kind=kind))
    assert [text for batch in batches for text in batch] == [
        json.dumps(label.model_dump()) for label in annotations.current(db, kind=kind)
    ]


def test_each_label_gets_the_description_of_what_it_says(db):
    def describe(label):
        return f"{label.annotator} {label.verdict} {label.labels} {label.no_fit} {label.note}"

    batches = label_listing.described(db, LabelFilter(EVERYTHING), describe)
    assert [pair for batch in batches for pair in batch] == [
        (label.trajectory, describe(label)) for label in annotations.current(db)
    ]
