"""Sorts answers into the categories whose rates are verified.

Each option of a question is a category. Numbers fall into two, on either side of a threshold.
"""

from atlabel.model.question import AnswerValue, Question, value_text


def categories_of(question: Question, at_least: float | None) -> list[str]:
    """List a question's categories. `at_least` is the threshold, if the answers are numbers."""
    return question.options if at_least is None else list(_sides_of(at_least))


def category_of(value: AnswerValue, at_least: float | None) -> str:
    """Return the category of one answer. With no threshold, that is the answer as text."""
    if at_least is None:
        return value_text(value)
    upper, lower = _sides_of(at_least)
    return upper if float(value) >= at_least else lower


def _sides_of(threshold: float) -> tuple[str, str]:
    return f"at least {value_text(threshold)}", f"under {value_text(threshold)}"
