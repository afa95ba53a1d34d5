"""Counts the progress of an audit, mostly from the running counts that triggers keep.

This module avoids pydantic, so that `status` starts quickly.
"""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from atlabel.model.rounds import (
    Accuracy,
    LabelSource,
    Person,
    RaterProgress,
    Round,
    RoundStatus,
    Status,
)
from atlabel.store import settings
from atlabel.store.corpus import running_counts
from atlabel.store.curation import exclusions
from atlabel.store.database import Database
from atlabel.store.labels import disputes
from atlabel.store.labels.disputes import BY_PEOPLE
from atlabel.store.questions.progress import of_samples
from atlabel.store.teams import rounds

_PACE_WINDOW = 30
_PACE_MINIMUM = 3
_RATED = "a.purpose != 'decision' AND a.status NOT IN ('skipped', 'flag_only')"
_PEOPLES_PATTERNS = "label_patterns a WHERE kind = 'human' AND status != 'withdrawn' AND size"


def status(db: Database) -> Status:
    """Count the labels, disputes and progress of the whole project, as of one moment."""
    with db.snapshot():
        datasets = running_counts.dataset_sizes(db)
        total = sum(datasets.values())
        defined = rounds.list_rounds(db)
        is_excluded = exclusions.EXCLUDED | disputes.EXCLUDED_BY_DECISION
        excluded = json.dumps(list(rounds.ids(db, is_excluded)) if defined else [])
        progress = [_round_status(db, entry, excluded) for entry in defined]
        labelled, rated_twice = db.row(
            "SELECT coalesce(sum(rated), 0), coalesce(sum(rated_twice), 0) FROM review_states"
        )
        waiting, disputed, flagged = db.row(
            "SELECT count(*), coalesce(sum(disputed), 0), coalesce(sum(flagged), 0) "
            f"FROM review_states WHERE {disputes.IS_WAITING}"
        )
        decided, excluded_by_decision = db.row(
            "SELECT count(*), coalesce(sum(excluded), 0) FROM review_states WHERE decided"
        )
        return Status(
            project=str(db.path),
            taxonomy=settings.get(db, "taxonomy"),
            bundle_for=settings.get(db, "bundle_for"),
            trajectories=total,
            datasets=datasets,
            labelled=labelled,
            rated_twice=rated_twice,
            disputed=disputed,
            flagged=flagged,
            waiting=waiting,
            decided=decided,
            excluded=excluded_by_decision,
            people=_people(db, total, progress),
            sources=[*map(LabelSource._make, running_counts.label_sources(db))],
            rounds=progress,
            verifications=of_samples(db),
        )


def _people(db: Database, total: int, progress: Sequence[RoundStatus]) -> list[Person]:
    rows = db.rows(
        f"SELECT annotator, sum(size * ({_RATED} AND status = 'labelled')), "
        "sum(size * (status = 'cannot_judge')), "
        "sum(size * (purpose != 'decision' AND has_no_fit)), "
        "sum(size * (purpose != 'decision' AND status = 'skipped')), sum(size * flagged), "
        "sum(size * (purpose = 'decision' AND status != 'skipped')), sum(microseconds) / 1e6 "
        f"FROM {_PEOPLES_PATTERNS} GROUP BY 1 ORDER BY 1"
    )
    people = []
    for row in list(rows):
        person = Person._make((*row, _pace(db, row[0]), None))
        if progress:
            shares = [s for r in progress for s in r.people if s.annotator == person.annotator]
            left = _sum_of_known([share.seconds_left for share in shares])
        else:
            left = _seconds_needed(
                total - person.labelled - person.cannot_judge, person.seconds_each
            )
        people.append(person._replace(seconds_left=left))
    return people


def _round_status(db: Database, definition: Round, excluded: str) -> RoundStatus:
    shares = _rater_progress(db, definition, excluded)
    items = _over_kept_items(db, "count(*)", definition.name, excluded)
    if definition.is_open:
        # Gold is left out, since nobody knows how many people will come.
        wanted = _over_kept_items(db, "sum(wanted * NOT gold)", definition.name, excluded)
        done = db.value(
            "SELECT coalesce(sum(min(rated, wanted)), 0) FROM (SELECT s.trajectory, count(*) AS "
            f"rated FROM {BY_PEOPLE} WHERE s.round = ?1 AND {_RATED} GROUP BY 1) x CROSS JOIN "
            "round_items i ON i.round = ?1 AND i.trajectory = x.trajectory WHERE NOT gold "
            "AND i.trajectory NOT IN (SELECT value FROM json_each(?2))",
            (definition.name, excluded),
        )
    else:
        wanted = sum(share.assigned for share in shares)
        done = sum(share.done for share in shares)
    paces = [share.seconds_each for share in shares if share.seconds_each is not None]
    mean_pace = sum(paces) / len(paces) if paces else None
    remaining = 0 if definition.closed else wanted - done
    left = _seconds_needed(remaining, mean_pace)
    return RoundStatus(
        definition.name,
        definition.kind,
        definition.is_open,
        definition.closed,
        items,
        wanted,
        done,
        left,
        shares,
    )


def _over_kept_items(db: Database, total: str, name: str, excluded: str) -> int:
    """Return a count or a sum over the items of a round that are not excluded."""
    # Looking up the few that are excluded is quicker than testing every item.
    over_all = f"SELECT coalesce({total}, 0) FROM round_items WHERE round = ?1"
    sql = f"SELECT ({over_all}) - ({over_all} AND trajectory IN (SELECT value FROM json_each(?2)))"
    return int(db.value(sql, (name, excluded)))


def _still_assigned(db: Database, name: str, annotator: str, excluded: str) -> int:
    """Count the items that are assigned to a person, and are neither rated by them nor excluded."""
    sql = (
        "SELECT (SELECT count(*) FROM assignments WHERE round = ?1 AND annotator = ?2 AND active = 1) "
        "- (SELECT count(*) FROM (SELECT value AS trajectory FROM json_each(?3) UNION "
        f"SELECT s.trajectory FROM {BY_PEOPLE} WHERE s.round = ?1 AND s.annotator = ?2 AND {_RATED}) x "
        "CROSS JOIN assignments i ON i.round = ?1 AND i.trajectory = x.trajectory "
        "AND i.annotator = ?2 AND i.active = 1)"
    )
    return int(db.value(sql, (name, annotator, excluded)))


def _rater_progress(db: Database, definition: Round, excluded: str) -> list[RaterProgress]:
    """Count each person's part in a round: what they have rated, and what is still assigned."""
    counts_by_person = {
        annotator: counts
        for annotator, *counts in db.rows(
            f"SELECT annotator, sum(size * ({_RATED})), sum(size * (status = 'skipped')) "
            f"FROM {_PEOPLES_PATTERNS} AND round = ? GROUP BY 1",
            (definition.name,),
        )
    }
    members = rounds.members(db, definition.name)
    gold = accuracies(db, definition.name)
    shares = []
    for annotator in sorted({*members, *counts_by_person}):
        done, skipped = counts_by_person.get(annotator, (0, 0))
        held = _still_assigned(db, definition.name, annotator, excluded)
        pace = _pace(db, annotator, definition.name)
        left = None
        if not definition.is_open:
            remaining = 0 if definition.closed else held
            left = _seconds_needed(remaining, pace or _pace(db, annotator))
        accuracy = gold.get(annotator, Accuracy())
        has_left = not members.get(annotator, True)
        shares.append(
            RaterProgress(annotator, done + held, done, skipped, pace, left, accuracy, has_left)
        )
    return shares


def accuracies(db: Database, name: str) -> dict[str, Accuracy]:
    """Compare each person's labels with the known answers.

    In a practice round the first attempt counts, because the answer is shown after it.
    """
    rows = db.rows(
        "SELECT a.annotator, tried.verdict, tried.labels, i.answer "
        "FROM round_items i INDEXED BY items_with_answers CROSS JOIN current_annotations a "
        "ON a.trajectory = i.trajectory AND a.kind = 'human' AND +a.round = i.round "
        "CROSS JOIN annotations tried "
        "ON tried.seq = CASE WHEN a.purpose != 'practice' THEN a.seq ELSE (SELECT seq FROM "
        "annotations f WHERE f.trajectory = a.trajectory AND f.annotator = a.annotator "
        "AND f.round = a.round AND f.status IN ('labelled', 'cannot_judge') "
        "ORDER BY f.revision, f.created_at, f.id DESC LIMIT 1) END "
        f"WHERE i.round = ? AND i.answer != '' AND {_RATED} ORDER BY a.annotator",
        (name,),
    )
    tallies: dict[str, Counter[str]] = {}
    for annotator, verdict, labels, answer in rows:
        tally = tallies.setdefault(annotator, Counter())
        tally.update(_score_answer(verdict, json.loads(labels), json.loads(answer)))
    return {annotator: Accuracy(**tally) for annotator, tally in tallies.items()}


def _score_answer(
    verdict: str | None, labels: dict[str, str], answer: dict[str, Any]
) -> dict[str, int]:
    if verdict != answer.get("verdict"):
        return {"answered": 1}
    leaves = answer.get("labels", {})
    right = sum(labels.get(dimension) == leaf for dimension, leaf in leaves.items())
    return {"answered": 1, "verdicts_right": 1, "leaves": len(leaves), "leaves_right": right}


def _pace(db: Database, annotator: str, name: str | None = None) -> float | None:
    """Return the mean seconds of a person's latest labels, in one round or in all rounds."""
    rows = db.rows(
        "SELECT a.seconds FROM annotations a INDEXED BY timed_labels "
        "WHERE a.annotator = ? AND a.kind = 'human' AND a.seconds > 0 "
        f"AND a.round = coalesce(?, a.round) AND {_RATED} AND a.status != 'withdrawn' "
        "AND EXISTS (SELECT 1 FROM slots s WHERE s.trajectory = a.trajectory AND s.seq = a.seq) "
        "ORDER BY a.created_at DESC, a.id LIMIT ?",
        (annotator, name, _PACE_WINDOW),
    )
    seconds = [entry for (entry,) in rows]
    return sum(seconds) / len(seconds) if len(seconds) >= _PACE_MINIMUM else None


def _seconds_needed(items: int, seconds_each: float | None) -> float | None:
    if items <= 0:
        return 0.0
    return None if seconds_each is None else items * seconds_each


def _sum_of_known(amounts: Sequence[float | None]) -> float | None:
    known = [amount for amount in amounts if amount is not None]
    return sum(known) if known else None
