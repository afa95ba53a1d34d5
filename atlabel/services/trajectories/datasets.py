"""Lists public datasets and fetches them from their publishers."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from atlabel.services.context import Context
from atlabel.services.requests import FilePath, Name, Request, Workers
from atlabel.services.trajectories.imports import ImportRequest, import_paths

if TYPE_CHECKING:
    from atlabel.ingest.import_report import ImportReport
    from atlabel.ingest.public_datasets import PublicSet

logger = logging.getLogger(__name__)


class RegistryRequest(Request):
    """Which list of public datasets to use. By default it is the one that atlabel ships."""

    registry: FilePath | None = None


class DatasetRequest(RegistryRequest):
    """Which public dataset to download, where to keep its file, and whether to import it."""

    name: Name
    output: FilePath | None = None
    no_import: bool = False
    workers: Workers | None = 1


class FetchedDataset(NamedTuple):
    """A downloaded dataset. `report` is None if it was not imported."""

    name: str
    path: Path
    credit: str
    report: ImportReport | None
    holds_tasks: bool = False
    """Whether `path` is a folder of tasks to run, which are never imported."""
    warning: str | None = None


def list_datasets(context: Context, request: RegistryRequest) -> dict[str, PublicSet]:
    """Return the public datasets by name, each with its licence and citation."""
    from atlabel.ingest.public_datasets import public_sets

    context.require_unlocked()
    return public_sets(request.registry)


def get_dataset(context: Context, request: DatasetRequest) -> FetchedDataset:
    """Download a public dataset, verify its checksum and import it."""
    from atlabel.ingest.public_datasets import fetch

    folder = Path(request.output).expanduser() if request.output else None
    name, path, warning = fetch(request.name, folder, request.registry)
    logger.info("The file of the dataset %s is %s.", name, path)
    entry = list_datasets(context, request)[name]
    holds_tasks = entry.holds == "tasks"
    report = None
    if not request.no_import and not holds_tasks:
        importing = ImportRequest(paths=[path], dataset=name, workers=request.workers)
        report = import_paths(context, importing)
    return FetchedDataset(name, path, entry.credit, report, holds_tasks, warning)
