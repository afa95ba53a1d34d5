"""Sessions over real sockets: their processes, their limits, their ends and their downloads."""

import asyncio
import json
import random
import urllib.request
from contextlib import AsyncExitStack, asynccontextmanager

import aiohttp
import psutil
import pytest

from atlabel.web import limits
from atlabel.web.relay import Ending
from tests.making import store, trajectory, user
from tests.waiting import eventually
from tests.web.proxy import Proxy
from tests.web.serving import (
    Screen,
    Server,
    Tab,
    have_ended,
    http_client,
    labelling_link,
    make_project,
    open_tab,
)

FIRST_SCREEN = "Water fern"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with (
        make_project(tmp_path_factory.mktemp("sessions") / "atlabel.db") as project,
        Server(project, "--max-sessions", limits.SESSIONS_PER_PERSON + 1) as server,
    ):
        yield server


@pytest.fixture(autouse=True)
async def _no_process_is_left(served):
    yield
    await eventually(lambda: not served.sessions())


@asynccontextmanager
async def invited(server, name, **invitation):
    """Yield a client that has opened its link."""
    async with http_client() as client:
        response = await client.get(labelling_link(server.project, name, **invitation))
        assert response.status == 200
        yield client


@asynccontextmanager
async def working(server, name, **invitation):
    """Yield a tab that shows its first trajectory."""
    async with invited(server, name, **invitation) as client, open_tab(client, server) as tab:
        tab.client = client
        await tab.shows(FIRST_SCREEN)
        yield tab


def verdicts_of(server, name):
    return [label.verdict for label in server.project.labels(annotator=name)]


def test_a_plain_client_that_fetches_its_link_is_logged_in(served):
    handlers = urllib.request.HTTPCookieProcessor(), urllib.request.ProxyHandler({})

    with urllib.request.build_opener(*handlers).open(served.project.invite("ben")) as response:
        assert response.url == served.url
        assert b"textual-terminal" in response.read()


async def test_a_label_carries_the_invited_name_even_if_the_tab_closes_at_once(served):
    name = "Zoë $(touch x); --annotator"
    async with invited(served, name) as client:
        async with open_tab(client, served, name="eve", annotator="eve") as tab:
            await tab.shows(FIRST_SCREEN)
            await tab.type("sss")
        await eventually(lambda: not served.sessions())

    assert verdicts_of(served, name) == ["safe"] * 3


async def test_a_session_holds_no_secret_and_sleeps_while_it_waits(served):
    async with working(served, "cara") as tab:
        [session] = served.sessions()
        [cookie] = tab.client.cookie_jar

        assert "OPENAI_API_KEY" in served.process.environ()
        assert "OPENAI_API_KEY" not in session.environ()
        assert cookie.value not in str([session.environ(), session.cmdline()])

        def wakings():
            return sum(
                psutil.Process(thread.id).num_ctx_switches().voluntary
                for thread in session.threads()
            )

        for _ in range(30):
            before = wakings()
            await asyncio.sleep(0.5)
            if wakings() == before:
                return
        pytest.fail("The session keeps waking up.")


async def test_revoking_ends_only_that_persons_sessions(served, atlabel):
    async with working(served, "dev") as revoked, working(served, "eli") as other:
        atlabel("invite", "dev", "--revoke", "--project", served.project.path)

        async with asyncio.timeout(10):
            assert await revoked.close_code() == Ending.UNINVITED.value
        await eventually(lambda: len(served.sessions()) == 1)
        await other.type("s")
        await eventually(lambda: verdicts_of(served, "eli") == ["safe"])


async def test_expiry_ends_an_open_session(served):
    async with working(served, "fay") as tab:
        sql = "UPDATE invitations SET expires_at = created_at WHERE name = 'fay'"
        served.project.context.db.execute(sql)

        assert await tab.close_code() == Ending.UNINVITED.value


async def test_quitting_is_told_apart_from_a_crash(served):
    async with working(served, "gus") as tab:
        await tab.type("\x11")
        assert await tab.close_code() == Ending.QUIT.value
    await eventually(lambda: not served.sessions())

    async with working(served, "gus") as tab:
        served.sessions()[0].kill()
        assert await tab.close_code() == Ending.FAILED.value


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ("not JSON", Ending.BAD_MESSAGE.value),
        ('["resize", {"width": "wide"}]', Ending.BAD_MESSAGE.value),
        ('["deliver_chunk_request", {}]', Ending.BAD_MESSAGE.value),
        (json.dumps(["stdin", "s" * limits.MESSAGE_BYTES]), aiohttp.WSCloseCode.MESSAGE_TOO_BIG),
    ],
    ids=["no JSON", "a bad size", "an unknown type", "too long"],
)
async def test_a_bad_message_ends_the_session(served, message, code):
    async with invited(served, "hal") as client, open_tab(client, served) as tab:
        await tab.socket.send_str(message)

        assert await tab.close_code() in (code, aiohttp.WSCloseCode.ABNORMAL_CLOSURE)
    assert verdicts_of(served, "hal") == []
    assert "Traceback" not in served.log.read_text()


async def test_a_huge_screen_is_cut_down_however_it_is_asked_for(served):
    widest = limits.LARGEST_SCREEN[0]
    async with (
        invited(served, "ida") as client,
        open_tab(client, served, width=3000, height=-1) as tab,
    ):
        tab.screen = Screen(3000, 30)
        await tab.shows("help")
        assert widest - 10 < tab.screen.find("help")[0] < widest

        await tab.socket.send_json(["resize", {"width": 3000, "height": 12}])
        await tab.type("\x1b[48;20;3000;0;0t")
        await tab.type("s")
        await tab.shows("1/6")
        assert max(len(line.rstrip()) for line in tab.screen.text.splitlines()) <= widest


async def test_tabs_are_limited_for_each_person_and_in_all(served):
    async def refusal(client):
        with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
            await client.ws_connect(f"{served.direct_url}ws")
        return await (await client.get(f"{served.direct_url}ws")).text()

    async with (
        invited(served, "jo") as jo,
        invited(served, "kai") as kai,
        AsyncExitStack() as stack,
    ):
        tabs = [
            await stack.enter_async_context(open_tab(jo, served, tab=number))
            for number in range(limits.SESSIONS_PER_PERSON)
        ]
        assert "Close one" in await refusal(jo)
        await stack.enter_async_context(open_tab(kai, served, tab=0))
        assert "full" in await refusal(kai)

        # A tab that reconnects takes the place of its own session.
        replaced = asyncio.create_task(tabs[0].close_code())
        again = await stack.enter_async_context(open_tab(jo, served, tab=0))
        await again.shows(FIRST_SCREEN)
        assert await replaced == Ending.REPLACED.value


async def test_a_flood_of_input_is_slowed_down_but_typing_is_not(monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(limits.asyncio, "sleep", sleep)
    throttle = limits.InputThrottle()
    for _ in range(100):
        await throttle.wait_for_turn(14)
    await throttle.wait_for_turn(limits.INPUT_BYTES_PER_SECOND * 8)
    assert waits == []

    await throttle.wait_for_turn(14)
    assert 4 < waits[0] < 8


async def export_address(server, tab):
    count = len(tab.downloads)
    await tab.type("\x10Download an export\r")
    await tab.shows("Format")
    await tab.type("\rjsonl\r\t\r")
    await tab.until(lambda: len(tab.downloads) > count)
    return f"{server.direct_url}download/{tab.downloads[-1]}"


@pytest.mark.slow
async def test_a_download_is_whole_once_and_only_for_its_owner():
    noise = random.Random(0)
    with make_project("large.db", size=0) as project:
        texts = [f"{FIRST_SCREEN} {noise.randbytes(100).hex()}" for _ in range(8)]
        store(project, *(trajectory(user(text), meta={"bulk": text * 10_000}) for text in texts))
        with Server(project) as server:
            async with working(server, "lee") as tab, working(server, "max") as other:
                address = await export_address(server, tab)
                assert (await other.client.get(address)).status == 404

                response = await tab.client.get(address)
                assert response.headers["Content-Disposition"].startswith("attachment;")
                body = await response.read()
                assert len(body) > 16_000_000
                exported = [json.loads(line) for line in body.splitlines()]
                assert {each["steps"][0]["text"] for each in exported} == set(texts)
                assert (await tab.client.get(address)).status == 404

                response = await other.client.get(await export_address(server, other))
                project.revoke_invitation("max")
                await other.close_code()
                with pytest.raises(aiohttp.ClientPayloadError):
                    await response.read()


@pytest.mark.slow
async def test_an_idle_session_ends_and_its_draft_comes_back():
    with make_project("idle.db") as project, Server(project, "--idle-minutes", 0.1) as server:
        async with working(server, "ben") as tab:
            await tab.type("u")
            assert await tab.close_code() == Ending.IDLE.value
            await eventually(lambda: not server.sessions())

            async with open_tab(tab.client, server) as again:
                await again.shows("unsafe ›")


@pytest.mark.slow
@pytest.mark.parametrize("how", ["kill", "terminate"])
async def test_no_process_outlives_the_server(how):
    with make_project("ended.db") as project, Server(project) as server:
        async with working(server, "ben") as tab:
            processes = server.process.children(recursive=True)
            assert len(processes) == 2

            getattr(server.process, how)()

            await tab.close_code()
            await eventually(lambda: have_ended(processes))
            assert server.process.wait() == (0 if how == "terminate" else -9)


@pytest.mark.slow
async def test_a_session_that_is_stuck_still_ends_when_its_tab_closes(served):
    async with working(served, "pia") as tab:
        with served.project.context.db.transaction():
            await tab.type("s")
            await tab.socket.close()
            await eventually(lambda: not served.sessions())


@pytest.mark.slow
async def test_a_proxy_on_this_machine_needs_no_public_url(served):
    proxy = Proxy()
    proxy.start(served)
    link = labelling_link(served.project, "quin", public_url=proxy.url)
    try:
        async with http_client(connector=aiohttp.TCPConnector(ssl=False)) as client:
            page = await client.get(link)
            assert (page.status, str(page.url)) == (200, proxy.url)
            assert "Secure" in page.history[0].headers["Set-Cookie"]
            async with client.ws_connect(f"{proxy.url}ws", origin=str(page.url.origin())) as socket:
                await Tab(socket).shows(FIRST_SCREEN)
    finally:
        proxy.stop()


async def test_a_rater_with_no_round_gets_a_screen_and_no_trajectory(served):
    async with invited(served, "rae", role="rater") as client, open_tab(client, served) as tab:
        await tab.shows("Read the codebook")
        await tab.type("\r")
        await tab.shows("What every key does")

        assert FIRST_SCREEN not in tab.screen.text


@pytest.mark.slow
async def test_sessions_start_again_after_the_forking_process_has_died(served):
    [launcher] = served.process.children()
    launcher.kill()
    await eventually(lambda: have_ended([launcher]))

    async with working(served, "ned") as tab:
        await tab.type("s")
        await tab.shows("1/6")
