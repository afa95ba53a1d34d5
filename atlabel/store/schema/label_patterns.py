"""Format 2: lets reports read the labels in force as small numbers, in the order of import.

Most labels repeat one another: a million reference labels may say only two things. So
`label_patterns` has one row for each distinct thing that an annotator said, with a running count,
and `ordered_slots` gives each slot's pattern under the trajectory's row key. Triggers keep both up
to date. The views `recounted_patterns` and `recounted_slots` work them out afresh from the log.
"""

from sqlite_utils import Database

# Maps each column that identifies a pattern to its value for the annotation `a`. None is NULL,
# because a unique index takes no two NULLs for equal.
_PATTERN = {
    "annotator": "a.annotator",
    "kind": "a.kind",
    "round": "a.round",
    "check_name": "a.check_name",
    "verdict": "coalesce(a.verdict, '')",
    "labels": "a.labels",
    "purpose": "a.purpose",
    "status": "a.status",
    "taxonomy": "coalesce(a.taxonomy, '')",
    "flagged": "a.flagged",
    "has_details": "a.details != '{}'",
    "has_no_fit": (
        "CASE WHEN instr(a.details, '\"no_fit\"') AND json_valid(a.details) "
        "THEN json_type(a.details, '$.no_fit') IS NOT NULL ELSE 0 END"
    ),
}
_COLUMNS = ", ".join(_PATTERN)
_VALUES = ", ".join(_PATTERN.values())
_NUMBERS = ("flagged", "has_details", "has_no_fit")
_IS_PATTERN_OF_A = " AND ".join(f"p.{name} = ({value})" for name, value in _PATTERN.items())
# Whole numbers can be added and taken away again without leaving a rounding error behind.
_MICROSECONDS = "round(a.seconds * 1e6)"
_COUNTS_FOR_QUERIES = "a.status = 'labelled' AND a.purpose != 'practice'"


def apply(db: Database) -> None:
    _tables(db)
    db.execute(
        f"INSERT INTO label_patterns ({_COLUMNS}, size, microseconds) "
        "SELECT * FROM recounted_patterns"
    )
    db.execute("INSERT INTO ordered_slots SELECT * FROM recounted_slots")
    _triggers(db)

    # The patterns now count the labels of each source.
    db.execute("DROP TRIGGER slots_tally")
    db.execute("DELETE FROM tallies WHERE kind != 'dataset'")
    # With `seq` in it, an import appends to this index. Without, it wrote to pages all over it.
    db.execute("DROP INDEX idx_slots_annotator_kind_round")
    db.execute("CREATE INDEX slots_by_annotator ON slots (annotator, kind, round, seq)")


def _tables(db: Database) -> None:
    typed = ", ".join(f"{name} {'INTEGER' if name in _NUMBERS else 'TEXT'}" for name in _PATTERN)
    db.execute(
        f"CREATE TABLE label_patterns (id INTEGER PRIMARY KEY, {typed}, size INTEGER, "
        f"microseconds REAL, UNIQUE ({_COLUMNS}))"
    )
    db.execute(
        "CREATE TABLE ordered_slots (key INTEGER, kind TEXT, annotator TEXT, round TEXT, "
        "check_name TEXT, seq INTEGER, pattern INTEGER, "
        "PRIMARY KEY (key, kind, annotator, round, check_name)) WITHOUT ROWID"
    )
    db.execute(
        f"""CREATE VIEW recounted_patterns AS
            SELECT {_VALUES}, count(*), total({_MICROSECONDS})
            FROM annotations a WHERE a.seq IN (SELECT seq FROM slots) GROUP BY {_VALUES}"""
    )
    db.execute(
        f"""CREATE VIEW recounted_slots AS
            SELECT t.key, a.kind, a.annotator, a.round, a.check_name, a.seq, p.id AS pattern
            FROM annotations a CROSS JOIN trajectories t CROSS JOIN label_patterns p
            WHERE a.seq IN (SELECT seq FROM slots) AND t.id = a.trajectory AND {_IS_PATTERN_OF_A}"""
    )


def _triggers(db: Database) -> None:
    """Replace the triggers that fill `label_index` with two that also fill the new tables."""
    key = "(SELECT key FROM trajectories WHERE id = new.trajectory)"
    add = f"""
        INSERT INTO label_patterns ({_COLUMNS}, size, microseconds)
            SELECT {_VALUES}, 1, {_MICROSECONDS} FROM annotations a WHERE a.seq = new.seq
            ON CONFLICT ({_COLUMNS}) DO UPDATE
            SET size = size + 1, microseconds = microseconds + excluded.microseconds;
        INSERT INTO ordered_slots
            SELECT t.key, new.kind, new.annotator, new.round, new.check_name, new.seq, p.id
            FROM trajectories t, annotations a CROSS JOIN label_patterns p
            WHERE t.id = new.trajectory AND a.seq = new.seq AND {_IS_PATTERN_OF_A};
        INSERT INTO label_index
            SELECT 'verdict', a.verdict, t.key, a.seq, a.kind, a.annotator
            FROM annotations a CROSS JOIN trajectories t
            WHERE a.seq = new.seq AND t.id = new.trajectory AND a.verdict IS NOT NULL
                AND {_COUNTS_FOR_QUERIES};
        INSERT INTO label_index
            SELECT j.key, j.value, t.key, a.seq, a.kind, a.annotator
            FROM annotations a CROSS JOIN trajectories t CROSS JOIN json_each(a.labels) j
            WHERE a.seq = new.seq AND a.labels != '{{}}' AND t.id = new.trajectory
                AND j.key != 'verdict' AND {_COUNTS_FOR_QUERIES};"""
    remove = f"""
        UPDATE label_patterns SET size = size - 1,
            microseconds = microseconds - (SELECT {_MICROSECONDS} FROM annotations a WHERE a.seq = old.seq)
            WHERE id = (
                SELECT p.id FROM annotations a CROSS JOIN label_patterns p
                WHERE a.seq = old.seq AND {_IS_PATTERN_OF_A});
        DELETE FROM ordered_slots WHERE key = {key} AND seq = old.seq;
        DELETE FROM label_index WHERE key = {key} AND seq = old.seq AND (field, value) IN (
            SELECT j.key, j.value
            FROM annotations a, json_each(json_set(a.labels, '$.verdict', a.verdict)) j
            WHERE a.seq = old.seq);"""
    db.execute("DROP TRIGGER slots_index_first")
    db.execute("DROP TRIGGER slots_index_next")
    db.execute(f"CREATE TRIGGER slots_index_first AFTER INSERT ON slots BEGIN {add} END")
    db.execute(f"CREATE TRIGGER slots_index_next AFTER UPDATE ON slots BEGIN {remove} {add} END")
