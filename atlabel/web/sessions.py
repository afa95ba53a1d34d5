"""Keeps the open sessions within their limits, and ends those that are idle or uninvited."""

import asyncio
import logging

from aiohttp import web
from pydantic import ValidationError

from atlabel.model.errors import AtlabelError
from atlabel.services.context import Context
from atlabel.services.teams.invitations import active_invitations
from atlabel.services.teams.serving import ServeRequest
from atlabel.web.access import VISITOR, Visitor
from atlabel.web.browser_messages import TerminalSize
from atlabel.web.launcher import SessionLauncher
from atlabel.web.limits import MESSAGE_BYTES, SESSIONS_PER_PERSON
from atlabel.web.relay import BrowserSession, Ending

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_CHECKS = 1
_HEARTBEAT_SECONDS = 20


class OpenSessions:
    """All the sessions of a server, and the routes that lead to them."""

    def __init__(self, context: Context, options: ServeRequest, launcher: SessionLauncher) -> None:
        self._context = context
        self._options = options
        self._launcher = launcher
        self._sessions: set[BrowserSession] = set()

    async def connect(self, request: web.Request) -> web.WebSocketResponse:
        """Run the app over a socket. A plain request is told whether a socket would be accepted."""
        visitor = request[VISITOR]
        size = _requested_size(request)
        browser = web.WebSocketResponse(heartbeat=_HEARTBEAT_SECONDS, max_msg_size=MESSAGE_BYTES)
        if not browser.can_prepare(request):
            self._refuse_if_full(visitor)
            raise web.HTTPUpgradeRequired(text="This address takes a WebSocket.")
        tab = request.query.get("tab")
        await self._end_earlier_session(visitor, tab)
        self._refuse_if_full(visitor)
        session = BrowserSession(visitor, tab)
        self._sessions.add(session)
        name = visitor.invitation.name
        try:
            await browser.prepare(request)
            logger.info("Started a session for %s.", name)
            ending = await session.run(browser, self._launcher, size)
        finally:
            self._sessions.remove(session)
            session.has_stopped.set()
        level = logging.WARNING if ending is Ending.FAILED else logging.INFO
        logger.log(level, "A session of %s ended: %s.", name, ending.name.lower())
        return browser

    async def download(self, request: web.Request) -> web.StreamResponse:
        """Send a file that one of this person's own sessions has offered."""
        key = request.match_info["key"]
        for session in self._sessions_of(request[VISITOR]):
            if key in session.downloads:
                return await session.downloads.send(key, request)
        raise web.HTTPNotFound(text="There is no such download. Ask the app for the file again.")

    async def watch(self) -> None:
        """Keep ending the sessions that have been idle too long, or whose invitation has ended."""
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
            if not (sessions := list(self._sessions)):
                continue
            tokens = {session.visitor.token for session in sessions}
            try:
                active = await asyncio.to_thread(active_invitations, self._context, tokens)
            except AtlabelError as error:
                logger.warning("%s", error)
                for session in sessions:
                    session.end(Ending.DISCONNECTED)
                continue
            for session in sessions:
                if session.visitor.token not in active:
                    session.end(Ending.UNINVITED)
                elif session.idle_seconds > self._options.idle_minutes * 60:
                    session.end(Ending.IDLE)

    async def end_all(self) -> None:
        """End every session in a way that makes its browser try again, and wait for them."""
        await _end(list(self._sessions), Ending.DISCONNECTED)

    def _sessions_of(self, visitor: Visitor) -> list[BrowserSession]:
        return [session for session in self._sessions if session.visitor.token == visitor.token]

    async def _end_earlier_session(self, visitor: Visitor, tab: str | None) -> None:
        """End the session of a tab that is reconnecting, whose loss we may not have noticed yet."""
        if tab:
            earlier = [session for session in self._sessions_of(visitor) if session.tab == tab]
            await _end(earlier, Ending.REPLACED)

    def _refuse_if_full(self, visitor: Visitor) -> None:
        if len(self._sessions_of(visitor)) >= SESSIONS_PER_PERSON:
            raise web.HTTPServiceUnavailable(
                text=f"You have {SESSIONS_PER_PERSON} tabs open already. Close one of them."
            )
        if len(self._sessions) >= self._options.max_sessions:
            raise web.HTTPServiceUnavailable(text="The server is full.")


def _requested_size(request: web.Request) -> TerminalSize:
    given = {name: request.query[name] for name in ("width", "height") if name in request.query}
    try:
        return TerminalSize.model_validate(given)
    except ValidationError:
        raise web.HTTPBadRequest(text="The width and height must be whole numbers.") from None


async def _end(sessions: list[BrowserSession], ending: Ending) -> None:
    for session in sessions:
        session.end(ending)
    for session in sessions:
        await session.has_stopped.wait()
