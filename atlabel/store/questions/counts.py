"""Counts and summarises a model's answers to a question, in SQL."""

from typing import NamedTuple

from atlabel.model.question import AskedQuestion, value_text
from atlabel.store.database import Database
from atlabel.store.questions.answers import MODEL_SLOTS, model_slot_parameters
from atlabel.store.selection import EVERYTHING, Selection


class AnswerCounts(NamedTuple):
    """How a model answered one version of a question."""

    counts: dict[str, int]
    """The number of each option, or else of `answered`, and then of `cannot_tell` and `failed`."""
    misquoted: int
    """The number of answers with a quotation that is not in the transcript."""
    mean: float | None
    """The mean answer, for a number."""


def count_answers(
    db: Database, asked: AskedQuestion, selection: Selection = EVERYTHING
) -> AnswerCounts:
    """Count the answers on the selected trajectories."""
    question = asked.question
    outcome = "coalesce(s.value, s.status)" if question.options else "s.status"
    joined = "" if selection == EVERYTHING else "JOIN trajectories t ON t.key = s.key"
    rows = db.rows(
        f"SELECT {outcome}, count(*), sum(s.misquoted), avg(s.value) FROM answer_slots s {joined} "
        f"WHERE {MODEL_SLOTS} AND s.status != 'withdrawn' AND ({selection.sql}) GROUP BY 1",
        (*model_slot_parameters(asked), *selection.parameters),
    )
    counts = dict.fromkeys(question.options or ["answered"], 0)
    misquoted = 0
    mean = None
    for name, size, with_a_false_quotation, average in rows:
        counts[value_text(name)] = size
        misquoted += with_a_false_quotation
        if question.type == "number" and name == "answered":
            mean = average
    return AnswerCounts(counts, misquoted, mean)
