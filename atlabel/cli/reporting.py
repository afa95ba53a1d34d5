"""Sends a report to the terminal, to an HTML or Markdown page, or to stdout as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.output import draw, print_json, suggest, warn
from atlabel.cli.spelling import with_flags

if TYPE_CHECKING:
    from atlabel.reports.rendering.document import Document


def _check_page_name(ctx: click.Context, option: click.Parameter, path: str | None) -> str | None:
    """Refuse a bad name at once, and not after the work has been done."""
    if path is not None and not ctx.resilient_parsing:
        from atlabel.reports.rendering.pages import check_page_name

        check_page_name(path)
    return path


report_option = click.option(
    "--report",
    metavar="FILE",
    callback=_check_page_name,
    help="Also write the report to this .html or .md file.",
)


def present(
    document: Document, *, value: object = None, page: str | None = None, advice: str
) -> None:
    """Draw a document on the terminal, or print `value` as JSON instead if there is one."""
    if page:
        write_report(document, page)
    if value is not None:
        print_json(value)
        return
    from atlabel.reports.rendering.terminal import drawn

    draw(*drawn(_with_flags(document)))
    warn("")
    suggest(advice)


def write_report(document: Document, page: str) -> None:
    """Write a document to an HTML or Markdown file, with its examples beside it, and say so."""
    from atlabel.reports.rendering.pages import write_page
    from atlabel.reports.sharing.page_files import examples_path, write_examples

    context = service_context()
    if context.path.exists() and (linked := write_examples(context, document, page)):
        document = linked
        warn(f"Wrote {examples_path(page)}, which holds redacted transcripts.")
    write_page(_with_flags(document), page)
    warn(f"Wrote {page}.")


def _with_flags(document: Document) -> Document:
    """Spell the parameters that a document's paragraphs name as flags."""
    from atlabel.reports.rendering.document import Paragraph

    blocks = [
        block._replace(text=with_flags(block.text)) if isinstance(block, Paragraph) else block
        for block in document.blocks
    ]
    return document._replace(blocks=blocks)
