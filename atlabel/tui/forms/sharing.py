"""The form that writes trajectories to a page for a colleague."""

from atlabel.services.context import Context
from atlabel.services.publishing.sharing import PageFileRequest
from atlabel.tui.forms.spec import FieldSpec, FormSpec


def _share(context: Context, request: PageFileRequest) -> list[str]:
    from atlabel.reports.sharing.page_files import share_summary, write_shared

    return share_summary(write_shared(context, request, request.output), request.output)


CONTENT_FIELDS = (
    FieldSpec("redact", "Redact", "Replace secrets, personal data and the raters' names."),
    FieldSpec("where", "Matches of", "A query for the trajectories to put on the page."),
)
SHARE = FormSpec(
    "Share…",
    "Write a page with the transcript, marks and notes",
    PageFileRequest,
    [
        FieldSpec("output", "File", "It may end in .html, or in .md for a ticket.", "finding.html"),
        *CONTENT_FIELDS,
    ],
    _share,
    shows="answers",
)
