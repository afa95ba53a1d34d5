"""Has a model answer a question about each trajectory."""

from __future__ import annotations

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, ValidationError

from atlabel.judges.questions.library import load_questions, shipped_questions
from atlabel.llm.jobs import Batch
from atlabel.model.base import explain
from atlabel.model.errors import InvalidRequestError, did_you_mean
from atlabel.model.question import AnswerType, AskedQuestion, Question, is_question_name
from atlabel.services.context import Context
from atlabel.services.jobs import ExampleCount, JobsRequest, OptionalModelName, log_batch
from atlabel.services.questions.answers import QuestionSummary, summarise
from atlabel.services.requests import FilePath, Name, Names, PositiveCount, SelectionRequest, Text
from atlabel.store import settings
from atlabel.store.questions import versions
from atlabel.store.selection import EVERYTHING, with_ids
from atlabel.store.teams import rounds

if TYPE_CHECKING:
    from atlabel.judges.questions.asking import Asker

logger = logging.getLogger(__name__)

_FILE_ENDINGS = (".yaml", ".yml")


def _path_as_text(value: object) -> object:
    return str(value) if isinstance(value, Path) else value


class AskRequest(SelectionRequest, JobsRequest):
    """What to ask, and of which model.

    `question` is the question's text, the name of a stored or shipped one, or a YAML file of
    questions. `type`, `choices` and `guidance` replace what such a question says.
    """

    question: Annotated[Name, BeforeValidator(_path_as_text)]
    name: Name | None = None
    model: OptionalModelName = None
    type: AnswerType | None = None
    choices: Names = []
    guidance: Text | None = None
    context: PositiveCount = 100_000
    reply_tokens: PositiveCount = 2048
    prompts: FilePath | None = None
    limit: PositiveCount | None = None
    again: bool = False
    examples: ExampleCount | None = None


@dataclass
class AskedBatch(Batch):
    """How the jobs went, and how each question now stands on the selected trajectories."""

    questions: list[QuestionSummary] = field(default_factory=list)

    def to_json(self, done_as: str) -> dict[str, Any]:
        """Return the fields as JSON data. The counts are those of each question."""
        fields = super().to_json(done_as)
        del fields["counts"]
        return fields | {"questions": [summary.model_dump() for summary in self.questions]}


def ask(context: Context, request: AskRequest) -> AskedBatch:
    """Have the model answer for each selected trajectory that it has not answered for yet."""
    from atlabel.judges.improvement.examples import examples_note
    from atlabel.judges.questions.asking import ask_all
    from atlabel.judges.scripted import reader

    db = context.db
    askers = [_asker(context, question, request) for question in _questions(context, request)]
    wanted = [AskedQuestion(asker.question, asker.model.name) for asker in askers]
    earlier = [versions.find(db, asked.question.name) for asked in wanted]
    selection = context.select(request.where) & rounds.not_excluded(db)
    if selection != EVERYTHING:
        # The query may be about the very answers that are about to change.
        selection = with_ids(rounds.ids(db, selection))
    logger.info("Asking %s.", ", ".join(asker.name for asker in askers))
    batch = ask_all(
        db, selection, askers, request.job_options(), again=request.again, limit=request.limit
    )
    log_batch(batch)
    for before, now in zip(earlier, wanted, strict=True):
        if (
            before
            and before != now
            and (request.dry_run or versions.get(db, now.question.name) == now)
        ):
            batch.notes.append(_replacement_note(before, now))
    if request.examples:
        batch.notes += [examples_note(asker.examples, request.examples) for asker in askers]
    if any(asker.model.is_scripted for asker in askers):
        batch.notes.append(reader.NOTICE)
    if not batch.planned + batch.skipped:
        batch.notes.append("No trajectory is selected.")
    summaries = [summarise(db, asked, selection) for asked in wanted]
    return AskedBatch(**vars(batch), questions=summaries)


def question_names(context: Context) -> list[str]:
    """Return the names that can be asked: the project's questions, and then the shipped ones."""
    return list(dict.fromkeys([*versions.names(context.db), *shipped_questions()]))


def usual_model(context: Context) -> str:
    """Return the model to suggest: a real one that was asked before, or in the demo the scripted."""
    from atlabel.judges.scripted import reader

    asked = (each.model for each in versions.list_current(context.db))
    fallback = reader.NAME if settings.get(context.db, "demo") else ""
    return next((model for model in asked if model not in ("", reader.NAME)), fallback)


def _questions(context: Context, request: AskRequest) -> list[Question]:
    given = request.question.strip()
    if not given:
        raise InvalidRequestError("`question` is required.", "question")
    if given.lower().endswith(_FILE_ENDINGS):
        return [_changed(question, request) for question in _from_file(given, request.name)]
    stored = versions.find(context.db, given)
    known = stored.question if stored else shipped_questions().get(given)
    if known is not None:
        return [_changed(known, request)]
    if is_question_name(given):
        advice = (
            did_you_mean(given, question_names(context))
            or " `atlabel answers` lists the questions."
        )
        raise InvalidRequestError(f'There is no question named "{given}".{advice}', "question")
    if request.name is None:
        raise InvalidRequestError("Give the new question a `name`, for use in queries.", "name")
    stored = versions.find(context.db, request.name)
    # Typing a stored question again must not drop its type and guidance.
    if stored and stored.question.text == given:
        return [_changed(stored.question, request)]
    return [_built({"text": given}, request)]


def _from_file(path: str, name: str | None) -> list[Question]:
    questions = load_questions(Path(path).expanduser())
    named = [question for question in questions if name in (None, question.name)]
    if not named:
        names = [question.name for question in questions]
        advice = did_you_mean(name or "", names) or f" It has {', '.join(names)}."
        raise InvalidRequestError(f'{path} has no question named "{name}".{advice}', "name")
    return named


def _changed(question: Question, request: AskRequest) -> Question:
    new_type = request.type or ("choice" if request.choices else question.type)
    kept = None if new_type == question.type else {"name", "text", "guidance"}
    return _built(question.model_dump(include=kept), request)


def _built(fields: dict[str, Any], request: AskRequest) -> Question:
    """Build a question from some fields, and from those that the request gives."""
    given = request.model_dump(
        include={"name", "type", "choices", "guidance"}, exclude_defaults=True
    )
    try:
        return Question.model_validate(fields | given)
    except ValidationError as error:
        place = error.errors()[0]["loc"]
        name = str(place[0]) if place else "choices"
        cause = explain(error).removeprefix(f"{name}: ")
        raise InvalidRequestError(f"Check `{name}`: {cause}.", name) from None


def _asker(context: Context, question: Question, request: AskRequest) -> Asker:
    from atlabel.judges.improvement.learning import question_with_examples
    from atlabel.judges.questions.asking import Asker
    from atlabel.llm.clients import ModelSpec
    from atlabel.llm.prompts import load_prompts

    cache = None if request.again else context.reply_cache
    model = ModelSpec(_model_for(context, question, request), cache=cache)
    question, examples = question_with_examples(context.db, question, request.examples)
    template = load_prompts(request.prompts)["ask"]
    return Asker(model, question, template, request.context, request.reply_tokens, examples)


def _model_for(context: Context, question: Question, request: AskRequest) -> str:
    stored = versions.find(context.db, question.name)
    model = request.model or (stored.model if stored else "")
    if not model:
        raise InvalidRequestError(
            "Say which `model` is to answer, as openai/NAME or anthropic/NAME. To try this "
            "without a key, use scripted:reader.",
            "model",
        )
    return model


def _replacement_note(before: AskedQuestion, now: AskedQuestion) -> str:
    name = now.question.name
    if before.question != now.question:
        return (
            f"This is another version of {name} ({now.question.version}). The answers to "
            f"{before.question.version} are kept, but answer.{name} no longer reads them."
        )
    return (
        f"From here on, answer.{name} reads the answers of {now.model}. Those of {before.model} are kept, "
        "and asking it again brings them back at no cost."
    )
