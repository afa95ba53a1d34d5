import os
import shutil
import subprocess
from pathlib import Path

import pytest

from atlabel.reports.figures import p_text
from atlabel.reports.rendering.document import Document, Paragraph
from atlabel.reports.rendering.pages import html, markdown


def test_a_command_in_a_report_is_set_as_code(atlabel):
    Path("ratings.csv").write_text("item,ana,ben\n1,safe,safe\n2,unsafe,safe\n")
    for name in ("page.html", "page.md"):
        atlabel("agreement", "ratings.csv", "--report", name)

    assert "`" not in Path("page.html").read_text()
    assert "<code>atlabel agreement plan</code>" in Path("page.html").read_text()
    assert " `atlabel agreement plan` " in Path("page.md").read_text()


def test_markup_between_backticks_stays_text():
    document = Document("Title", [Paragraph("A `<b>` and a lone ` before <i>")])

    assert "A <code>&lt;b&gt;</code> and a lone ` before &lt;i&gt;" in html(document)
    assert "A `<b>` and a lone \\` before \\<i\\>" in markdown(document)


def test_backticks_next_to_each_other_cannot_end_a_span_early():
    assert r"\`a\`\`\<b\>\`" in markdown(Document("Title", [Paragraph("`a``<b>`")]))


@pytest.mark.parametrize(
    ("p", "text"), [(0.0004, "< 0.001"), (0.04999, "= 0.049"), (0.05, "= 0.050"), (None, "")]
)
def test_a_p_value_is_never_rounded_to_zero_or_across_five_percent(p, text):
    assert p_text(p, "= ") == text


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.parametrize("command", [["agreement"], ["audit", "scores"]])
def test_markup_stays_text_in_a_real_browser(atlabel, command):
    markup = "</td></text><script>document.title=1</script><img src=x>"
    rows = "".join(f"{markup}{n},{n % 3},{n * 7 % 5}\n" for n in range(9))
    Path("table.csv").write_text(f"model,{markup},b\n{rows}")
    atlabel(*command, "table.csv", "--report", "page.html")
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-background-networking",
        "--user-data-dir=profile",
        "--dump-dom",
    ]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")

    page = subprocess.run(
        ["chromium", *flags, Path("page.html").resolve().as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
    ).stdout

    assert ("&lt;script&gt;" in page, "<circle" in page, "<script" in page, "<img" in page) == (
        True,
        True,
        False,
        False,
    )
