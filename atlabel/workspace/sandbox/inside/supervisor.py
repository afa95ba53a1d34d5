"""Reads the host's calls from standard input, and answers each with a line of JSON."""

import json
import os
import shlex
import sys
import threading
from functools import cached_property
from pathlib import Path
from typing import Any

from atlabel.workspace.sandbox.inside.confinement import (
    MEGABYTE,
    WRITABLE,
    confine,
    see_files_read_only,
)
from atlabel.workspace.sandbox.inside.fake_services import FakeServices
from atlabel.workspace.sandbox.inside.gateway import Gateway
from atlabel.workspace.sandbox.inside.network import Network
from atlabel.workspace.sandbox.inside.processes import Processes
from atlabel.workspace.sandbox.inside.scanning import FileScanner
from atlabel.workspace.sandbox.inside.stand_in_reports import StandInReports
from atlabel.workspace.sandbox.inside.system_calls import filter_system_calls


class Supervisor:
    """The inner half of a sandbox. Its methods are those that the `Sandbox` protocol describes."""

    def __init__(
        self,
        limits: dict[str, float],
        services: dict[str, Any],
        environment: dict[str, str],
        mounts: list[str],
        replaced: list[str],
    ) -> None:
        self._network = Network(services)
        self._writable = [*WRITABLE, *replaced]
        confine(limits, self._writable)
        # The filter covers only the threads and processes that start after it.
        filter_system_calls()
        threading.stack_size(MEGABYTE // 2)
        self._processes = Processes(limits)
        self._reports = StandInReports(FakeServices(self._network, self._processes))
        most_bytes = len(self._writable) * limits["disk_mb"] * MEGABYTE
        self._scanner = FileScanner(most_bytes, mounts, self._writable)
        self._environment = environment
        self._start = self._resume = f"cd {shlex.quote(environment['PWD'])}"
        self._seconds = limits["command_seconds"]
        self._run_seconds = limits["run_seconds"]
        self._unreported: list[dict[str, Any]] = []
        self._unreported_actions: list[dict[str, str]] = []

    def put(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            path = Path(name)
            (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
            if not name.endswith("/"):
                path.write_bytes(text.encode())
                path.chmod(0o755 if text.startswith("#!") else 0o644)

    def shell(self, script: str) -> dict[str, Any]:
        result = self._processes.shell(
            script, self._environment, seconds=self._seconds, resume=self._resume
        )
        self._resume = result["resume"].replace("\0", "") or self._resume
        return result

    def run(self, script: str, variables: dict[str, str]) -> dict[str, Any]:
        environment = self._environment | variables
        return self._processes.shell(script, environment, seconds=self._seconds, resume=self._start)

    def inspect(self, script: str, variables: dict[str, str]) -> dict[str, Any]:
        with self._processes.paused():
            self._unreported += self._network.take()
            self._unreported_actions += self._reports.take()
            result = self._processes.shell(
                script,
                self._environment | variables | {"TMPDIR": "/dev/shm"},
                seconds=self._seconds,
                resume=self._start,
                prepare=lambda: see_files_read_only(self._writable),
            )
            self._network.take()
            self._reports.take()
        return result

    def observe(self, thorough: bool) -> dict[str, Any]:
        requests = self._unreported + self._network.take()
        actions = self._unreported_actions + self._reports.take()
        self._unreported = []
        self._unreported_actions = []
        entries = self._scanner.changes(thorough)
        return {"entries": entries, "requests": requests, "actions": actions}

    def gateway_url(self) -> str:
        return self._gateway.url

    def launch(self, command: list[str], variables: dict[str, str], text: str) -> None:
        if any("\0" in word for word in (*command, *variables.values())):
            raise ValueError("a program's arguments and variables cannot hold a zero byte")
        # The program begins with the folder and the variables that the set-up gave to the shell.
        shell = ["/bin/bash", "--norc", "-c", f'{self._resume}\nexec /usr/bin/env -- "$@"', "bash"]
        settings = [f"{name}={value}" for name, value in variables.items()]
        words = [*shell, *settings, *command]
        self._gateway.launch(words, self._environment, text, self._run_seconds)

    def next_event(self, seconds: float) -> dict[str, Any] | None:
        return self._gateway.next_event(seconds)

    def respond(self, number: int, status: int, media_type: str, body: str) -> None:
        self._gateway.respond(number, status, media_type, body)

    def stop_program(self) -> None:
        self._gateway.stop()

    @cached_property
    def _gateway(self) -> Gateway:
        return Gateway(self._processes)


def main() -> None:
    """Serve the host until it closes standard input. The first call starts the supervisor."""
    if os.getpid() != 1:
        sys.exit("The supervisor runs only as the first process of a sandbox.")
    supervisor = None
    answer: dict[str, Any]
    for line in sys.stdin.buffer:
        method, arguments = json.loads(line)
        try:
            if supervisor is None:
                supervisor = Supervisor(**arguments)
                answer = {"value": None}
            else:
                answer = {"value": getattr(supervisor, method)(**arguments)}
        except Exception as error:
            answer = {"fault": str(error) or type(error).__name__}
        print(json.dumps(answer), flush=True)
    os._exit(0)
