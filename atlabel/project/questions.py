"""The methods of `Project` that ask a model questions about trajectories."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from atlabel.project.base import ProjectBase

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from atlabel.model.question import Answer, AnswerType
    from atlabel.services.questions.answers import QuestionSummary
    from atlabel.services.questions.asking import AskedBatch


class QuestionMethods(ProjectBase):
    def ask(
        self,
        question: str | Path,
        *,
        name: str | None = None,
        model: str | None = None,
        where: str | None = None,
        type: AnswerType | None = None,
        choices: Sequence[str] = (),
        guidance: str | None = None,
        context: int = 100_000,
        reply_tokens: int = 2048,
        prompts: str | Path | None = None,
        limit: int | None = None,
        again: bool = False,
        workers: int = 4,
        cluster: str | None = None,
        token_cap: int | None = None,
        dry_run: bool = False,
        examples: int | None = None,
    ) -> AskedBatch:
        """Have a model answer a question about each trajectory that it has not answered it for.

        `question` is a new question's text, which needs a `name`, or the name of a stored or
        shipped question, or a YAML file of questions.
        """
        from atlabel.services.questions.asking import AskRequest, ask

        return ask(self.context, AskRequest.from_arguments(locals()))

    def questions(self, where: str | None = None) -> list[QuestionSummary]:
        """List the project's questions with the counts of their answers, and the shipped ones."""
        from atlabel.services.questions.answers import list_questions
        from atlabel.services.requests import SelectionRequest

        return list_questions(self.context, SelectionRequest(where=where))

    def answers(
        self, name: str, *, where: str | None = None, limit: int | None = None
    ) -> Iterator[Answer]:
        """Yield the answers to a question's current version, by the model that was last asked."""
        from atlabel.services.questions.answers import AnswersRequest, list_answers

        return list_answers(self.context, AnswersRequest.from_arguments(locals()))
