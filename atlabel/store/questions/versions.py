"""Stores the versions of each question, and says which one is current."""

from atlabel.model.errors import NotFoundError, did_you_mean
from atlabel.model.question import AskedQuestion, Question
from atlabel.model.timestamps import timestamp
from atlabel.store.database import Database

_NEWEST_FIRST = "ORDER BY revision DESC, version DESC"


def save(db: Database, question: Question, model: str = "") -> None:
    """Store a version and make it the current one. A `model` becomes the one whose answers count."""
    with db.transaction():
        now = find(db, question.name)
        if now and now.question == question and model in ("", now.model):
            return
        db.execute(
            "INSERT INTO questions VALUES (?1, ?2, ?3, ?4, ?5, "
            "(SELECT coalesce(max(revision), 0) + 1 FROM questions WHERE name = ?1)) "
            "ON CONFLICT DO UPDATE SET revision = excluded.revision, model = iif(?4 = '', model, ?4)",
            (question.name, question.version, _body(question), model, timestamp()),
        )


def add_copy(db: Database, question: Question, model: str = "") -> None:
    """Store a version that came from a file. It is current only if the question is new here."""
    db.execute(
        "INSERT INTO questions VALUES (?1, ?2, ?3, ?4, ?5, "
        "NOT EXISTS (SELECT 1 FROM questions WHERE name = ?1)) "
        "ON CONFLICT DO UPDATE SET model = ?4 WHERE model = ''",
        (question.name, question.version, _body(question), model, timestamp()),
    )


def find(db: Database, name: str, version: str | None = None) -> AskedQuestion | None:
    """Return a question's current version, or the given one. Return None if there is none."""
    row = db.row(
        "SELECT body, model FROM questions WHERE name = ? AND version = coalesce(?, version) "
        f"{_NEWEST_FIRST} LIMIT 1",
        (name, version),
    )
    return None if row is None else _from_row(row)


def get(db: Database, name: str) -> AskedQuestion:
    """Return a question's current version, or raise an error that suggests another name."""
    asked = find(db, name)
    if asked is None:
        advice = did_you_mean(name, names(db)) or " Ask it with `atlabel ask`."
        raise NotFoundError(f'No question named "{name}" has been asked in this project.{advice}')
    return asked


def names(db: Database) -> list[str]:
    """Return the names of the stored questions, in alphabetical order."""
    return [name for (name,) in db.rows("SELECT DISTINCT name FROM questions ORDER BY name")]


def list_current(db: Database) -> list[AskedQuestion]:
    """Return the current version of every question, in the order of their names."""
    return [get(db, name) for name in names(db)]


def list_versions(db: Database, name: str) -> list[AskedQuestion]:
    """Return every version of a question, the current one first."""
    sql = f"SELECT body, model FROM questions WHERE name = ? {_NEWEST_FIRST}"
    return [_from_row(row) for row in db.rows(sql, (name,))]


def list_all(db: Database) -> list[AskedQuestion]:
    """Return every version of every question. Each question's current version comes first."""
    return [asked for name in names(db) for asked in list_versions(db, name)]


def merge(db: Database, other: Database) -> None:
    """Copy the versions of another file. The result does not depend on the order of merging."""
    db.execute_many(
        "INSERT INTO questions VALUES (?,?,?,?,?,?) ON CONFLICT DO UPDATE SET "
        "created_at = min(created_at, excluded.created_at), "
        "model = iif((excluded.model != '', excluded.revision, excluded.model) "
        "> (model != '', revision, model), excluded.model, model), "
        "revision = max(revision, excluded.revision)",
        list(other.rows("SELECT name, version, body, model, created_at, revision FROM questions")),
    )


def _body(question: Question) -> str:
    return question.model_dump_json(exclude_defaults=True)


def _from_row(row: tuple[str, str]) -> AskedQuestion:
    return AskedQuestion(Question.model_validate_json(row[0]), row[1])
