"""Builds the demo project, whose trajectories and raters are synthetic."""

import logging
from pathlib import Path

from atlabel.model.errors import AtlabelError
from atlabel.services.context import Context
from atlabel.services.requests import FilePath, Request
from atlabel.store import settings
from atlabel.store.corpus import summaries
from atlabel.system.default_paths import user_folder

logger = logging.getLogger(__name__)


class DemoRequest(Request):
    """Where the demo is kept, and whether to discard the labels that were added to it."""

    project: FilePath | None = None
    reset: bool = False


def prepare_demo(request: DemoRequest) -> Path:
    """Build the demo project unless it exists already, and return its path.

    This service takes no context, because it makes a project of its own.
    """
    path = Path(request.project or user_folder("data") / "demo.db")
    path.parent.mkdir(parents=True, exist_ok=True)
    with Context(path, create=True) as context:
        is_built = settings.get(context.db, "demo")
        if not is_built and summaries.count(context.db, context.select(None)):
            raise AtlabelError(f"{path}: this is a project of yours. Name a new file for the demo.")
    if is_built and not request.reset:
        return path
    from atlabel.synth.demo import fill_demo

    logger.info("Building the demo project in %s.", path)
    if request.reset:
        path.unlink()
    with Context(path, create=True) as context, context.db.transaction():
        fill_demo(context.db)
        settings.put(context.db, "demo", True)
    return path
