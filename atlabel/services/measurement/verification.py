"""Draws a blind sample for a question, opens it to its raters, and corrects the model's rates."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from atlabel.model.errors import AtlabelError, InvalidRequestError, NotFoundError
from atlabel.model.question import AskedQuestion, Question, value_text
from atlabel.model.verification import SampleDesign, Verification, WaitingTask
from atlabel.services.context import Context
from atlabel.services.requests import (
    LARGEST_INTEGER,
    Name,
    Names,
    Number,
    PositiveCount,
    Request,
    Seed,
    SelectionRequest,
    Text,
)
from atlabel.services.roles import open_to
from atlabel.store import settings
from atlabel.store.labels import annotators
from atlabel.store.questions import verifications, versions

if TYPE_CHECKING:
    from atlabel.review.verification.results import VerifiedRates
    from atlabel.review.verification.session import VerificationSession

logger = logging.getLogger(__name__)

_DESIGN_FIELDS = {"where": None, "by": "model", "seed": 0, "at_least": None}
"""The fields that decide what a sample is drawn from, with their values for a first sample."""


class VerifiedQuestionRequest(Request):
    """The name of a question that a model has answered."""

    question: Name


class VerifyRequest(SelectionRequest):
    """A question, and the sample that it should have. What is left out stays as it is.

    `size` counts the whole sample. For a number, the rate is that of the answers of `at_least` or
    more. Only `redraw` lets `where`, `by`, `seed` or `at_least` change.
    """

    question: Name
    by: Text | None = None
    size: PositiveCount | None = None
    raters: Names = []
    seed: Seed | None = None
    redraw: bool = False
    at_least: Annotated[Number, Field(ge=-LARGEST_INTEGER, le=LARGEST_INTEGER)] | None = None


@open_to("lead")
def update_sample(context: Context, request: VerifyRequest) -> None:
    """Draw a question's sample if it needs one, and bring its size and raters up to date."""
    from atlabel.review.verification import drawing

    db = context.db
    asked = _verifiable(context, request.question)
    raters = annotators.spellings(db, request.raters)
    size = request.size
    sample = verifications.latest(db, asked.question.name)
    design = verifications.design_of(db, sample) if sample else None
    wanted: dict[str, Any] = {
        name: getattr(design, name, usual) for name, usual in _DESIGN_FIELDS.items()
    }
    wanted |= request.model_dump(include=set(_DESIGN_FIELDS), exclude_none=True)
    wanted["at_least"] = _threshold(asked.question, request.at_least, wanted["at_least"])
    if sample and design and _is_for(sample, asked) and not request.redraw:
        for name, value in wanted.items():
            if (value or None) != (getattr(design, name) or None):
                raise InvalidRequestError(
                    f"{sample.question} has a sample that was drawn with another `{name}`. "
                    "`redraw` replaces it, and keeps people's answers.",
                    name,
                )
        with db.transaction():
            drawing.fill_and_assign(db, sample, design, size, raters, context.annotator)
        return
    selection = context.select_without_branches(wanted["where"])
    design, order = drawing.design_sample(db, asked, selection, **wanted)
    drawn = drawing.name_sample(asked, context.annotator, design, order)
    with db.transaction():
        if sample and (earlier := verifications.items(db, sample)):
            size = size or max(len(earlier), len(design.strata))
            raters = raters or drawing.raters_of(earlier)
        verifications.add(db, drawn, design, order)
        drawing.fill_and_assign(db, drawn, design, size, raters, context.annotator)
    logger.info("Drew the sample %s for %s.", drawn.id, drawn.question)


@open_to("lead")
def report_rates(context: Context, request: VerifiedQuestionRequest) -> VerifiedRates:
    """Report the model's precision and recall, and the corrected rates, from the answers so far."""
    from atlabel.review.verification.results import verified_rates

    with context.db.snapshot():
        asked = _verifiable(context, request.question)
        sample, design = _current_sample(context, asked)
        return verified_rates(context.db, asked, sample, design)


@open_to("lead")
def verify(context: Context, request: VerifyRequest) -> VerifiedRates:
    """Bring a question's sample up to date, and report on it."""
    update_sample(context, request)
    return report_rates(context, VerifiedQuestionRequest(question=request.question))


@open_to("lead")
def verifiable_questions(context: Context) -> list[str]:
    """List the questions that a model has been asked, apart from those answered in free text."""
    asked = versions.list_current(context.db)
    return [question.name for question, model in asked if model and question.type != "text"]


@open_to("lead")
def sampled_questions(context: Context) -> list[str]:
    """List the questions whose present wording has a sample."""
    return [sample.question for sample in verifications.in_use(context.db)]


@open_to("rater")
def own_tasks(context: Context) -> list[WaitingTask]:
    """List the person's part in each sample."""
    return verifications.tasks_of(context.db, context.annotator)


@open_to("rater")
def open_task(context: Context, request: VerifiedQuestionRequest) -> VerificationSession:
    """Open a session in which the person answers a question for their part of its sample."""
    from atlabel.review.verification.session import (
        RaterVerificationSession,
        SampleQueue,
        VerificationSession,
    )

    db = context.db
    sample = verifications.latest(db, request.question)
    if sample is None or all(task.question != sample.question for task in own_tasks(context)):
        raise NotFoundError(f'You have no part in a sample for "{request.question}".')
    session_type = RaterVerificationSession if context.role == "rater" else VerificationSession
    return session_type(SampleQueue(db, context.annotator, sample))


def _verifiable(context: Context, name: str) -> AskedQuestion:
    if settings.get(context.db, "bundle_for"):
        raise AtlabelError(
            "A bundle does not hold the model's answers. Send it back to its maker for the figures."
        )
    asked = versions.get(context.db, name)
    if asked.question.type == "text":
        raise InvalidRequestError(
            f"The answers to {name} are free text, so they have no rate to correct. "
            f"`atlabel explore answers --name {name}` groups them. Ask about a group with a "
            "yes-or-no question, or about all with a choice, and verify that.",
            "question",
        )
    return asked


def _threshold(question: Question, given: float | None, wanted: float | None) -> float | None:
    """Check the threshold of a number. `wanted` is the `given` one, or else the last sample's."""
    if question.type != "number":
        if given is not None:
            raise InvalidRequestError(
                f"`at_least` is for numbers, and the answers to {question.name} are not.",
                "at_least",
            )
        return None
    if wanted is None:
        raise InvalidRequestError(
            f"The answers to {question.name} are numbers, so say which of them count. With "
            "`at_least=2`, you get the corrected rate of those that are 2 or more.",
            "at_least",
        )
    if question.minimum is not None and wanted <= question.minimum:
        raise InvalidRequestError(
            f"`at_least` must be over {value_text(question.minimum)}, or every answer would count.",
            "at_least",
        )
    if question.maximum is not None and wanted > question.maximum:
        raise InvalidRequestError(
            f"`at_least` must be at most {value_text(question.maximum)}, or no answer would count.",
            "at_least",
        )
    return wanted


def _is_for(sample: Verification, asked: AskedQuestion) -> bool:
    return (sample.version, sample.model) == (asked.question.version, asked.model)


def _current_sample(context: Context, asked: AskedQuestion) -> tuple[Verification, SampleDesign]:
    name = asked.question.name
    sample = verifications.latest(context.db, name)
    design = verifications.design_of(context.db, sample) if sample else None
    if sample is None or design is None or not _is_for(sample, asked):
        raise NotFoundError(
            f"{name} has no sample for its present wording and model. `atlabel verify {name}` "
            "draws one."
        )
    return sample, design
