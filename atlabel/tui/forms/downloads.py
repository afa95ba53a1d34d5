"""The forms whose results reach a lead's browser as downloads."""

from io import BytesIO
from typing import Any, Literal

from atlabel.model.identity import SHORT_ID
from atlabel.model.roles import Role
from atlabel.services.context import Context
from atlabel.services.publishing.downloads import ExportDownloadRequest, export_for_download
from atlabel.services.publishing.sharing import ShareRequest, gather_shared
from atlabel.tui.forms import publishing, sharing
from atlabel.tui.forms.spec import KINDS, LABELLED_ONLY, WHERE, FieldSpec, FormSpec
from atlabel.tui.screens.report import OfferedFile


def _export(context: Context, request: ExportDownloadRequest) -> OfferedFile:
    from atlabel.reports.publishing.export import export_summary, export_warnings

    name, file, report = export_for_download(context, request)
    return OfferedFile(name, file, export_summary(report) + export_warnings(report))


class _DownloadedPageRequest(ShareRequest):
    format: Literal["html", "md"] = "html"


def _share(context: Context, request: _DownloadedPageRequest) -> OfferedFile:
    from atlabel.reports.sharing.page_files import page_bytes, share_summary

    shared = gather_shared(context, request)
    stem = shared[0].trajectory.id[:SHORT_ID] if len(shared) == 1 else "findings"
    name = f"{stem}.{request.format}"
    return OfferedFile(
        name, BytesIO(page_bytes(context, shared, name)), share_summary(shared, name)
    )


SHARE = FormSpec(
    "Download a page…",
    "The transcript, marks and notes, to share",
    _DownloadedPageRequest,
    [
        FieldSpec("format", "Format", "html is a page of its own, and md suits a ticket."),
        *sharing.CONTENT_FIELDS,
    ],
    _share,
    shows="answers",
    open_to="lead",
)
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


def in_place_of(form: FormSpec[Any], role: Role) -> FormSpec[Any]:
    """Return the form that a role gets where the owner gets one that writes a file."""
    if role != "owner" and form is publishing.EXPORT:
        return EXPORT
    if role != "owner" and form is sharing.SHARE:
        return SHARE
    return form
