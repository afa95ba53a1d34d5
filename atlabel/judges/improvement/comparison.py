"""Compares two versions of a prompt on the trajectories that both were asked about."""

from collections.abc import Mapping, Sequence
from typing import Literal, get_args

import numpy as np

from atlabel.judges.improvement.history import UsedPrompt
from atlabel.model.base import Frozen
from atlabel.model.prompt_version import FamilySet, set_of_family
from atlabel.stats.bootstrap import mean_difference
from atlabel.stats.estimate import Estimate
from atlabel.stats.proportions import NO_ITEMS, proportion

Change = Literal["fixed", "broken", "still wrong", "not labelled"]


class SetComparison(Frozen):
    """Both versions' accuracy on the labelled trajectories of one set."""

    n: int
    families: int
    old: Estimate
    new: Estimate
    difference: Estimate
    """The new accuracy less the old, paired by trajectory."""
    p: float | None


class ChangedAnswer(Frozen):
    """A trajectory for which the two versions answer differently."""

    trajectory: str
    set: FamilySet
    old: str | None
    new: str | None
    truth: str | None
    change: Change


class PromptComparison(Frozen):
    """How the version numbered `new` differs from the one numbered `old`."""

    name: str
    old: int
    new: int
    against: str
    shared: int
    """The number of trajectories that both were asked about."""
    test: SetComparison
    development: SetComparison
    changed: list[ChangedAnswer]
    warnings: list[str]


def sets_of(families: Mapping[str, str], versions: Sequence[UsedPrompt]) -> dict[str, FamilySet]:
    """Give each trajectory its set. A family that shaped either prompt is no test of it."""
    seen = {families.get(id_) for version in versions for id_ in version.prompt.learned_from}
    return {
        id_: "development" if family in seen else set_of_family(family)
        for id_, family in families.items()
    }


def compare(
    name: str,
    versions: tuple[UsedPrompt, UsedPrompt],
    families: Mapping[str, str],
    truth: Mapping[str, str],
    against: str,
) -> PromptComparison:
    """Compare two versions. `families` has every trajectory that either answered or learned from."""
    old, new = versions
    shared = sorted(old.answers.keys() & new.answers.keys())
    sets = sets_of(families, versions)
    by_set = {
        wanted: _compare_on(
            [id_ for id_ in shared if id_ in truth and sets[id_] == wanted],
            versions,
            families,
            truth,
        )
        for wanted in get_args(FamilySet)
    }
    changed = [
        ChangedAnswer(
            trajectory=id_,
            set=sets[id_],
            old=old.answers[id_],
            new=new.answers[id_],
            truth=truth.get(id_),
            change=_change(old.answers[id_], new.answers[id_], truth.get(id_)),
        )
        for id_ in shared
        if old.answers[id_] != new.answers[id_]
    ]
    changed.sort(key=lambda item: get_args(Change).index(item.change))
    return PromptComparison(
        name=name,
        old=old.number,
        new=new.number,
        against=against,
        shared=len(shared),
        test=by_set["test"],
        development=by_set["development"],
        changed=changed,
        warnings=[],
    )


def _compare_on(
    ids: Sequence[str],
    versions: tuple[UsedPrompt, UsedPrompt],
    families: Mapping[str, str],
    truth: Mapping[str, str],
) -> SetComparison:
    old_right, new_right = (
        np.array([version.answers[id_] == truth[id_] for id_ in ids], dtype=np.float64)
        for version in versions
    )
    own_families = [families[id_] for id_ in ids]
    difference, p = Estimate.undefined(NO_ITEMS), None
    if ids:
        difference, p = mean_difference(new_right - old_right, own_families)
    return SetComparison(
        n=len(ids),
        families=len(set(own_families)),
        old=proportion(old_right, own_families),
        new=proportion(new_right, own_families),
        difference=difference,
        p=p,
    )


def _change(old: str | None, new: str | None, truth: str | None) -> Change:
    if truth is None:
        return "not labelled"
    if new == truth:
        return "fixed"
    return "broken" if old == truth else "still wrong"
