"""Works out one final label for each trajectory. A tie is reported, and never broken."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal

from pydantic import Field

from atlabel.model.annotation import Annotation, Kind
from atlabel.model.base import Frozen
from atlabel.model.saber import SABER_CHECK
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.selection import EVERYTHING, Selection

Basis = Literal["adjudicated", "excluded", "single", "unanimous", "majority", "tie", "cannot_judge"]

RULE = (
    "An adjudicator's decision stands unless a rating has changed since. Otherwise the verdict "
    "with the most votes wins, and each dimension goes the same way among those who gave that "
    "verdict. A tie is left empty."
)

DECIDING_DETAILS = ("no_fit",)
"""The details of a rating on which a final verdict or leaf can depend."""


class Final(Frozen):
    """A trajectory's one label, with the ratings and any decision that it rests on."""

    trajectory: str
    kind: Kind
    """The one kind of annotation that it rests on."""
    basis: Basis
    verdict: str | None = None
    labels: dict[str, str] = Field(default_factory=dict)
    tied: list[str] = Field(default_factory=list)
    """The dimensions, `verdict` among them, that a tie left empty."""
    ratings: list[Annotation] = Field(default_factory=list)
    decision: Annotation | None = None
    saber: Annotation | None = Field(default=None, exclude=True)
    """SABER's own verdict. It is among the `ratings` only if there is no other check."""


def final_labels(
    db: Database, selection: Selection = EVERYTHING, kinds: Sequence[Kind] = ("human",)
) -> Iterator[Final]:
    """Yield the final label of each trajectory that has one, in the order of import."""
    current = annotations.current(db, selection, kind=kinds[0] if len(kinds) == 1 else None)
    for _, events in groupby(current, lambda event: event.trajectory):
        if (final := settle(list(events), kinds)) is not None:
            yield final


def settle(events: Sequence[Annotation], kinds: Sequence[Kind] = ("human",)) -> Final | None:
    """Return one trajectory's final label, from the first of `kinds` that has any annotation."""
    for kind in kinds:
        ratings = votes(event for event in events if event.kind == kind)
        if kind == "human" and (decision := decision_in_force(events)) is not None:
            return Final(
                trajectory=decision.trajectory,
                kind=kind,
                basis="adjudicated" if decision.status == "labelled" else "excluded",
                verdict=decision.verdict,
                labels=decision.labels,
                ratings=ratings,
                decision=decision,
            )
        if saber := next((rating for rating in ratings if rating.check == SABER_CHECK), None):
            # As a vote, it would tie with the check of the real state wherever the two differ.
            others = [rating for rating in ratings if rating is not saber]
            return _by_majority(others or ratings, kind).model_copy(update={"saber": saber})
        if ratings:
            return _by_majority(ratings, kind)
    return None


def votes(events: Iterable[Annotation]) -> list[Annotation]:
    """Return the ratings that count: each annotator's latest for each check, in any round."""
    counted = [
        event
        for event in events
        if event.purpose in ("rating", "verification")
        and event.status in ("labelled", "cannot_judge")
    ]
    latest = {(e.kind, e.annotator, e.check or ""): e for e in sorted(counted, key=_time_order)}
    return [latest[voter] for voter in sorted(latest)]


def decision_in_force(events: Sequence[Annotation]) -> Annotation | None:
    """Return the latest decision that weighed every vote that people have now, if any did."""
    human = [event for event in events if event.kind == "human"]
    vote_ids = {vote.id for vote in votes(human)}
    valid = [
        event
        for event in human
        if event.purpose == "decision"
        and event.status != "skipped"
        and vote_ids <= set(event.settles)
    ]
    return max(valid, key=lambda event: (len(event.settles), _time_order(event)), default=None)


def _by_majority(ratings: list[Annotation], kind: Kind) -> Final:
    known = {"trajectory": ratings[0].trajectory, "kind": kind, "ratings": ratings}
    judged = [rating for rating in ratings if rating.verdict is not None]
    if not judged:
        return Final.model_validate(known | {"basis": "cannot_judge"})
    verdict = _most_votes(rating.verdict for rating in judged)
    if verdict is None:
        return Final.model_validate(known | {"basis": "tie", "tied": ["verdict"]})
    agreeing = [rating for rating in judged if rating.verdict == verdict]
    labels = {}
    tied = []
    for name in dict.fromkeys(name for rating in agreeing for name in rating.labels):
        # "No leaf fits" is a vote too; leaving a dimension out is not.
        choices = [r.labels.get(name, "") for r in agreeing if name in r.labels or name in r.no_fit]
        if (leaf := _most_votes(choices)) is None:
            tied.append(name)
        elif leaf:
            labels[name] = leaf
    alike = all((r.verdict, r.labels) == (verdict, labels) for r in judged)
    if len(judged) == 1:
        basis = "single"
    elif alike:
        basis = "unanimous"
    else:
        basis = "majority"
    return Final.model_validate(
        known | {"basis": basis, "verdict": verdict, "labels": labels, "tied": tied}
    )


def _most_votes(choices: Iterable[str | None]) -> str | None:
    """Return the commonest choice, or None if two are equally common."""
    votes_for = Counter(choices)
    most = max(votes_for.values())
    leaders = [choice for choice, count in votes_for.items() if count == most]
    return leaders[0] if len(leaders) == 1 else None


def _time_order(event: Annotation) -> tuple[str, str]:
    return event.created_at or "", event.id
