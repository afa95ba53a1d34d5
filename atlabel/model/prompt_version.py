"""Defines the versions of a judge's or a question's prompt, and the examples in them."""

from typing import Literal

from pydantic import Field

from atlabel.model.base import Frozen
from atlabel.model.identity import content_id

PromptOwner = Literal["judge", "question"]
FamilySet = Literal["development", "test"]

_VERSION_LENGTH = 12


class PromptExample(Frozen):
    """A trajectory on which people corrected the model, in the words that the prompt has."""

    trajectory: str
    excerpt: str
    answer: str
    """What people answered."""
    mistake: str
    """What the model had answered."""
    reason: str = ""
    """What people said about their answer."""


class PromptVersion(Frozen):
    """Everything in a prompt but the trajectory to be read.

    A question has versions of its own, so its `PromptVersion` holds only examples.
    """

    template: str = ""
    codebook: str = ""
    """The taxonomy with its rulings."""
    examples: list[PromptExample] = Field(default_factory=list)
    ruled_on: list[str] = Field(default_factory=list)
    """The trajectories that prompted the rulings."""

    @property
    def id(self) -> str:
        """A hash of the content. Fields at their defaults are left out of it."""
        return content_id(self.model_dump(exclude_defaults=True))[:_VERSION_LENGTH]

    @property
    def learned_from(self) -> list[str]:
        """The trajectories whose answers have shaped this prompt."""
        return [*(example.trajectory for example in self.examples), *self.ruled_on]


def set_of_family(family: str) -> FamilySet:
    """Put a family in the development set or the test set, by a hash of its name.

    So half of the families are in each, in every copy of a project, however it grows.
    """
    return "test" if int(content_id(["test set", family])[0], 16) % 2 else "development"
