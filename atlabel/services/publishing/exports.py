"""Writes trajectories and their labels to a file or a stream."""

from __future__ import annotations

import io
import logging
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

from pydantic import PlainValidator

from atlabel.services.arguments import check_path
from atlabel.services.context import Context
from atlabel.services.requests import Kinds, SelectionRequest, Text, Workers

if TYPE_CHECKING:
    from atlabel.release.exporting.report import ExportReport

logger = logging.getLogger(__name__)


def _path_or_stream(value: object) -> object:
    if isinstance(value, io.TextIOBase):
        raise ValueError("must be a path or a binary stream, not a text stream")
    return value if hasattr(value, "write") else check_path(value)


class ExportRequest(SelectionRequest):
    """Where to write, in which format, and the kinds of label to try in turn.

    With `workers` set to None, every core is used.
    """

    output: Annotated[str | Path | IO[bytes], PlainValidator(_path_or_stream)]
    format: Text | None = None
    kinds: Kinds = []
    labelled_only: bool = False
    workers: Workers | None = 1


def export_trajectories(context: Context, request: ExportRequest) -> ExportReport:
    """Write the export. A file is written completely or not at all."""
    from atlabel.ingest.parallel import usable_cores
    from atlabel.release.exporting.export import export

    logger.info("Exporting to %s.", request.output)
    return export(
        context.db,
        context.select(request.where),
        request.output,
        format=request.format,
        kinds=request.kinds,
        labelled_only=request.labelled_only,
        workers=request.workers or usable_cores(),
    )
