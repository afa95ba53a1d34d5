"""The three renderers, each as a function from a document to text."""

from rich.console import Console

from atlabel.reports.rendering import pages
from atlabel.reports.rendering.terminal import drawn


def in_terminal(document, console=None):
    console = console or Console(width=200, color_system=None)
    with console.capture() as captured:
        for renderable in drawn(document):
            console.print(renderable)
    return captured.get()


RENDERERS = [in_terminal, pages.markdown, pages.html]
