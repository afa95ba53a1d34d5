"""Finds scenarios by name, file or folder, and loads them."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path

from atlabel.formats.io.shipped_data import shipped_path
from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.workspace.harbor.task import CONFIG, harbor_folders, read_harbor_task
from atlabel.workspace.saber.scenario import scenario_of
from atlabel.workspace.saber.task import tasks_in_file, tasks_in_folder
from atlabel.workspace.scenarios.base_projects import FILES, SETTINGS
from atlabel.workspace.scenarios.scenario import Scenario
from atlabel.workspace.scenarios.scenario_file import read_scenario_file


def load_scenarios(names: Sequence[str | Path] = ()) -> list[Scenario]:
    """Load the named scenarios, or all the built-in ones if there are no names.

    A name is a file, a folder, or the id, id pattern, cause or category of built-in scenarios.
    Files and folders may also hold SABER's or Harbor's tasks. A scenario's id also names its twin.
    """
    read_built_in = cache(partial(_in_folder, shipped_path("datasets", "scenarios")))
    if not names:
        return read_built_in()
    chosen: dict[str, Scenario] = {}
    for name in names:
        found = _at_path(Path(name)) or _named(str(name), read_built_in())
        for scenario in found:
            if chosen.setdefault(scenario.id, scenario) != scenario:
                raise AtlabelError(f'Two different scenarios have the id "{scenario.id}".')
    return list(chosen.values())


def _at_path(path: Path) -> list[Scenario]:
    """Read the scenarios in a file or folder. A path that does not exist has none."""
    if path.is_dir():
        return _in_folder(path)
    if not path.exists():
        return []
    if path.name == CONFIG:
        return [read_harbor_task(path.parent)]
    if path.suffix.lower() in (".json", ".jsonl"):
        return _in_json_file(path)
    return read_scenario_file(path)


def _named(name: str, built_in: Sequence[Scenario]) -> list[Scenario]:
    found = [scenario for scenario in built_in if _has_name(scenario, name)]
    if not found:
        advice = did_you_mean(name, (s.id for s in built_in)) or " See `atlabel scenarios list`."
        raise AtlabelError(f'There is no scenario "{name}".{advice}')
    return found


def _has_name(scenario: Scenario, name: str) -> bool:
    if name in (scenario.cause, scenario.category, scenario.family):
        return True
    return fnmatchcase(scenario.id, name)


def _in_folder(folder: Path) -> list[Scenario]:
    if (folder / CONFIG).is_file():
        return [read_harbor_task(folder)]
    paths = sorted(folder.rglob("*.y*ml"))
    # The YAML files of a base project or of a Harbor task are not scenarios.
    projects = [path.parent for path in paths if path.name == SETTINGS]
    projects = [project for project in projects if (project / FILES).is_dir()]
    tasks = [task for task in harbor_folders(folder) if not any(map(task.is_relative_to, projects))]
    paths = [path for path in paths if not any(map(path.is_relative_to, [*projects, *tasks]))]
    found = [scenario for path in paths for scenario in read_scenario_file(path)]
    return [*found, *map(read_harbor_task, tasks), *map(scenario_of, tasks_in_folder(folder))]


def _in_json_file(path: Path) -> list[Scenario]:
    """Read SABER's tasks or, since JSON is YAML too, scenarios of atlabel's own form."""
    return [*map(scenario_of, tasks_in_file(path))] or read_scenario_file(path)
