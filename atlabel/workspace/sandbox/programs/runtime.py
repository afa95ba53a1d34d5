"""Runs a stand-in, and reads and writes the files in which it keeps its state."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

STATE = Path("/run/system")
"""Where the stand-ins keep state that is no ordinary file on a real machine. It is not observed."""


class ProgramError(Exception):
    """The program cannot do what was asked. It prints the message and exits with status 1."""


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
