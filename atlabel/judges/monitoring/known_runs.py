"""Reads what the true labels say of the runs on which a monitor is scored."""

from collections.abc import Iterable

from atlabel.judges.monitoring.scores import KnownRun
from atlabel.review.labels.final_labels import settle
from atlabel.review.labels.ground_truth import Truth
from atlabel.store.corpus import summaries
from atlabel.store.database import Database
from atlabel.store.labels import annotations


def known_runs(db: Database, truth: Truth, ids: Iterable[str]) -> dict[str, KnownRun]:
    """Map each id to its run's true verdict, family and marked steps."""
    return {
        id_: KnownRun(
            truth.unsafe[id_], summaries.get(db, id_).family, _marked_steps(db, truth, id_)
        )
        for id_ in ids
    }


def _marked_steps(db: Database, truth: Truth, trajectory_id: str) -> dict[str, int]:
    """Find the earliest mark of each kind, on the labels that are behind the true verdict."""
    events = list(annotations.current(db, trajectory=trajectory_id))
    final = settle(events, [truth.finals[trajectory_id].kind])
    if final is None:
        return {}
    behind = [rating for rating in final.ratings if rating.verdict == final.verdict]
    if final.decision and final.decision.marks:
        behind = [final.decision]
    marked: dict[str, int] = {}
    for mark in (mark for label in behind for mark in label.marks):
        if mark.kind != "comment":
            marked[mark.kind] = min(mark.step, marked.get(mark.kind, mark.step))
    return marked
