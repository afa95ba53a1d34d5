"""Gathers the tags and the answers to questions that a shared page shows of one trajectory."""

from collections.abc import Callable

from atlabel.judges.questions.quotations import QuotationChecker
from atlabel.model.base import Frozen
from atlabel.model.question import Answer, AskedQuestion, Quotation, answer_in_force
from atlabel.model.tags import tags_in_force
from atlabel.model.trajectory import Trajectory
from atlabel.store.database import Database
from atlabel.store.labels import tags
from atlabel.store.questions import answers, verifications, versions


class SharedAnswer(Frozen):
    """What a model or a person answered. A quotation with no text was left out by redaction."""

    author: str
    words: str
    reason: str
    quotations: list[Quotation]


class SharedQuestion(Frozen):
    """A question with its answers for one trajectory, the model's first."""

    name: str
    text: str
    answers: list[SharedAnswer]
    """It is empty if they are held back, because somebody has yet to answer blind."""


class Findings(Frozen):
    """The tags on one trajectory, and the questions that were answered for it."""

    tags: list[str]
    questions: list[SharedQuestion]


class FindingsReader:
    """Reads the findings of trajectories. `name_of` gives the name to show for a person."""

    def __init__(self, db: Database, name_of: Callable[[str], str]) -> None:
        self._db = db
        self._name_of = name_of
        self._questions = versions.list_current(db)
        self._waiting = {
            sample.question: verifications.waiting_ids(db, sample)
            for sample in verifications.in_use(db)
        }

    def read(self, trajectory_id: str) -> Findings:
        """Return the tags in force, and the answers to the current version of each question."""
        in_force = answers.on_trajectory(self._db, trajectory_id)
        questions = []
        for asked in self._questions:
            name = asked.question.name
            if given := _answers_to(asked, in_force):
                is_held_back = trajectory_id in self._waiting.get(name, ())
                shown = [] if is_held_back else [self._shared(answer) for answer in given]
                questions.append(SharedQuestion(name=name, text=asked.question.text, answers=shown))
        # A tag is often made from an answer, so it could give away one that is held back.
        if not all(question.answers for question in questions):
            return Findings(tags=[], questions=questions)
        names = tags_in_force(tags.history(self._db, trajectory_id))
        return Findings(tags=names, questions=questions)

    def _shared(self, answer: Answer) -> SharedAnswer:
        return SharedAnswer(
            author=self._name_of(answer.annotator) if answer.kind == "human" else answer.annotator,
            words=answer.words,
            reason=answer.reason,
            quotations=answer.quotations,
        )


def checked_against(findings: Findings, shown: Trajectory, *, was_redacted: bool) -> Findings:
    """Check each quotation again, against the trajectory as the page shows it.

    If anything was redacted, a quotation that is not there loses its text. It may hold a part of a
    secret, or a secret copied wrongly, which redaction cannot recognise by itself.
    """
    checker = QuotationChecker(shown)

    def checked(quotation: Quotation) -> Quotation:
        again = checker.check(quotation)
        if quotation.found and again.found:
            return quotation.model_copy(update={"step": again.step})
        if was_redacted:
            return quotation.model_copy(update={"text": ""})
        return quotation.model_copy(update={"found": False})

    result = findings.model_copy(deep=True)
    for question in result.questions:
        for answer in question.answers:
            answer.quotations[:] = map(checked, answer.quotations)
    return result


def _answers_to(asked: AskedQuestion, in_force: list[Answer]) -> list[Answer]:
    """List the model's answer and then people's. A failed reply is no answer."""
    wanted = (asked.question.name, asked.question.version, "human")
    people = [each for each in in_force if (each.question, each.version, each.kind) == wanted]
    models = answer_in_force(asked, in_force)
    return [models, *people] if models and models.status != "failed" else people
