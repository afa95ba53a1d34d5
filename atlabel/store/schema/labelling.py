"""Trajectories, their word index, the annotation log, taxonomies and drafts."""

from sqlite_utils import Database


def apply(db: Database) -> None:
    _trajectories(db)
    _annotations(db)
    _tallies(db)
    db.create_table("taxonomies", {"ref": str, "body": str}, pk="ref")
    db.create_table("settings", {"name": str, "value": str}, pk="name")
    db.create_table(
        "drafts",
        {"annotator": str, "round": str, "trajectory": str, "body": str},
        pk=("annotator", "round", "trajectory"),
    )
    db.create_table(
        "preferences", {"annotator": str, "name": str, "value": str}, pk=("annotator", "name")
    )


def _trajectories(db: Database) -> None:
    trajectories = db.create_table(
        "trajectories",
        {
            "key": int,
            "id": str,
            "source_id": str,
            "dataset": str,
            "model": str,
            "family": str,
            "previous": str,
            "steps": int,
            "tool_calls": int,
            "request": str,
            "steps_hash": str,
        },
        pk="key",
        not_null={"id", "dataset", "family", "steps", "tool_calls", "request", "steps_hash"},
    )
    trajectories.create_index(["id"], unique=True)
    for column in ("source_id", "dataset", "family"):
        trajectories.create_index([column])
    db.create_table("headings", {"key": int, "body": bytes}, pk="key")
    db.create_table(
        "chunks", {"key": int, "first_step": int, "body": bytes}, pk=("key", "first_step")
    )
    # Contentless: the text itself is in the compressed chunks.
    db.execute(
        "CREATE VIRTUAL TABLE words USING fts5(system, user, agent, tool, definitions, "
        "content='', columnsize=0, tokenize='unicode61 remove_diacritics 2')"
    )


def _annotations(db: Database) -> None:
    annotations = db.create_table(
        "annotations",
        {
            "seq": int,
            "id": str,
            "trajectory": str,
            "annotator": str,
            "kind": str,
            "round": str,
            "check_name": str,
            "purpose": str,
            "taxonomy": str,
            "status": str,
            "verdict": str,
            "labels": str,
            "flagged": int,
            "seconds": float,
            "supersedes": str,
            "revision": int,
            "created_at": str,
            "details": str,
        },
        pk="seq",
        not_null={"id", "trajectory", "annotator", "kind", "round", "check_name", "created_at"},
    )
    annotations.create_index(["id"], unique=True)
    annotations.create_index(["trajectory"])
    for change in ("UPDATE", "DELETE"):
        db.execute(
            f"CREATE TRIGGER annotations_refuse_{change.lower()} BEFORE {change} ON annotations "
            "BEGIN SELECT RAISE(ABORT, 'annotations are append-only'); END"
        )
    db.execute(
        "CREATE TABLE slots (trajectory TEXT, annotator TEXT, kind TEXT, round TEXT, "
        "check_name TEXT, seq INTEGER NOT NULL, "
        "PRIMARY KEY (trajectory, annotator, kind, round, check_name)) WITHOUT ROWID"
    )
    db.table("slots").create_index(["annotator", "kind", "round"])
    db.execute(
        """CREATE TRIGGER annotations_fill_slot AFTER INSERT ON annotations BEGIN
            INSERT INTO slots
            VALUES (new.trajectory, new.annotator, new.kind, new.round, new.check_name, new.seq)
            ON CONFLICT (trajectory, annotator, kind, round, check_name) DO UPDATE SET seq = new.seq
            WHERE (new.revision, new.created_at, new.id)
                > (SELECT revision, created_at, id FROM annotations WHERE seq = slots.seq);
        END"""
    )
    db.execute(
        """CREATE VIEW current_annotations AS
            SELECT a.seq, a.id, s.trajectory, s.annotator, s.kind, s.round, s.check_name,
                a.purpose, a.taxonomy, a.status, a.verdict, a.labels, a.flagged, a.seconds,
                a.supersedes, a.revision, a.created_at, a.details
            FROM slots s JOIN annotations a ON a.seq = s.seq WHERE a.status != 'withdrawn'"""
    )


def _tallies(db: Database) -> None:
    db.execute(
        "CREATE TABLE tallies (kind TEXT, name TEXT, size INTEGER, PRIMARY KEY (kind, name)) WITHOUT ROWID"
    )
    db.execute(
        """CREATE TRIGGER slots_tally AFTER INSERT ON slots WHEN new.kind != 'human' BEGIN
            INSERT INTO tallies VALUES (new.kind, new.annotator, 1)
            ON CONFLICT DO UPDATE SET size = size + 1;
        END"""
    )
