"""Invites people to work in a browser, and recognises them when they come.

A link holds a random secret. The browser exchanges it for a token, which is derived from the secret
and kept in a cookie. The project stores only a hash of the token. So the file gives away neither,
a cookie outlives a restart of the server, and opening a link neither writes nor uses anything up.
"""

import hashlib
import hmac
import logging
import re
import secrets
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field, PlainValidator

from atlabel.model.errors import NotFoundError, did_you_mean
from atlabel.model.invitation import Invitation, InvitedRole
from atlabel.model.timestamps import timestamp
from atlabel.services.context import Context
from atlabel.services.requests import Name, Request
from atlabel.services.teams.serving import PublicUrl, last_address
from atlabel.store.teams import invitations

logger = logging.getLogger(__name__)

LINK_PATH = "join"
LINK_PARAMETER = "key"

_SECRET_BYTES = 32
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def _printable(name: str) -> str:
    if not name.isprintable():
        raise ValueError("must not contain control or invisible characters")
    return name


def _as_future_time(value: object) -> datetime:
    """Read a length of time from now, or a date. A date with no zone is in local time."""
    now = datetime.now(UTC)
    text = str(value).strip()
    try:
        if isinstance(value, timedelta):
            moment = now + value
        elif length := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw])", text):
            moment = now + timedelta(**{_UNITS[length[2]]: float(length[1])})
        else:
            moment = datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        raise ValueError(
            "must be a length of time such as 90m, 12h, 7d or 2w, or a date such as 2031-05-01"
        ) from None
    if moment <= now:
        raise ValueError("must be in the future")
    return moment


class InviteRequest(Request):
    """Whom to invite, as what and until when, and the address at which they reach the server."""

    name: Annotated[Name, Field(max_length=100), AfterValidator(_printable)]
    role: InvitedRole = "rater"
    expires: Annotated[datetime, PlainValidator(_as_future_time)] | None = None
    public_url: PublicUrl | None = None


class RevokeRequest(Request):
    """The person whose invitation is to end."""

    name: Name


class InvitationLink(NamedTuple):
    """A new invitation with its link, which cannot be shown again."""

    url: str
    invitation: Invitation
    replaced: bool
    """Whether the person had an active link, which has now stopped working."""


def invite(context: Context, request: InviteRequest) -> InvitationLink:
    """Make a personal link. It takes the place of any earlier link of the same person."""
    secret = secrets.token_urlsafe(_SECRET_BYTES)
    invitation = Invitation(
        name=context.spelling_of(request.name),
        role=request.role,
        created_at=timestamp(),
        expires_at=timestamp(request.expires) if request.expires else None,
    )
    with context.db.transaction():
        earlier = invitations.for_person(context.db, invitation.name)
        invitations.put(context.db, invitation, _hash(token_for(secret)))
    logger.info("Invited %s as a %s.", invitation.name, invitation.role)
    address = request.public_url or last_address(context)
    return InvitationLink(
        url=f"{address}{LINK_PATH}?{LINK_PARAMETER}={secret}",
        invitation=invitation,
        replaced=earlier is not None and earlier.state == "active",
    )


def list_invitations(context: Context) -> list[Invitation]:
    """Return each invited person's latest invitation."""
    return invitations.list_all(context.db)


def revoke_invitation(context: Context, request: RevokeRequest) -> Invitation:
    """End a person's invitation. Their labels stay."""
    invitations.revoke(context.db, request.name, timestamp())
    revoked = invitations.for_person(context.db, request.name)
    if revoked is None:
        advice = did_you_mean(request.name, [each.name for each in list_invitations(context)])
        raise NotFoundError(f'Nobody called "{request.name}" has been invited.{advice}')
    logger.info("Revoked the invitation of %s.", revoked.name)
    return revoked


def token_for(secret: str) -> str:
    """Return the token that a link's secret is exchanged for."""
    return hmac.new(secret.encode(errors="replace"), b"atlabel cookie", "sha256").hexdigest()


def active_invitations(context: Context, tokens: Iterable[str]) -> dict[str, Invitation]:
    """Return the invitation of each of these tokens that lets its holder in now."""
    found = {token: invitations.with_hash(context.db, _hash(token)) for token in tokens}
    return {token: each for token, each in found.items() if each and each.state == "active"}


def _hash(token: str) -> str:
    # The secret is random and long, so a slow hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
