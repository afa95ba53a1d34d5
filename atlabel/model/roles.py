"""Defines the roles that a person can have, and the error for what a role may not do."""

from typing import Literal

from atlabel.model.errors import AtlabelError

Role = Literal["owner", "lead", "rater"]
"""The owner works on the host and may do everything. Leads and raters are invited to a browser."""

_RANKS: dict[Role, int] = {"rater": 0, "lead": 1, "owner": 2}


class NotAllowedError(AtlabelError):
    """The person's role does not allow what they asked for, so nothing was done."""

    def __init__(self, role: Role, what: str = "do this") -> None:
        where = "" if role == "rater" else " Only the owner can, on the host."
        super().__init__(f"A {role} cannot {what}.{where}")


def includes(role: Role, least: Role) -> bool:
    """Say whether a role may do all that the role `least` may."""
    return _RANKS[role] >= _RANKS[least]
