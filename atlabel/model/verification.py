"""Defines the blind sample with which people check a model's answers to a question."""

from typing import NamedTuple

from atlabel.model.base import Frozen


class SampleStratum(Frozen):
    """The trajectories of one group that got one answer from the model."""

    group: str
    answer: str | None
    """It is one of the categories, or None where the model could not tell, or failed."""
    size: int


class GroupFamilies(Frozen):
    """What an interval needs to know about the families of one group."""

    count: int
    mean_size: float
    """The size of a trajectory's family, on average over the trajectories."""
    correlations: dict[str, float]
    """For each possible answer, how alike the model's answers are within a family."""


class SampleDesign(Frozen):
    """What a sample was drawn from, as it was then. Later answers and imports do not change it."""

    where: str | None
    by: str | None
    seed: int
    at_least: float | None = None
    """The threshold that divides the answers into two categories, if they are numbers."""
    strata: list[SampleStratum]
    families: dict[str, GroupFamilies]
    all_families: GroupFamilies
    asked: int
    """The number of trajectories in the project about which the model had been asked."""
    not_asked: int
    """The number that matched `where` and are left out, because the model had not been asked."""


class Verification(NamedTuple):
    """One sample for one version of a question. A question's latest is the one in use."""

    id: str
    question: str
    version: str
    model: str
    """It is empty in a bundle."""
    annotator: str
    """Who drew the sample."""


class SampleItem(NamedTuple):
    """One trajectory of a sample, and the person who is to answer for it."""

    trajectory: str
    annotator: str
    place: int
    """Each person gets their items in the order of this number, which is random."""
    stratum: int
    """The place of its stratum in the design. It is -1 in a bundle."""
    answered_before: bool
    """Whether somebody had answered for it before it was drawn."""


class WaitingTask(NamedTuple):
    """A person's part in the sample of a question, and how much of it is left."""

    question: str
    total: int
    left: int
    drawn_by: str
