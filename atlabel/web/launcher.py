"""Starts the processes in which sessions run."""

import asyncio
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

from atlabel.model.invitation import Invitation
from atlabel.web.browser_messages import TerminalSize

# Nothing else is passed on, so that no session holds the host's API keys.
_INHERITED = (
    *("HOME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONHOME"),
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "KF_RULE_CACHE_DIR"),
)
_SETTINGS = {
    "TEXTUAL_COLOR_SYSTEM": "truecolor",
    "TERM_PROGRAM": "textual",
    # A browser sends each escape sequence whole, so Escape need not wait for more.
    "ESCDELAY": "10",
    # One person's report should not take every core, and threads do not survive a fork.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


class SessionLauncher:
    """The server's handle on the process that forks sessions (`atlabel.web.session.process`)."""

    def __init__(self, project: Path) -> None:
        self._project = str(project.resolve())
        self._start()

    async def launch(
        self, invitation: Invitation, size: TerminalSize
    ) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        """Start the app for an invited person, and return the streams from it and to it."""
        if self._process.poll() is not None:
            self.close()
            self._start()
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._control, [b"."], [theirs.fileno()])
        reader, writer = await asyncio.open_unix_connection(sock=ours)
        opening = {"name": invitation.name, "role": invitation.role} | size.model_dump()
        writer.write(f"{json.dumps(opening)}\n".encode())
        return reader, writer

    def close(self) -> None:
        """Stop the forking process. Each session ends by itself when its own socket closes."""
        self._control.close()
        self._process.kill()
        self._process.wait()

    def _start(self) -> None:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= _SETTINGS | {"PYTHONPATH": os.pathsep.join(sys.path)}
        self._control, theirs = socket.socketpair()
        self._control.setblocking(False)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "atlabel.web.session.process", self._project],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env=environment,
                # Ctrl+C then reaches only the server, which ends the sessions in good order.
                start_new_session=True,
            )
