"""Imports trajectories from files, folders and archives."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from pydantic import BeforeValidator, Field

from atlabel.model.base import Frozen
from atlabel.model.errors import AtlabelError, NotFoundError
from atlabel.services.context import Context
from atlabel.services.requests import (
    PAIRS_BETWEEN_COMMAS,
    Amount,
    FilePath,
    FilePaths,
    PositiveCount,
    Request,
    Text,
    Workers,
)

if TYPE_CHECKING:
    from atlabel.formats.io.limits import Limits
    from atlabel.ingest.following import LogFollower
    from atlabel.ingest.import_report import ImportReport
    from atlabel.ingest.reading.preparation import ImportOptions
    from atlabel.ingest.sources.file_finder import InputFiles

logger = logging.getLogger(__name__)


class LimitOverrides(Frozen):
    """The limits on input that the caller wants to change. The others keep their defaults."""

    megabytes: Amount | None = None
    steps: PositiveCount | None = None
    depth: PositiveCount | None = None
    ratio: Amount | None = None


class ImportRequest(Request):
    """Which files to import and how to read them. The path "-" is standard input.

    With `workers` set to None, every core that is available is used.
    """

    paths: FilePaths = []
    from_agent: Text | None = None
    """The agent whose usual log folder is read, in place of `paths`."""
    dataset: Text | None = None
    format: Text | None = None
    mapping: Annotated[dict[Text, Text], PAIRS_BETWEEN_COMMAS] = {}
    mapping_file: FilePath | None = None
    """A saved mapping. The pairs in `mapping` add to it and override it."""
    save_mapping: FilePath | None = None
    family: Text | None = None
    limits: Annotated[LimitOverrides, BeforeValidator(lambda given: given or {})] = Field(
        default_factory=LimitOverrides
    )
    dry_run: bool = False
    workers: Workers | None = 1


class _Plan(NamedTuple):
    """A checked request: what to read, and how."""

    paths: Sequence[str | Path]
    dataset: str | None
    limits: Limits
    options: ImportOptions


def import_paths(context: Context, request: ImportRequest) -> ImportReport:
    """Read the files and store their trajectories. A bad record is reported and skipped."""
    from atlabel.ingest.sources.file_finder import InputFiles

    plan = _plan(context, request)
    logger.info("Importing %s.", ", ".join(map(str, plan.paths)))
    with closing(InputFiles(plan.paths, plan.dataset, plan.limits)) as files:
        return _import(context, request, plan.options, files)


def follow_paths(context: Context, request: ImportRequest) -> LogFollower:
    """Return a follower whose `poll` imports the logs under the paths as they are written.

    A log that has grown replaces its stored trajectory, which keeps its id and its labels.
    """
    from atlabel.ingest.following import LogFollower

    if "-" in request.paths:
        raise AtlabelError("Standard input cannot be followed. Name the log's file or folder.")
    plan = _plan(context, request)
    run_import = partial(_import, context, request, plan.options._replace(follow=True))
    return LogFollower(plan.paths, plan.dataset, plan.limits, run_import)


def _plan(context: Context, request: ImportRequest) -> _Plan:
    from atlabel.formats.field_mapping import save_mapping
    from atlabel.formats.io.limits import DEFAULT_LIMITS
    from atlabel.formats.registry import require_format
    from atlabel.ingest.reading.preparation import ImportOptions

    # These checks come before the project is opened, so that a mistake does not create one.
    paths, dataset = _paths_and_dataset(request)
    for path in paths:
        if path != "-":
            _check_source(context, Path(path).expanduser())
    reader = require_format(request.format) if request.format else None
    mapping = _mapping(request)
    if request.save_mapping:
        save_mapping(request.save_mapping, mapping)

    limits = DEFAULT_LIMITS._replace(**request.limits.model_dump(exclude_none=True))
    options = ImportOptions(context.taxonomy, reader, mapping, request.family)
    return _Plan(paths, dataset, limits, options)


def _import(
    context: Context, request: ImportRequest, options: ImportOptions, files: InputFiles
) -> ImportReport:
    from atlabel.ingest.importer import import_files
    from atlabel.ingest.parallel import usable_cores
    from atlabel.review.taxonomy.carry_over import carry_forward_in_slices
    from atlabel.rules.refresh import refresh_hits

    workers = request.workers or usable_cores()
    logger.info("Reading %d bytes with %d workers.", files.total, workers)
    report = import_files(context.db, files, options, dry_run=request.dry_run, workers=workers)
    if report.labels:
        # An export can be older than the project's last taxonomy update.
        carry_forward_in_slices(context.db)
    if not request.dry_run:
        report.packs_to_rerun = refresh_hits(context.db, context.taxonomy)
    logger.info(
        "%d trajectories were new, %d were known and %d were rejected.",
        report.imported,
        report.skipped,
        report.rejected,
    )
    return report


def _paths_and_dataset(request: ImportRequest) -> tuple[Sequence[str | Path], str | None]:
    from atlabel.ingest.sources.log_folders import find_logs

    if request.from_agent is None:
        return request.paths, request.dataset
    if request.paths:
        raise AtlabelError("Give `paths` or `from_agent`, but not both.")
    agent, paths = find_logs(request.from_agent)
    return paths, request.dataset or agent


def _mapping(request: ImportRequest) -> dict[str, str]:
    from atlabel.formats.field_mapping import checked_mapping, load_mapping

    saved = load_mapping(request.mapping_file) if request.mapping_file else {}
    mapping = saved | checked_mapping(request.mapping)
    if not request.save_mapping:
        return mapping
    if not mapping:
        raise AtlabelError("`save_mapping` has nothing to save. Give the pairs with `mapping`.")
    target = Path(request.save_mapping)
    if target.exists():
        try:
            load_mapping(target)
        except AtlabelError as error:
            message = f"{target}: this file is not a saved mapping, so it was not replaced."
            raise AtlabelError(message) from error
    return mapping


def _check_source(context: Context, path: Path) -> None:
    if not path.exists():
        # An open project gets a report instead, in which the other paths still arrive.
        if not context.is_open:
            raise NotFoundError(f"{path}: there is no such file or folder.")
    elif context.path.exists() and context.path.samefile(path):
        raise AtlabelError(f"{context.path}: this is the project itself, not a log to import.")
