"""Format 2: the log of tags, and an index of those that are in force."""

from sqlite_utils import Database


def apply(db: Database) -> None:
    db.execute(
        "CREATE TABLE tag_events (trajectory TEXT, name TEXT, annotator TEXT, kind TEXT, "
        "revision INTEGER, removed_by TEXT NOT NULL, created_at TEXT NOT NULL, "
        "PRIMARY KEY (trajectory, name, annotator, kind, revision)) WITHOUT ROWID"
    )
    db.execute(
        "CREATE TABLE tagged (name TEXT, key INTEGER, annotator TEXT, kind TEXT, "
        "PRIMARY KEY (name, key, annotator, kind)) WITHOUT ROWID"
    )
    db.table("tagged").create_index(["key"])
    db.execute(
        """CREATE TRIGGER tag_events_index AFTER INSERT ON tag_events
        WHEN NOT EXISTS (
            SELECT 1 FROM tag_events WHERE trajectory = new.trajectory AND name = new.name
                AND annotator = new.annotator AND kind = new.kind AND revision > new.revision
        ) BEGIN
            DELETE FROM tagged WHERE name = new.name AND annotator = new.annotator
                AND kind = new.kind
                AND key = (SELECT key FROM trajectories WHERE id = new.trajectory);
            INSERT INTO tagged SELECT new.name, key, new.annotator, new.kind FROM trajectories
                WHERE id = new.trajectory AND new.removed_by = '';
        END"""
    )
