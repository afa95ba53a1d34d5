"""Writes one person's work as a project file to take away, and merges such files back."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from atlabel.model.errors import NotFoundError
from atlabel.services.context import Context
from atlabel.services.requests import (
    FilePath,
    FilePaths,
    PositiveCount,
    Request,
    SelectionRequest,
    Text,
)
from atlabel.system import worker_processes

if TYPE_CHECKING:
    from atlabel.review.rounds.merge import MergeReport

logger = logging.getLogger(__name__)


class BundleRequest(SelectionRequest):
    """Whose work to bundle and where to write it. `size` items are taken from an open queue."""

    output: FilePath
    annotator: Text | None = None
    round: Text | None = None
    size: PositiveCount = 100


class MergeRequest(Request):
    """The bundles or other project files to merge into this project."""

    paths: FilePaths


class WrittenBundle(NamedTuple):
    """A bundle's file, the person it is for, and the number of trajectories in it."""

    file: str
    annotator: str
    trajectories: int


def write_bundle(context: Context, request: BundleRequest) -> WrittenBundle:
    """Write a project file with one person's work and nothing that would unblind them."""
    from atlabel.review.labelling import blindness
    from atlabel.review.rounds import bundles

    annotator = context.spelling_of((request.annotator or "").strip() or context.annotator)
    path = Path(request.output)
    selection = context.select(request.where)
    reveals = blindness.revealed_by_draw(context.db, request.where)
    count = bundles.write_bundle(
        context.db, path, annotator, selection, request.round, request.size, reveals, _workers()
    )
    logger.info("Bundled %d trajectories for %s in %s.", count, annotator, path)
    return WrittenBundle(str(request.output), annotator, count)


def merge_projects(context: Context, request: MergeRequest) -> MergeReport:
    """Add what other project files hold. The order and any repetition make no difference."""
    from atlabel.review.rounds.merge import merge

    paths = [Path(path) for path in request.paths]
    for path in paths:
        if not path.is_file():
            raise NotFoundError(f"{path}: there is no project file here to merge.")
    logger.info("Merging %s.", ", ".join(map(str, paths)))
    return merge(context.db, paths, _workers())


def _workers() -> int:
    from atlabel.ingest.parallel import usable_cores

    return usable_cores() if worker_processes.are_allowed() else 1
