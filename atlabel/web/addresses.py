"""Knows the server's own addresses, and tells whether a request was meant for one of them."""

import ipaddress
import socket

from aiohttp import web
from yarl import URL

from atlabel.services.teams.serving import ServeRequest


class OwnAddresses:
    """The names under which browsers may reach this server."""

    def __init__(self, options: ServeRequest) -> None:
        self._host = options.host
        self._public = URL(options.public_url) if options.public_url else None
        self._names = {"localhost", options.host.lower()}
        if not is_loopback(options.host):
            self._names.add(socket.gethostname().lower())
        if self._public:
            self._names.add(self._public.raw_host or "")

    @property
    def prefix(self) -> str:
        """The path in front of every route of the public address, without a final slash."""
        return self._public.path.rstrip("/") if self._public else ""

    def for_links(self, port: int) -> str:
        """Return the address with which invitations start."""
        if self._public:
            return str(self._public)
        address = _as_ip_address(self._host)
        host = socket.gethostname() if address and address.is_unspecified else self._host
        return str(URL.build(scheme="http", host=host, port=port, path="/"))

    def warnings(self) -> list[str]:
        """Return a warning if links and labels would cross a network unencrypted."""
        advice = "Serve on loopback, behind a proxy with TLS or an SSH tunnel."
        if not is_loopback(self._host):
            exposed = f"traffic to {self._host}"
        elif self._public and self._public.scheme == "http" and not is_loopback(self._public.host):
            exposed = f"traffic to {self._public}"
        else:
            return []
        return [f"Warning: {exposed} has no TLS, so the network can read the links. {advice}"]

    def has_own_host(self, request: web.Request) -> bool:
        """Say whether the request names this server.

        Another site can point its own name at this machine, and would then count as the same
        origin. It cannot do that with an IP address, so those are all accepted.
        """
        for host in (request.headers.get("Host", ""), _browser_host(request)):
            url = _parsed(f"http://{host}")
            if url is None or not (url.raw_host in self._names or _as_ip_address(url.host)):
                return False
        return True

    def has_own_origin(self, request: web.Request) -> bool:
        """Say whether the request comes from one of our pages, or from no page at all."""
        if "Origin" not in request.headers:
            return True
        scheme = "https" if _forwarded(request, "Proto") == "https" else "http"
        origin = _parsed(request.headers["Origin"])
        own = _parsed(f"{scheme}://{_browser_host(request)}")
        if origin is None or own is None:
            return False
        if self._public and origin.raw_host == self._public.raw_host:
            is_public = _origin(origin) == _origin(self._public)
            # Under the public name, another port or plain HTTP is somebody else's page.
            if is_public or not is_loopback(origin.host):
                return is_public
        return _origin(origin) == _origin(own)

    def has_tls(self, request: web.Request) -> bool:
        """Say whether the browser reaches the server through TLS."""
        is_public_with_tls = self._public is not None and self._public.scheme == "https"
        return is_public_with_tls or _forwarded(request, "Proto") == "https"


def client_address(request: web.Request) -> str:
    """Return the address of the client. Only a proxy on this machine is believed about it."""
    peer = request.remote or ""
    if is_loopback(peer) and (forwarded := _as_ip_address(_forwarded(request, "For"))):
        return str(forwarded)
    return peer


def is_loopback(host: str | None) -> bool:
    """Say whether a name or address can only mean this machine."""
    address = _as_ip_address(host)
    return address.is_loopback if address else host == "localhost"


def _forwarded(request: web.Request, what: str) -> str:
    """Return what the nearest proxy added to an X-Forwarded header."""
    values = request.headers.getall(f"X-Forwarded-{what}", [""])
    return values[-1].rpartition(",")[2].strip()


def _browser_host(request: web.Request) -> str:
    return _forwarded(request, "Host") or request.headers.get("Host", "")


def _origin(url: URL) -> tuple[str, str | None, int | None]:
    return url.scheme, url.raw_host, url.port


def _parsed(text: str) -> URL | None:
    try:
        url = URL(text)
        return url if url.host and url.port else None
    except ValueError:
        return None


def _as_ip_address(text: str | None) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text or "")
    except ValueError:
        return None
