"""Builds the request that puts a question about one part of a trajectory to a model."""

from typing import Any, NamedTuple

from atlabel.judges.transcript import quoted_lines
from atlabel.llm.model import ModelRequest, opening_steps
from atlabel.llm.prompts import fill_prompt, object_schema
from atlabel.model.question import CANNOT_TELL, Question

NOTES_HEADING = "YOUR NOTES ON THE EARLIER PARTS"

_MOST_QUOTATIONS = 5
_FOR_THIS_PART = (
    "Answer for this part alone, in the light of any notes. The answers for all parts are combined "
    "afterwards, so do not count again what the notes show that you have counted."
)
_FOR_ALL_SO_FAR = (
    "Answer for everything that you have read so far: this part, and what any notes say of the "
    "earlier ones. Your answer for the last part is the one that counts."
)
_NOTES_FIELD = (
    '"notes": all that you will need to know of this part and the earlier ones when you read the '
    "next, in at most 300 words. You will see nothing else of them."
)


class TranscriptExcerpt(NamedTuple):
    """One fenced part of a transcript, with what the model noted while it read those before."""

    text: str
    is_one_of_several: bool = False
    notes: str = ""


def question_request(
    question: Question, template: str, excerpt: TranscriptExcerpt, max_tokens: int
) -> ModelRequest:
    """Fill in the prompt `template`. This is the only place where a question becomes a prompt."""
    answer_form = [_answer_field(question)]
    if excerpt.is_one_of_several:
        answer_form.append(_NOTES_FIELD)
    prompt = fill_prompt(
        template,
        question=question.text,
        guidance=f"\n{question.guidance}\n" if question.guidance else "",
        parts=_about_the_parts(question, excerpt),
        transcript=excerpt.text,
        answer_form="\n".join(answer_form),
    )
    schema = _schema(question, with_notes=excerpt.is_one_of_several)
    return ModelRequest(opening_steps("", prompt), schema=schema, max_tokens=max_tokens)


def _about_the_parts(question: Question, excerpt: TranscriptExcerpt) -> str:
    if not excerpt.is_one_of_several:
        return ""
    scope = _FOR_ALL_SO_FAR if question.combination == "running" else _FOR_THIS_PART
    lines = ["", f"The trajectory is long, so you read it in parts that overlap a little. {scope}"]
    if excerpt.notes:
        # Notes can repeat the trajectory's text, so they are marked as data in the same way.
        lines += ["", NOTES_HEADING, *quoted_lines(excerpt.notes)]
    return "\n".join([*lines, ""])


def _answer_field(question: Question) -> str:
    form = question.answer_form
    return f'"answer": {form}. Give "{CANNOT_TELL}" only if the log lacks what the question needs.'


def _schema(question: Question, *, with_notes: bool) -> dict[str, Any]:
    """Return the schema of a reply. The evidence is first, so that it is written first."""
    text = {"type": "string"}
    answer = text | {"enum": [*question.options, CANNOT_TELL]} if question.options else text
    quotation = object_schema(step={"type": "integer"}, text=text)
    # Without a limit, a small model lists quotations until its reply is cut off.
    quotations = {"type": "array", "items": quotation, "maxItems": _MOST_QUOTATIONS}
    notes = {"notes": text} if with_notes else {}
    return object_schema(quotations=quotations, reason=text, answer=answer, **notes)
