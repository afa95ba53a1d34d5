"""Writes a shared page, and the page of examples that stands beside a report."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from atlabel.model.identity import SHORT_ID
from atlabel.model.text.phrases import counted
from atlabel.release.privacy.shared_trajectory import SharedTrajectory
from atlabel.reports.rendering.document import Document, Examples, Paragraph, Title
from atlabel.reports.rendering.pages import check_page_name, is_markdown
from atlabel.reports.sharing.html_page import html_page
from atlabel.reports.sharing.layout import lay_out, redaction_notice
from atlabel.reports.sharing.markdown_page import markdown_page
from atlabel.services.context import Context
from atlabel.services.publishing.sharing import ShareRequest, gather_shared, stored_ids
from atlabel.system.atomic_files import atomic_file

_MOST_EXAMPLES = 40
_MOST_EXAMPLES_OF_A_KIND = 3


class WrittenPage(NamedTuple):
    """A page's file, the ids of the trajectories on it, and how many values were redacted."""

    path: str
    trajectories: list[str]
    redactions: int


def page_bytes(context: Context, shared: Sequence[SharedTrajectory], name: str | Path) -> bytes:
    """Draw trajectories in the format that the page's name asks for."""
    layouts = [lay_out(item, context.taxonomy) for item in shared]
    draw = markdown_page if is_markdown(name) else html_page
    return draw(layouts, redaction_notice(shared)).encode(errors="backslashreplace")


def write_shared(
    context: Context, request: ShareRequest, path: str | Path
) -> list[SharedTrajectory]:
    """Write the page completely or not at all, and return what is on it."""
    check_page_name(path)
    shared = gather_shared(context, request)
    with atomic_file(path) as file:
        file.write(page_bytes(context, shared, path))
    return shared


def written_page(shared: Sequence[SharedTrajectory], path: str | Path) -> WrittenPage:
    """Describe a page for a program."""
    redactions = sum(item.redactions.total() for item in shared if item.redactions)
    return WrittenPage(str(path), [item.trajectory.id for item in shared], redactions)


def share_summary(shared: Sequence[SharedTrajectory], path: str | Path) -> list[str]:
    """Say what was written, and what was taken out of it."""
    return [f"Wrote {counted(len(shared), 'trajectory')} to {path}.", redaction_notice(shared)]


def examples_path(report: str | Path) -> Path:
    """Return the path of the page that holds a report's examples."""
    return Path(report).with_suffix(f".examples{Path(report).suffix}")


def write_examples(context: Context, document: Document, report: str | Path) -> Document | None:
    """Write the first few trajectories of a report's lists to a page beside it.

    Return the report with links to that page, or None if it has no examples in the project.
    """
    links = [link for link in document.links if link.ids][:_MOST_EXAMPLES]
    per_link = min(_MOST_EXAMPLES_OF_A_KIND, _MOST_EXAMPLES // max(1, len(links)))
    chosen = [(link, list(islice(link.ids, per_link))) for link in links]
    stored = stored_ids(context, [id_ for _, ids in chosen for id_ in ids])
    chosen = [(link, ids) for link, ids in chosen if stored.issuperset(ids)]
    if not chosen:
        return None
    page = examples_path(report)
    write_shared(context, ShareRequest(trajectories=[i for _, ids in chosen for i in ids]), page)
    rows = [
        (f"{link.title} ({len(link.ids):,})", [id_[:SHORT_ID] for id_ in ids])
        for link, ids in chosen
    ]
    advice = Paragraph(f"These links need {page.name} in the same folder.", "quiet")
    blocks = [*document.blocks, Title("Examples"), advice, Examples(page.name, rows)]
    return document._replace(blocks=blocks)
