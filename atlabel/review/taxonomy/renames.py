"""Works out the step between two taxonomy versions, from their ids and from `--map`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.model.taxonomy import Choice, Taxonomy, find, require
from atlabel.model.taxonomy_step import NO_FIT, VERDICT, TaxonomyAnswer, TaxonomyStep, follow
from atlabel.model.text.annotator_names import composed

_DIMENSION_PREFIX = "dimension."


class Renames:
    """The `--map` options of one update, which lead to the taxonomy `new`.

    A key is a dimension, a verdict or a leaf. Where a name is several of those, it means the leaf
    or verdict, and can be written in full as `DIMENSION.LEAF`, `verdict.ID` or `dimension.ID`.
    """

    def __init__(
        self, given: Mapping[str, Sequence[str]], old: Collection[TaxonomyAnswer], new: Taxonomy
    ) -> None:
        self._new = new
        self._given = {composed(name): list(targets) for name, targets in given.items()}
        self._leaf_names = {composed(answer.leaf) for answer in old} - {NO_FIT}
        dimensions = {composed(answer.dimension) for answer in old} - {VERDICT}
        self._names = [
            *sorted(self._leaf_names),
            *sorted(dimensions),
            *(composed(str(answer)) for answer in old if answer.leaf != NO_FIT),
            *(_DIMENSION_PREFIX + dimension for dimension in dimensions),
        ]

    def refuse_unknown_names(self, version: str) -> None:
        """Raise an error if a key names nothing in the earlier versions."""
        for name in self._given:
            if name not in self._names:
                advice = did_you_mean(name, self._names)
                raise AtlabelError(f'{version} has no leaf, verdict or dimension "{name}".{advice}')

    def step(
        self, old: Iterable[TaxonomyAnswer], earlier: Sequence[TaxonomyStep] = ()
    ) -> TaxonomyStep:
        """Return the step for these answers, leaving out those whose fate nobody has stated.

        `earlier` are steps that were recorded before. They hold wherever they reach `new`.
        """
        by_dimension: dict[str, list[TaxonomyAnswer]] = defaultdict(list)
        for answer in old:
            by_dimension[answer.dimension].append(answer)
        step = TaxonomyStep(self._new.ref)
        sources: dict[str, str] = {}
        for name, answers in by_dimension.items():
            targets = self._dimension(name, answers, list(earlier))
            if targets is None:
                continue
            if targets != [name]:
                step.dimensions[name] = targets
            for target in targets:
                if sources.setdefault(target, name) != name:
                    raise AtlabelError(
                        f"{sources[target]} and {name} cannot both become {target}, because a "
                        "label has one primary leaf in each dimension. Drop one with `renames=OLD=`."
                    )
                if leaves := self._leaves(answers, target, list(earlier)):
                    step.leaves[name] = leaves
        return step

    def _dimension(
        self, name: str, answers: Sequence[TaxonomyAnswer], earlier: list[TaxonomyStep]
    ) -> list[str] | None:
        """Return the new id of a dimension, an empty list if it is dropped, or None if unknown."""
        if name == VERDICT:
            return [VERDICT]
        if earlier:
            recorded = [
                answer.dimension for answer in follow(TaxonomyAnswer(name, NO_FIT), earlier)
            ]
            if all(find(self._new.dimensions, each) for each in recorded):
                return [self._new.dimension(each).id for each in recorded]
        wanted = self._given.get(_DIMENSION_PREFIX + composed(name))
        if wanted is None and composed(name) not in self._leaf_names:
            wanted = self._given.get(composed(name))
        if wanted is not None:
            if len(wanted) > 1:
                raise AtlabelError(
                    f"The dimension {name} can be renamed or dropped, but not split."
                )
            return [self._new.dimension(each).id for each in wanted]
        if same := find(self._new.dimensions, name):
            return [same.id]
        return self._implied_dimension(answers)

    def _implied_dimension(self, answers: Sequence[TaxonomyAnswer]) -> list[str] | None:
        """Tell a dimension's fate from that of its leaves, as in `--map old.a=new.a`."""
        wanted = [self._wanted(answer) for answer in answers if answer.leaf != NO_FIT]
        if wanted and all(targets == [] for targets in wanted):
            return []
        named = {
            dimension.id
            for targets in wanted
            for target in targets or ()
            for dimension in self._new.dimensions
            if target.startswith(f"{dimension.id}.")
        }
        return list(named) if len(named) == 1 else None

    def _leaves(
        self, answers: Sequence[TaxonomyAnswer], dimension: str, earlier: list[TaxonomyStep]
    ) -> dict[str, list[str]]:
        options: Sequence[Choice] = self._new.verdicts
        if dimension != VERDICT:
            options = self._new.dimension(dimension).leaves
        ids = {option.id for option in options}
        mapping = {}
        for answer in answers:
            if answer.leaf == NO_FIT:
                continue
            recorded = [new.leaf for new in follow(answer, earlier)]
            wanted = self._wanted(answer)
            if earlier and ids.issuperset(recorded):
                leaves = recorded
            elif wanted is not None:
                names = [name.removeprefix(f"{dimension}.") for name in wanted]
                leaves = list(dict.fromkeys(require(options, name, dimension).id for name in names))
            elif same := find(options, answer.leaf):
                leaves = [same.id]
            else:
                continue
            if dimension == VERDICT and len(leaves) != 1:
                raise AtlabelError("A verdict can be renamed or merged, but not split or dropped.")
            if leaves != [answer.leaf]:
                mapping[answer.leaf] = leaves
        return mapping

    def _wanted(self, answer: TaxonomyAnswer) -> list[str] | None:
        return self._given.get(composed(str(answer)), self._given.get(composed(answer.leaf)))
