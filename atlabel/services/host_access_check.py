"""Refuses files, programs and connections to a service that is not open to its caller.

Such a service is normally stopped by its locked context. But some read a file or call a model
before they use the project. An audit hook stops those at the file, program or connection.
It is installed when the first invited person's context is made, so the owner never pays for it.
"""

import sys
from functools import cache, partial
from types import FrameType

from atlabel.model.roles import NotAllowedError, Role

_HOST_EVENTS = frozenset(
    {"open", "os.listdir", "os.scandir", "os.mkdir", "os.remove", "os.rename", "sqlite3.connect"}
    | {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.fork", "os.forkpty"}
    | {"socket.connect", "socket.bind", "socket.getaddrinfo"}
    # Work that is handed to another thread would not have the service on its stack.
    | {"_thread.start_new_thread", "_thread.start_joinable_thread"}
)
_SERVICES = "atlabel.services."
_CHECKS_ROLES = "atlabel.services.roles"


@cache
def install() -> None:
    """Install the audit hook, once for each process."""
    # The hook still runs while Python shuts down, when this module's names are gone.
    sys.addaudithook(partial(_refuse_unopened_services, _HOST_EVENTS))


def _refuse_unopened_services(
    host_events: frozenset[str], event: str, arguments: tuple[object, ...]
) -> None:
    if event in host_events and (role := _role_of_locked_caller(sys._getframe())):
        raise NotAllowedError(role)


def _role_of_locked_caller(frame: FrameType | None) -> Role | None:
    """Return the role of the locked context with which a service on the stack was called."""
    while frame is not None:
        module = str(frame.f_globals.get("__name__"))
        if module.startswith(_SERVICES) and module != _CHECKS_ROLES:
            context = frame.f_locals.get("context")
            if context is not None and getattr(context, "is_locked", False):
                role: Role = context.role
                return role
        frame = frame.f_back
    return None
