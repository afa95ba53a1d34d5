"""Describes a person's permission to use a project from a browser."""

from datetime import UTC, datetime
from typing import Literal, NamedTuple

InvitedRole = Literal["rater", "lead"]


class Invitation(NamedTuple):
    """Who is invited, as what, and for how long. Times are UTC, in ISO 8601."""

    name: str
    role: InvitedRole
    created_at: str
    expires_at: str | None = None
    revoked_at: str | None = None

    @property
    def state(self) -> Literal["active", "expired", "revoked"]:
        """Whether the invitation can be used now, and if not, why."""
        if self.revoked_at:
            return "revoked"
        if self.expires_at and datetime.fromisoformat(self.expires_at) <= datetime.now(UTC):
            return "expired"
        return "active"

    def as_json(self) -> dict[str, object]:
        """Return the invitation as `--json` prints it."""
        return self._asdict() | {"state": self.state}
