"""Wakes an idle event loop when a signal arrives, so that the signal's handler runs at once.

Python runs a handler only in the main thread, but the system may give a signal to any thread.
That happens when two arrive together, as SIGHUP and SIGCONT do when a terminal is closed. A main
thread that is waiting for events would sleep on, and the handler would never run.
"""

import asyncio
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def waking_on_signals() -> Iterator[None]:
    """Make each signal wake the running event loop, which must be that of the main thread."""
    if sys.platform == "win32":
        # The event loop of Windows does this itself.
        yield
        return
    loop = asyncio.get_running_loop()
    receiver, sender = socket.socketpair()
    with receiver, sender:
        sender.setblocking(False)
        previous = signal.set_wakeup_fd(sender.fileno(), warn_on_full_buffer=False)
        loop.add_reader(receiver, receiver.recv, 4096)
        try:
            yield
        finally:
            loop.remove_reader(receiver)
            signal.set_wakeup_fd(previous)
