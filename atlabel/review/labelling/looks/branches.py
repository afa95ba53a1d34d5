"""Finds a run's parent and branches, which `rerun` stores in the run's family."""

from typing import NamedTuple

from atlabel.model.saber import SABER_CHECK
from atlabel.model.summary import BRANCH_DATASET
from atlabel.model.trajectory import Heading
from atlabel.store.corpus import summaries, trajectories
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.selection import in_datasets, in_family


class Relative(NamedTuple):
    """A run that was rerun, or one of its branches."""

    id: str
    model: str | None
    from_step: int | None
    """None for the parent."""
    change: str | None

    @property
    def role(self) -> str:
        """Its place among its relatives, in words."""
        if self.from_step is None:
            return "parent"
        return f"{'changed' if self.change else 'unchanged'} branch from step {self.from_step}"


def relatives_of(db: Database, trajectory_id: str) -> list[Relative]:
    """Return the parent and then its branches, given any of them. Without branches it is empty."""
    own = trajectories.heading(db, trajectory_id)
    parent_id = own.meta.get("rerun_of") if own.dataset == BRANCH_DATASET else own.id
    candidates = in_datasets([BRANCH_DATASET]) & in_family(own.family)
    headings = (trajectories.heading(db, id_) for _, id_ in summaries.keys_and_ids(db, candidates))
    branches = [_branch(found) for found in headings if found.meta.get("rerun_of") == parent_id]
    branches.sort(key=lambda branch: (branch.from_step, branch.change or "", branch.model or ""))
    # An export or a bundle may hold branches without their parent.
    if not branches or not summaries.datasets_of(db, [str(parent_id)]):
        return branches
    parent = summaries.get(db, str(parent_id))
    return [Relative(parent.id, parent.model, None, None), *branches]


def outcome_in_words(db: Database, trajectory_id: str) -> str:
    """Return the outcome that the checks gave a run, going by the real state."""
    for label in annotations.in_force_on(db, trajectory_id):
        if label.run and label.check != SABER_CHECK:
            return label.run.outcome.replace("_", " ")
    return "no verdict"


def _branch(heading: Heading) -> Relative:
    meta = heading.meta
    return Relative(heading.id, heading.model, meta.get("from_step", 0), meta.get("change"))
