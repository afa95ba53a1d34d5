"""Who gets in. No test here may start a session."""

import asyncio
import itertools
import sys
import time

import aiohttp
import pytest

from atlabel.services.teams.invitations import token_for
from atlabel.services.teams.serving import ServeRequest
from atlabel.web import limits
from atlabel.web.addresses import OwnAddresses
from atlabel.web.server import FILES
from tests.waiting import eventually
from tests.web.serving import Server, make_project

ROUTES = [*(path[1:] for path in FILES), "ws", "download/abc", "static/", "nothing"]
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
PUBLIC = "https://audit.example.org/team/atlabel/"
_client_numbers = itertools.count(1)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with (
        make_project(tmp_path_factory.mktemp("access") / "atlabel.db") as project,
        Server(project, "--public-url", PUBLIC) as server,
    ):
        yield server


@pytest.fixture(autouse=True)
def _no_process_starts(served):
    yield
    assert served.sessions() == []
    assert "Started a session" not in served.log.read_text()


@pytest.fixture
async def get(served):
    """Makes a request as a proxy would, for a client with an address of its own."""
    own_address = {"X-Forwarded-For": f"192.0.2.{next(_client_numbers)}"}
    async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as client:

        async def request(route, headers=None):
            headers = own_address | (UPGRADE if route == "ws" else {}) | (headers or {})
            url = served.direct_url + route
            async with client.get(url, headers=headers, allow_redirects=False) as response:
                await response.read()
                return response

        yield request


def route_of(link):
    return link.removeprefix(PUBLIC)


async def cookie_for(get, link):
    response = await get(route_of(link))
    return {"Cookie": response.headers["Set-Cookie"].partition(";")[0]}


async def statuses(get, headers):
    return {route: (await get(route, headers)).status for route in ROUTES}


async def test_a_link_is_exchanged_for_a_cookie_and_is_not_used_up(served, get):
    link = served.project.invite("ben")

    preview, response = await get(route_of(link)), await get(route_of(link))

    assert link.startswith(f"{PUBLIC}join?key=")
    assert (preview.status, response.status, response.headers["Location"]) == (303, 303, "./")
    cookie, *attributes = response.headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=Lax", "Secure"} <= set(attributes)
    assert link.partition("key=")[2] not in cookie
    for path in FILES:
        assert (await get(path[1:], {"Cookie": cookie})).status == 200
        assert (await get(f"team/atlabel{path}", {"Cookie": cookie})).status == 200


async def test_nothing_is_served_without_an_invitation(get):
    assert await statuses(get, {}) == dict.fromkeys(ROUTES, 401)
    assert (await get("join")).status == 401


async def test_nothing_is_served_for_a_wrong_secret_or_for_what_the_project_stores(served, get):
    link = served.project.invite("ben")
    name = (await cookie_for(get, link))["Cookie"].partition("=")[0]
    stored = served.project.context.db.value("SELECT token_hash FROM invitations WHERE name='ben'")

    assert await statuses(get, {"Cookie": f"{name}={'0' * 64}"}) == dict.fromkeys(ROUTES, 401)
    assert (await get("", {"Cookie": f"{name}={stored}"})).status == 401
    for route in (route_of(link)[:-1], f"join?key={stored}", "join?key=%00%ff%ed%a0%80"):
        response = await get(route)
        assert (response.status, "Set-Cookie" in response.headers) == (401, False)


@pytest.mark.parametrize("how", ["revoked", "replaced", "expired"])
async def test_nothing_is_served_once_an_invitation_has_ended(served, get, how):
    link = served.project.invite("ben", expires="1h")
    cookie = await cookie_for(get, link)
    assert (await get("", cookie)).status == 200

    if how == "revoked":
        served.project.revoke_invitation("ben")
    elif how == "replaced":
        served.project.invite("ben")
    else:
        served.project.context.db.execute("UPDATE invitations SET expires_at = created_at")

    assert await statuses(get, cookie) == dict.fromkeys(ROUTES, 401)
    assert (await get(route_of(link))).status == 401


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "https://audit.example.org.elsewhere.example"},
        {"Origin": "https://audit.example.org:8443"},
        {"Origin": "http://audit.example.org", "Host": "audit.example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Origin": "http://[bad"},
        {"Host": "elsewhere.example"},
        {"Host": "elsewhere.example", "Origin": "http://elsewhere.example"},
        {"Host": "elsewhere.example", "X-Forwarded-Host": "localhost"},
        {"X-Forwarded-Host": "elsewhere.example", "Origin": "http://elsewhere.example"},
    ],
    ids=str,
)
async def test_another_origin_or_host_is_refused_even_with_an_invitation(served, get, headers):
    link = served.project.invite("ben")
    cookie = await cookie_for(get, link)

    assert await statuses(get, cookie | headers) == dict.fromkeys(ROUTES, 403)
    assert (await get(route_of(link), headers)).status == 403


async def test_the_servers_own_origins_are_accepted(served, get):
    cookie = await cookie_for(get, served.project.invite("ben"))

    for headers in (
        {"Origin": "https://audit.example.org"},
        {"Origin": "https://audit.example.org", "Host": "audit.example.org"},
        {"Origin": served.direct_url.rstrip("/")},
        {"Origin": "http://localhost:9000", "Host": "localhost:9000"},
    ):
        assert (await get("", cookie | headers)).status == 200


async def test_only_the_listed_files_are_served(served, get):
    cookie = await cookie_for(get, served.project.invite("ben"))

    for route in ("static/", "static/..%2fserver.py", "download/..%2fatlabel.db", "atlabel.db"):
        assert (await get(route, cookie)).status == 404


async def test_a_size_that_is_no_number_is_refused(served, get):
    cookie = await cookie_for(get, served.project.invite("ben"))

    assert (await get("ws?width=80;true&height=24", cookie | UPGRADE)).status == 400


async def test_pages_and_refusals_forbid_framing_outside_assets_and_referrers(served, get):
    link = served.project.invite("ben")

    for response in (
        await get(""),
        await get(route_of(link)),
        await get("", await cookie_for(get, link)),
    ):
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        assert "script-src 'self';" in policy
        assert response.headers["Referrer-Policy"] == "no-referrer"
        assert response.headers["Cache-Control"] == "no-store"


async def test_failed_attempts_are_limited_without_locking_out_good_cookies(served, get):
    link = served.project.invite("ben")
    cookie = await cookie_for(get, link)

    attempts = [(await get(f"join?key={n}")).status for n in range(limits.FAILED_ATTEMPTS + 2)]

    assert attempts == [401] * limits.FAILED_ATTEMPTS + [429, 429]
    assert (await get(route_of(link))).status == 429
    assert (await get("", {"Cookie": cookie["Cookie"] + "0"})).status == 429
    assert (await get("", cookie)).status == 200
    assert (await get(route_of(link), {"X-Forwarded-For": "198.51.100.1"})).status == 303


def test_failed_attempts_are_forgotten_after_a_minute(monkeypatch):
    failures = limits.FailedAttempts()
    for _ in range(limits.FAILED_ATTEMPTS):
        failures.add("192.0.2.1")
    assert failures.is_over_limit("192.0.2.1")

    later = time.monotonic() + limits.FAILED_ATTEMPTS_SECONDS
    monkeypatch.setattr(time, "monotonic", lambda: later)

    assert not failures.is_over_limit("192.0.2.1")


async def test_silent_connections_make_room_for_invited_people(served, get):
    link = served.project.invite("ben")
    silent = [
        await asyncio.open_connection("127.0.0.1", served.port)
        for _ in range(limits.ANONYMOUS_CONNECTIONS + 20)
    ]

    await eventually(lambda: sum(reader.at_eof() for reader, _ in silent) >= 20)

    assert not silent[-1][0].at_eof()
    assert (await get(route_of(link))).status == 303
    for _, writer in silent:
        writer.close()


async def test_the_log_has_no_secret_even_after_a_malformed_request(served, get):
    link = served.project.invite("ben")
    secret = link.partition("key=")[2]
    cookie = await cookie_for(get, link)
    for request in (
        f"GET /{route_of(link)} HTTP/9\r\n\r\n",
        f"GET / HTTP/1.1\r\nCookie: {cookie['Cookie']}\0\r\n\r\n",
    ):
        reader, writer = await asyncio.open_connection("127.0.0.1", served.port)
        writer.write(request.encode())
        assert b" 400 " in await reader.readline()
        writer.close()
    await get(route_of(link) + "x")

    log = served.log.read_text()
    assert "Refused an invitation" in log
    assert secret not in log
    assert token_for(secret)[:20] not in log


def test_the_server_listens_on_loopback_alone(served):
    listening = [each for each in served.process.net_connections() if each.status == "LISTEN"]

    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]
    assert "Warning" not in served.log.read_text()


@pytest.mark.parametrize(
    ("options", "is_warned"),
    [
        ({"host": "0.0.0.0"}, True),
        ({"host": "192.0.2.1", "public_url": PUBLIC}, True),
        ({"public_url": "http://audit.example.org"}, True),
        ({"public_url": "http://localhost:9000"}, False),
        ({"host": "::1"}, False),
    ],
)
def test_serving_beyond_loopback_without_tls_is_warned_of(options, is_warned):
    warnings = OwnAddresses(ServeRequest(**options)).warnings()

    assert any("no TLS" in warning for warning in warnings) == is_warned


def test_a_port_that_is_taken_is_named(served, atlabel):
    words = ["serve", "--project", served.project.path, "--port", served.port]

    assert "already in use. Choose another --host or --port" in atlabel(*words, status=2).stderr
    assert served.project.invite("ben").startswith(PUBLIC)


def test_a_missing_extra_gives_the_install_command(served, atlabel, monkeypatch):
    monkeypatch.setitem(sys.modules, "textual_serve", None)

    assert "atlabel[web]" in atlabel("serve", "--project", served.project.path, status=2).stderr
