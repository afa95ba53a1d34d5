"""Decides who is let in. Every request passes through here before it reaches a route."""

import asyncio
import hashlib
import logging
from typing import NamedTuple

from aiohttp import web
from aiohttp.typedefs import Handler

from atlabel.model.errors import AtlabelError
from atlabel.model.invitation import Invitation
from atlabel.services.context import Context
from atlabel.services.teams import invitations
from atlabel.web.addresses import OwnAddresses, client_address
from atlabel.web.connections import ConnectionLimit
from atlabel.web.limits import FAILED_ATTEMPTS_SECONDS, FailedAttempts

logger = logging.getLogger(__name__)

_COOKIE_SECONDS = 365 * 24 * 3600
# In a browser without WebGL, the terminal colours its text with inline styles.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; font-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cache-Control": "no-store",
    "Server": "atlabel",
}


class Visitor(NamedTuple):
    """An invited person, and the token with which they proved it."""

    invitation: Invitation
    token: str


VISITOR = web.RequestKey("visitor", Visitor)


class AccessControl:
    """Checks the host, origin and invitation of each request, and exchanges links for cookies."""

    def __init__(
        self, context: Context, addresses: OwnAddresses, connections: ConnectionLimit
    ) -> None:
        self._context = context
        self._addresses = addresses
        self._connections = connections
        self._failures = FailedAttempts()
        # Browsers share cookies between ports, so each project's cookie has a name of its own.
        project = hashlib.sha256(bytes(context.path.resolve())).hexdigest()
        self._cookie = f"atlabel-{project[:8]}"

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Pass a request on to its route only if it is from an invited person."""
        if not self._addresses.has_own_host(request):
            raise web.HTTPForbidden(
                text="This server does not answer under that name. Whoever runs it can give the "
                "address to `atlabel serve --public-url`."
            )
        if not self._addresses.has_own_origin(request):
            raise web.HTTPForbidden(text="Requests from other sites are refused.")
        if request.match_info.handler != self.exchange_link:
            request[VISITOR] = await self._identify(request, request.cookies.get(self._cookie))
        return await handler(request)

    async def exchange_link(self, request: web.Request) -> web.Response:
        """Set the cookie for a link, and send the browser on to an address without the secret."""
        self._refuse_if_over_limit(request)
        secret = request.query.get(invitations.LINK_PARAMETER)
        visitor = await self._identify(request, secret and invitations.token_for(secret))
        response = web.Response(status=303, headers={"Location": "./"})
        # With no Path, the cookie is for the link's own folder, whatever prefix a proxy has added.
        # Lax, because Strict would withhold it from a person who clicked the link in their mail.
        cookie = (
            f"{self._cookie}={visitor.token}; Max-Age={_COOKIE_SECONDS}; HttpOnly; SameSite=Lax"
        )
        if self._addresses.has_tls(request):
            cookie += "; Secure"
        response.headers["Set-Cookie"] = cookie
        return response

    async def _identify(self, request: web.Request, token: str | None) -> Visitor:
        if not token:
            raise web.HTTPUnauthorized(text="Open the personal link that you were sent.")
        try:
            found = await asyncio.to_thread(invitations.active_invitations, self._context, [token])
        except AtlabelError as error:
            logger.warning("%s", error)
            raise web.HTTPServiceUnavailable(text="The project cannot be read now.") from error
        if token not in found:
            self._refuse_if_over_limit(request)
            self._failures.add(client_address(request))
            logger.info("Refused an invitation from %s.", client_address(request))
            raise web.HTTPUnauthorized(
                text="This invitation is not valid. It may have expired or been replaced. "
                "Ask for a new link."
            )
        self._connections.keep(request.protocol)
        return Visitor(found[token], token)

    def _refuse_if_over_limit(self, request: web.Request) -> None:
        if self._failures.is_over_limit(client_address(request)):
            raise web.HTTPTooManyRequests(
                text="There have been too many failed attempts. Open your link again in a minute.",
                headers={"Retry-After": str(FAILED_ATTEMPTS_SECONDS)},
            )


async def add_security_headers(request: web.Request, response: web.StreamResponse) -> None:
    """Forbid framing, outside assets, referrers and caching, on refusals too."""
    response.headers.update(_HEADERS)
