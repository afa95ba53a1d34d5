"""Words the questions on a shared page, with their answers and quotations."""

from typing import NamedTuple

from atlabel.llm.scripted import PREFIX
from atlabel.model.question import Quotation
from atlabel.release.privacy.shared_findings import SharedAnswer, SharedQuestion
from atlabel.reports.measurement.answers import quotation_place

HELD_BACK = "The answers and any tags are held back until this trajectory has been verified blind."


class ShownQuotation(NamedTuple):
    """A quotation after the result of its check, and the step to link it to, if there is one."""

    line: str
    is_found: bool
    step: int | None


class ShownAnswer(NamedTuple):
    """One model's or person's answer in words."""

    author: str
    words: str
    reason: str
    quotations: list[ShownQuotation]


class ShownQuestion(NamedTuple):
    """A question and its answers. It has none if they are held back."""

    name: str
    text: str
    answers: list[ShownAnswer]


def shown_question(question: SharedQuestion, step_count: int) -> ShownQuestion:
    """Word a question's answers for a trajectory of this many steps."""
    answers = [_shown_answer(answer, step_count) for answer in question.answers]
    return ShownQuestion(question.name, question.text, answers)


def _shown_answer(answer: SharedAnswer, step_count: int) -> ShownAnswer:
    author = answer.author
    if author.startswith(PREFIX):
        author += " (fixed rules, not a model)"
    quotations = [_shown_quotation(quotation, step_count) for quotation in answer.quotations]
    return ShownAnswer(author, answer.words, answer.reason, quotations)


def _shown_quotation(quotation: Quotation, step_count: int) -> ShownQuotation:
    words = f"“{quotation.text}”" if quotation.text else "Its words are left out by redaction."
    step = quotation.step if quotation.found and quotation.step in range(step_count) else None
    return ShownQuotation(f"{quotation_place(quotation)}  {words}", quotation.found, step)
