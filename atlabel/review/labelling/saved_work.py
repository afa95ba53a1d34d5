"""Counts what a person saves from one moment on, for the message that follows the app."""

from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.questions import answers


class SavedWork:
    """The labels and answers that a person has saved since this was made, less those undone."""

    def __init__(self, db: Database, annotator: str) -> None:
        self._db = db
        self._annotator = annotator
        self._last_label = annotations.last_seq(db)
        self._last_answer = answers.last_seq(db)

    def labels(self) -> int:
        """Count the new labels that are in force."""
        return annotations.labels_after(self._db, self._annotator, self._last_label)

    def answers(self) -> int:
        """Count the new answers to questions that are in force."""
        return answers.count_after(self._db, self._annotator, self._last_answer)
