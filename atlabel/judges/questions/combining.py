"""Combines the answers for the parts of a long trajectory into one."""

from collections.abc import Sequence

from atlabel.judges.questions.replies import PartAnswer
from atlabel.model.question import NO, YES, AnswerValue, Question


def combine(question: Question, parts: Sequence[PartAnswer], part_count: int) -> PartAnswer:
    """Return the answer for the whole trajectory. Reading stops at a part that fails.

    If a part failed or could not be told, there is an answer only where another part settles it
    whatever that one holds, as one "yes" does when the parts combine by `any`.
    """
    if part_count == 1:
        return parts[0]
    numbered = list(enumerate(parts, start=1))
    settling_value = _settling_value(question)
    if settling_value is not None and any(part.value == settling_value for part in parts):
        return _joined([(n, part) for n, part in numbered if part.value == settling_value])
    last = parts[-1]
    if last.status == "failed":
        return _joined(numbered[-1:])
    if question.combination == "running":
        earlier = [q for part in parts[:-1] for q in part.quotations]
        return last._replace(quotations=(*earlier, *last.quotations))
    if unsure := [(n, part) for n, part in numbered if part.status == "cannot_tell"]:
        return _joined(unsure)
    values = [part.value for part in parts if part.value is not None]
    if question.combination == "sum":
        total = sum(float(value) for value in values)
        counted = [(n, part) for n, part in numbered if part.value] or numbered
        return _joined(counted)._replace(value=total)
    chosen = _chosen(question, values)
    return _joined([(n, part) for n, part in numbered if part.value == chosen])


def _settling_value(question: Question) -> AnswerValue | None:
    """Return the answer that holds for the whole trajectory as soon as one part gives it."""
    if question.combination == "first_listed":
        return question.choices[0]
    return {"any": YES, "all": NO}.get(question.combination)


def _chosen(question: Question, values: Sequence[AnswerValue]) -> AnswerValue:
    if question.options:
        return next(option for option in question.options if option in values)
    numbers = [float(value) for value in values]
    return max(numbers) if question.combination == "max" else min(numbers)


def _joined(numbered: Sequence[tuple[int, PartAnswer]]) -> PartAnswer:
    """Return the first of some answers, with the reasons and the quotations of them all."""
    return numbered[0][1]._replace(
        reason=" ".join(f"Part {number}: {part.reason}" for number, part in numbered),
        quotations=tuple(quotation for _, part in numbered for quotation in part.quotations),
    )
