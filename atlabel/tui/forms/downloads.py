"""The forms whose results reach a lead's browser as downloads."""

from atlabel.services.context import Context
from atlabel.services.publishing.downloads import ExportDownloadRequest, export_for_download
from atlabel.tui.forms.spec import KINDS, LABELLED_ONLY, WHERE, FieldSpec, FormSpec
from atlabel.tui.screens.report import Download


def _export(context: Context, request: ExportDownloadRequest) -> Download:
    from atlabel.reports.export import export_summary, export_warnings

    name, file, report = export_for_download(context, request)
    return Download(name, file, export_summary(report) + export_warnings(report))


EXPORT = FormSpec(
    "Download an export…",
    "The trajectories and their labels, as a file",
    ExportDownloadRequest,
    [
        FieldSpec(
            "format", "Format", "csv has a row for each trajectory, and ratings for each label."
        ),
        KINDS,
        WHERE,
        LABELLED_ONLY,
    ],
    _export,
    shows="answers",
    open_to="lead",
)
