"""Makes exports for people in a browser, who can name no file on the host."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal, NamedTuple, cast

from atlabel.services.context import Context
from atlabel.services.requests import Kinds, SelectionRequest
from atlabel.services.roles import open_to

if TYPE_CHECKING:
    from atlabel.release.exporting.report import ExportReport


class ExportDownloadRequest(SelectionRequest):
    """The format of the export, and the kinds of label to try in turn."""

    format: Literal["csv", "ratings", "xlsx", "jsonl", "parquet"] = "csv"
    kinds: Kinds = []
    labelled_only: bool = False


class ExportDownload(NamedTuple):
    """An export in a temporary file that has no name, and that goes away when it is closed."""

    name: str
    file: BinaryIO
    report: ExportReport


@open_to("lead")
def export_for_download(context: Context, request: ExportDownloadRequest) -> ExportDownload:
    """Write an export to a temporary file, which the caller sends on and closes."""
    from atlabel.release.exporting.export import export

    ending = "-ratings.csv" if request.format == "ratings" else f".{request.format}"
    name = Path(context.project_name).stem + ending
    file = cast("BinaryIO", tempfile.TemporaryFile())  # noqa: SIM115
    try:
        report = export(
            context.db,
            context.select(request.where),
            file,
            format=request.format,
            kinds=request.kinds,
            labelled_only=request.labelled_only,
        )
    except BaseException:
        file.close()
        raise
    report.file = name
    file.seek(0)
    return ExportDownload(name, file, report)
