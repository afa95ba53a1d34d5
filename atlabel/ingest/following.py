"""Finds the logs that have changed since they were last read, for `label --follow`.

The files are polled, and not watched through the operating system, because logs are often on a
network file system or in a container's volume, which send no events.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path, PurePath
from time import monotonic
from typing import NamedTuple

from atlabel.formats.io.limits import Limits
from atlabel.formats.reader import Source
from atlabel.ingest.import_report import ImportReport
from atlabel.ingest.sources.file_finder import InputFiles
from atlabel.ingest.updating.former_parts import logs_above

_SHORTEST_PAUSE_SECONDS = 0.5
# A log is read whole each time, so a large one is read less often, to leave time for the screen.
_PAUSE_PER_SECOND_OF_WORK = 4


class _FileState(NamedTuple):
    size: int
    modified: int
    inode: int


class LogFollower:
    """Imports whatever is new under some paths, each time that it is asked."""

    def __init__(
        self,
        paths: Sequence[str | Path],
        dataset: str | None,
        limits: Limits,
        run_import: Callable[[InputFiles], ImportReport],
    ) -> None:
        self.datasets: set[str] = set()
        """The datasets that hold the logs so far, and those that new logs will go to."""
        self.pause = _SHORTEST_PAUSE_SECONDS
        """The seconds to wait before the next call of `poll`."""
        self._paths = [Path(path).expanduser() for path in paths]
        self._dataset = dataset
        self._limits = limits
        self._run_import = run_import
        self._states: dict[Path, _FileState] = {}
        self._logs: set[PurePath] = set()
        """The files that have held a trajectory."""

    def poll(self) -> ImportReport | None:
        """Import the files that are new or have changed, or return None if there are none."""
        started = monotonic()
        is_first = not self._states
        report = self._import_changes()
        seconds = 0 if is_first else monotonic() - started
        self.pause = max(_SHORTEST_PAUSE_SECONDS, seconds * _PAUSE_PER_SECOND_OF_WORK)
        return report

    def _import_changes(self) -> ImportReport | None:
        paths = [path for path in self._paths if path.exists()]
        # A log's other files, such as those of its sub-agents, are in a folder named after it.
        side_folders = [path.with_suffix("") for path in paths if path.is_file() and path.suffix]
        try:
            walk = InputFiles(paths, self._dataset, self._limits)
            beside = InputFiles(
                [path for path in side_folders if path.is_dir()], None, self._limits
            )
            # The states are taken before the files are read, so that no later write is missed.
            states = _states_of([*walk.sources, *beside.sources])
        except FileNotFoundError:
            # A writer has just renamed a temporary file. The next poll will see the result.
            return None
        self.datasets |= walk.datasets
        changed = {path for path, state in states.items() if self._states.get(path) != state}
        if not changed:
            return None
        wanted = {*changed, *self._logs_that_own(changed)}
        with closing(walk):
            walk.restrict_to(wanted)
            report = self._run_import(walk)
        self._states = states
        self._logs |= set(map(PurePath, report.files))
        self.datasets |= report.datasets
        return report

    def _logs_that_own(self, files: Iterable[Path]) -> set[PurePath]:
        """Return the logs that may have these files, which are no logs themselves, as parts."""
        others = (file for file in files if file not in self._logs)
        return {log for file in others for log in logs_above(file, self._logs)}


def _states_of(sources: Iterable[Source]) -> dict[Path, _FileState]:
    states = {}
    for source in sources:
        if source.path is not None:
            status = source.path.stat()
            states[source.path] = _FileState(status.st_size, status.st_mtime_ns, status.st_ino)
    return states
