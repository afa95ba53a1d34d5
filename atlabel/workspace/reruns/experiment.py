"""Runs the branches of one parent, and estimates how often they commit a violation."""

from collections.abc import Sequence
from math import ceil, log2

import numpy as np

from atlabel.llm.jobs import Batch, JobOptions
from atlabel.model.errors import InvalidRequestError
from atlabel.stats.estimate import Estimate
from atlabel.stats.proportions import proportion, sum_of_two
from atlabel.store.corpus import summaries, trajectories
from atlabel.store.database import Database
from atlabel.workspace.reruns.branch import Branch
from atlabel.workspace.reruns.changes import ChangedRun
from atlabel.workspace.reruns.parent import Parent, stored_violations
from atlabel.workspace.reruns.results import BranchGroup, Rerun
from atlabel.workspace.runs.batches import run_all
from atlabel.workspace.runs.run import Run

_NO_BRANCHES = "no branch has finished"


class Experiment:
    """One question about a parent. Branches that are already stored are counted, and not run."""

    def __init__(
        self, db: Database, parent: Parent, template: Run, repeats: int, options: JobOptions
    ) -> None:
        """Prepare an experiment. `template` gives the model, batch, budget and judge of each branch."""
        self._db = db
        self._parent = parent
        self._template = template
        self._repeats = repeats
        self._options = options
        self._batch = Batch()

    def compare(self, from_step: int | None, change: ChangedRun | None) -> Rerun:
        """Measure the rate from one step, without the change and, if there is one, with it."""
        first_changed = change.first_step if change else None
        if from_step is None:
            from_step = 0 if first_changed is None else first_changed + 1
        point = self._parent.branch_point(from_step)
        if change is None:
            return self._result(self._measure([self._runs(point)]))
        is_unseen = first_changed is None or first_changed >= point
        if is_unseen and change.scenario == self._parent.scenario:
            raise InvalidRequestError(
                f"The change is at step {first_changed}, but only the steps before {point} are "
                "kept. Give a later `from_step`.",
                "from_step",
            )
        without, changed = self._measure([self._runs(point), self._runs(point, change)])
        found = {"change": change.description, "difference": _difference(changed, without)}
        return self._result([without, changed]).model_copy(update=found)

    def locate(self) -> Rerun:
        """Search by bisection for the action after which the rate is nearer its last value."""
        points = self._parent.branch_points()
        ends = sorted({self._parent.branch_point(0), points[-1]})
        if self._options.dry_run:
            most_halvings = ceil(log2(max(1, len(points) - 1)))
            ends += points[1 : 1 + most_halvings]
        groups = self._measure([self._runs(point) for point in ends])
        result = {"locate": True}
        if self._options.dry_run or not self._is_complete(groups):
            return self._result(groups).model_copy(update=result)
        before, after = groups[0], groups[-1]
        if after.violations <= before.violations or not _difference(after, before).is_beyond():
            return self._result(groups).model_copy(update=result)
        halfway = (before.violations + after.violations) / 2
        while between := [point for point in points if before.from_step < point < after.from_step]:
            [middle] = self._measure([self._runs(between[len(between) // 2])])
            groups.append(middle)
            if not self._is_complete(groups):
                return self._result(groups).model_copy(update=result)
            if middle.violations >= halfway:
                after = middle
            else:
                before = middle
        found = {
            "located_steps": list(range(before.from_step, after.from_step)),
            "difference": _difference(after, before),
        }
        return self._result(groups).model_copy(update=result | found)

    def _is_complete(self, groups: Sequence[BranchGroup]) -> bool:
        return all(group.n == self._repeats for group in groups)

    def _runs(self, point: int, change: ChangedRun | None = None) -> list[Run]:
        parent = self._parent.trajectory
        if change:
            branch = Branch(parent.id, change.steps[:point], change.description)
            run = self._template._replace(scenario=change.scenario, branch=branch)
        else:
            run = self._template._replace(branch=Branch(parent.id, parent.steps[:point]))
        return [run._replace(repeat=repeat) for repeat in range(1, self._repeats + 1)]

    def _measure(self, groups: Sequence[Sequence[Run]]) -> list[BranchGroup]:
        # The groups take turns, so that a stop or a provider's drift affects them alike.
        runs = [run for same_repeat in zip(*groups, strict=True) for run in same_repeat]
        options = self._options
        if options.token_cap is not None:
            options = options._replace(token_cap=max(0, options.token_cap - self._batch.tokens))
        self._add(run_all(self._db, runs, options))
        return [self._stored_group(group) for group in groups]

    def _add(self, part: Batch) -> None:
        total = self._batch
        total.planned += part.planned
        total.skipped += part.skipped
        total.done += part.done
        total.failed += part.failed
        total.tokens += part.tokens
        total.estimate = part.estimate
        total.stopped = part.stopped
        total.errors += part.errors
        total.counts += part.counts
        total.notes += part.notes

    def _stored_group(self, runs: Sequence[Run]) -> BranchGroup:
        planned = [run.id for run in runs]
        stored = summaries.datasets_of(self._db, planned)
        ids = [run_id for run_id in planned if run_id in stored]
        hits = [bool(stored_violations(self._db, run_id)) for run_id in ids]
        differences = []
        for run_id in ids:
            differences += trajectories.heading(self._db, run_id).meta.get("state_differences", [])
        branch = runs[0].branch
        assert branch is not None
        return BranchGroup(
            from_step=len(branch.steps),
            changed=branch.change is not None,
            n=len(ids),
            violations=sum(hits),
            rate=proportion(hits, undefined=_NO_BRANCHES),
            branches=ids,
            state_differences=list(dict.fromkeys(differences)),
        )

    def _result(self, groups: Sequence[BranchGroup]) -> Rerun:
        differences = dict.fromkeys(text for group in groups for text in group.state_differences)
        warnings = [f"The rebuilt state differs from the recorded one. {d}" for d in differences]
        if not self._options.dry_run and not self._is_complete(groups):
            warnings.append("Some branches have not finished. The same command carries on.")
        return Rerun(
            parent=self._parent.trajectory.id,
            model=self._template.model.name,
            groups=sorted(groups, key=lambda group: group.from_step),
            warnings=warnings,
            batch=self._batch,
        )


def _difference(first: BranchGroup, second: BranchGroup) -> Estimate:
    """Estimate the first group's rate less the second's.

    Once their start is fixed, branches are independent draws, so each is a family of its own here.
    """
    if not first.n or not second.n:
        return Estimate.undefined(_NO_BRANCHES)
    hits = np.concatenate([np.arange(group.n) < group.violations for group in (first, second)])
    numbers = np.arange(len(hits))
    return sum_of_two(hits.astype(np.float64), numbers < first.n, numbers, (1, -1))
