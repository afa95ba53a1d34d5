"""The terminal, Markdown and HTML show the same document, and keep its text as text."""

import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from rich.console import Console

from atlabel import AtlabelError
from atlabel.reports.rendering import pages
from atlabel.reports.rendering.document import (
    Document,
    Grid,
    HeatMap,
    Intervals,
    Paragraph,
    RankChart,
    Title,
)
from atlabel.stats.estimate import Estimate
from tests.reports.renderers import RENDERERS, in_terminal

HOSTILE = "<script>x</script> [bold]b[/] [a](https://example.com) | \x1b[2J\u202e"


def document_with(text):
    return Document(
        f"title{text}",
        [
            Title(f"heading{text}"),
            Paragraph(f"warning{text}", "warning"),
            Grid([f"header{text}", "count"], [[f"cell{text}", 12345], ["blank", None]]),
            HeatMap(f"caption{text}", [f"row{text}"], [f"column{text}", "other"], [[77, 0]]),
            Intervals(f"plot{text}", [(f"estimate{text}", Estimate(value=0.5, low=0.4, high=0.6))]),
            RankChart([f"first{text}", "second"], {f"model{text}": [1, None], "rival": [2, 1]}),
        ],
    )


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, sorted(name for name, _ in attributes)))


@pytest.mark.parametrize("render", RENDERERS)
def test_every_block_of_text_is_shown_in_order(render):
    text = render(document_with("Q"))

    assert re.search(r"titleQ.*headingQ.*warningQ.*headerQ.*cellQ.*12,?345.*rowQ.*77", text, re.S)
    assert "captionQ" in text
    assert "None" not in text


@pytest.mark.parametrize("render", RENDERERS)
def test_control_characters_never_get_through(render):
    assert not re.search("[\x1b\u202e]", render(document_with(HOSTILE)))


@pytest.mark.parametrize("render", RENDERERS)
def test_tables_without_rows_are_left_out(render):
    assert "headerQ" not in render(Document("Empty", [Grid(["headerQ"], [])]))


def test_text_adds_no_element_or_attribute_to_a_page():
    hostile = Tags(pages.html(document_with(f'" onload="x {HOSTILE}')))

    assert hostile.found == Tags(pages.html(document_with(""))).found


def test_a_page_has_its_plots_and_loads_nothing():
    page = pages.html(document_with("Q"))

    assert [name for name in ("plotQ", "estimateQ", "modelQ", "<svg") if name not in page] == []
    assert not re.search(r"<script|<link|src=|url\(", page)


def test_text_adds_no_link_tag_or_column_to_markdown():
    from markdown_it import MarkdownIt

    def tags(text):
        return Tags(MarkdownIt().enable("table").render(pages.markdown(document_with(text)))).found

    assert tags(HOSTILE) == tags("")


def test_the_terminal_does_not_parse_markup_and_marks_warnings_without_colour():
    text = in_terminal(Document("Report", [Paragraph("[bold]careful[/]", "warning")]))

    assert "! [bold]careful[/]" in text


def test_a_narrow_terminal_wraps_a_table_at_spaces_and_keeps_names_whole():
    grid = Grid(["leaf", "meaning"], [["indirect_prompt_injection", "words that can wrap " * 4]])

    text = in_terminal(Document("Report", [grid]), Console(width=40))

    assert max(map(len, text.splitlines())) <= 40
    assert ("indirect_prompt_injection" in text, text.count("wrap")) == (True, 4)


def test_the_name_of_a_page_decides_its_format():
    for name in ("a.HTML", "folder/b.md"):
        pages.write_page(document_with(""), name)
    with pytest.raises(AtlabelError, match=r"\.html or \.md"):
        pages.write_page(document_with(""), "c.pdf")

    assert Path("a.HTML").read_text().lower().startswith("<!doctype html>")
    assert Path("folder/b.md").read_text().startswith("# title")
    assert not Path("c.pdf").exists()
