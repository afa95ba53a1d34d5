"""Tells whether another program has a project open.

Each program holds a shared `flock` on the project's `-wal` file. SQLite never locks that file, so
opening and closing it here cannot drop any of SQLite's own locks.
"""

import os
import sys
from pathlib import Path

if sys.platform != "win32":
    import fcntl


class Presence:
    """This program's sign that it has one project open."""

    def __init__(self, project: Path) -> None:
        self._log = f"{project}-wal"
        self._descriptor: int | None = None

    def announce(self) -> None:
        """Show the sign, if the project is in WAL mode. A connection to it must be open."""
        self.withdraw()
        if sys.platform == "win32":
            return
        try:
            self._descriptor = os.open(self._log, os.O_RDONLY)
            fcntl.flock(self._descriptor, fcntl.LOCK_SH)
        except OSError:
            self.withdraw()

    def withdraw(self) -> None:
        """Take the sign away."""
        descriptor, self._descriptor = self._descriptor, None
        if descriptor is not None:
            os.close(descriptor)

    def is_alone(self) -> bool:
        """Say whether it is certain that no other sign is shown."""
        if self._descriptor is None:
            return False
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
        finally:
            fcntl.flock(self._descriptor, fcntl.LOCK_SH)
        return True
