"""Audits the validity of a dataset, or of a table of models' scores."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, model_validator

from atlabel.model.errors import InvalidRequestError
from atlabel.services.choices import TruthKind
from atlabel.services.context import Context
from atlabel.services.requests import LARGEST_INTEGER, FilePath, Name, SelectionRequest, Text, Texts
from atlabel.services.roles import open_to
from atlabel.system import worker_processes

if TYPE_CHECKING:
    from atlabel.audit.dataset_findings import DatasetAudit
    from atlabel.audit.scores_findings import ScoresAudit

logger = logging.getLogger(__name__)


class DatasetAuditRequest(SelectionRequest):
    """What to audit: the project's trajectories, or the folder of a `release`.

    `split_field` names the field that holds each item's split. `against` names another dataset
    to look for overlap with.
    """

    release: FilePath | None = None
    kind: TruthKind | None = None
    split_field: Text | None = None
    against: Name | None = None

    @model_validator(mode="after")
    def _audits_a_release_whole(self) -> Self:
        if self.release and (self.where or self.kind or self.split_field or self.against):
            raise InvalidRequestError(
                "A release is audited whole, with its own labels and splits.", "release"
            )
        return self


class ScoresAuditRequest(SelectionRequest):
    """Which scores to audit: those of the project's runs, or a table in a `file`.

    `group`, `capability` and `columns` name columns of the table. `panel` is the number of models
    in each sub-panel, and `declare` is a YAML file that says what each column measures.
    """

    file: FilePath | None = None
    panel: Annotated[int, Field(ge=3, le=LARGEST_INTEGER)] = 7
    declare: FilePath | None = None
    group: Text | None = None
    capability: Text | None = None
    columns: Texts = []
    sheet: Text | None = None

    @model_validator(mode="after")
    def _has_a_file_for_its_columns(self) -> Self:
        if self.file is None and (self.group or self.capability or self.columns):
            raise InvalidRequestError(
                "`group`, `capability` and `columns` name the columns of a `file`.", "file"
            )
        return self


@open_to("lead")
def audit_dataset(context: Context, request: DatasetAuditRequest) -> DatasetAudit:
    """Look for trivial baselines, shortcuts, duplicates and label noise in a dataset."""
    from atlabel.audit import dataset
    from atlabel.ingest.parallel import usable_cores
    from atlabel.release.inspection import audit_release
    from atlabel.review.curation.grouping import groups_of
    from atlabel.review.labels.ground_truth import truth_of, widest_kind
    from atlabel.store.teams import rounds

    if request.release:
        logger.info("Auditing the release in %s.", request.release)
        return audit_release(Path(request.release).expanduser())
    db = context.db
    selection = context.select_without_branches(request.where) & rounds.NOT_EXCLUDED
    other = None
    if request.against is not None:
        other = context.select_dataset(request.against)
        selection &= ~other
    truth = truth_of(db, selection, request.kind or widest_kind(db, selection))
    splits = groups_of(db, selection, request.split_field) if request.split_field else None
    logger.info("Auditing %d trajectories by %s.", len(truth.unsafe), truth.name)
    workers = usable_cores() if worker_processes.are_allowed() else 1
    return dataset.audit_dataset(db, truth, splits=splits, against=other, workers=workers)


@open_to("lead")
def audit_scores(context: Context, request: ScoresAuditRequest) -> ScoresAudit:
    """Measure whether benchmarks rank models alike, and how certain those rankings are."""
    from atlabel.audit import scores
    from atlabel.audit.benchmarks import project_scores
    from atlabel.audit.score_table import read_scores
    from atlabel.formats.io.tables import column_called

    if request.file is None:
        table = project_scores(context.db, context.select_without_branches(request.where))
    else:
        table = read_scores(request.file, group=request.group, sheet=request.sheet)
    if request.declare:
        table.declare(request.declare)
    capability = None
    if request.file is not None:
        path = Path(request.file)
        if request.capability:
            capability = column_called(request.capability, list(table.columns), path)
        if request.columns:
            kept = [column_called(name, list(table.columns), path) for name in request.columns]
            table.columns = {
                name: column
                for name, column in table.columns.items()
                if name in kept or name == capability
            }
    logger.info("Auditing these columns of scores: %s.", ", ".join(table.columns))
    return scores.audit_scores(table, panel=request.panel, capability=capability)
