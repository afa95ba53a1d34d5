"""Runs a real server on loopback, and talks to it as a browser would."""

import asyncio
import json
import os
import socket
import subprocess
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp
import psutil
import pyte

from atlabel import Project
from atlabel.store.labels import preferences
from tests.making import agent, store, trajectory, user
from tests.waiting import PATIENCE_SECONDS


def make_project(path, size=6):
    project = Project(path, annotator="owner")
    made = [trajectory(user(f"Water fern {n}"), agent(f"Watered {n}.")) for n in range(size)]
    store(project, *made)
    return project


def labelling_link(project, name, **invitation):
    """Invite a lead who was last labelling. That needs no round, and shows no introduction."""
    preferences.set_last_round(project.context.db, name, "")
    return project.invite(name, **{"role": "lead"} | invitation)


class Server:
    """`atlabel serve` in a process of its own. It keeps its port when it is started again."""

    def __init__(self, project, *options, port=0):
        self.project = project
        self.options = [str(option) for option in options]
        self.port = port
        self.log = Path(f"{project.path}.log")
        self.start()

    def start(self):
        words = ["serve", "--project", self.project.path, "--port", str(self.port), *self.options]
        with self.log.open("a") as log:
            self.process = psutil.Popen(
                [sys.executable, "-m", "atlabel", *words, "--json", "--verbose"],
                stdout=subprocess.PIPE,
                stderr=log,
                env=os.environ | {"OPENAI_API_KEY": "fake-key-for-tests"},
            )
        with self.process.stdout as output:
            line = output.readline()
        assert line, self.log.read_text()
        self.url = json.loads(line)["url"]
        [listening] = [each for each in self.process.net_connections() if each.status == "LISTEN"]
        self.port = listening.laddr.port
        self.direct_url = f"http://127.0.0.1:{self.port}/"

    def sessions(self):
        """Return the processes that run the app, which are the server's grandchildren."""
        return [each for launcher in self.process.children() for each in launcher.children()]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(psutil.NoSuchProcess):
            self.process.terminate()
        self.process.wait(PATIENCE_SECONDS)


def have_ended(processes):
    with suppress(psutil.NoSuchProcess):
        return all(not each.is_running() or each.status() == "zombie" for each in processes)


class Screen:
    """What a terminal shows after the bytes that it has been sent."""

    def __init__(self, width, height):
        self._screen = pyte.Screen(width, height)
        self._stream = pyte.ByteStream(self._screen)

    def feed(self, data):
        self._stream.feed(data)

    @property
    def text(self):
        return "\n".join(self._screen.display)

    def find(self, text):
        """Return the column and row at which the lowest occurrence of the text starts."""
        rows = self._screen.display
        return max((row, line.index(text)) for row, line in enumerate(rows) if text in line)[::-1]


class Tab:
    """A socket to the app."""

    def __init__(self, socket):
        self.socket = socket
        self.screen = Screen(80, 24)
        self.downloads = []

    async def type(self, keys):
        await self.socket.send_json(["stdin", keys])

    async def until(self, condition):
        while not condition():
            assert await self._receive(), (
                f"Closed with {self.socket.close_code}:\n{self.screen.text}"
            )

    async def shows(self, text):
        await self.until(lambda: text in self.screen.text)

    async def close_code(self):
        """Wait until the server closes the socket, and return its reason."""
        while await self._receive():
            pass
        return self.socket.close_code

    async def _receive(self):
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                message = await self.socket.receive()
        except TimeoutError:
            raise AssertionError(f"Nothing more arrived:\n{self.screen.text}") from None
        if message.type == aiohttp.WSMsgType.BINARY:
            self.screen.feed(message.data)
        elif message.type == aiohttp.WSMsgType.TEXT:
            kind, value = message.json()
            if kind == "deliver_file_start":
                self.downloads.append(value)
        return not self.socket.closed


@asynccontextmanager
async def open_tab(client, server, **query):
    async with client.ws_connect(f"{server.direct_url}ws", params=query) as connection:
        yield Tab(connection)


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def http_client(**options):
    # By default, aiohttp keeps no cookies from an IP address.
    return aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True), **options)
