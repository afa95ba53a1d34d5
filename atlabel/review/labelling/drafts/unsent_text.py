"""Keeps what a person is typing into a prompt, so that a lost connection does not lose it."""

from atlabel.store.database import Database
from atlabel.store.labels import drafts


class UnsentText:
    """The text of one prompt about one trajectory, which has been neither saved nor cancelled.

    Each window replaces only what it read or wrote itself, so another's text stays.
    """

    def __init__(self, db: Database, key: drafts.DraftKey, prompt: str) -> None:
        self._db = db
        self._key = key
        self._prompt = prompt
        self._held = drafts.unsent_texts(db, key, prompt)

    @property
    def text(self) -> str:
        """What was left in the prompt. If several windows left something, it is all there."""
        return "\n".join(self._held)

    def keep(self, text: str) -> None:
        """Store the prompt's present text. An empty one means that nothing is left to keep."""
        held = [text] if text.strip() else []
        if held == self._held:
            return
        with self._db.transaction():
            others = drafts.unsent_texts(self._db, self._key, self._prompt)
            for earlier in self._held:
                if earlier in others:
                    others.remove(earlier)
            drafts.put_unsent_texts(self._db, self._key, self._prompt, others + held)
        self._held = held
