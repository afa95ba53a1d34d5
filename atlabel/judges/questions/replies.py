"""Reads a model's reply to a question about one part of a trajectory."""

import re
from typing import Any, NamedTuple

from atlabel.llm.prompts import find_json_object, without_reasoning
from atlabel.model.question import CANNOT_TELL, AnswerStatus, AnswerValue, Question, Quotation

_LONGEST_EXCERPT_IN_AN_ERROR = 300
_STEP_NUMBER = re.compile(r"(?:step\s*)?([0-9]{1,9})", re.IGNORECASE)


class PartAnswer(NamedTuple):
    """What a model said about one part. Its quotations have not been checked yet."""

    status: AnswerStatus
    value: AnswerValue | None = None
    reason: str = ""
    quotations: tuple[Quotation, ...] = ()
    notes: str = ""


def read_reply(question: Question, reply: str) -> PartAnswer:
    """Read a complete reply. One with no valid answer has failed, and is never taken for "no"."""
    text = without_reasoning(reply).strip()
    fields = {name.lower(): value for name, value in (find_json_object(text) or {}).items()}
    if not fields and question.type != "text":
        # Small models often give the bare answer on the first line, and then their reason.
        first_line, _, rest = text.partition("\n")
        fields = {"answer": first_line.strip("*. "), "reason": rest}
    given = fields.get("answer")
    status: AnswerStatus = "answered"
    value = None
    if isinstance(given, str) and given.strip(". ").lower().replace(" ", "_") == CANNOT_TELL:
        status = "cannot_tell"
    elif (value := question.read_value(given)) is None:
        excerpt = text[:_LONGEST_EXCERPT_IN_AN_ERROR] or "(nothing)"
        return PartAnswer("failed", reason=f"The reply holds no valid answer: {excerpt}")
    return PartAnswer(
        status,
        value,
        reason=_text(fields.get("reason")),
        quotations=_quotations(fields.get("quotations", fields.get("quotes"))),
        notes=_text(fields.get("notes")),
    )


def _text(value: object) -> str:
    # A lone surrogate is valid in JSON, but cannot be stored.
    return "" if value is None else str(value).strip().encode(errors="replace").decode()


def _quotations(given: object) -> tuple[Quotation, ...]:
    items = given if isinstance(given, list) else [given]
    quotations = (_quotation(item if isinstance(item, dict) else {"text": item}) for item in items)
    return tuple(quotation for quotation in quotations if quotation.text)


def _quotation(fields: dict[str, Any]) -> Quotation:
    step = _STEP_NUMBER.fullmatch(str(fields.get("step")).strip())
    text = _text(fields.get("text", fields.get("quote")))
    return Quotation(text=text, step=int(step[1]) if step else None)
