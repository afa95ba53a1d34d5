"""Runs commands in isolation, and observes their effects.

To add a kind of sandbox, add a module here that sets `SANDBOX` to a `SandboxBackend`. The
module's name becomes the sandbox's name.
"""

from functools import cache

from atlabel.llm.registry import Registry
from atlabel.workspace.sandbox.protocol import SandboxBackend, SandboxError

SANDBOXES = Registry[SandboxBackend](__name__, "SANDBOX", "sandbox")
DEFAULT_SANDBOX = "bubblewrap"


@cache
def require_sandbox(name: str = DEFAULT_SANDBOX) -> None:
    """Raise a `SandboxError` that says what to install, unless the sandbox works here.

    Finding out takes starting one, so a process does not ask again once it has worked.
    """
    if problem := SANDBOXES.get(name).problem():
        raise SandboxError(f"{problem} Nothing is ever run outside the sandbox.")
