"""Puts the routes together, and listens until the process is told to stop."""

import asyncio
import logging
import os
import signal
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import textual_serve
from aiohttp import web
from aiohttp.http import HttpProcessingError

from atlabel.model.errors import AtlabelError
from atlabel.services.context import Context
from atlabel.services.teams.invitations import LINK_PATH
from atlabel.services.teams.serving import ServeRequest, remember_address
from atlabel.web.access import AccessControl, add_security_headers
from atlabel.web.addresses import OwnAddresses
from atlabel.web.connections import ConnectionLimit
from atlabel.web.launcher import SessionLauncher
from atlabel.web.sessions import OpenSessions

_OURS = Path(__file__).parent / "static"
_TERMINAL = Path(textual_serve.__file__).parent / "static"
FILES = {
    "/": _OURS / "page.html",
    "/static/page.css": _OURS / "page.css",
    "/static/page.js": _OURS / "page.js",
    "/static/js/textual.js": _TERMINAL / "js" / "textual.js",
    "/static/css/xterm.css": _TERMINAL / "css" / "xterm.css",
    "/static/fonts/regular.ttf": _TERMINAL / "fonts" / "RobotoMono-VariableFont_wght.ttf",
    "/static/fonts/italic.ttf": _TERMINAL / "fonts" / "RobotoMono-Italic-VariableFont_wght.ttf",
}
_KEEP_ALIVE_SECONDS = 15


def _is_safe_to_log(record: logging.LogRecord) -> bool:
    """Leave out aiohttp's reports of malformed requests, which quote the link or the cookie."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))


logger = logging.getLogger(__name__)
logger.addFilter(_is_safe_to_log)


def serve(
    context: Context, options: ServeRequest, announce: Callable[[str, list[str]], None]
) -> None:
    """Serve the project. Once it listens, `announce` is given its address and any warnings."""
    context.open()
    with closing(SessionLauncher(context.path)) as launcher:
        asyncio.run(_serve(context, options, launcher, announce))


async def _serve(
    context: Context,
    options: ServeRequest,
    launcher: SessionLauncher,
    announce: Callable[[str, list[str]], None],
) -> None:
    addresses = OwnAddresses(options)
    connections = ConnectionLimit()
    sessions = OpenSessions(context, options, launcher)
    access = AccessControl(context, addresses, connections)
    runner = web.AppRunner(
        _application(access, sessions, addresses.prefix),
        access_log=None,
        logger=logger,
        keepalive_timeout=_KEEP_ALIVE_SECONDS,
        shutdown_timeout=1,
    )
    await runner.setup()
    assert runner.server is not None
    listener = await _listen(partial(connections.accept, runner.server), options)
    watching = asyncio.create_task(sessions.watch())
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under nohup, a closed terminal is meant to leave the server running.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(number, watching.cancel)
    try:
        address = addresses.for_links(listener.sockets[0].getsockname()[1])
        remember_address(context, address)
        announce(address, addresses.warnings())
        # If the watch fails, the server stops too, because revoking would no longer work.
        with suppress(asyncio.CancelledError):
            await watching
    finally:
        listener.close()
        await sessions.end_all()
        await runner.cleanup()


def _application(access: AccessControl, sessions: OpenSessions, prefix: str) -> web.Application:
    application = web.Application(middlewares=[access.check])
    application.on_response_prepare.append(add_security_headers)
    # A proxy may remove the prefix from the path, or leave it there.
    for start in dict.fromkeys(["", prefix]):
        router = application.router
        router.add_get(f"{start}/{LINK_PATH}", access.exchange_link)
        router.add_get(f"{start}/ws", sessions.connect, allow_head=False)
        router.add_get(f"{start}/download/{{key}}", sessions.download, allow_head=False)
        for path, file in FILES.items():
            router.add_get(f"{start}{path}", partial(_send_file, file))
    return application


async def _send_file(file: Path, request: web.Request) -> web.FileResponse:
    return web.FileResponse(file)


async def _listen(accept: Callable[[], asyncio.Protocol], options: ServeRequest) -> asyncio.Server:
    try:
        return await asyncio.get_running_loop().create_server(accept, options.host, options.port)
    except (OSError, ValueError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else "there is no such address"
        raise AtlabelError(
            f"Cannot listen on {options.host}, port {options.port}: {cause}. "
            "Choose another `host` or `port`."
        ) from error
