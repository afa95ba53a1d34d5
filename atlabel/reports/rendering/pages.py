"""Writes a document as one self-contained HTML page, or as Markdown."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from atlabel.model.errors import AtlabelError
from atlabel.model.text.hidden_text import reveal, reveal_line
from atlabel.model.text.markdown import inert, table
from atlabel.reports.rendering.document import Document, Examples, Grid, HeatMap, Paragraph, Title
from atlabel.system.atomic_files import atomic_file

if TYPE_CHECKING:
    from jinja2 import Template

_MARKDOWN = (".md", ".markdown")
# Backticks next to each other are not code, because Markdown would pair them differently.
_CODE = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")


def check_page_name(path: str | Path) -> None:
    """Refuse a name whose ending is not that of HTML or Markdown."""
    if Path(path).suffix.lower() not in (".html", ".htm", *_MARKDOWN):
        advice = " For a PDF, print the HTML." if Path(path).suffix.lower() == ".pdf" else ""
        raise AtlabelError(f"{path}: a page's name ends in .html or .md.{advice}")


def is_markdown(path: str | Path) -> bool:
    """Say whether a page with this name is written as Markdown."""
    return Path(path).suffix.lower() in _MARKDOWN


def write_page(document: Document, path: str | Path) -> None:
    """Write a document in the format that the file's name asks for."""
    check_page_name(path)
    text = markdown(document) if is_markdown(path) else html(document)
    with atomic_file(path) as file:
        file.write(text.encode())


def template(name: str) -> "Template":
    """Load a template from under `atlabel/reports`. It escapes and reveals every value."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    pages = Environment(
        loader=PackageLoader("atlabel.reports", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_revealed,
    )
    pages.filters["code_spans"] = _code_spans
    return pages.get_template(name)


def html(document: Document) -> str:
    """Draw a document as a page that has no scripts and loads nothing."""
    blocks = [(type(block).__name__, block) for block in document.blocks]
    return template("rendering/page.html").render(title=document.title, blocks=blocks)


def markdown(document: Document) -> str:
    """Draw a document as Markdown, without its plots."""
    return "\n\n".join([f"# {inert(document.title)}", *_paragraphs(document)]) + "\n"


def _revealed(value: object) -> object:
    """Reveal a value's hidden characters. What a macro returns has been through here already."""
    from markupsafe import Markup

    if isinstance(value, Markup):
        return value
    return "" if value is None else reveal(str(value))


def _code_spans(text: str) -> list[tuple[str, bool]]:
    """Split a paragraph into pieces, and say of each whether it stood between backticks."""
    return [(piece, place % 2 == 1) for place, piece in enumerate(_CODE.split(text))]


def _markdown_paragraph(text: str) -> str:
    pieces = []
    for piece, is_code in _code_spans(text):
        if is_code:
            # Code holds no backtick and no line break, so nothing in it can end the span.
            pieces.append(f"`{reveal_line(piece)}`")
        else:
            # Escaping trims a piece, so the spaces next to the code are put back.
            before = " " if piece.startswith(" ") and pieces else ""
            after = " " if piece.endswith(" ") else ""
            pieces.append(before + inert(piece) + after)
    return "".join(pieces)


def _paragraphs(document: Document) -> Iterator[str]:
    for block in document.blocks:
        if isinstance(block, Title):
            yield f"## {inert(block.text)}"
        elif isinstance(block, Paragraph):
            yield ("> " if block.tone == "warning" else "") + _markdown_paragraph(block.text)
        elif isinstance(block, Grid) and block.rows:
            yield table(block.headers, block.rows)
        elif isinstance(block, HeatMap) and block.rows:
            rows = [[name, *row] for name, row in zip(block.rows, block.counts, strict=True)]
            yield from (inert(block.caption), table(["", *block.columns], rows))
        elif isinstance(block, Examples):
            yield "\n".join(
                f"- {inert(title)}: "
                + ", ".join(f"[{name}]({quote(block.page)}#{name})" for name in names)
                for title, names in block.rows
            )
