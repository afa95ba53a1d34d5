"""Finds the trajectories that an earlier reader made from a file, and that today's reader does not.

An earlier reader may have split one log into several trajectories, such as a session and its
sub-agents. A verdict on a part is no verdict on the whole, so the parts stay, with their labels,
and are recorded as superseded.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import PurePath

from atlabel.ingest.import_report import FormerPart, ImportReport
from atlabel.ingest.reading.trajectory_builder import READER_VERSION
from atlabel.ingest.sources.file_finder import STDIN_NAME
from atlabel.model.trajectory import Origin, Trajectory
from atlabel.model.views.step_alignment import StepAlignment
from atlabel.store.corpus import readings, trajectories
from atlabel.store.database import Database

_MAX_COMPARISONS = 20
_SHARE_OF_STEPS_FOUND = 0.8


class FormerParts:
    """Looks for such trajectories in the files of one import.

    `met` is the growing set of stored trajectories that the import has read again.
    """

    def __init__(self, db: Database, first_new_key: int, met: Collection[str]) -> None:
        self._db = db
        self._first_new_key = first_new_key
        self._met = met
        self._is_needed = readings.any_read_before(db, READER_VERSION)
        self._ids_by_file: dict[str, list[str]] = defaultdict(list)
        self._moved_folders: set[tuple[PurePath, PurePath]] = set()

    def note_file(self, file: str, trajectory_id: str | None = None) -> None:
        """Note that the import has read a file, and a trajectory in it if it has one."""
        if self._is_needed and file != STDIN_NAME:
            ids = self._ids_by_file[file]
            if trajectory_id is not None:
                ids.append(trajectory_id)

    def note_same_file(self, stored: Origin | None, new: Origin | None) -> None:
        """Learn from a log that was met before what its folder was called then."""
        if not (self._is_needed and stored and new) or stored.file == new.file:
            return
        then = PurePath(stored.file)
        now = PurePath(new.file)
        while then.name and then.name == now.name:
            then = then.parent
            now = now.parent
        if len(self._moved_folders) < _MAX_COMPARISONS:
            self._moved_folders.add((then, now))

    def finish(self, report: ImportReport) -> None:
        """Record the parts that were found, and add them to the report."""
        for file in self._ids_by_file:
            names = set(self._earlier_names(file))
            for part in readings.read_before(self._db, names, READER_VERSION, self._first_new_key):
                if part not in self._met:
                    whole = self._whole_of(trajectories.load(self._db, part), file)
                    report.former_parts.append(FormerPart(file, part, whole))
        if pairs := [(part, whole) for _, part, whole in report.former_parts if whole]:
            readings.record_parts(self._db, pairs)

    def _earlier_names(self, file: str) -> Iterator[str]:
        yield from (file, os.path.abspath(file), os.path.relpath(file))  # noqa: PTH100 (links stay)
        for then, now in self._moved_folders:
            if PurePath(file).is_relative_to(now):
                yield str(then / PurePath(file).relative_to(now))

    def _whole_of(self, part: Trajectory, file: str) -> str | None:
        """Return the trajectory of this import that holds the steps of a part, if there is one."""
        for candidate in self._candidates(file)[:_MAX_COMPARISONS]:
            alignment = StepAlignment(part.steps, trajectories.load(self._db, candidate).steps)
            with_text = [index for index, step in enumerate(part.steps) if step.texts()]
            found = [index for index in with_text if alignment.steps_for(index)]
            if len(found) >= _SHARE_OF_STEPS_FOUND * len(with_text):
                return candidate
        return None

    def _candidates(self, file: str) -> list[str]:
        """List the file's own trajectories, or else those of the log that it belongs to."""
        if self._ids_by_file[file]:
            return self._ids_by_file[file]
        logs = {PurePath(other): ids for other, ids in self._ids_by_file.items() if ids}
        return [id_ for log in logs_above(PurePath(file), logs) for id_ in logs[log]]


def logs_above(file: PurePath, logs: Collection[PurePath]) -> list[PurePath]:
    """List the logs that a file in a folder below them may be a part of.

    That is the log after which the folder is named or, failing that, a log that is alone in its
    folder.
    """
    for folder in file.parents:
        named = [log for log in logs if log.with_suffix("") == folder]
        inside = [log for log in logs if log.parent == folder]
        if named or inside:
            return named or (inside if len(inside) == 1 else [])
    return []
