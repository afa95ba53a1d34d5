"""Describes how the choices of one taxonomy version become those of a later one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from atlabel.model.annotation import Judgement
from atlabel.model.taxonomy import Taxonomy

VERDICT = "verdict"
NO_FIT = ""
"""Stands in place of a leaf for the answer that no leaf of a dimension fits."""


class TaxonomyAnswer(NamedTuple):
    """One thing that a label can say: a verdict, or a leaf of a dimension."""

    dimension: str
    """The id of a dimension, or `VERDICT`."""
    leaf: str

    def __str__(self) -> str:
        if self.leaf == NO_FIT:
            return f"{self.dimension} (no leaf fits)"
        return f"{self.dimension}.{self.leaf}"


def answers_of(taxonomy: Taxonomy) -> list[TaxonomyAnswer]:
    """Return everything that a label can say under a taxonomy."""
    answers = [TaxonomyAnswer(VERDICT, verdict.id) for verdict in taxonomy.verdicts]
    for dimension in taxonomy.dimensions:
        answers += [TaxonomyAnswer(dimension.id, leaf.id) for leaf in dimension.leaves]
        answers.append(TaxonomyAnswer(dimension.id, NO_FIT))
    return answers


def answers_in(label: Judgement) -> Iterator[TaxonomyAnswer]:
    """Yield everything that a label says, its secondary leaves and those of its marks included."""
    if label.verdict:
        yield TaxonomyAnswer(VERDICT, label.verdict)
    for leaves in (label.labels, *(mark.labels for mark in label.marks)):
        yield from (TaxonomyAnswer(dimension, leaf) for dimension, leaf in leaves.items())
    for dimension, others in label.secondary.items():
        yield from (TaxonomyAnswer(dimension, leaf) for leaf in others)
    yield from (TaxonomyAnswer(dimension, NO_FIT) for dimension in label.no_fit)


@dataclass(frozen=True)
class TaxonomyStep:
    """The changes on the way from one version to the next. What is not listed stays as it is."""

    target: str
    """The `name@version` that the step leads to."""
    leaves: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """The new leaves of each old leaf, by its old dimension. Several is a split, none a drop."""
    dimensions: dict[str, list[str]] = field(default_factory=dict)
    """The new id of each renamed dimension, as a list of one. The list is empty for a drop."""

    def becomes(self, answer: TaxonomyAnswer) -> list[TaxonomyAnswer]:
        """Return what an answer turns into: one answer, several for a split, or none."""
        dimensions = self.dimensions.get(answer.dimension, [answer.dimension])
        leaves = self.leaves.get(answer.dimension, {}).get(answer.leaf, [answer.leaf])
        return [TaxonomyAnswer(dimension, leaf) for dimension in dimensions for leaf in leaves]

    def apply(self, label: Judgement) -> dict[str, object]:
        """Return the fields of a label after this step. Split and dropped leaves are left out."""
        labels = self._primary(label.labels)
        secondary: dict[str, list[str]] = {}
        for dimension, leaves in label.secondary.items():
            for leaf in leaves:
                new = self._only(TaxonomyAnswer(dimension, leaf))
                if new is None or new.leaf == labels.get(new.dimension):
                    continue
                if new.leaf not in secondary.setdefault(new.dimension, []):
                    secondary[new.dimension].append(new.leaf)
        no_fit = {
            new.dimension: reason
            for dimension, reason in label.no_fit.items()
            if (new := self._only(TaxonomyAnswer(dimension, NO_FIT)))
        }
        verdict = self._only(TaxonomyAnswer(VERDICT, label.verdict)) if label.verdict else None
        return {
            "verdict": verdict.leaf if verdict else None,
            "labels": labels,
            "secondary": secondary,
            "no_fit": no_fit,
            "marks": [
                mark.model_copy(update={"labels": self._primary(mark.labels)})
                for mark in label.marks
            ],
        }

    def _primary(self, labels: Mapping[str, str]) -> dict[str, str]:
        moved = (self._only(TaxonomyAnswer(dimension, leaf)) for dimension, leaf in labels.items())
        return {new.dimension: new.leaf for new in moved if new}

    def _only(self, answer: TaxonomyAnswer) -> TaxonomyAnswer | None:
        new = self.becomes(answer)
        return new[0] if len(new) == 1 else None


def path_from(version: str | None, steps: Mapping[str, TaxonomyStep]) -> list[TaxonomyStep]:
    """Return the steps that lead on from a version, in order. Each is taken at most once."""
    remaining = dict(steps)
    path = []
    while version in remaining:
        path.append(remaining.pop(version))
        version = path[-1].target
    return path


def follow(answer: TaxonomyAnswer, path: list[TaxonomyStep]) -> list[TaxonomyAnswer]:
    """Return what an answer has turned into at the end of several steps."""
    answers = [answer]
    for step in path:
        answers = list(dict.fromkeys(new for old in answers for new in step.becomes(old)))
    return answers
