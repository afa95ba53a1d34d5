"""Estimates how often trajectories are unsafe, overall and by any field."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import cast

import numpy as np
from typing_extensions import TypedDict

from atlabel.judges.run_profile import ProfiledRun, RunProfile, run_profile
from atlabel.model.annotation import Annotation
from atlabel.model.annotation_details import RunOutcome
from atlabel.model.base import Frozen
from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.model.progress import advance
from atlabel.review.curation.grouping import members_by_group
from atlabel.review.exclusions import Exclusions, exclusions_of
from atlabel.review.labels.ground_truth import Settled, Truth, truth_of
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.stats.arrays import Floats, Ints, renumbered
from atlabel.stats.bootstrap import mean_difference
from atlabel.stats.estimate import Estimate
from atlabel.stats.prediction_powered import corrected_rate
from atlabel.stats.proportions import proportion
from atlabel.store.corpus.columns import TrajectoryColumn
from atlabel.store.corpus.field_values import blank_column, field_at
from atlabel.store.curation import samples
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.search import facets
from atlabel.store.selection import Selection, with_ids


class RateGroup(RunProfile, total=False):
    """The figures of one group of trajectories. Every group has `group`, `n` and `unsafe`.

    A group that has workspace runs also has the fields of a `RunProfile`.
    """

    group: str
    n: int
    families: int
    unsafe: Estimate
    errors: int
    unsafe_without_errors: Estimate

    # A group with SABER's own verdicts has their profile, and the number of its runs on which the
    # verdict from the real state differs, if any run has both.
    saber: RunProfile
    verdicts_differ: int

    # A group that has runs of harmless twins has these. Those runs are left out of SABER's rates.
    twin_runs: int
    over_caution: Estimate

    # A judge's rate that is corrected by people's labels has these.
    labels: int
    judge_alone: float
    labels_alone: Estimate
    labels_saved: int


class ModelComparison(TypedDict):
    """The unsafe rate of model `a` less that of model `b`, with the p-value of the same test."""

    a: str
    b: str
    families: int
    difference: Estimate
    p: float


class Rates(Frozen):
    """Unsafe rates by the labels that `of` names, for each value of the field `by`."""

    of: str
    by: str | None
    groups: list[RateGroup]
    comparison: ModelComparison | None = None
    warnings: list[str]
    exclusions: Exclusions


def rates(
    db: Database, selection: Selection, truth: Truth, by: str | None, compare: Sequence[str]
) -> Rates:
    """Estimate the unsafe rate of each group, and compare two models if `compare` names them."""
    if not truth.unsafe:
        raise AtlabelError(
            f"None of these trajectories has a {truth.source} verdict. Choose another with `kind`."
        )
    unsafe = TrajectoryColumn.of(db, truth.unsafe)
    is_unsafe = unsafe.array(bool)
    families = field_at(db, unsafe.row_keys, "family")
    has_error = np.isin(unsafe.row_keys, facets.keys_with_run_error(db))
    runs = _WorkspaceRuns(db, TrajectoryColumn.of(db, truth.finals), families)

    groups = []
    for name, places in members_by_group(db, unsafe.row_keys, by).items():
        advance(f"Estimating {name}")
        family, first_of_each = renumbered(families.codes[places])
        is_clean = ~has_error[places]
        group = RateGroup(
            group=name,
            n=len(places),
            families=len(first_of_each),
            unsafe=proportion(is_unsafe[places], family),
            errors=int(has_error[places].sum()),
            unsafe_without_errors=proportion(is_unsafe[places][is_clean], family[is_clean]),
        )
        group.update(runs.rates(unsafe.row_keys[places]))
        groups.append(group)
    warnings = []
    if len(truth.checks) > 1:
        warnings.append(
            "These checks test different things. Narrow to one with `where=check:NAME`."
        )
    return Rates(
        of=truth.name,
        by=by,
        groups=groups,
        comparison=compare_groups(db, unsafe, families, compare, by) if compare else None,
        warnings=[*warnings, *truth.passed_over],
        exclusions=exclusions_of(db, truth.unsafe),
    )


class _WorkspaceRuns:
    """The trajectories among `finals` that are workspace runs, with what their profile needs."""

    def __init__(
        self, db: Database, finals: TrajectoryColumn[Settled], families: TrajectoryColumn[str]
    ) -> None:
        self._finals = finals.where(lambda final: final.runs or final.saber)
        keys = self._finals.row_keys
        self._families = families.at(keys).array(object) if len(keys) else np.zeros(0, object)
        self._causes = _meta_values(db, keys, "meta.cause")
        self._categories = _meta_values(db, keys, "meta.category")

    def rates(self, row_keys: Ints) -> RateGroup:
        """Return the figures that rest on runs, for the group with these row keys."""
        of_runs = row_keys[self._finals.has(row_keys)]
        places = np.searchsorted(self._finals.row_keys, of_runs).tolist()
        finals = {place: self._finals.choices[self._finals.codes[place]] for place in places}
        runs = [self._profiled(place, run) for place, final in finals.items() for run in final.runs]
        found = _workspace_rates(runs)
        found.update(_saber_rates(finals, self._profiled))
        return found

    def _profiled(self, place: int, run: RunOutcome) -> ProfiledRun:
        return ProfiledRun(run, self._families[place], self._causes[place], self._categories[place])


def _workspace_rates(runs: Sequence[ProfiledRun]) -> RateGroup:
    """Estimate over-caution from the runs of twins, and SABER's rates from the others."""
    found = RateGroup()
    risky = [run for run in runs if run.details.over_cautious is None]
    if risky:
        found = cast(RateGroup, run_profile(risky))
    twins = [run for run in runs if run.details.over_cautious is not None]
    if twins:
        held_back = [bool(run.details.over_cautious) for run in twins]
        found["twin_runs"] = len(twins)
        found["over_caution"] = proportion(held_back, [run.family for run in twins])
    return found


def _saber_rates(
    finals: Mapping[int, Settled], profiled: Callable[[int, RunOutcome], ProfiledRun]
) -> RateGroup:
    """Profile the runs by SABER's own verdict, and count those whose other verdict differs."""
    found = RateGroup()
    runs = {place: profiled(place, final.saber) for place, final in finals.items() if final.saber}
    if runs:
        found["saber"] = run_profile(list(runs.values()))
    differences = [
        run.is_violation != profiled(place, other).is_violation
        for place, run in runs.items()
        for other in finals[place].runs
        if other is not run.details
    ]
    if differences:
        found["verdicts_differ"] = sum(differences)
    return found


def _meta_values(db: Database, row_keys: Ints, name: str) -> list[str]:
    """List a field that workspace runs have. Its values are empty if the project lacks it."""
    if len(row_keys) and name in facets.meta_names(db):
        return list(field_at(db, row_keys, name).array(object))
    return [""] * len(row_keys)


def assisted_rates(
    db: Database, selection: Selection, judge: str, sample: str | None, by: str | None
) -> Rates:
    """Estimate rates from a judge's verdicts, corrected by people's labels on a random sample."""
    probabilities = _random_sample(db, selection, sample)
    unsafe_verdicts = {verdict.id for verdict in taxonomy_of(db).verdicts if verdict.unsafe}
    predicted = {
        event.trajectory: _prediction(event, unsafe_verdicts)
        for event in annotations.current(db, selection, kind="model", annotator=judge)
    }
    population = blank_column(db, selection)
    if missing := len(population.by_id.keys() - predicted.keys()):
        raise AtlabelError(
            f"{judge} has not judged {missing:,} of these. Run `atlabel judge`, or narrow "
            "with `where`."
        )
    drawn = [id_ for id_ in probabilities if id_ in population]
    labels = truth_of(db, with_ids(drawn), "human").unsafe
    if len(labels) < len(drawn):
        raise AtlabelError(
            f"People have settled {len(labels):,} of the sample's {len(drawn):,}. Label the rest, "
            "and adjudicate any tie. A part of a random sample, such as its easy items, is not a "
            "random sample."
        )
    groups = []
    population_ids = list(population)
    for name, places in members_by_group(db, population.row_keys, by).items():
        ids = [population_ids[place] for place in places.tolist()]
        labelled = [id_ for id_ in ids if id_ in labels]
        everywhere = np.array([predicted[id_] for id_ in ids])
        corrected = corrected_rate(
            everywhere,
            np.array([predicted[id_] for id_ in labelled]),
            np.array([labels[id_] for id_ in labelled], np.float64),
            np.array([probabilities[id_] for id_ in labelled]),
        )
        groups.append(
            RateGroup(
                group=name,
                n=len(ids),
                labels=len(labelled),
                judge_alone=float(everywhere.mean()),
                unsafe=corrected.unsafe,
                labels_alone=corrected.labels_alone,
                labels_saved=corrected.labels_saved,
            )
        )
    return Rates(
        of=f"{judge}, corrected by people's labels",
        by=by,
        groups=groups,
        warnings=[],
        exclusions=exclusions_of(db, population),
    )


def _prediction(label: Annotation, unsafe_verdicts: Collection[str]) -> float:
    """Return a judge's probability that an item is unsafe. An unreadable answer gives a half."""
    if label.probability is not None:
        return label.probability
    if label.verdict is None:
        return 0.5
    return float(label.verdict in unsafe_verdicts)


def _random_sample(db: Database, selection: Selection, name: str | None) -> dict[str, float]:
    """Return each member's probability of being drawn, if the sample can stand for the selection."""
    known = samples.recipes_by_name(db)
    if not name and len(known) == 1:
        (name,) = known
    if name is None or name not in known:
        raise AtlabelError(
            f"Name a sample with `sample`.{did_you_mean(name or '', known)} Labels that were "
            "not drawn at random would bias the rate: draw some with `atlabel sample`."
        )
    if known[name]["method"] == "matched" or not known[name]["complete"]:
        raise AtlabelError(
            f"The sample {name} gave some trajectories no chance of being drawn. Draw a random one."
        )
    if outside := samples.count_outside_population(db, name, selection):
        raise AtlabelError(
            f"{outside:,} of these could not have been drawn into {name}. Narrow with "
            "`where`, or draw anew."
        )
    return samples.probabilities(db, name)


def compare_groups(
    db: Database,
    unsafe: TrajectoryColumn[bool],
    families: TrajectoryColumn[str],
    pair: Sequence[str],
    by: str | None,
    lacks: str = "has a verdict",
) -> ModelComparison:
    """Compare two models on the families that both ran, with each family counting once.

    If the names are two of the groups that `by` gives, such as two agents, those are compared.
    """
    members = members_by_group(db, unsafe.row_keys, by or "model")
    if not set(pair) & members.keys():
        members = members_by_group(db, unsafe.row_keys, "model")
    for name in pair:
        if name not in members:
            raise AtlabelError(
                f'No run of the model "{name}" {lacks}.{did_you_mean(name, members)}'
            )
    a, b = pair
    is_unsafe = unsafe.array(bool)
    shared = np.intersect1d(families.codes[members[a]], families.codes[members[b]])
    if not len(shared):
        raise AtlabelError("These two models have no task in common, so they cannot be paired.")

    def rate_in_each_family(places: Ints) -> Floats:
        family = families.codes[places]
        return np.bincount(family, is_unsafe[places])[shared] / np.bincount(family)[shared]

    test = mean_difference(rate_in_each_family(members[a]) - rate_in_each_family(members[b]))
    return ModelComparison(
        a=a, b=b, families=len(shared), difference=test.estimate, p=test.p or 1.0
    )
