"""Turns people's answers on a sample into a model's precision and recall, and corrected rates."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from typing_extensions import TypedDict

from atlabel.model.base import Frozen
from atlabel.model.question import AskedQuestion
from atlabel.model.text.phrases import counted
from atlabel.model.verification import GroupFamilies, SampleDesign, Verification
from atlabel.review.curation.grouping import EVERYONE
from atlabel.review.verification.categories import categories_of
from atlabel.review.verification.drawing import weights_of
from atlabel.review.verification.outcomes import ItemOutcome, outcomes_of
from atlabel.stats import stratified
from atlabel.stats.arrays import codes
from atlabel.stats.estimate import Estimate
from atlabel.stats.families import family_correlation
from atlabel.stats.planning import plan_halving
from atlabel.stats.proportions import proportion_of_counts
from atlabel.stats.stratified import FamilyStructure, StratumLabels
from atlabel.store.corpus import summaries
from atlabel.store.database import Database
from atlabel.store.questions import answer_keys, verifications


class VerifiedRate(TypedDict):
    """How often one `answer` is the true one among a group's `n` trajectories."""

    group: str
    answer: str
    n: int
    families: int
    labels: int
    raw: Estimate
    """The share by the model's answers alone, among the trajectories for which it gave one."""
    corrected: Estimate
    precision: Estimate
    recall: Estimate
    labels_to_halve: int | None
    """How many more labels in this group would halve the interval of `corrected`, if any would."""
    narrowest: float | None
    """The width that the interval would keep if every trajectory had a label."""


class DrawnStratum(TypedDict):
    """The `n` trajectories of a group that got one answer from the model, and the part drawn."""

    group: str
    answer: str | None
    n: int
    drawn: int
    probability: float


class VerifiedRates(Frozen):
    """What people's answers on a sample say of a model's answers to one question."""

    question: str
    text: str
    model: str
    where: str | None
    by: str | None
    size: int
    waiting: dict[str, int]
    """The number of items that each person has still to answer for."""
    groups: list[VerifiedRate]
    overall: list[VerifiedRate]
    strata: list[DrawnStratum]
    disagreements: list[str]
    """The ids of the trajectories for which people's answer is not the model's."""
    warnings: list[str]


def verified_rates(
    db: Database, asked: AskedQuestion, sample: Verification, design: SampleDesign
) -> VerifiedRates:
    """Estimate the rates from as much of the sample as has been answered."""
    question = asked.question
    outcomes = outcomes_of(db, sample, design.at_least)
    estimator = _RateEstimator(design, outcomes, verifications.families_of_members(db, sample))
    categories = categories_of(question, design.at_least)
    # The rate of "no", or of the numbers under the threshold, would only repeat that of the other.
    reported = categories if question.type == "choice" else categories[:1]
    drawn = Counter(outcome.item.stratum for outcome in outcomes)
    waiting = Counter(outcome.item.annotator for outcome in outcomes if not outcome.answers)
    asked_now = summaries.count(db, answer_keys.with_status(asked, answer_keys.ASKED))
    return VerifiedRates(
        question=question.name,
        text=question.text,
        model=sample.model,
        where=design.where,
        by=design.by,
        size=len(outcomes),
        waiting=dict(sorted(waiting.items())),
        groups=[estimator.rate(answer, group) for answer in reported for group in design.families],
        overall=[estimator.rate(answer, None) for answer in reported],
        strata=[
            DrawnStratum(
                group=stratum.group,
                answer=stratum.answer,
                n=stratum.size,
                drawn=drawn[number],
                probability=drawn[number] / stratum.size,
            )
            for number, stratum in enumerate(design.strata)
        ],
        disagreements=[
            outcome.item.trajectory
            for outcome in outcomes
            if outcome.value not in (None, design.strata[outcome.item.stratum].answer)
        ],
        warnings=[*_sample_warnings(outcomes), *_population_warnings(design, asked_now)],
    )


class _RateEstimator:
    """Gives the statistics the counts of one answer in one group."""

    def __init__(
        self, design: SampleDesign, outcomes: Sequence[ItemOutcome], families: Mapping[str, str]
    ) -> None:
        self._design = design
        self._families = families
        self._weights = weights_of(design)
        self._reached: list[list[ItemOutcome]] = [[] for _ in design.strata]
        for outcome in outcomes:
            if outcome.state != "not reached":
                self._reached[outcome.item.stratum].append(outcome)

    def rate(self, answer: str, group: str | None) -> VerifiedRate:
        """Estimate how often an answer is true in one group, or in all of them together."""
        design = self._design
        numbers = [n for n, stratum in enumerate(design.strata) if group in (None, stratum.group)]
        families = design.all_families if group is None else design.families[group]
        strata = [self._labels(number, answer) for number in numbers]
        decided = [o for number in numbers for o in self._reached[number] if o.value is not None]
        in_labels = family_correlation(
            [outcome.value == answer for outcome in decided],
            codes(self._families[outcome.item.trajectory] for outcome in decided),
        )
        structure = FamilyStructure(families.mean_size, families.correlations[answer], in_labels)
        effect = stratified.design_effect_of_truth(strata, structure)
        plan = plan_halving(strata, [self._weights[number] for number in numbers], structure)
        return VerifiedRate(
            group=EVERYONE if group is None else group,
            answer=answer,
            n=sum(stratum.size for stratum in strata),
            families=families.count,
            labels=len(decided),
            raw=self._raw(numbers, answer, families),
            corrected=stratified.corrected_share(strata, effect),
            precision=stratified.precision(strata, effect),
            recall=stratified.recall(strata, effect),
            labels_to_halve=plan.more_labels if plan else None,
            narrowest=plan.narrowest if plan else None,
        )

    def _labels(self, number: int, answer: str) -> StratumLabels:
        stratum = self._design.strata[number]
        values = Counter(outcome.value for outcome in self._reached[number])
        misses = values.total() - values[answer] - values[None]
        predicted = stratum.answer == answer
        return StratumLabels(stratum.size, predicted, values[answer], misses, values[None])

    def _raw(self, numbers: Sequence[int], answer: str, families: GroupFamilies) -> Estimate:
        strata = [self._design.strata[number] for number in numbers]
        answered = sum(stratum.size for stratum in strata if stratum.answer is not None)
        if not answered:
            return Estimate.undefined("the model gave no answer for any of them")
        hits = sum(stratum.size for stratum in strata if stratum.answer == answer)
        effect = 1 + (families.mean_size - 1) * families.correlations[answer]
        return proportion_of_counts(hits, answered, effect)


def _sample_warnings(outcomes: Sequence[ItemOutcome]) -> Iterator[str]:
    states = Counter(outcome.state for outcome in outcomes)
    if 0 < states["not reached"] < len(outcomes):
        yield (
            f"The sample is not finished. The figures rest on the first "
            f"{len(outcomes) - states['not reached']:,} of its {len(outcomes):,} items, whose "
            "order is random. Stopping because a figure looks right would bias it."
        )
    if states["passed over"]:
        yield (
            f"People passed over {counted(states['passed over'], 'item')}. Until those are "
            "answered, the intervals allow for all of them going either way."
        )
    if states["undecided"]:
        yield (
            f"For {counted(states['undecided'], 'item')}, people could not tell or they tied. "
            "The values leave those out, and the intervals allow for all going either way."
        )
    used = [answer for outcome in outcomes if outcome.value for answer in outcome.answers]
    if not_blind := sum("answers" in answer.saw for answer in used):
        yield (
            f"For {not_blind:,} of people's {len(used):,} answers, the person had seen the model's "
            "before. That can flatter the model. Name somebody else with `raters`, and `redraw` "
            "with another `seed`."
        )


def _population_warnings(design: SampleDesign, asked_now: int) -> Iterator[str]:
    if design.not_asked:
        yield (
            f"These figures leave out {counted(design.not_asked, 'trajectory')} about which the "
            "model had not been asked."
        )
    if asked_now > design.asked:
        yield (
            f"The model has been asked about {asked_now - design.asked:,} more since the sample "
            "was drawn. `redraw` takes them in, and keeps people's answers."
        )
