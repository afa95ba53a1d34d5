"""A session in which a person reads a model's answers to a question, one trajectory at a time."""

from atlabel.model.question import Answer, AskedQuestion, answer_in_force
from atlabel.query.fields import ANSWER
from atlabel.review.labelling.queue import Queue
from atlabel.review.labelling.session import LabellingSession
from atlabel.store.questions import answers
from atlabel.store.teams import queue_order


class AnswerReadingSession(LabellingSession):
    """Hands out the answers, and records that the person has seen each of them."""

    def __init__(self, queue: Queue, asked: AskedQuestion, title: str) -> None:
        super().__init__(queue, [ANSWER.reveals], title=title)
        self.asked = asked

    def look_at_answer(self) -> Answer | None:
        """Return the model's answer for the current trajectory, if it has given one."""
        self._record_look(ANSWER.reveals)
        return answer_in_force(self.asked, answers.history(self._db, self.current.id))

    def place(self) -> tuple[int, int]:
        """Return the number of the current trajectory in the queue, and the queue's length."""
        order = self.queue.order
        position = queue_order.position(self._db, order, self.current.id) or 0
        return position + 1, queue_order.size(self._db, order)

    def _bookmark(self, trajectory_id: str) -> None:
        """Leave the bookmark where it is, so that labelling resumes where the person left it."""

    def remember_step(self, step: int) -> None:
        """Leave the remembered step as it is too."""
