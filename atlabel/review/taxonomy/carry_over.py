"""Carries labels over from earlier taxonomy versions. The old labels stay in the history."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, groupby
from typing import NamedTuple

from atlabel.model.annotation import Annotation
from atlabel.model.label_history import LabelHistory, carry_over_id
from atlabel.model.progress import tracked
from atlabel.model.taxonomy_step import (
    NO_FIT,
    TaxonomyAnswer,
    TaxonomyStep,
    answers_in,
    answers_of,
    follow,
    path_from,
)
from atlabel.review.labels.final_labels import votes
from atlabel.review.rounds.assignment import requeue
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.store.database import Database
from atlabel.store.labels import annotations, label_listing, round_labels, taxonomies
from atlabel.store.labels.label_listing import LabelFilter
from atlabel.store.selection import EVERYTHING, Selection, with_ids
from atlabel.store.short_writes import write_in_slices


class CarryOverReport(NamedTuple):
    """What happened to the labels when they were brought up to the project's taxonomy."""

    taxonomy: str
    relabelled: int
    """The number of labels that changed, the incomplete ones included."""
    requeued: int
    round: str | None
    """The round in which people choose again among the parts of a split leaf."""
    incomplete: int
    """The number of labels that lost a leaf, because it was dropped or split."""
    dropped: dict[str, int]
    """For each old leaf that was dropped or split, the number of labels that lost it."""


class LabelUse(NamedTuple):
    """What a label says and under which version, which is all that planning an update needs."""

    kind: str
    taxonomy: str | None
    answers: tuple[TaxonomyAnswer, ...]

    @classmethod
    def of(cls, label: Annotation) -> "LabelUse":
        """Summarise a label."""
        return cls(label.kind, label.taxonomy, tuple(answers_in(label)))


@dataclass
class _Carried:
    """One label on its way through the steps."""

    label: Annotation
    events: list[Annotation] = field(default_factory=list)
    lost: set[TaxonomyAnswer] = field(default_factory=set)
    is_split: bool = False

    @property
    def latest(self) -> Annotation:
        return self.events[-1] if self.events else self.label

    def append(self, version: str, changes: dict[str, object]) -> None:
        previous = self.latest
        stamp = {
            "id": carry_over_id(previous.id, version),
            "supersedes": previous.id,
            "revision": previous.revision + 1,
            "taxonomy": version,
            "carried_from": previous.taxonomy,
        }
        self.events.append(previous.model_copy(update=changes | stamp))


class _Versions:
    """The project's taxonomy versions, and the steps between them."""

    def __init__(self, db: Database) -> None:
        self.active = taxonomy_of(db)
        self.steps = taxonomies.steps(db)
        self._answers = {
            version.ref: set(answers_of(version)) for version in taxonomies.list_versions(db)
        }

    def has_alternatives(self) -> bool:
        return len(self._answers) > 1 or bool(self.steps)

    def unmapped(self, label: LabelUse) -> set[TaxonomyAnswer]:
        """Return what a label says that the steps do not bring to the active version."""
        path = self.path(label.taxonomy)
        known = self._answers[self.active.ref]
        return {
            answer
            for answer in label.answers
            if self._must_be_mapped(label, answer) and not known.issuperset(follow(answer, path))
        }

    def path(self, version: str | None) -> list[TaxonomyStep]:
        if version == self.active.ref:
            return []
        return path_from(version, self.steps)

    def _must_be_mapped(self, label: LabelUse, answer: TaxonomyAnswer) -> bool:
        """A dataset may bring leaves, or a whole taxonomy, that the project never labels with."""
        if label.kind == "human":
            return True
        version = label.taxonomy or ""
        is_related = version in self.steps or version.startswith(f"{self.active.name}@")
        return is_related and answer in self._answers.get(version, ())


def carry_forward(db: Database, ids: Sequence[str]) -> CarryOverReport:
    """Bring the labels in force on some trajectories up to the active version.

    A label with a leaf that no step maps is left as it is: see `unmapped_answers`.
    """
    versions = _Versions(db)
    changed: list[_Carried] = []
    to_redo: list[Annotation] = []
    for results in _carried_by_trajectory(db, versions, with_ids(ids)):
        events = [result.label for result in results]
        changed += [result for result in results if result.events]
        split = [result.label for result in results if result.is_split]
        if split:
            to_redo += [vote for vote in votes(events) if vote.kind == "human" and vote in split]
    annotations.add(db, (event for result in changed for event in result.events))
    round_name = f"relabel-{versions.active.ref}"
    dropped = Counter(str(answer) for result in changed for answer in result.lost)
    return CarryOverReport(
        taxonomy=versions.active.ref,
        relabelled=len(changed),
        requeued=requeue(db, round_name, to_redo),
        round=round_name if to_redo else None,
        incomplete=sum(bool(result.lost) for result in changed),
        dropped=dict(sorted(dropped.items())),
    )


def carry_forward_in_slices(db: Database) -> CarryOverReport:
    """Bring all labels up to the active version in short transactions, and finish any update.

    What a stopped call has not done yet is done by the next one.
    """
    with db.snapshot():
        versions = _Versions(db)
        update = taxonomies.unfinished_update(db)
        waiting = _waiting(db, versions)
    if update and update.earlier:
        round_labels.rewrite(db, partial(_after_step, versions.steps[update.earlier]))
    slices: list[CarryOverReport] = []
    ids = tracked(waiting, "Carrying labels over", len(waiting))
    write_in_slices(db, ids, lambda some: slices.append(carry_forward(db, some)))
    if update:
        with db.transaction():
            if taxonomy_of(db).ref == versions.active.ref:
                taxonomies.end_update(db)
    dropped = sum((Counter(moved.dropped) for moved in slices), Counter[str]())
    return CarryOverReport(
        taxonomy=versions.active.ref,
        relabelled=sum(moved.relabelled for moved in slices),
        requeued=sum(moved.requeued for moved in slices),
        round=next((moved.round for moved in slices if moved.round), None),
        incomplete=sum(moved.incomplete for moved in slices),
        dropped=dict(sorted(dropped.items())),
    )


def up_to_date_copy(db: Database, label: Annotation) -> Annotation:
    """Return a round's proposal or answer as it will be once any unfinished update has reached it."""
    update = taxonomies.unfinished_update(db)
    if update and update.earlier:
        return _after_step(taxonomies.steps(db)[update.earlier], label)
    return label


def label_uses(db: Database, kind: str | None = None) -> Counter[LabelUse]:
    """Count the labels in force by what they say, of every kind or of one."""
    batches = label_listing.described(db, LabelFilter(EVERYTHING, kind=kind), LabelUse.of)
    return Counter(use for batch in batches for _, use in batch)


def unmapped_answers(
    db: Database, uses: Counter[LabelUse] | None = None
) -> dict[str, Counter[TaxonomyAnswer]]:
    """Count the labels in force that use a leaf which has no meaning in the active version.

    The counts are by the version that the labels were made under. Such labels come from a bundle
    that was out while the taxonomy was switched, and they wait for `taxonomy update`. If `uses`
    is given, the labels are not read again.
    """
    versions = _Versions(db)
    if uses is None:
        uses = label_uses(db, None if versions.has_alternatives() else "human")
    found: dict[str, Counter[TaxonomyAnswer]] = defaultdict(Counter)
    for use, count in uses.items():
        if unmapped := versions.unmapped(use):
            found[use.taxonomy or versions.active.ref].update(dict.fromkeys(unmapped, count))
    return dict(found)


def _waiting(db: Database, versions: _Versions) -> list[str]:
    """List the trajectories on which `carry_forward` has something to do."""
    if not versions.steps:
        return []

    def changes_or_decides(label: Annotation) -> tuple[bool, bool]:
        return bool(_carry(label, versions).events), bool(label.settles)

    waiting: dict[str, None] = {}
    decided = set()
    batches = label_listing.described(db, LabelFilter(EVERYTHING), changes_or_decides)
    for id_, (changes, decides) in chain.from_iterable(batches):
        if changes:
            waiting[id_] = None
        elif decides:
            decided.add(id_)
    # A decision may have to settle carry-overs that were made elsewhere.
    for results in _carried_by_trajectory(db, versions, with_ids(decided - waiting.keys())):
        if any(result.events for result in results):
            waiting[results[0].label.trajectory] = None
    return list(waiting)


def _after_step(step: TaxonomyStep, label: Annotation) -> Annotation:
    """Take a round's own copy of a label through a step, at most once: a step may swap two leaves."""
    changed = label.model_copy(update=step.apply(label))
    if label.taxonomy == step.target or changed == label:
        return label
    return changed.model_copy(update={"taxonomy": step.target})


def _carried_by_trajectory(
    db: Database, versions: _Versions, selection: Selection
) -> Iterator[list[_Carried]]:
    """Work out what becomes of the labels in force on each trajectory, and store nothing."""
    in_force = annotations.current(db, selection) if versions.steps else ()
    for _, events in groupby(in_force, lambda event: event.trajectory):
        results = [_carry(event, versions) for event in events]
        _keep_decisions_standing(db, results, versions.active.ref)
        yield results


def _carry(label: Annotation, versions: _Versions) -> _Carried:
    """Add one event for each step that changes the label, so that all copies make the same ones."""
    result = _Carried(label)
    path = versions.path(label.taxonomy)
    if not path or versions.unmapped(LabelUse.of(label)):
        return result
    for step in path:
        before = result.latest
        for answer in answers_in(before):
            count = len(step.becomes(answer))
            if count != 1:
                result.lost.add(answer)
            result.is_split |= count > 1 and answer.leaf != NO_FIT
        changes = step.apply(before)
        if any(getattr(before, name) != value for name, value in changes.items()):
            result.append(step.target, changes)
    return result


def _keep_decisions_standing(db: Database, results: Sequence[_Carried], version: str) -> None:
    """Let each decision settle the carry-overs of the ratings that it weighed."""
    decisions = [result for result in results if result.label.settles]
    if not decisions:
        return
    stored = annotations.history(db, decisions[0].label.trajectory)
    history = LabelHistory([*stored, *(event for result in results for event in result.events)])
    for decision in decisions:
        settles = decision.latest.settles
        in_force = (result.latest for result in results)
        if successors := history.successors(settles, in_force):
            decision.append(version, {"settles": [*settles, *successors]})
