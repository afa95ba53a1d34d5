"""Half-made labels, which are stored so that moving away or quitting loses nothing."""

from typing import NamedTuple

from atlabel.model.annotation import Judgement
from atlabel.store import settings
from atlabel.store.database import Database

_WHERE = "annotator = ? AND round = ? AND trajectory = ?"


class DraftKey(NamedTuple):
    """Identifies a draft. Work outside any round has the empty string as its round."""

    annotator: str
    round: str
    trajectory: str


def get(db: Database, key: DraftKey) -> Judgement | None:
    """Return the stored draft, if there is one."""
    body = db.value(f"SELECT body FROM drafts WHERE {_WHERE}", key)
    return None if body is None else Judgement.model_validate_json(body)


def in_any_round(db: Database, annotator: str, trajectory: str) -> list[Judgement]:
    """Return a person's drafts on one trajectory."""
    sql = "SELECT body FROM drafts WHERE annotator = ? AND trajectory = ?"
    return [
        Judgement.model_validate_json(body) for (body,) in db.rows(sql, (annotator, trajectory))
    ]


def put(db: Database, key: DraftKey, draft: Judgement) -> None:
    """Store a draft in place of the earlier one."""
    body = draft.model_dump_json(exclude_defaults=True)
    db.execute("REPLACE INTO drafts VALUES (?,?,?,?)", (*key, body))


def drop(db: Database, key: DraftKey) -> None:
    """Delete the stored draft, if there is one."""
    db.execute(f"DELETE FROM drafts WHERE {_WHERE}", key)


def unsent_texts(db: Database, key: DraftKey, prompt: str) -> list[str]:
    """Return what the person's windows have left in a prompt, neither saved nor cancelled."""
    return list(settings.preference(db, key.annotator, _unsent_name(key, prompt)) or ())


def put_unsent_texts(db: Database, key: DraftKey, prompt: str, texts: list[str]) -> None:
    """Replace what has been left in a prompt."""
    if texts:
        settings.put_preference(db, key.annotator, _unsent_name(key, prompt), texts)
    else:
        settings.drop_preference(db, key.annotator, _unsent_name(key, prompt))


def _unsent_name(key: DraftKey, prompt: str) -> str:
    return f"typing {key.trajectory} in {key.round}: {prompt}"
