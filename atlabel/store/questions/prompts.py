"""Stores the versions of prompts, and reads what the model answered under each."""

from collections.abc import Iterator
from typing import NamedTuple

from atlabel.model.prompt_version import PromptOwner, PromptVersion
from atlabel.store.database import Database


class JudgedEvent(NamedTuple):
    """One label that a judge has given, whether or not it is still in force."""

    prompt: str
    trajectory: str
    verdict: str | None
    created_at: str


def save(db: Database, owner: PromptOwner, name: str, prompt: PromptVersion) -> None:
    """Store a version, and make it the latest."""
    with db.transaction():
        if latest(db, owner, name) != prompt:
            db.execute(
                "INSERT INTO prompts VALUES (?1, ?2, ?3, ?4, 1, (SELECT coalesce(max(revision), 0) "
                "+ 1 FROM prompts WHERE owner = ?1 AND name = ?2)) "
                "ON CONFLICT DO UPDATE SET revision = excluded.revision",
                (owner, name, prompt.id, prompt.model_dump_json(exclude_defaults=True)),
            )


def by_id(db: Database, owner: PromptOwner, name: str) -> dict[str, PromptVersion]:
    """Return the stored versions of one judge or question, with the latest last."""
    sql = "SELECT id, body FROM prompts WHERE owner = ? AND name = ? ORDER BY revision, id"
    return {
        id_: PromptVersion.model_validate_json(body) for id_, body in db.rows(sql, (owner, name))
    }


def latest(db: Database, owner: PromptOwner, name: str) -> PromptVersion | None:
    """Return the version that was saved last, or None if there is none."""
    return next(reversed(by_id(db, owner, name).values()), None)


def judge_names(db: Database) -> list[str]:
    """List the names under which models have labelled."""
    sql = "SELECT DISTINCT annotator FROM label_patterns WHERE kind = 'model' ORDER BY 1"
    return [name for (name,) in db.rows(sql)]


def judged_events(db: Database, judge: str) -> Iterator[JudgedEvent]:
    """Yield a judge's labels that name their prompt, oldest first."""
    rows = db.rows(
        "SELECT json_extract(a.details, '$.extra.prompt') AS prompt, a.trajectory, a.verdict, "
        "a.created_at FROM annotations a WHERE a.annotator = ? AND a.kind = 'model' "
        "AND typeof(prompt) = 'text' ORDER BY a.created_at, a.revision",
        (judge,),
    )
    return map(JudgedEvent._make, rows)


def question_runs(db: Database, name: str) -> list[tuple[str, str, str]]:
    """List each version of a question with each model that answered it, and when it first did."""
    sql = (
        "SELECT version, annotator, min(created_at) FROM answers "
        "WHERE question = ? AND kind = 'model' GROUP BY 1, 2 ORDER BY 3, 1, 2"
    )
    return list(db.rows(sql, (name,)))
