"""Has a model answer questions about trajectories, and stores the answers."""

from collections.abc import Sequence
from typing import NamedTuple

from atlabel.judges.batches import estimate_tokens, read_trajectories
from atlabel.judges.improvement.examples import examples_text
from atlabel.judges.questions.combining import combine
from atlabel.judges.questions.prompt import TranscriptExcerpt, question_request
from atlabel.judges.questions.quotations import QuotationChecker
from atlabel.judges.questions.replies import PartAnswer, read_reply
from atlabel.judges.scripted import reader
from atlabel.judges.transcript import fenced_parts
from atlabel.llm.cancellation import Cancellation
from atlabel.llm.clients import Client, ModelSpec
from atlabel.llm.jobs import Batch, JobOptions, JobResult
from atlabel.llm.model import IncompleteReplyError, Model, ModelError, ModelRequest, is_refusal
from atlabel.model.identity import content_id
from atlabel.model.prompt_version import PromptExample, PromptVersion
from atlabel.model.question import Answer, AskedQuestion, Question, value_text
from atlabel.model.trajectory import Trajectory, blinded, steps_hash
from atlabel.store.database import Database
from atlabel.store.questions import answers, prompts, versions
from atlabel.store.selection import Selection
from atlabel.store.teams import rounds


class Asker(NamedTuple):
    """A model with a question, and the template of the prompt that puts the question to it."""

    model: ModelSpec
    question: Question
    template: str
    context: int = 100_000
    """The most characters of transcript that one request may hold."""
    reply_tokens: int = 2048
    examples: Sequence[PromptExample] = ()
    attempt: int = 0
    """How often the trajectory was asked about before. A new attempt gets no cached reply."""

    @property
    def name(self) -> str:
        """The question's name."""
        return self.question.name

    def open(self, cancellation: Cancellation | None = None) -> Client:
        """Return a client for the model, or raise an error if it cannot answer the question."""
        return self.model.open(cancellation, reader.asking_scripts(self.question, self.model))

    def requests(self, trajectory: Trajectory) -> list[ModelRequest]:
        """Return the request for each part, without the notes that only a real reading gives."""
        return [self._request(excerpt) for excerpt in self._excerpts(trajectory)]

    def answer(
        self, model: Model, trajectory: Trajectory
    ) -> tuple[Answer, IncompleteReplyError | None]:
        """Have the model read every part in order, and check what it quotes.

        The error says why a reply was incomplete, if one was.
        """
        excerpts = self._excerpts(trajectory)
        parts: list[PartAnswer] = []
        incomplete = None
        for excerpt in excerpts:
            request = self._request(excerpt._replace(notes=_notes(parts)))
            try:
                parts.append(read_reply(self.question, model.reply(request).step.text))
            except IncompleteReplyError as error:
                incomplete = error
                parts.append(PartAnswer("failed", reason=str(error)))
            if parts[-1].status == "failed":
                break
        whole = combine(self.question, parts, len(excerpts))
        checked = map(QuotationChecker(trajectory).check, whole.quotations)
        answer = Answer(
            question=self.question.name,
            version=self.question.version,
            trajectory=trajectory.id,
            annotator=self.model.name,
            status=whole.status,
            value=whole.value,
            reason=whole.reason,
            quotations=list(dict.fromkeys(checked)),
            parts=len(excerpts),
            prompt=content_id(self.template)[:12],
            steps_hash=steps_hash(trajectory.steps),
        )
        return answer, incomplete

    def _excerpts(self, trajectory: Trajectory) -> list[TranscriptExcerpt]:
        texts = fenced_parts(blinded(trajectory), self.context)
        return [TranscriptExcerpt(text, is_one_of_several=len(texts) > 1) for text in texts]

    def _request(self, excerpt: TranscriptExcerpt) -> ModelRequest:
        excerpt = excerpt._replace(text=examples_text(self.examples) + excerpt.text)
        request = question_request(self.question, self.template, excerpt, self.reply_tokens)
        return request._replace(salt=f"attempt {self.attempt}" if self.attempt else "")


def ask_all(
    db: Database,
    selection: Selection,
    askers: Sequence[Asker],
    options: JobOptions,
    *,
    again: bool,
    limit: int | None,
) -> Batch:
    """Have each question answered for the selected trajectories, and store the answers.

    Unless `again` is set, a trajectory is skipped if the model has answered this version of the
    question on the steps that it has now.
    """
    ids = sorted(rounds.ids(db, selection))[:limit]
    wanted = [pair for asker in askers for pair in _waiting(db, asker, ids, again=again)]
    batch = Batch(planned=len(wanted), skipped=len(ids) * len(askers) - len(wanted))
    for asker in askers:
        # A dry run needs no key, but it should refuse what a scripted model cannot answer.
        if asker.model.is_scripted or not options.dry_run:
            asker.open()
    if options.dry_run:
        batch.estimate = estimate_tokens(db, wanted)
        return batch
    unanswered = {asker.name for asker, _ in wanted}
    questions = {asker.name: asker.question for asker in askers}
    for asker in askers:
        if asker.examples:
            prompts.save(db, "question", asker.name, PromptVersion(examples=list(asker.examples)))
        if ids and asker.name not in unanswered:
            versions.save(db, asker.question, asker.model.name)
    for answer in read_trajectories(db, _answer_one, wanted, options, batch):
        _store(db, questions[answer.question], answer)
    return batch


def _waiting(
    db: Database, asker: Asker, ids: Sequence[str], *, again: bool
) -> list[tuple[Asker, str]]:
    """List the trajectories to ask about. Earlier failures go last, so they hold nothing up."""
    if again:
        return [(asker, id_) for id_ in ids]
    attempts = answers.attempts(db, AskedQuestion(asker.question, asker.model.name))
    new = [(asker, id_) for id_ in ids if id_ not in attempts]
    return new + [(asker._replace(attempt=attempts[id_]), id_) for id_ in ids if attempts.get(id_)]


def _store(db: Database, question: Question, answer: Answer) -> None:
    with db.transaction():
        # A model that only fails must not take the place of one whose answers are in use.
        if answer.status == "failed":
            versions.add_copy(db, question, answer.annotator)
        else:
            versions.save(db, question, answer.annotator)
        answers.record(db, answer)


def _notes(earlier: Sequence[PartAnswer]) -> str:
    """Return what the model is told of the earlier parts: its own last answer and notes."""
    if not earlier:
        return ""
    last = earlier[-1]
    said = last.status if last.value is None else value_text(last.value)
    return f"Your last answer: {said}. {last.reason}\n{last.notes}".strip()


def _answer_one(job: tuple[Asker, Trajectory], cancellation: Cancellation) -> JobResult[Answer]:
    asker, trajectory = job
    client = asker.open(cancellation)
    try:
        answer, incomplete = asker.answer(client, trajectory)
    except ModelError as error:
        return JobResult(None, client.tokens, str(error))
    message = answer.reason if answer.status == "failed" else None
    return JobResult(answer, client.tokens, message, refused=is_refusal(incomplete))
