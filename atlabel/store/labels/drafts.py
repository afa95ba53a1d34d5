"""Half-made labels, which are stored so that moving away or quitting loses nothing."""

from typing import NamedTuple

from atlabel.model.annotation import Judgement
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
