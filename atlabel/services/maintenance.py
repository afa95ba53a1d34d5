"""Backs a project up, and checks that it and the tools around it work."""

import logging
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from atlabel.model.errors import AtlabelError
from atlabel.services.context import Context
from atlabel.services.requests import FilePath, Request, Text

logger = logging.getLogger(__name__)


class BackupRequest(Request):
    """Where to write the copy. By default it goes beside the project, with the time in its name."""

    output: FilePath | None = None


class HealthRequest(Request):
    """Which model, if any, is asked to make a tool call."""

    model: Text | None = None


def back_up(context: Context, request: BackupRequest) -> str | Path:
    """Copy the project, which is safe while people are labelling, and return the copy's path."""
    from atlabel.store import backup

    name_with_time = f"{context.path.stem}-{datetime.now():%Y%m%d-%H%M%S}"
    output = request.output or context.path.with_stem(name_with_time)
    backup.back_up(context.db.connection, Path(output))
    logger.info("Copied the project to %s.", output)
    return output


def find_faults(context: Context) -> list[str]:
    """Describe any damage in the project file. The list is empty if the file is sound."""
    from atlabel.store import integrity

    logger.info("Checking the integrity of %s.", context.path)
    return integrity.faults(context.db.connection)


def check_health(context: Context, request: HealthRequest) -> dict[str, str | None]:
    """Check the `project`, the `sandbox` and any `model`. Each maps to its problem, or to None."""
    from atlabel.workspace.sandbox import DEFAULT_SANDBOX, SANDBOXES

    problems = {
        "project": _problem_of(lambda: "; ".join(find_faults(context))),
        "sandbox": SANDBOXES.get(DEFAULT_SANDBOX).problem(),
    }
    if model := request.model:
        problems["model"] = _problem_of(lambda: _check_model(model))
    return problems


def _problem_of(check: Callable[[], str | None]) -> str | None:
    try:
        return check() or None
    except AtlabelError as error:
        return str(error)


def _check_model(model: str) -> None:
    from atlabel.llm.clients import ModelSpec
    from atlabel.llm.tool_check import check_tool_calling

    logger.info("Asking %s to call a tool and to report its result.", model)
    check_tool_calling(ModelSpec(model).open())
