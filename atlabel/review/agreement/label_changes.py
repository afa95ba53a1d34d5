"""Counts the labels that an audit changed, by dimension."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from atlabel.model.annotation import INTENDED, Annotation
from atlabel.review.agreement.results import Changes
from atlabel.review.labels.final_labels import DECIDING_DETAILS, settle
from atlabel.store.database import Database
from atlabel.store.labels.alike_labels import AlikeLabels
from atlabel.store.selection import Selection, rated_by


class _Label(NamedTuple):
    verdict: str | None
    leaves: Mapping[str, str]


def audit_changes(db: Database, selection: Selection) -> dict[str, Changes]:
    """Compare people's labels with the labels that came before them.

    `verification` counts each verifier's answer. The other comparisons count trajectories.
    """
    details = (*DECIDING_DETAILS, "extra.proposed")
    alike = AlikeLabels(
        db, selection & rated_by(["human"]), ["human", "reference", "model"], details
    )
    compared, changed = Counter[str](), Counter[str]()
    dimensions: dict[str, Counter[str]] = defaultdict(Counter)
    for changes, size in alike.column(lambda events: list(_changes(events))).counts():
        for name, names_changed in changes:
            compared[name] += size
            changed[name] += size if names_changed else 0
            dimensions[name].update(dict.fromkeys(names_changed, size))
    return {
        name: Changes(
            items=compared[name], items_changed=changed[name], changed=dict(dimensions[name])
        )
        for name in sorted(compared)
    }


def _changes(events: list[Annotation]) -> Iterator[tuple[str, list[str]]]:
    """Yield each comparison that one trajectory allows, with the dimensions that changed in it."""
    for name, before, after in _comparisons(events):
        if before.verdict is None or after.verdict is None:
            continue
        if before.verdict != after.verdict:
            yield name, ["verdict"]
        else:
            in_both = [dimension for dimension in before.leaves if dimension in after.leaves]
            yield name, [d for d in in_both if before.leaves[d] != after.leaves[d]]


def _comparisons(events: list[Annotation]) -> Iterator[tuple[str, _Label, _Label]]:
    for event in events:
        if event.purpose == "verification" and (shown := event.proposed):
            proposed = _Label(shown.verdict, shown.labels)
            yield "verification", proposed, _Label(event.verdict, event.labels)
    final = settle(events)
    if final is None:
        return
    undecided = [event for event in events if event.purpose != "decision"]
    before = {
        "reference": settle(events, ["reference"]),
        "intended": settle([e for e in events if e.annotator == INTENDED], ["model"]),
        "adjudication": settle(undecided) if final.decision else None,
    }
    for name, earlier in before.items():
        if earlier is None:
            continue
        verdict, labels = earlier.verdict, earlier.labels
        if name == "adjudication":
            # Breaking a tie counts as a change.
            verdict = verdict or "a tie"
            labels = labels | dict.fromkeys(earlier.tied, "a tie")
        yield name, _Label(verdict, labels), _Label(final.verdict, final.labels)
