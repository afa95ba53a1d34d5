"""Format 2: the versions of questions, and the log of their answers."""

from sqlite_utils import Database


def apply(db: Database) -> None:
    # A question's current version is the one with the highest `revision`. `model` is the model
    # that was last asked that version.
    db.execute(
        "CREATE TABLE questions (name TEXT, version TEXT, body TEXT NOT NULL, model TEXT NOT NULL, "
        "created_at TEXT NOT NULL, revision INTEGER NOT NULL, PRIMARY KEY (name, version)) "
        "WITHOUT ROWID"
    )
    # `value` has no type, so that numbers compare as numbers and text as text.
    db.execute(
        "CREATE TABLE answers (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, "
        "question TEXT NOT NULL, version TEXT NOT NULL, trajectory TEXT NOT NULL, "
        "annotator TEXT NOT NULL, kind TEXT NOT NULL, status TEXT NOT NULL, value, "
        "steps_hash TEXT NOT NULL, revision INTEGER NOT NULL, created_at TEXT NOT NULL, "
        "misquoted INTEGER NOT NULL, details TEXT NOT NULL)"
    )
    db.table("answers").create_index(["trajectory"])
    for change in ("UPDATE", "DELETE"):
        db.execute(
            f"CREATE TRIGGER answers_refuse_{change.lower()} BEFORE {change} ON answers "
            "BEGIN SELECT RAISE(ABORT, 'answers are append-only'); END"
        )
    # The columns after `seq` are copies, so that a query or a count never reads the log itself.
    db.execute(
        "CREATE TABLE answer_slots (question TEXT, kind TEXT, version TEXT, annotator TEXT, "
        "key INTEGER, seq INTEGER NOT NULL, status TEXT NOT NULL, value, "
        "misquoted INTEGER NOT NULL, PRIMARY KEY (question, kind, version, annotator, key)) "
        "WITHOUT ROWID"
    )
    db.execute(
        """CREATE TRIGGER answers_fill_slot AFTER INSERT ON answers BEGIN
            INSERT INTO answer_slots
            SELECT new.question, new.kind, new.version, new.annotator, key,
                new.seq, new.status, new.value, new.misquoted
            FROM trajectories WHERE id = new.trajectory
            ON CONFLICT (question, kind, version, annotator, key) DO UPDATE
            SET seq = new.seq, status = new.status, value = new.value, misquoted = new.misquoted
            WHERE (new.revision, new.created_at, new.id)
                > (SELECT revision, created_at, id FROM answers WHERE seq = answer_slots.seq);
        END"""
    )
