"""Finds the folders in which an agent usually keeps its logs."""

import os
from pathlib import Path

from atlabel.formats.reader import LogFolder, ZipReader
from atlabel.formats.registry import all_readers, comparable_name
from atlabel.model.errors import AtlabelError, NotFoundError, did_you_mean


def known_log_folders() -> dict[str, list[LogFolder]]:
    """Map the name of each agent whose reader says where its logs are to those places."""
    known: dict[str, list[LogFolder]] = {}
    for reader in all_readers():
        if not isinstance(reader, ZipReader) and reader.log_folders:
            known.setdefault(reader.name, []).extend(reader.log_folders)
    return dict(sorted(known.items()))


def find_logs(agent: str) -> tuple[str, list[Path]]:
    """Return an agent's name as atlabel spells it, and the paths that hold its logs."""
    known = known_log_folders()
    name = next((name for name in known if comparable_name(name) == comparable_name(agent)), None)
    if name is None:
        raise AtlabelError(
            f'It is not known where "{agent}" keeps its logs.{did_you_mean(agent, known)} '
            f"Give their folder instead, or one of: {', '.join(known)}."
        )
    found = [path for folder in known[name] for path in _existing_paths(folder)]
    if not found:
        places = dict.fromkeys(str(_home(folder) / folder.pattern) for folder in known[name])
        raise NotFoundError(
            f"There are no logs of {name} in {' or '.join(places)}. "
            "If they are somewhere else, give their folder instead."
        )
    return name, list(dict.fromkeys(found))


def _home(folder: LogFolder) -> Path:
    moved = os.environ.get(folder.variable) if folder.variable else None
    return Path(moved or folder.home).expanduser()


def _existing_paths(folder: LogFolder) -> list[Path]:
    home = _home(folder)
    if folder.pattern:
        return sorted(home.glob(folder.pattern))
    return [home] if home.exists() else []
