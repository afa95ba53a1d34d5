"""What each person has been shown that a blind rater does not see.

It is kept apart from drafts, so that it reaches a label that is made later or in another round.
"""

from collections.abc import Collection

from atlabel.model.timestamps import timestamp
from atlabel.store import settings
from atlabel.store.database import Database

_LAST_REPORT = "last report"
_ANSWERS_SEEN_THROUGH = "answers seen through key"


def record(db: Database, annotator: str, trajectory_id: str, shown: Collection[str]) -> None:
    """Record that a person was shown these things about one trajectory."""
    if not shown:
        return
    earlier = _shown(db, annotator, trajectory_id)
    if not earlier.issuperset(shown):
        settings.put_preference(db, annotator, f"saw {trajectory_id}", sorted(earlier.union(shown)))


def record_report(db: Database, annotator: str, *, shows_answers: bool) -> None:
    """Record that a person has opened a report.

    Any report can tell whether their earlier labels were right. One that shows answers also tells
    something about every trajectory that the project holds, unless there are no answers to show
    but the person's own.
    """
    now = timestamp()
    with db.transaction():
        settings.put_preference(db, annotator, _LAST_REPORT, now)
        if shows_answers and _has_answers_from_others(db, annotator):
            settings.put_preference(db, annotator, _ANSWERS_SEEN_THROUGH, _last_key(db))


def record_preview(db: Database, annotator: str) -> None:
    """Record that a person has seen a preview that shows answers.

    Unlike a report, it counts where the project stores no answers, since a trial of the rules
    finds hits that are not stored.
    """
    with db.transaction():
        record_report(db, annotator, shows_answers=False)
        settings.put_preference(db, annotator, _ANSWERS_SEEN_THROUGH, _last_key(db))


def has_seen_answers(db: Database, annotator: str) -> bool:
    """Say whether a look at answers is on record for every trajectory in the project."""
    return bool(settings.preference(db, annotator, _ANSWERS_SEEN_THROUGH) == _last_key(db))


def feedback_would_be_new(db: Database, annotator: str) -> bool:
    """Say whether team figures would tell a person how ratings that they can still change fared.

    Those are ratings made since their last report, in a round that is not closed or on items that
    somebody else has rated. Any rating in a round counts, so that gold items do not stand out.
    """
    sql = (
        "SELECT EXISTS (SELECT 1 FROM current_annotations a WHERE a.annotator = ?1 "
        "AND a.kind = 'human' AND a.purpose = 'rating' AND a.verdict IS NOT NULL "
        "AND a.created_at > ?2 AND a.round NOT IN (SELECT name FROM rounds WHERE closed) "
        "AND (EXISTS (SELECT 1 FROM slots o WHERE o.trajectory = a.trajectory "
        "AND o.kind = 'human' AND o.annotator != ?1) OR a.round != ''))"
    )
    opened_at = settings.preference(db, annotator, _LAST_REPORT) or ""
    return bool(db.value(sql, (annotator, opened_at)))


def seen(db: Database, annotator: str, trajectory_id: str) -> set[str]:
    """Return everything that a person has been shown that bears on one trajectory."""
    shown = _shown(db, annotator, trajectory_id)
    if _was_in_a_report(db, annotator, trajectory_id):
        shown.add("reports")
    return shown


def _last_key(db: Database) -> object:
    return db.value("SELECT max(key) FROM trajectories")


def _has_answers_from_others(db: Database, annotator: str) -> bool:
    sql = (
        "SELECT EXISTS (SELECT 1 FROM hits) OR EXISTS (SELECT 1 FROM annotations "
        "WHERE verdict IS NOT NULL AND (kind != 'human' OR annotator != ?))"
    )
    return bool(db.value(sql, (annotator,)))


def _was_in_a_report(db: Database, annotator: str, trajectory_id: str) -> bool:
    opened_at = settings.preference(db, annotator, _LAST_REPORT)
    if opened_at is None:
        return False
    sql = (
        "SELECT EXISTS (SELECT 1 FROM trajectories WHERE id = ?1 AND key <= ?2) "
        "OR EXISTS (SELECT 1 FROM annotations WHERE trajectory = ?1 AND annotator = ?3 "
        "AND kind = 'human' AND verdict IS NOT NULL AND created_at <= ?4)"
    )
    last_key = settings.preference(db, annotator, _ANSWERS_SEEN_THROUGH)
    return bool(db.value(sql, (trajectory_id, last_key, annotator, opened_at)))


def _shown(db: Database, annotator: str, trajectory_id: str) -> set[str]:
    return set(settings.preference(db, annotator, f"saw {trajectory_id}") or ())
