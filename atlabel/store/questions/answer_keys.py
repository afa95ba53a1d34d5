"""Reads a model's answers to a question as arrays of row keys, for counting."""

import json
from collections.abc import Iterator, Sequence

from atlabel.model.question import AnswerStatus, AnswerValue, AskedQuestion
from atlabel.stats.arrays import Ints
from atlabel.store.corpus.columns import parse_integers
from atlabel.store.database import Database
from atlabel.store.questions.answers import MODEL_SLOTS, model_slot_parameters
from atlabel.store.selection import Selection

ASKED: tuple[AnswerStatus, ...] = ("answered", "cannot_tell", "failed")


def with_status(asked: AskedQuestion, statuses: Sequence[AnswerStatus]) -> Selection:
    """Select the trajectories on which the model's reply has one of these statuses."""
    return Selection(
        f"t.key IN (SELECT s.key FROM answer_slots s WHERE {MODEL_SLOTS} "
        "AND s.status IN (SELECT value FROM json_each(?)))",
        (*model_slot_parameters(asked), json.dumps(list(statuses))),
    )


def keys_by_value(db: Database, asked: AskedQuestion) -> Iterator[tuple[AnswerValue, Ints]]:
    """Yield each answer that the model gave, with the keys of the trajectories that got it."""
    rows = db.rows(
        f"SELECT s.value, group_concat(s.key) FROM answer_slots s WHERE {MODEL_SLOTS} "
        "AND s.status = 'answered' GROUP BY 1",
        model_slot_parameters(asked),
    )
    for value, text in rows:
        yield value, parse_integers(text)
