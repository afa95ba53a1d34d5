"""Defines the questions that are asked of trajectories, and their answers."""

import math
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from atlabel.model.base import Frozen
from atlabel.model.identity import content_id
from atlabel.model.text.annotator_names import composed

AnswerType = Literal["yes_no", "choice", "number", "text"]
AnswerKind = Literal["model", "human"]
AnswerStatus = Literal["answered", "cannot_tell", "failed", "withdrawn"]
"""`failed` is a model's reply that was cut off or could not be read. It is asked for again."""
AnswerValue = str | float
Combination = Literal["any", "all", "first_listed", "sum", "max", "min", "running"]
"""How the answers for the parts of a long trajectory become one.

With `running`, each part's answer covers everything read so far, so the last one stands.
"""

YES = "yes"
NO = "no"
CANNOT_TELL = "cannot_tell"
STATE_WORDS = ("answered", "unanswered", CANNOT_TELL, "failed", "misquoted")
"""The words that `answer.NAME:` takes for every type of question. No choice may be one of them."""

_NAME = re.compile(r"[a-z][a-z0-9_-]{0,63}")
_VERSION_LENGTH = 12
# The first of each list is the default.
_COMBINATIONS: dict[AnswerType, list[Combination]] = {
    "yes_no": ["any", "all", "running"],
    "choice": ["running", "first_listed"],
    "number": ["running", "sum", "max", "min"],
    "text": ["running"],
}


class Question(Frozen):
    """One version of a question. Any change to its content makes another version."""

    name: str
    text: str
    type: AnswerType = "yes_no"
    guidance: str = ""
    """Definitions, what counts and what does not, and edge cases. Models and people both see it."""
    choices: list[str] = Field(default_factory=list)
    minimum: float | None = Field(default=None, allow_inf_nan=False)
    maximum: float | None = Field(default=None, allow_inf_nan=False)
    combine: Combination | None = None
    """None stands for the default of the question's type."""
    examples: str = ""
    """The id of the examples that a model is shown. People are not, so they are stored apart."""

    @property
    def version(self) -> str:
        """A hash of everything but the name.

        Fields at their defaults are left out, so that a field added later changes no version.
        """
        content = self.model_dump(exclude={"name"}, exclude_defaults=True)
        return content_id(content)[:_VERSION_LENGTH]

    @property
    def combination(self) -> Combination:
        """How the answers for the parts of a long trajectory become one."""
        return self.combine or _COMBINATIONS[self.type][0]

    @property
    def options(self) -> list[str]:
        """The answers to choose from, which a number and a text do not have."""
        return [YES, NO] if self.type == "yes_no" else self.choices

    @property
    def answer_form(self) -> str:
        """What a valid answer looks like, in words for a model or a person."""
        if self.options:
            return "one of " + ", ".join(f'"{option}"' for option in self.options)
        if self.type == "text":
            return "your answer, in at most two sentences"
        form = "a number in digits"
        if self.minimum is not None:
            form += f", at least {value_text(self.minimum)}"
        if self.maximum is not None:
            form += f", at most {value_text(self.maximum)}"
        return form

    def read_value(self, given: object) -> AnswerValue | None:
        """Return a value in the form in which it is stored, or None if it is no valid answer."""
        if self.type == "yes_no" and isinstance(given, bool):
            return YES if given else NO
        if isinstance(given, bool) or not isinstance(given, str | int | float):
            return None
        # A lone surrogate is valid in JSON, but cannot be stored.
        text = composed(str(given).strip().encode(errors="replace").decode())
        if self.type == "text":
            return text or None
        if self.type == "number":
            return self._read_number(text)
        by_spelling = {option.casefold(): option for option in self.options}
        return by_spelling.get(text.casefold()) or by_spelling.get(text.casefold().rstrip("."))

    def _read_number(self, text: str) -> float | None:
        try:
            number = float(text)
        except ValueError:
            return None
        lowest = -math.inf if self.minimum is None else self.minimum
        highest = math.inf if self.maximum is None else self.maximum
        return number if math.isfinite(number) and lowest <= number <= highest else None

    @model_validator(mode="before")
    @classmethod
    def _choices_imply_the_type(cls, fields: object) -> object:
        if isinstance(fields, dict) and fields.get("choices") and "type" not in fields:
            return fields | {"type": "choice"}
        return fields

    @field_validator("name")
    @classmethod
    def _can_stand_in_a_query(cls, name: str) -> str:
        if not is_question_name(name):
            raise ValueError(
                "a name starts with a small letter, and has at most 64 small letters, digits, "
                "hyphens and underscores, as in false_success"
            )
        return name

    @field_validator("text", "guidance")
    @classmethod
    def _in_one_spelling(cls, text: str) -> str:
        """Keep the version the same, whichever way an editor has saved the accents."""
        return composed(text.strip())

    @field_validator("choices")
    @classmethod
    def _are_distinct(cls, given: list[str]) -> list[str]:
        choices = [composed(choice.strip()) for choice in given]
        spellings = [choice.casefold() for choice in choices]
        if not all(choices):
            raise ValueError("a choice is empty")
        for choice, spelling in zip(choices, spellings, strict=True):
            if spellings.count(spelling) > 1:
                raise ValueError(f'"{choice}" is there twice')
            if spelling in STATE_WORDS:
                raise ValueError(f'"{choice}" has a meaning of its own in queries, so reword it')
        return choices

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        if not self.text:
            raise ValueError("the question has no text")
        if self.type == "choice" and len(self.choices) < 2:
            raise ValueError("a choice needs at least two choices")
        if self.type != "choice" and self.choices:
            raise ValueError(f"a question of the type {self.type} takes no choices")
        if self.type != "number" and (self.minimum, self.maximum) != (None, None):
            raise ValueError("only a number takes a minimum or a maximum")
        if self.combination not in _COMBINATIONS[self.type]:
            allowed = " or ".join(_COMBINATIONS[self.type])
            raise ValueError(f"the parts of a {self.type} answer combine by {allowed}")
        if self.minimum is not None and self.maximum is not None and self.minimum >= self.maximum:
            raise ValueError("the minimum must be less than the maximum")
        return self


class AskedQuestion(NamedTuple):
    """A version of a question, and the model that was last asked it.

    Queries, lists and rates read the answers of this model to a question's current version, so
    they never mix versions or models.
    """

    question: Question
    model: str
    """It is empty if no model has been asked."""


class Quotation(Frozen):
    """A passage that an answer cites, with the result of looking for it in the transcript."""

    text: str
    step: int | None = None
    """The step at which it was found. If it was not found, the step that was cited."""
    found: bool = False
    cited_step: int | None = None
    """The step that was cited, if the passage was found at another."""


class Answer(Frozen):
    """An event in the append-only log of answers.

    Each annotator has one slot for each trajectory, kind and version of a question. The event in
    force is the slot's greatest by (`revision`, `created_at`, `id`), so merging is a set union.
    """

    id: str = ""
    question: str
    version: str
    trajectory: str
    annotator: str = Field(min_length=1)
    """A person's name, or a model's, such as `openai/gpt-4o-mini`."""
    kind: AnswerKind = "model"
    status: AnswerStatus = "answered"
    value: AnswerValue | None = None
    """`yes` or `no`, one of the choices, a number or a text. Only the status `answered` has one."""
    reason: str = ""
    quotations: list[Quotation] = Field(default_factory=list)
    parts: int = Field(default=1, ge=1)
    """The number of parts in which a model read the trajectory."""
    prompt: str = ""
    """A hash of the prompt in which a model was given the question."""
    seconds: float = Field(default=0.0, ge=0, allow_inf_nan=False)
    """The active time that a person spent."""
    saw: list[str] = Field(default_factory=list)
    """What a person saw that a blind rater does not. Empty means blind."""
    steps_hash: str = ""
    """The hash of the steps that were read. It tells when a log has changed since."""
    revision: int = Field(default=1, ge=1)
    created_at: str = ""

    @property
    def outcome(self) -> str:
        """The value as text, or else the status that says why there is none."""
        return self.status if self.value is None else value_text(self.value)

    @property
    def words(self) -> str:
        """The outcome as a person would say it."""
        return "cannot tell" if self.status == CANNOT_TELL else self.outcome

    @property
    def is_misquoted(self) -> bool:
        """Whether the answer has a quotation that is not in the transcript."""
        return not all(quotation.found for quotation in self.quotations)

    @model_validator(mode="after")
    def _has_a_value_if_answered(self) -> Self:
        if (self.status == "answered") != (self.value is not None):
            raise ValueError('an answer has a value if, and only if, its status is "answered"')
        return self


def answer_in_force(asked: AskedQuestion, events: Iterable[Answer]) -> Answer | None:
    """Pick, from the events on one trajectory, the answer that `answer.NAME` reads."""
    slot = (asked.question.name, asked.question.version, "model", asked.model)
    in_slot = [e for e in events if (e.question, e.version, e.kind, e.annotator) == slot]
    return max(in_slot, key=lambda e: (e.revision, e.created_at, e.id), default=None)


def is_question_name(text: str) -> bool:
    """Say whether a text has the form of a question's name."""
    return _NAME.fullmatch(text) is not None


def value_text(value: AnswerValue) -> str:
    """Write an answer's value as text, with no decimal point in a whole number."""
    return value if isinstance(value, str) else f"{value:.10g}"
