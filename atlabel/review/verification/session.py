"""One person's work on their part of a sample, with no screen. Nothing of the model's is in it."""

from atlabel.model.annotation import Annotation, Judgement
from atlabel.model.errors import AtlabelError
from atlabel.model.question import Answer, AnswerStatus, AnswerValue, Question
from atlabel.model.summary import Progress
from atlabel.model.verification import Verification
from atlabel.review.labelling.drafts.other_windows import ANSWER_CHANGED, ChangedElsewhereError
from atlabel.review.labelling.open_trajectory import OpenTrajectory
from atlabel.review.labelling.queue import Queue
from atlabel.review.labelling.rater_session import RaterSession
from atlabel.review.labelling.session import LabellingSession
from atlabel.store.database import Database
from atlabel.store.questions import answers, verifications, versions
from atlabel.store.selection import Selection, with_ids
from atlabel.store.teams import queue_order


def queue_name(question: str) -> str:
    """Return the name under which a person's place in the sample of a question is kept."""
    return f"verify {question}"


class SampleQueue(Queue):
    """A person's items in a sample. An item waits until they have answered for it."""

    def __init__(self, db: Database, annotator: str, sample: Verification) -> None:
        super().__init__(db, annotator, verifications.queue_of(sample, annotator))
        self.sample = sample
        self.round = queue_name(sample.question)
        self.recent_seconds: list[float] = []

    def next_open(self, after: str | None) -> str | None:
        return self._next_among(~verifications.answered_by(self.sample, self.annotator), after)

    def progress(self) -> Progress:
        task = verifications.task_in(self.db, self.sample, self.annotator)
        return Progress(task.total, task.total - task.left, 0, self.pace_of(self.recent_seconds))


class VerificationSession(LabellingSession):
    """Puts one question to a person for each of their items. An answer is on disk on return."""

    queue: SampleQueue

    def __init__(self, queue: SampleQueue) -> None:
        super().__init__(queue)
        asked = versions.find(queue.db, queue.sample.question, queue.sample.version)
        assert asked is not None
        self.question: Question = asked.question
        self._replaced: list[tuple[str, Answer | None]] = []
        """For each answer of this session, its trajectory and the answer that it replaced."""
        self._answer_shown: Answer | None = None

    def resume(self) -> str | None:
        """Return the first item that waits, so that none is passed over by leaving and returning."""
        return self.queue.next_open(None) or self.neighbour(None)

    def open(self, trajectory_id: str) -> OpenTrajectory:
        if not queue_order.contains(self._db, self.queue.order, trajectory_id):
            raise AtlabelError("This trajectory is not in your part of the sample.")
        opened = super().open(trajectory_id)
        self._answer_shown = self.own_answer()
        return opened

    def store_reading_time(self) -> None:
        """Do nothing, since an answer has no draft to keep the time in."""

    def save(self, trajectory_id: str, judgement: Judgement) -> Annotation:
        raise AtlabelError("This task takes answers to its question, and no labels.")

    def own_answer(self) -> Answer | None:
        """Return the person's answer for the open trajectory, if they have given one."""
        return next(iter(self._own_answers(with_ids([self.current.id]))), None)

    def answer(self, given: AnswerValue | None) -> bool:
        """Save an answer, or None for "cannot tell". Open the next item, and say if there was one."""
        value = self.question.read_value(given)
        if given is not None and value is None:
            raise AtlabelError(
                f'"{given}" is not an answer to {self.question.name}, which takes '
                f"{self.question.answer_form}."
            )
        current = self.current
        current.timer.tick()
        status: AnswerStatus = "cannot_tell" if value is None else "answered"
        with self._db.transaction():
            earlier = self.own_answer()
            if earlier != self._answer_shown:
                self.open(current.id)
                raise ChangedElsewhereError(ANSWER_CHANGED)
            answers.record(self._db, self._event(current.id, status, value, current.timer.seconds))
        self._replaced.append((current.id, earlier))
        self.queue.recent_seconds.append(current.timer.seconds)
        return self.advance()

    def undo_answer(self) -> Answer | None:
        """Take back the latest answer and open its trajectory. Return it, or None if there is none."""
        if self._replaced:
            trajectory_id, earlier = self._replaced[-1]
            given = self._own_answers(with_ids([trajectory_id]))
        else:
            earlier = None
            given = self._own_answers(verifications.share_of(self.queue.sample, self.annotator))
        undone = max(given, key=lambda answer: answer.created_at, default=None)
        if undone is not None:
            self.open(undone.trajectory)
            answers.record(self._db, earlier or self._event(undone.trajectory, "withdrawn"))
            self._answer_shown = self.own_answer()
        del self._replaced[-1:]
        return undone

    def _own_answers(self, among: Selection) -> list[Answer]:
        name, version = self.question.name, self.question.version
        own = answers.current(
            self._db, name, among, kind="human", version=version, annotator=self.annotator
        )
        return list(own)

    def _event(
        self,
        trajectory_id: str,
        status: AnswerStatus,
        value: AnswerValue | None = None,
        seconds: float = 0,
    ) -> Answer:
        return Answer(
            question=self.question.name,
            version=self.question.version,
            trajectory=trajectory_id,
            annotator=self.annotator,
            kind="human",
            status=status,
            value=value,
            seconds=round(seconds, 2),
            saw=sorted(self._seen(trajectory_id)),
        )


class RaterVerificationSession(VerificationSession, RaterSession):
    """The same for an invited rater, who is refused all that `RaterSession` refuses."""
