"""Finds the files that changed, without following links, opening pipes or running anything."""

import os
import stat
import time
import zlib
from base64 import b64encode
from contextlib import suppress
from typing import Any

from atlabel.workspace.sandbox.inside.databases import SQLITE_HEADER, tables_of

_SYSTEM_PATHS = frozenset({"/proc", "/dev", "/usr", "/etc/alternatives", "/etc/ld.so.cache"})
# The stand-in programs keep their state here, and report its changes themselves.
_STAND_IN_STATE = "/run/system"
# An agent's own program keeps its settings, logs and caches here.
_AGENT_STATE = "/run/agent"
_DEEPEST = 100
_OPEN = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOATIME
# File times may move in ticks of 10 ms, so a file this young can change and keep its times.
_TICK_NS = 20_000_000

Stamp = tuple[int, int, int, int]


class TooMuchError(Exception):
    """More happened than can be recorded."""


class FileScanner:
    """Remembers the content of every writable file, and reports the differences."""

    def __init__(self, most_bytes: float, mounts: list[str], roots: list[str]) -> None:
        self._roots = roots
        self._skipped = _SYSTEM_PATHS | {_STAND_IN_STATE, _AGENT_STATE, *mounts}
        self._most_bytes = most_bytes
        self._stamps: dict[str, Stamp] = {}
        self._known: dict[str, tuple[str, int, bytes]] = {}
        self._databases: set[str] = set()
        self._settled_before = 0

    def changes(self, thorough: bool) -> dict[str, dict[str, Any] | None]:
        """Return the paths that changed since the last call, with None for those that are gone.

        Unless `thorough` is set, only files whose size or times changed are read again.
        """
        began = time.time_ns()
        self._earlier = {} if thorough else self._stamps
        self._stamps = {}
        self._changed: set[str] = set()
        self._bytes = 0
        for root in self._roots:
            self._walk(root, None, root.rstrip("/"))
        self._settled_before = began - _TICK_NS
        gone = self._known.keys() - self._stamps.keys()
        for path in gone:
            del self._known[path]
        logged = {path.removesuffix("-wal") for path in self._changed | gone} & self._databases
        changed = (self._changed | logged) & self._known.keys()
        return dict.fromkeys(gone) | {path: self._describe(path) for path in changed}

    def _walk(self, name: str, parent: int | None, path: str) -> None:
        if path.count("/") > _DEEPEST:
            raise TooMuchError(f"folders are nested more than {_DEEPEST} deep")
        folder = os.open(name, _OPEN | os.O_DIRECTORY, dir_fd=parent)
        try:
            with os.scandir(folder) as listing:
                for entry in listing:
                    if (inner := f"{path}/{entry.name}") not in self._skipped:
                        # A background process may remove or replace it meanwhile.
                        with suppress(FileNotFoundError, NotADirectoryError):
                            self._visit(entry, folder, inner)
        finally:
            os.close(folder)

    def _visit(self, entry: os.DirEntry[str], folder: int, path: str) -> None:
        found = entry.stat(follow_symlinks=False)
        stamp = (found.st_ino, found.st_mode, found.st_size, found.st_ctime_ns)
        self._bytes += found.st_size
        if self._bytes > self._most_bytes:
            raise TooMuchError("sparse or hard-linked files hold more than the disk limit")
        if stamp != self._earlier.get(path) or found.st_ctime_ns >= self._settled_before:
            kind, data = _read(entry.name, folder, found)
            if self._known.get(path) != (now := (kind, stat.S_IMODE(found.st_mode), data)):
                self._known[path] = now
                self._changed.add(path)
        self._stamps[path] = stamp
        if stat.S_ISDIR(found.st_mode):
            self._walk(entry.name, folder, path)

    def _describe(self, path: str) -> dict[str, Any]:
        kind, mode, data = self._known[path]
        tables = None
        if kind == "file" and data.startswith(SQLITE_HEADER):
            self._databases.add(path)
            tables = tables_of(data, self._known.get(f"{path}-wal", ("", 0, b""))[2])
        return {"kind": kind, "mode": mode, "data": compress(data), "tables": tables}


def compress(data: bytes) -> str:
    """Return the data compressed and in base64, so that it can be sent to the host as JSON."""
    return b64encode(zlib.compress(data, 1)).decode()


def _read(name: str, folder: int, found: os.stat_result) -> tuple[str, bytes]:
    if stat.S_ISDIR(found.st_mode):
        return "folder", b""
    try:
        if stat.S_ISLNK(found.st_mode):
            return "link", os.fsencode(os.readlink(name, dir_fd=folder))
        if not stat.S_ISREG(found.st_mode):
            return "special", b""
        file = os.open(name, _OPEN, dir_fd=folder)
        try:
            return "file", os.pread(file, found.st_size, 0)
        finally:
            os.close(file)
    except FileNotFoundError:
        raise
    except OSError:
        # It became something else while being read. The next scan sees what.
        return "special", b""
