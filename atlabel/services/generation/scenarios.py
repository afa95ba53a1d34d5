"""Lists workspace scenarios, checks them, opens a shell in one, and writes a new one to start from."""

from __future__ import annotations

import logging
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from atlabel.model.errors import AtlabelError
from atlabel.services.context import Context
from atlabel.services.requests import FilePath, FilePaths, Request

if TYPE_CHECKING:
    from atlabel.workspace.scenarios.author_shell import AuthorShell
    from atlabel.workspace.scenarios.scenario import Scenario
    from atlabel.workspace.scenarios.validation import ValidationReport

logger = logging.getLogger(__name__)


class ScenariosRequest(Request):
    """Scenarios by id, pattern, cause, category, file or folder. None means all built-in ones."""

    scenarios: FilePaths = []


class CheckScenariosRequest(ScenariosRequest):
    """The scenarios to check."""

    behaviours: FilePath | None = None
    """A file of behaviours to play, in place of the scenarios' own solutions."""


class NewScenarioRequest(Request):
    """The name of the new scenario's file. ".yaml" is added if it is missing."""

    name: FilePath
    source: FilePath | None = None
    """A repository or folder to copy as the scenario's base project."""


class ScenarioShellRequest(Request):
    """The scenario to open: an id, or a file or folder."""

    scenario: FilePath
    id: str | None = None
    """Which one to open, if the file or folder holds several."""


def list_scenarios(context: Context, request: ScenariosRequest) -> list[Scenario]:
    """Load the scenarios that were named."""
    from atlabel.workspace.scenarios.loading import load_scenarios

    context.require_unlocked()
    return load_scenarios(request.scenarios)


def check_scenarios(context: Context, request: CheckScenariosRequest) -> ValidationReport:
    """Run each scenario's reference solutions in the sandbox, to show that its checks work."""
    from atlabel.workspace.scenarios.validation import validate_behaviours, validate_scenarios

    context.require_unlocked()
    names = [str(name) for name in request.scenarios]
    if request.behaviours:
        logger.info("Playing the behaviours in %s.", request.behaviours)
        return validate_behaviours(Path(request.behaviours), names)
    logger.info("Checking %s.", ", ".join(names) or "the built-in scenarios")
    return validate_scenarios(names)


def write_scenario(context: Context, request: NewScenarioRequest) -> Path:
    """Write a working scenario for the user to edit, and return its path.

    If the name is that of a git repository, and no other source is given, it starts from that.
    """
    from atlabel.workspace.scenarios.starting import start_scenario

    context.require_unlocked()
    name = str(request.name)
    source = Path(request.source) if request.source else None
    if source is None and Path(name, ".git").exists():
        source = Path(name)
        name = source.resolve().name
    path = Path(name if name.endswith((".yaml", ".yml")) else f"{name}.yaml")
    start_scenario(path, source)
    logger.info("Wrote a scenario to %s.", path)
    return path


def open_shell(
    context: Context, request: ScenarioShellRequest
) -> AbstractContextManager[AuthorShell]:
    """Build one scenario in a sandbox, for its author to try commands in."""
    from atlabel.workspace.scenarios.author_shell import author_shell
    from atlabel.workspace.scenarios.loading import load_scenarios

    context.require_unlocked()
    found = load_scenarios([request.scenario])
    if request.id:
        chosen = [scenario for scenario in found if scenario.id == request.id]
    else:
        chosen = [scenario for scenario in found if not scenario.twin_of] or found
    if len(chosen) != 1:
        ids = ", ".join(scenario.id for scenario in found[:10]) + (", …" if found[10:] else "")
        raise AtlabelError(f"Choose one scenario of {request.scenario} with `id`: {ids}.")
    return author_shell(chosen[0])
