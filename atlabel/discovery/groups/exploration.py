"""Defines what `explore` finds."""

from typing import Literal

from atlabel.model.base import Frozen
from atlabel.model.errors import InvalidRequestError
from atlabel.model.text.phrases import counted

Explored = Literal["trajectories", "notes", "answers"]


class GroupTrait(Frozen):
    """Something that is commoner in a group than outside it."""

    trait: str
    share: float
    """The share of the group's members that have it."""
    elsewhere: float
    """The share of everything outside the group that has it."""


class GroupMember(Frozen):
    """A trajectory, or a note or an answer about one."""

    id: str
    """The trajectory's id."""
    text: str
    """The last calls and the reply of a trajectory, or the start of the note or the answer."""


class Outlier(GroupMember):
    """A member that is far from the middle of every group."""

    group: int
    """The number of the nearest group, in which it is counted."""
    traits: list[str]
    """Its rarest traits. A note or an answer has none, because its text shows them."""


class FoundGroup(Frozen):
    """Trajectories, notes or answers that are alike."""

    group: int
    """Its number. The largest group is 1."""
    name: str
    n: int
    """The number of members. Several notes can be about one trajectory."""
    traits: list[GroupTrait]
    typical: list[GroupMember]
    ids: list[str]
    """The ids of its trajectories, the most typical first."""


class Exploration(Frozen):
    """The groups, largest first, and the outliers, farthest first."""

    of: Explored
    n: int
    groups: list[FoundGroup]
    outliers: list[Outlier]

    def group(self, number: int, field: str = "group") -> FoundGroup:
        """Return the group with this number, or refuse the request's `field` if there is none."""
        if not 1 <= number <= len(self.groups):
            found = counted(len(self.groups), "group")
            raise InvalidRequestError(f"`{field}` names group {number}, of only {found}.", field)
        return self.groups[number - 1]
