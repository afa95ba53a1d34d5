"""Checks a project file for damage."""

import sqlite3

from atlabel.model.progress import advance, interruption

_RECOUNTED_PATTERNS = "SELECT * FROM recounted_patterns"
_STORED_PATTERNS = (
    "SELECT annotator, kind, round, check_name, verdict, labels, purpose, status, taxonomy, "
    "flagged, has_details, has_no_fit, size, microseconds FROM label_patterns WHERE size"
)
_STORED_STATES = "SELECT t.id, r.* FROM review_states r JOIN trajectories t USING (key)"
_RECOUNTED_STATES = (
    "SELECT * FROM recounted_states "
    "WHERE trajectory IN (SELECT trajectory FROM slots WHERE kind = 'human')"
)


def faults(connection: sqlite3.Connection) -> list[str]:
    """Describe each kind of damage in the file. The list is empty if the file is sound."""
    checks = {
        "annotations name a trajectory that is missing": "annotations WHERE trajectory NOT IN (SELECT id FROM trajectories)",
        "trajectories have lost their steps": "trajectories WHERE steps AND key NOT IN (SELECT key FROM chunks)",
        "running counts of labels are wrong": (
            f"({_RECOUNTED_PATTERNS} EXCEPT {_STORED_PATTERNS})"
        ),
        "labels are missing from the index that reports read": (
            "recounted_slots r WHERE NOT EXISTS (SELECT 1 FROM ordered_slots o "
            "WHERE o.key = r.key AND o.seq = r.seq AND o.pattern = r.pattern)"
        ),
        "trajectories have a wrong record of their disputes and decisions": (
            f"({_RECOUNTED_STATES} EXCEPT {_STORED_STATES})"
        ),
    }
    advance("Checking the file")
    try:
        found = [
            text for (text,) in connection.execute("PRAGMA integrity_check(10)") if text != "ok"
        ]
        counts = {
            what: connection.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]
            for what, rows in checks.items()
        }
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
            raise interruption() from error
        return [str(error)]
    return found + [f"{count:,} {what}" for what, count in counts.items() if count]
