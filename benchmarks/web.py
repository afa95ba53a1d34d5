"""Measure 25 raters who label at once through `atlabel serve`.

The floor is a bare Textual list, served by textual-serve as it comes, to as many clients at the same
pace. A key's latency ends when the last byte of the paint that follows it reaches the client, so the
browser's own drawing is left out. The clients share the machine with the server.
"""

import asyncio
import json
import random
import shlex
import socket
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from statistics import mean, median, quantiles

import aiohttp
import psutil

from atlabel import Project
from benchmarks.app import BARE
from benchmarks.measuring import ATLABEL, report

SCREEN = {"width": 160, "height": 48}
SECONDS_BETWEEN_KEYS = (0.5, 1.5)
IDLE_SECONDS = 5
DOWN = "\x1b[B"
# A paint is longer than this, and the terminal's set-up codes are shorter.
PAINT_BYTES = 100


class Client:
    """One browser's socket, which notes when the screen last changed."""

    def __init__(self, connection):
        self.connection = connection
        self.last_paint = 0.0
        self.painted = asyncio.Event()
        self.reading = asyncio.create_task(self._read())

    async def _read(self):
        async for message in self.connection:
            if message.type == aiohttp.WSMsgType.BINARY and len(message.data) > PAINT_BYTES:
                self.last_paint = time.perf_counter()
                self.painted.set()

    async def press(self, key, pause):
        """Press a key, and return its latency, or None if it changed nothing on the screen."""
        self.painted.clear()
        pressed = time.perf_counter()
        await self.connection.send_json(["stdin", key])
        await asyncio.sleep(pause)
        if not self.painted.is_set():
            # A slow paint must be counted, so it gets much longer before it is given up on.
            try:
                await asyncio.wait_for(self.painted.wait(), 5)
            except TimeoutError:
                return None
            await asyncio.sleep(pause)
        return self.last_paint - pressed


def rater_keys(choices):
    """Yield what a rater does and the key for it: read a few steps, and then label."""
    while True:
        for key in choices.choice(["jk", "jkjk", "jkjkjk"]):
            yield "move a step", key
        if choices.random() < 0.5:
            yield "save and next", "s"
        else:
            yield from [("choose", "u"), ("choose", "1"), ("choose", "1"), ("save and next", "1")]


def list_keys(choices):
    while True:
        yield "move", DOWN


async def work(client, keys, choices, seconds, latencies):
    await asyncio.sleep(choices.random())
    deadline = time.perf_counter() + seconds
    for what, key in keys(choices):
        if time.perf_counter() > deadline:
            return
        latency = await client.press(key, choices.uniform(*SECONDS_BETWEEN_KEYS))
        latencies[what if latency is not None else None].append(latency)


async def connect(http, address, link):
    """Open the app, and return the client and the seconds until its first screen."""
    (await http.get(link)).raise_for_status()
    start = time.perf_counter()
    client = Client(await http.ws_connect(f"{address}ws", params=SCREEN, compress=15))
    await asyncio.wait_for(client.painted.wait(), 120)
    return client, time.perf_counter() - start


def processor_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


async def measure(server, address, links, keys, seconds, first_key=None):
    """Run one client for each link, print what they cost, and return the latencies by kind."""
    browsers = [aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) for _ in links]
    opened = [
        await connect(http, address, link) for http, link in zip(browsers, links, strict=True)
    ]
    clients = [client for client, _ in opened]
    if first_key:
        await asyncio.gather(*(client.press(first_key, 2) for client in clients))
    processes = [server, *server.children(recursive=True)]
    latencies = defaultdict(list)
    before = processor_seconds(processes)
    await asyncio.gather(
        *(work(each, keys, random.Random(n), seconds, latencies) for n, each in enumerate(clients))
    )
    busy = processor_seconds(processes)
    await asyncio.sleep(IDLE_SECONDS)
    idle = processor_seconds(processes) - busy
    assert not any(client.connection.closed for client in clients), "A session ended early."

    sessions = [each.memory_full_info() for each in processes if not each.children()]
    assert len(sessions) == len(links)
    everything = sum(each.memory_full_info().pss for each in processes)
    count = sum(map(len, latencies.values()))
    print(f"  first screen in {median(ready for _, ready in opened):.2f} s")
    print(
        f"  each session: PSS {mean(each.pss for each in sessions) / 2**20:.0f} MB, "
        f"RSS {mean(each.rss for each in sessions) / 2**20:.0f} MB; "
        f"all processes: PSS {everything / 2**20:,.0f} MB"
    )
    print(
        f"  {count:,} keys, {len(latencies.pop(None, []))} with no paint, "
        f"{(busy - before) / count * 1000:.1f} ms of processor time for each; "
        f"idle: {idle / IDLE_SECONDS:.1%} of a core"
    )
    for http in browsers:
        await http.close()
    return latencies


@contextmanager
def running(words):
    process = psutil.Popen(words, stdout=subprocess.PIPE)
    try:
        yield process
    finally:
        process.terminate()
        process.communicate()


def floor(raters, seconds):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    program = (
        "from textual_serve.server import Server\n"
        f"Server({'exec ' + shlex.join(BARE)!r}, '127.0.0.1', {port}).serve()"
    )
    quiet = "import logging; logging.disable()\n"
    address = f"http://127.0.0.1:{port}/"
    with running([sys.executable, "-c", quiet + program]) as server:
        while not any(each.status == "LISTEN" for each in server.net_connections()):
            time.sleep(0.1)
        return asyncio.run(measure(server, address, [address] * raters, list_keys, seconds))["move"]


def percentile_95(times):
    return quantiles(times, n=20, method="inclusive")[-1]


def raters(options):
    """Report the memory for each rater, and the 95th percentile from key to screen."""
    names = [f"rater{number}" for number in range(options.raters)]
    print(f"a bare list under textual-serve, {len(names)} clients:")
    bare = percentile_95(floor(len(names), options.seconds))

    print(f"atlabel on R-Judge, {len(names)} raters, {psutil.cpu_count()} cores:")
    with Project() as project:
        project.import_paths(options.data / "rjudge")
        project.assign("benchmark", names, per_item=min(3, len(names)))
        with running([*ATLABEL, "serve", "--port", "0", "--json"]) as server:
            address = json.loads(server.stdout.readline())["url"]
            links = [project.invite(name) for name in names]
            # Enter closes the introduction.
            measuring = measure(server, address, links, rater_keys, options.seconds, "\r")
            latencies = asyncio.run(measuring)
        labels = sum(1 for _ in project.labels(kind="human"))
    print(f"  {labels} labels saved, for {len(latencies['save and next'])} keys that save")
    every_key = [latency for times in latencies.values() for latency in times]
    for what, times in {"any key": every_key, **latencies}.items():
        report(f"95th percentile, {what}", percentile_95(times), bare, "a cursor move")
