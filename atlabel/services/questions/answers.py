"""Lists the questions of a project, and reads a model's answers to one of them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from atlabel.judges.questions.library import shipped_questions
from atlabel.llm.scripted import PREFIX
from atlabel.model.base import Frozen
from atlabel.model.errors import AtlabelError
from atlabel.model.question import Answer, AnswerType, AskedQuestion
from atlabel.services.context import Context
from atlabel.services.requests import Count, Name, SelectionRequest
from atlabel.services.roles import open_to
from atlabel.store.database import Database
from atlabel.store.questions import answers, versions
from atlabel.store.questions.counts import count_answers
from atlabel.store.selection import EVERYTHING, Selection

if TYPE_CHECKING:
    from atlabel.review.labelling.answer_session import AnswerReadingSession


class QuestionSummary(Frozen):
    """A version of a question, and how a model has answered it."""

    name: str
    version: str
    text: str
    type: AnswerType
    guidance: str
    model: str | None
    """The model whose answers are counted. It is None if the question has not been asked."""
    counts: dict[str, int]
    """The number of each option, or else of `answered`, and then of `cannot_tell` and `failed`."""
    misquoted: int
    """The number of answers with a quotation that is not in the transcript."""
    mean: float | None
    """The mean answer, for a number."""

    @property
    def is_scripted(self) -> bool:
        """Whether the answers come from fixed rules, and not from a real model."""
        return (self.model or "").startswith(PREFIX)


class AnswersRequest(SelectionRequest):
    """The question whose answers are wanted, and the most answers to return."""

    name: Name
    limit: Count | None = None


def summarise(
    db: Database, asked: AskedQuestion, selection: Selection = EVERYTHING
) -> QuestionSummary:
    """Describe a question, with the counts of its answers on the selected trajectories."""
    return QuestionSummary(
        **asked.question.model_dump(include={"name", "text", "type", "guidance"}),
        **count_answers(db, asked, selection)._asdict(),
        version=asked.question.version,
        model=asked.model or None,
    )


@open_to("lead")
def list_questions(context: Context, request: SelectionRequest) -> list[QuestionSummary]:
    """Describe the project's questions, and then the shipped ones that it has not asked."""
    selection = context.select(request.where)
    stored = versions.list_current(context.db)
    names = {asked.question.name for asked in stored}
    unasked = [AskedQuestion(q, "") for name, q in shipped_questions().items() if name not in names]
    return [summarise(context.db, asked, selection) for asked in [*stored, *unasked]]


@open_to("lead")
def describe_question(context: Context, request: AnswersRequest) -> QuestionSummary:
    """Describe one question, which may be a shipped one that has not been asked."""
    return summarise(context.db, _named(context, request.name), context.select(request.where))


@open_to("lead")
def list_answers(context: Context, request: AnswersRequest) -> Iterator[Answer]:
    """Yield the answers that `answer.NAME` reads, in the order of the trajectories' import."""
    asked = _named(context, request.name)
    return islice(answers.of_model(context.db, asked, context.select(request.where)), request.limit)


@open_to("lead")
def asked_names(context: Context) -> list[str]:
    """Return the names of the project's own questions."""
    return versions.names(context.db)


@open_to("lead")
def open_answers(context: Context, request: AnswersRequest) -> AnswerReadingSession:
    """Open a session on the trajectories that match, in which their answers can be read."""
    from atlabel.review.labelling.answer_session import AnswerReadingSession
    from atlabel.review.labelling.queue import Queue
    from atlabel.store.teams.queue_order import QueueOrder

    asked = versions.get(context.db, request.name)
    queue = Queue(context.db, context.annotator, QueueOrder(context.select(request.where)))
    session = AnswerReadingSession(queue, asked, request.where or request.name)
    first = session.neighbour(None)
    if first is None:
        raise AtlabelError("No trajectory has such an answer.")
    session.open(first)
    return session


def _named(context: Context, name: str) -> AskedQuestion:
    if name in shipped_questions() and versions.find(context.db, name) is None:
        return AskedQuestion(shipped_questions()[name], "")
    return versions.get(context.db, name)
