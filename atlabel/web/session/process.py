"""Forks one process for each browser tab, from a process that has already loaded the app.

The server runs this module once, with a socket as its standard input. For each session it sends a
new socket over that one. Forking makes a session start quickly, and lets all sessions share the
memory of the code. This process never opens the project, and ends when the server does.
"""

import gc
import importlib
import json
import os
import signal
import socket
import sys
import traceback
from contextlib import suppress
from typing import NoReturn

from atlabel.model.errors import AtlabelError
from atlabel.model.text.hidden_text import reveal
from atlabel.reports.transcript.code import syntax_spans
from atlabel.services.context import Context
from atlabel.tui.app import app_for
from atlabel.web import packets
from atlabel.web.session.driver import SessionDriver

_LOADED_LATE = (
    "atlabel.review.labelling.rater_session",
    "atlabel.review.labelling.round_queue",
    "atlabel.tui.labelling.verification_screen",
    "atlabel.tui.screens.introduction",
    "atlabel.tui.screens.prompt",
    "atlabel.tui.screens.rater_home",
)
_USUAL_LANGUAGES = ("bash", "json", "python")


def fork_sessions(project: str) -> None:
    """Start a session for each socket that the server sends, until the server hangs up."""
    # The system then reaps the sessions that end.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    _load_what_raters_need()
    # Collecting these objects would write to their pages, and each session would need a copy.
    gc.freeze()
    server = socket.socket(fileno=os.dup(0))
    while True:
        _, descriptors, _, _ = socket.recv_fds(server, 1, 1)
        if not descriptors:
            return
        if os.fork() == 0:
            server.close()
            os.dup2(descriptors[0], 0)
            os.close(descriptors[0])
            _run_and_exit(project)
        os.close(descriptors[0])


def _load_what_raters_need() -> None:
    """Load once what each session would otherwise load for itself, between a key and its paint."""
    for module in _LOADED_LATE:
        importlib.import_module(module)
    for language in _USUAL_LANGUAGES:
        list(syntax_spans("", language))


def _run_and_exit(project: str) -> NoReturn:
    status = 1
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        status = _run_session(project)
    except AtlabelError as error:
        print(reveal(str(error)), file=sys.stderr)
    except Exception:
        traceback.print_exc()
    finally:
        sys.stderr.flush()
        os._exit(status)


def _run_session(project: str) -> int:
    """Run the app for the person whom the first line from the server names."""
    os.set_blocking(0, True)
    # Unbuffered, because the driver reads what follows this line.
    with open(0, "rb", buffering=0, closefd=False) as connection:
        opening = json.loads(connection.readline())
    with Context(project, annotator=opening["name"], role=opening["role"]) as context:
        app = app_for(context)
        app.driver_class = SessionDriver
        app.run(size=(opening["width"], opening["height"]))
    if not app.return_code:
        with suppress(ConnectionError):
            os.write(0, packets.encode_control({"type": "finished"}))
    return app.return_code or 0


if __name__ == "__main__":
    fork_sessions(sys.argv[1])
