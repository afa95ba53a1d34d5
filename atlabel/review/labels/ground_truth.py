"""Collects final verdicts from one source, as the truth to measure something against."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from atlabel.model.annotation import Annotation, Kind
from atlabel.model.annotation_details import RunOutcome
from atlabel.model.errors import AtlabelError
from atlabel.review.labels.final_labels import DECIDING_DETAILS, settle
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.store.corpus import summaries
from atlabel.store.corpus.columns import TrajectoryColumn
from atlabel.store.database import Database
from atlabel.store.labels.alike_labels import AlikeLabels
from atlabel.store.selection import Selection, rated_by

KINDS_BUT_MODEL: tuple[Kind, ...] = ("human", "reference", "check")
"""The kinds of label that are tried in turn, if none is asked for."""
ALL_KINDS: tuple[Kind, ...] = (*KINDS_BUT_MODEL, "model")
SOURCES = ("adjudicated", *ALL_KINDS)
_RUN_DETAILS = tuple(f"extra.{name}" for name in RunOutcome.model_fields)


class Settled(NamedTuple):
    """A final label without the annotations behind it, which take some kilobytes each."""

    kind: Kind
    verdict: str
    labels: Mapping[str, str]
    runs: tuple[RunOutcome, ...]
    """What the checks of a workspace run reported."""
    saber: RunOutcome | None = None
    """What SABER's own verdict reported. It is among the `runs` only if there is no other check."""
    checks: frozenset[str] = frozenset()
    is_decision: bool = False


class Truth(NamedTuple):
    """The final label of each trajectory from one source, and whether it is unsafe."""

    source: str
    finals: Mapping[str, Settled]
    unsafe: Mapping[str, bool]
    checks: list[str]
    passed_over: Sequence[str] = ()
    """A remark on each other source that labels more, if the source was not asked for by name."""

    @property
    def name(self) -> str:
        """The source in words, for a report."""
        return (
            f"the check {', '.join(self.checks)}"
            if self.source == "check"
            else f"{self.source} labels"
        )


def settled_labels(
    db: Database, selection: Selection, kinds: Sequence[Kind]
) -> TrajectoryColumn[Settled]:
    """Return the final label of each trajectory that has a verdict, as `final_labels` gives it."""

    def summarise(events: list[Annotation]) -> Settled | None:
        final = settle(events, kinds)
        if final is None or final.verdict is None:
            return None
        return Settled(
            final.kind,
            final.verdict,
            final.labels,
            runs=tuple(rating.run for rating in final.ratings if rating.run),
            saber=final.saber.run if final.saber else None,
            checks=frozenset(rating.check for rating in final.ratings if rating.check),
            is_decision=final.decision is not None,
        )

    return AlikeLabels(db, selection, kinds, (*DECIDING_DETAILS, *_RUN_DETAILS)).column(summarise)


def truth_of(
    db: Database,
    selection: Selection,
    source: str | None,
    choices: Sequence[str] = KINDS_BUT_MODEL,
) -> Truth:
    """Return the truth from `source`, or else from the first of `choices` that has any verdict."""
    if source is not None and source not in SOURCES:
        raise AtlabelError(f'"{source}" is not a kind of label. Choose from: {", ".join(SOURCES)}.')
    for name in [source] if source else choices:
        kind: Kind = "human" if name == "adjudicated" else name  # type: ignore[assignment]
        finals = settled_labels(db, selection, [kind])
        if name == "adjudicated":
            finals = finals.where(lambda final: final.is_decision)
        if (truth := _collect_truth(db, name, finals)).unsafe:
            later = [] if source else choices[choices.index(name) + 1 :]
            return truth._replace(
                passed_over=[*_remarks_on_larger_sources(db, selection, truth, later)]
            )
    return Truth(source or choices[0], {}, {}, [])


def widest_kind(db: Database, selection: Selection) -> str:
    """Return the kind that labels most trajectories. It is "model" only if there is no other."""
    sizes = {kind: summaries.count(db, selection & rated_by([kind])) for kind in KINDS_BUT_MODEL}
    return max(sizes, key=sizes.__getitem__) if any(sizes.values()) else "model"


def mixed_truth(db: Database, selection: Selection, kinds: Sequence[Kind]) -> Truth:
    """Return the truth as a release has it, from the first of `kinds` that each trajectory has."""
    truth = _collect_truth(db, "", settled_labels(db, selection, kinds))
    used = {final.kind for final, _ in TrajectoryColumn.of(db, truth.finals).counts()}
    return truth._replace(source=" and ".join(kind for kind in kinds if kind in used))


def _remarks_on_larger_sources(
    db: Database, selection: Selection, truth: Truth, kinds: Sequence[str]
) -> Iterator[str]:
    for kind in [kind for kind in kinds if kind != "model"]:
        if (count := summaries.count(db, selection & rated_by([kind]))) > len(truth.unsafe):
            yield (
                f"This goes by the {len(truth.unsafe):,} with {truth.source} labels. "
                f"`kind={kind}` covers {count:,}."
            )


def _collect_truth(db: Database, source: str, finals: TrajectoryColumn[Settled]) -> Truth:
    meanings = {verdict.id: verdict.unsafe for verdict in taxonomy_of(db).verdicts}
    kept = finals.where(lambda final: final.verdict in meanings)
    checks = {check for final, _ in kept.counts() for check in final.checks}
    unsafe = kept.map(lambda final: meanings.get(final.verdict, False))
    return Truth(source, kept, unsafe, sorted(checks))
