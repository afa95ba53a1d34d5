"""Compiles `answer.NAME`, as a term of a query and as a value of each trajectory.

Both read the answers of the model that was last asked the question's current version.
"""

import re

from atlabel.model.errors import NotFoundError, did_you_mean
from atlabel.model.question import STATE_WORDS, AskedQuestion, Question
from atlabel.model.views.nested_values import as_number
from atlabel.query.patterns import value_test
from atlabel.query.tree import Term
from atlabel.store.database import Database
from atlabel.store.questions import versions
from atlabel.store.questions.answers import MODEL_SLOTS, model_slot_parameters
from atlabel.store.selection import Selection, from_index, one_of, with_keys

_ANSWERED = Selection("s.status = 'answered'")
_STATES = {
    "answered": _ANSWERED,
    "cannot_tell": Selection("s.status = 'cannot_tell'"),
    "failed": Selection("s.status = 'failed'"),
    "misquoted": Selection("s.misquoted"),
}
# These scripts put no spaces between their words.
_LETTER = r"[^\W\u0e00-\U0010ffff]"


def question_of(db: Database, field: str) -> AskedQuestion:
    """Return the question that a field such as `answer.false_success` names."""
    return versions.get(db, field.partition(".")[2].lower())


def selection(db: Database, term: Term) -> Selection:
    """Compile one term."""
    try:
        asked = question_of(db, term.field)
    except NotFoundError as error:
        raise term.bad_field(str(error)) from None
    question = asked.question
    state = term.text.lower() if term.form == "word" and term.operator == ":" else ""
    if state == "unanswered":
        return ~_having(asked, _ANSWERED)
    if state in _STATES or term.is_wildcard:
        return _having(asked, _STATES.get(state, _ANSWERED))
    if question.type == "number":
        return _having(asked, _number_condition(term))
    if term.operator != ":":
        raise term.bad_field("The answers to this question are not numbers.")
    if question.type == "text":
        return _with_words(db, asked, term)
    return _having(asked, _option_condition(question, term))


def value_expression(db: Database, field: str) -> Selection:
    """Return an expression on `trajectories t` for the answer, or for why there is none."""
    return Selection(
        "(SELECT coalesce(s.value, nullif(s.status, 'withdrawn')) FROM answer_slots s "
        f"WHERE {MODEL_SLOTS} AND s.key = t.key)",
        model_slot_parameters(question_of(db, field)),
    )


def completions(db: Database, field: str) -> list[str]:
    """Return the values to offer for a field. No model's own words are among them."""
    asked = versions.find(db, field.partition(".")[2].lower())
    return [*asked.question.options, *STATE_WORDS] if asked else []


def _having(asked: AskedQuestion, condition: Selection) -> Selection:
    return from_index(
        f"SELECT s.key FROM answer_slots s WHERE {MODEL_SLOTS} AND {condition.sql}",
        (*model_slot_parameters(asked), *condition.parameters),
    )


def _number_condition(term: Term) -> Selection:
    number = None if term.form == "pattern" else as_number(term.text)
    if number is None:
        advice = did_you_mean(term.text, STATE_WORDS)
        raise term.bad_value(f"This must be a number, as in {term.field}>3.{advice}")
    return Selection(f"s.value {term.operator.replace(':', '=')} ?", (float(number),))


def _option_condition(question: Question, term: Term) -> Selection:
    wanted = [option for option in question.options if value_test(term)(option)]
    if not wanted:
        known = [*question.options, *STATE_WORDS]
        advice = did_you_mean(term.text, known) or f" Choose from: {', '.join(known)}."
        raise term.bad_value(f'"{term.text}" is not an answer to this question.{advice}')
    return one_of("s.value", wanted)


def _with_words(db: Database, asked: AskedQuestion, term: Term) -> Selection:
    """Select the text answers that hold the term's words, or match its regular expression."""
    rows = db.rows(
        f"SELECT s.key, s.value FROM answer_slots s WHERE {MODEL_SLOTS} AND {_ANSWERED.sql}",
        model_slot_parameters(asked),
    )
    if term.form == "pattern":
        return with_keys(key for key, text in rows if value_test(term)(text))
    words = r"\s+".join(map(re.escape, term.text.split()))
    if term.form == "word":
        words = r"\w*".join(re.split(r"(?:\\\*)+", words))
    pattern = re.compile(rf"(?<!{_LETTER}){words}(?!{_LETTER})", re.IGNORECASE)
    return with_keys(key for key, text in rows if pattern.search(text))
