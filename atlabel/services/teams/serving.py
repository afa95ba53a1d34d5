"""Says how a project is served to browsers, and remembers the address for invitations."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from atlabel.services.context import Context
from atlabel.services.requests import Amount, Name, Request
from atlabel.store import settings

_DEFAULT_HOST = "127.0.0.1"
_DEFAULT_PORT = 8000
_ADDRESS_SETTING = "served_at"
_ADDRESS = re.compile(
    r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w~-][\w.~-]*)*/?", re.ASCII | re.IGNORECASE
)


def _as_address(text: str) -> str:
    """Return the address of the app, ending in a slash."""
    text = text.strip()
    if not _ADDRESS.fullmatch(text):
        raise ValueError("must be an address such as https://example.org/atlabel/")
    try:
        urlsplit(text).port  # noqa: B018
    except ValueError:
        raise ValueError("must have a valid host and port") from None
    return f"{text.rstrip('/')}/"


PublicUrl = Annotated[Name, AfterValidator(_as_address)]


class ServeRequest(Request):
    """Where to listen, where browsers find the server, and the limits on their sessions.

    `idle_minutes` is the number of minutes without input after which a session ends.
    """

    host: Name = _DEFAULT_HOST
    port: Annotated[int, Field(ge=0, le=65535)] = _DEFAULT_PORT
    public_url: PublicUrl | None = None
    idle_minutes: Amount = 30
    max_sessions: Annotated[int, Field(ge=1, le=200)] = 50


def remember_address(context: Context, address: str) -> None:
    """Store the address at which the project is served, for the links that are made later."""
    if settings.get(context.db, _ADDRESS_SETTING) != address:
        settings.put(context.db, _ADDRESS_SETTING, address)


def has_been_served(context: Context) -> bool:
    """Say whether the project's address is known."""
    return settings.get(context.db, _ADDRESS_SETTING) is not None


def last_address(context: Context) -> str:
    """Return the address at which the project was last served, or else the default one."""
    default = f"http://{_DEFAULT_HOST}:{_DEFAULT_PORT}/"
    return str(settings.get(context.db, _ADDRESS_SETTING) or default)
