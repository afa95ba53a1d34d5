"""Defines the rows of lists and counts. They are named tuples, so quick commands need no pydantic."""

from typing import NamedTuple

BRANCH_DATASET = "workspace-reruns"
"""The dataset of the branches that `rerun` makes. They stay out of benchmark rates."""


class Summary(NamedTuple):
    """The facts about a trajectory that can be read without decompressing it."""

    id: str
    source_id: str | None
    dataset: str
    model: str | None
    family: str
    steps: int
    tool_calls: int
    request: str
    """The start of what the user first asked for."""


class Progress(NamedTuple):
    """How far a rater has got through a queue."""

    total: int
    done: int
    skipped: int
    seconds_each: float | None
    """The rater's recent seconds for each label, or None until there are enough labels."""

    @property
    def seconds_left(self) -> float | None:
        """The estimated time to finish the queue, or None if the pace is not known yet."""
        return None if self.seconds_each is None else (self.total - self.done) * self.seconds_each


class SimilarSearch(NamedTuple):
    """What a term such as `similar:7f3a9c1@4~20` asks for."""

    trajectory: str
    step: int | None = None
    limit: int | None = None
    embeddings: bool = False


class Neighbour(NamedTuple):
    """A trajectory that is like another, or that has a step like one of the other's."""

    key: int
    id: str
    likeness: float
    """A cosine, from 0 for nothing in common to 1 for the same."""
    step: int | None = None
