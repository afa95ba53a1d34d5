"""Format 2: keeps where people's review of each trajectory stands, for `status` and for queues.

The view `recounted_states` works out a trajectory's state from the labels in force. A trigger
copies it into the table `review_states` whenever a person's label on that trajectory changes.
Which ratings are votes, and which decision is in force, follows `review/labels/final_labels.py`.
"""

from sqlite_utils import Database

# The details of an imported label can hold NaN, on which SQLite's JSON functions would fail.
_PEOPLES_LABELS = """
    SELECT seq, id, trajectory, annotator, round, check_name, purpose, status, verdict, labels,
        flagged, created_at, CASE WHEN json_valid(details) THEN details END AS details,
        purpose IN ('rating', 'verification') AND status IN ('labelled', 'cannot_judge') AS is_rating
    FROM current_annotations WHERE kind = 'human'"""

# A vote is the latest of a person's ratings of a trajectory, in any round.
_VOTES = """
    SELECT * FROM peoples_labels a WHERE a.is_rating AND NOT EXISTS (
        SELECT 1 FROM peoples_labels later
        WHERE later.trajectory = a.trajectory AND later.annotator = a.annotator
            AND later.check_name = a.check_name AND later.round != a.round AND later.is_rating
            AND (later.created_at, later.id) > (a.created_at, a.id))"""

# A leaf clashes if the other vote names another leaf, or says that none fits. Silence is no vote.
_VOTE_PAIRS = """
    SELECT a.trajectory, a.verdict != b.verdict AS verdicts_differ,
        CASE WHEN a.labels = b.labels THEN 0 ELSE (
            SELECT count(*) FROM json_each(a.labels) mine
            WHERE EXISTS (
                SELECT 1 FROM json_each(b.labels) other
                WHERE other.key = mine.key AND other.value != mine.value)
            OR EXISTS (SELECT 1 FROM json_each(b.details, '$.no_fit') WHERE key = mine.key)
        ) END AS leaf_clashes
    FROM votes a JOIN votes b ON b.trajectory = a.trajectory AND b.annotator != a.annotator
    WHERE a.verdict IS NOT NULL AND b.verdict IS NOT NULL"""

# A skipped decision that settles some ratings is a reopening.
_DECISIONS = """
    peoples_labels x WHERE x.trajectory = t.id AND x.purpose = 'decision'
    AND (x.status != 'skipped' OR json_array_length(x.details, '$.settles') > 0)"""

# A decision holds only if it weighed every vote. A reopening that comes last leaves none.
_DECISION_IN_FORCE = f"""
    SELECT CASE WHEN x.status != 'skipped' THEN x.seq END FROM {_DECISIONS}
    AND NOT EXISTS (
        SELECT 1 FROM votes v WHERE v.trajectory = t.id
        AND v.id NOT IN (SELECT value FROM json_each(x.details, '$.settles')))
    ORDER BY coalesce(json_array_length(x.details, '$.settles'), 0) DESC, x.created_at DESC, x.id DESC
    LIMIT 1"""

_EVER_DECIDED = (
    "EXISTS (SELECT 1 FROM annotations WHERE trajectory = t.id AND purpose = 'decision')"
)
_OWN = "peoples_labels a WHERE a.trajectory = t.id"

_STATE = {
    "rated": f"""EXISTS (SELECT 1 FROM {_OWN} AND a.purpose NOT IN ('decision', 'practice')
        AND a.status NOT IN ('skipped', 'flag_only'))""",
    "rated_twice": f"""(SELECT coalesce(min(annotator) != max(annotator), 0) FROM {_OWN}
        AND a.purpose NOT IN ('decision', 'practice') AND a.status NOT IN ('skipped', 'flag_only'))""",
    "disputed": """d.seq IS NULL AND EXISTS (SELECT 1 FROM vote_pairs
        WHERE trajectory = t.id AND (verdicts_differ OR leaf_clashes))""",
    "flagged": f"""EXISTS (SELECT 1 FROM {_OWN} AND a.flagged
        AND NOT EXISTS (SELECT 1 FROM json_each(d.details, '$.settles') WHERE value = a.id))""",
    "reopened": f"d.seq IS NULL AND {_EVER_DECIDED} AND EXISTS (SELECT 1 FROM {_DECISIONS})",
    "decided": "d.seq IS NOT NULL",
    "excluded": "d.seq IS NOT NULL AND d.status != 'labelled'",
}


def apply(db: Database) -> None:
    db.execute(f"CREATE VIEW peoples_labels AS {_PEOPLES_LABELS}")
    db.execute(f"CREATE VIEW votes AS {_VOTES}")
    db.execute(f"CREATE VIEW vote_pairs AS {_VOTE_PAIRS}")
    values = ", ".join(f"{value} AS {name}" for name, value in _STATE.items())
    db.execute(
        f"CREATE VIEW recounted_states AS SELECT t.id AS trajectory, t.key, {values} "
        "FROM trajectories t LEFT JOIN annotations d "
        f"ON d.seq = CASE WHEN {_EVER_DECIDED} THEN ({_DECISION_IN_FORCE}) END"
    )
    typed = ", ".join(f"{name} INTEGER NOT NULL" for name in _STATE)
    db.execute(f"CREATE TABLE review_states (key INTEGER PRIMARY KEY, {typed})")

    copy = (
        f"INSERT INTO review_states SELECT key, {', '.join(_STATE)} FROM recounted_states "
        "WHERE trajectory"
    )
    db.execute(f"{copy} IN (SELECT trajectory FROM slots WHERE kind = 'human')")
    db.execute(
        "CREATE INDEX waiting_states ON review_states (key, disputed, flagged, reopened) "
        "WHERE disputed OR flagged OR reopened"
    )
    db.execute(
        "CREATE INDEX decided_states ON review_states (key, excluded, decided) WHERE decided"
    )
    for name, change in (("first", "INSERT"), ("next", "UPDATE")):
        db.execute(
            f"""CREATE TRIGGER slots_review_{name} AFTER {change} ON slots WHEN new.kind = 'human' BEGIN
                DELETE FROM review_states
                    WHERE key = (SELECT key FROM trajectories WHERE id = new.trajectory);
                {copy} = new.trajectory;
            END"""
        )

    # These two let `status` find a person's pace, and the items with a known answer, without a scan.
    db.execute(
        "CREATE INDEX timed_labels ON annotations (annotator, created_at DESC, id, round) "
        "WHERE kind = 'human' AND seconds > 0"
    )
    db.execute("CREATE INDEX items_with_answers ON round_items (round) WHERE answer != ''")
