"""Finds the files to import, looking through folders, compression and archives."""

import io
import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from atlabel.formats.io.archives import Zip, is_system_file, tar_members
from atlabel.formats.io.compression import (
    MAX_NESTED_ARCHIVES,
    CallbackStream,
    UnpackBudget,
    decompressed,
    is_tar,
    is_zip,
    refuse_lfs_pointer,
)
from atlabel.formats.io.limits import Limits, UnreadableError
from atlabel.formats.io.text import escape_surrogates
from atlabel.formats.reader import Fault, Source, Unrelated, ZipReader
from atlabel.formats.registry import all_readers
from atlabel.ingest.sources.held_members import HeldMembers, copy_to
from atlabel.model.errors import AtlabelError
from atlabel.system.default_paths import SQLITE_SIDE_FILES

HEAD_SIZE = 1 << 18
STDIN = "-"
STDIN_NAME = "standard input"

_ARCHIVE_SUFFIXES = (".gz", ".zst", ".xz", ".bz2", ".tar")
_ZIP_IN_MEMORY = 1 << 27


class PlainFile(NamedTuple):
    """A file that is neither compressed nor an archive. Read it before asking for the next."""

    head: bytes
    stream: IO[bytes] | None
    """The whole file from its start, or None if the file is so small that `head` holds it all."""


class ZipFormat(NamedTuple):
    """A zip archive that is itself a log, with the reader that recognised it."""

    reader: ZipReader
    archive: Zip


Opened = tuple[Source, PlainFile | ZipFormat | Fault | Unrelated]


class InputFiles:
    """Iterates over the files under some paths, opened and unpacked, and counts the bytes read.

    A path that does not exist is refused at once, before anything is read. Call `close` when all
    the files have been read, which may be after the iteration has ended.
    """

    def __init__(self, paths: Sequence[str | Path], dataset: str | None, limits: Limits) -> None:
        self._sources = [found for path in paths for found in _sources(path, dataset, limits)]
        self.total = sum(size for _, size in self._sources)
        self.datasets = {dataset or _dataset_name(Path(path).expanduser()) for path in paths}
        """The dataset of each path, even if it has no files yet."""
        self.done = 0
        """How many bytes have been read from disk so far."""
        self._held = HeldMembers()

    @property
    def sources(self) -> list[Source]:
        """The files that will be read."""
        return [source for source, _ in self._sources]

    def restrict_to(self, files: Collection[PurePath]) -> None:
        """Leave out all but these files. They are read just as they would be with the others."""
        self._sources = [found for found in self._sources if found[0].path in files]
        self.total = sum(size for _, size in self._sources)

    def close(self) -> None:
        """Remove the files that had to be unpacked."""
        self._held.close()

    def __iter__(self) -> Iterator[Opened]:
        for number, (source, size) in enumerate(self._sources):
            start = self.done
            budget = UnpackBudget(partial(self._packed_size, size, start), source.limits)
            try:
                with source.path.open("rb") if source.path else _stdin() as file:
                    opened = _unpack(source, self._counting_stream(file, size), budget, 0)
                    yield from self._with_neighbours(opened, number)
            except OSError as error:
                yield source, Fault("", error.strerror or str(error))
            self.done = max(self.done, start + size)

    def _with_neighbours(self, files: Iterator[Opened], number: int) -> Iterator[Opened]:
        """Pass files on, but keep an archive's members that belong together until all are there."""
        held: list[tuple[Source, Path]] = []
        for source, opened in files:
            if not source.member or not isinstance(opened, PlainFile):
                yield source, opened
            elif path := self._held.place_for(number, source.member, opened.head):
                held.append((source, path))
                try:
                    copy_to(path, opened.stream or io.BytesIO(opened.head))
                except UnreadableError as error:
                    yield source, Fault("", str(error))
            else:
                yield source, opened
        for source, path in held:
            with path.open("rb") as file:
                yield source._replace(path=path), PlainFile(*_peek(file))

    def _packed_size(self, size: int, start: int) -> int:
        return size or self.done - start

    def _counting_stream(self, file: IO[bytes], size: int) -> IO[bytes]:
        if 0 < size < HEAD_SIZE:
            return io.BytesIO(self._read_and_count(file, -1))
        return io.BufferedReader(CallbackStream(partial(self._read_and_count, file)), 1 << 16)

    def _read_and_count(self, file: IO[bytes], size: int) -> bytes:
        data = file.read(size)
        self.done += len(data)
        return data


def _stdin() -> IO[bytes]:
    return io.BufferedReader(CallbackStream(sys.stdin.buffer.read))


def _sources(
    given: str | Path, dataset: str | None, limits: Limits
) -> Iterator[tuple[Source, int]]:
    if str(given) == STDIN:
        yield Source(STDIN_NAME, None, dataset or "stdin", True, limits), 0
        return
    path = Path(given).expanduser()
    if not path.exists():
        raise AtlabelError(f"{path}: there is no such file or folder.")
    name = dataset or _dataset_name(path)
    for file in _files(path, set()) if path.is_dir() else [path]:
        yield (
            Source(escape_surrogates(str(file)), file, name, file is path, limits),
            file.stat().st_size,
        )


def _files(folder: Path, seen: set[str]) -> Iterator[Path]:
    if (real := os.path.realpath(folder)) in seen:
        return
    seen.add(real)
    with os.scandir(folder) as listing:
        entries = {entry.name: entry for entry in listing if not is_system_file(entry.name)}
    if "manifest.json" in entries and _is_release(folder / "manifest.json"):
        # Its other files hold the same trajectories again, in formats that say less.
        yield from sorted(folder.glob("data/*.jsonl"))
        return
    inner = []
    for name, entry in sorted(entries.items()):
        # For a link that loops or dangles, `Path` answers False where `DirEntry` would raise.
        found = folder / name if entry.is_symlink() else entry
        # A project in use is never opened, because closing it would drop SQLite's locks on it.
        is_project = name.endswith(SQLITE_SIDE_FILES) or f"{name}-wal" in entries
        if found.is_dir():
            inner.append(folder / name)
        elif found.is_file() and not is_project:
            yield folder / name
    for subfolder in inner:
        yield from _files(subfolder, seen)


def _is_release(manifest: Path) -> bool:
    if not manifest.is_file():
        return False
    with manifest.open("rb") as file:
        return b'"atlabel_release"' in file.read(100)


def _dataset_name(path: Path) -> str:
    named = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
    while not path.is_dir() and named.suffix.lower() in _ARCHIVE_SUFFIXES:
        named = named.with_suffix("")
    return escape_surrogates(named.name if path.is_dir() else named.stem) or "root"


def _unpack(
    source: Source, stream: IO[bytes], budget: UnpackBudget, depth: int
) -> Iterator[Opened]:
    try:
        if depth > MAX_NESTED_ARCHIVES:
            raise UnreadableError("archives are nested too deeply")
        head, whole = _peek(stream)
        from_start = whole or io.BufferedReader(io.BytesIO(head))
        refuse_lfs_pointer(head)
        if (inner := decompressed(head, from_start, budget)) is not None:
            yield from _unpack(source, inner, budget, depth + 1)
        elif is_zip(head):
            yield from _zip_members(source, from_start, budget, depth)
        elif is_tar(head):
            for name, member in tar_members(from_start, budget):
                yield from _unpack(_member_source(source, name), member, budget, depth + 1)
        else:
            yield source, PlainFile(head, whole)
    except UnreadableError as error:
        yield source, Fault("", str(error))


def _peek(stream: IO[bytes]) -> tuple[bytes, IO[bytes] | None]:
    """Return the first bytes of a stream and, if there are more, a stream of all of it."""
    head = b""
    try:
        while len(head) < HEAD_SIZE and (more := stream.read1(HEAD_SIZE - len(head))):  # type: ignore[attr-defined]
            head += more
    except UnreadableError as error:
        if not head:
            raise
        # What came before the damage is still good.
        rest = partial(_raise_on_read, error)
    else:
        if len(head) < HEAD_SIZE:
            return head, None
        rest = stream.read1  # type: ignore[attr-defined]
    start = io.BytesIO(head)
    return head, io.BufferedReader(
        CallbackStream(lambda size: start.read(size) or rest(size)), 1 << 16
    )


def _raise_on_read(error: Exception, size: int) -> bytes:
    raise error


def _zip_members(
    source: Source, stream: IO[bytes], budget: UnpackBudget, depth: int
) -> Iterator[Opened]:
    with source.path.open("rb") if source.path and not depth else _seekable(stream) as file:
        archive = Zip(file, budget, source.limits)
        readers = (candidate for candidate in all_readers() if isinstance(candidate, ZipReader))
        if reader := next(
            (candidate for candidate in readers if candidate.recognises(archive.names)), None
        ):
            yield source, ZipFormat(reader, archive)
        elif "xl/workbook.xml" in archive.names:
            yield (
                source,
                Unrelated("a workbook. `atlabel labels import` reads one that holds labels"),
            )
        elif archive.is_office_document or not archive.names:
            yield source, Unrelated("an office document" if archive.names else "an empty archive")
        else:
            for name, member in archive.entries():
                yield from _unpack(
                    _member_source(source, name), archive.open(member), budget, depth + 1
                )


def _seekable(stream: IO[bytes]) -> IO[bytes]:
    """Copy a zip from a pipe or another archive to a temporary file, since its index is at its end."""
    copy = tempfile.SpooledTemporaryFile(_ZIP_IN_MEMORY)  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    return copy


def _member_source(source: Source, member: str) -> Source:
    name = escape_surrogates(member)
    return source._replace(
        name=f"{source.name}/{name}",
        path=None,
        named=False,
        member=f"{source.member}/{name}" if source.member else name,
    )
