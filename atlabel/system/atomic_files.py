"""Writes a file or a folder so that it appears complete or not at all.

Everything is first written under a hidden name beside the target, and renamed at the end. Error
messages always name the target, because the user has never heard of the hidden name.
"""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from atlabel.model.errors import AtlabelError
from atlabel.system import termination
from atlabel.system.default_paths import SQLITE_SIDE_FILES

# The hidden name must stay within the file system's limit even if the target's name is near it.
_NAME_CHARACTERS_KEPT = 40

_BUFFER_BYTES = 256 * 1024


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `path` if the block ends without an error.

    The block creates a file, a database or a folder at the temporary path. Missing parent
    folders are created, and a symbolic link is written through.
    """
    given = Path(path)
    target = given.resolve()
    name = f".{target.name[:_NAME_CHARACTERS_KEPT]}.{os.urandom(4).hex()}.part"
    temporary = target.with_name(name)
    remove = partial(_remove, temporary)
    termination.register(remove)
    try:
        with _errors_naming(given, temporary):
            _create_parents(target, given)
            yield temporary
            temporary.replace(target)
    finally:
        remove()
        termination.unregister(remove)


@contextmanager
def atomic_file(path: str | Path) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` if the block ends without an error.

    A file that is replaced keeps its permissions. A pipe or a device, such as /dev/stdout, is
    written to directly.
    """
    given = Path(path)
    if given.is_dir():
        raise AtlabelError(f"{given}: this is a folder. Name a file to write.")
    if given.exists() and not given.is_file():
        with given.open("wb") as stream:
            yield stream
        return
    with atomic_path(given) as temporary:
        with temporary.open("xb", buffering=_BUFFER_BYTES) as stream:
            if given.exists():
                temporary.chmod(stat.S_IMODE(given.stat().st_mode))
            yield stream
        # The file is opened again because a wrapper such as TextIOWrapper closes the stream.
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())


def _create_parents(target: Path, given: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError) as error:
        raise AtlabelError(f"{given}: cannot be written: part of its path is a file.") from error
    except OSError as error:
        raise _cannot_write(given, error) from error


@contextmanager
def _errors_naming(given: Path, temporary: Path) -> Iterator[None]:
    """Reword errors about the temporary path so that they name the path that the user gave."""
    try:
        yield
    except AtlabelError as error:
        error.args = (str(error).replace(str(temporary), str(given)),)
        raise
    except BrokenPipeError:
        raise
    except OSError as error:
        # A failed write, as on a full disk, comes without a file name.
        if error.filename is None or str(error.filename).startswith(str(temporary)):
            raise _cannot_write(given, error) from error
        raise


def _cannot_write(given: Path, error: OSError) -> AtlabelError:
    return AtlabelError(f"{given}: cannot be written: {error.strerror or error}.")


def _remove(temporary: Path) -> None:
    shutil.rmtree(temporary, ignore_errors=True)
    for suffix in ("", *SQLITE_SIDE_FILES):
        with suppress(OSError):
            Path(f"{temporary}{suffix}").unlink()
