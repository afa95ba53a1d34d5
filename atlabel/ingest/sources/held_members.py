"""Unpacks the members of an archive that can only be read together with the files beside them."""

import shutil
import tempfile
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from atlabel.formats.reader import ZipReader
from atlabel.formats.registry import all_readers


class HeldMembers:
    """A temporary folder that is made when it is first needed, and removed by `close`."""

    def __init__(self) -> None:
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._tests = [
            reader.needs_neighbours
            for reader in all_readers()
            if not isinstance(reader, ZipReader) and reader.needs_neighbours
        ]

    def place_for(self, archive: int, name: str, head: bytes) -> Path | None:
        """Return a new empty file for a member, or None if the member should be read at once."""
        if not any(needs_neighbours(name, head) for needs_neighbours in self._tests):
            return None
        parts = PurePosixPath(name.replace("\\", "/").lstrip("/")).parts
        if ".." in parts or PureWindowsPath(name).drive:
            return None
        if self._folder is None:
            self._folder = tempfile.TemporaryDirectory(prefix="atlabel-")
        path = Path(self._folder.name, str(archive), *parts)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(exist_ok=False)
        except (
            OSError,
            ValueError,
        ):  # An archive may repeat a name, or have one that no disk takes.
            return None
        return path

    def close(self) -> None:
        """Remove everything that was unpacked."""
        if self._folder is not None:
            self._folder.cleanup()


def copy_to(path: Path, stream: IO[bytes]) -> None:
    """Write the rest of a stream to a file."""
    with path.open("wb") as file:
        shutil.copyfileobj(stream, file)
