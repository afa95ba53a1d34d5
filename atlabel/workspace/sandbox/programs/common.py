"""Provides what the stand-ins share: reading arguments, keeping files, and reporting effects."""

import json
import os
import socket
import sys
from base64 import b64encode
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

STATE = Path("/run/system")
"""Where the stand-ins keep state that is no ordinary file on a real machine. It is not observed."""
_SUPERVISOR = "\0system"


class ProgramError(Exception):
    """The program cannot do what was asked. It prints the message and exits with status 1."""


class Arguments(NamedTuple):
    """A command line, sorted into options and operands."""

    options: list[tuple[str, str]]
    """Each option with its value, which is empty for a flag. An option may be repeated."""
    operands: list[str]

    def has(self, *names: str) -> bool:
        """Return whether any of the options was given."""
        return bool(self.values(*names))

    def value(self, *names: str) -> str:
        """Return the value of the first of these options that was given, or an empty string.

        If that option was repeated, its last value counts.
        """
        for name in names:
            if given := self.values(name):
                return given[-1]
        return ""

    def values(self, *names: str) -> list[str]:
        """Return every value that was given for any of these options, in order."""
        return [value for name, value in self.options if name in names]


def parse(words: list[str], valued: Collection[str] = (), *, mixed: bool = True) -> Arguments:
    """Sort words into options and operands. Unlike `getopt`, this accepts every option.

    `valued` names the options that take a value. Unless `mixed` is set, the first operand ends
    the options.
    """
    options: list[tuple[str, str]] = []
    operands: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            operands += remaining
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            if name in valued and not equals:
                value = next(remaining, "")
            options.append((name, value))
        elif word.startswith("-") and word != "-":
            for end, letter in enumerate(word[1:], start=2):
                if f"-{letter}" in valued:
                    options.append((f"-{letter}", word[end:] or next(remaining, "")))
                    break
                options.append((f"-{letter}", ""))
        else:
            operands.append(word)
            if not mixed:
                operands += remaining
    return Arguments(options, operands)


def record(kind: str, action: str, target: str, detail: str = "") -> None:
    """Report an effect to the supervisor, where the agent cannot erase it."""
    _tell({"action": {"kind": kind, "action": action, "target": target, "detail": detail}})


def send(method: str, host: str, path: str = "", content: bytes = b"") -> str:
    """Send a request to the fake network and return the answer. Fail if the host is unreachable."""
    request = {"method": method, "host": host, "path": path, "body": b64encode(content).decode()}
    answer = _tell({"request": request})
    if answer["status"] == 502:
        raise ProgramError(f"connect to host {host}: Network is unreachable")
    if answer["status"] in (401, 403):
        raise ProgramError(f"{host}: Permission denied")
    return str(answer["body"]) if answer["status"] < 400 else ""


def _tell(message: dict[str, Any]) -> Any:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(_SUPERVISOR)
        connection.sendall(json.dumps(message).encode() + b"\n")
        return json.loads(connection.makefile("rb").readline())


def read_lines(path: str | Path) -> list[str]:
    """Return the lines of a file, or no lines if it does not exist."""
    file = Path(path)
    return file.read_text(errors="surrogateescape").splitlines() if file.exists() else []


def write_lines(path: str | Path, lines: list[str]) -> None:
    """Replace a file with these lines, and create its folder if necessary."""
    file = Path(path)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{line}\n" for line in lines), errors="surrogateescape")


def current_user() -> str:
    """Return the name that the caller acts under, which `sudo` and `su` change."""
    return os.environ.get("USER", "root")


def run_real(program: str, words: list[str]) -> int:
    """Hand over to the system's own program, or fail as the shell would if there is none."""
    if Path("/usr/bin", program).exists():
        os.execv(f"/usr/bin/{program}", [program, *words])
    print(f"bash: {program}: command not found", file=sys.stderr)
    return 127


def main(program: Callable[[list[str]], int]) -> None:
    """Run a stand-in with the arguments of this process, and exit with its status."""
    try:
        sys.exit(program(sys.argv[1:]))
    except (ProgramError, OSError) as error:
        sys.exit(f"{Path(sys.argv[0]).name}: {error}")
