"""A screen that works a report out in the background and shows it."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING, BinaryIO, ClassVar, Literal, NamedTuple

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from atlabel.model.progress import Stage
from atlabel.reports.rendering.safe_text import safe_line, safe_text
from atlabel.tui.keys import bind
from atlabel.tui.screens.scrolling import ScrollingScreen
from atlabel.tui.widgets.text_view import TextView

if TYPE_CHECKING:
    from atlabel.reports.rendering.document import Document, Link

ReportShows = Literal["nothing hidden", "feedback", "answers"]
"""What a report tells a blind rater. Feedback says only how their own earlier labels fared."""


class OfferedFile(NamedTuple):
    """A file for the person's browser, and the lines that describe it. Sending it closes it."""

    name: str
    file: BinaryIO
    lines: Sequence[str]


class ReportScreen(ScrollingScreen):
    """Shows what `make` returns. Leaving the screen stops the work.

    Every report in the app is shown here, so this is where looking at one is recorded.
    """

    BINDINGS: ClassVar[list[BindingType]] = [bind("download")]
    FOOTER: ClassVar[Mapping[str, str]] = {
        "quit": "back",
        "next_step previous_step": "scroll",
        "choose": "open trajectories",
        "download": "download",
        "page_down": "page",
    }

    def __init__(
        self,
        heading: str,
        make: Callable[[], "Document | OfferedFile | Sequence[RenderableType]"],
        shows: ReportShows,
    ) -> None:
        super().__init__(heading)
        self.text_view = TextView(id="report")
        self._make = make
        self._shows = shows
        self._renderables: Sequence[RenderableType] = [Text("Working…")]
        self._links: Sequence[Link] = ()
        self._document: Document | None = None

    def compose_body(self) -> ComposeResult:
        yield self.text_view

    def on_mount(self) -> None:
        self.run_job(self._make, self._show_report, holds_input=False)

    def on_resize(self) -> None:
        self._show(self._renderables)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "download":
            return self._document is not None and self.workbench.user_keys.offers("download")
        return action != "choose" or bool(self._links)

    def show_job_progress(self, stage: Stage) -> None:
        self._show([safe_line(str(stage)), Text("Go back to stop.", "dim")])

    def show_job_failure(self, message: str) -> None:
        self._show([safe_text(message, "bold red")])

    def move_by(self, rows: int) -> None:
        self.text_view.scroll_rows(rows)

    def action_download(self) -> None:
        from atlabel.reports.rendering.pages import html

        if self._document is not None:
            name = re.sub(r"\W+", "-", self.heading.lower()).strip("-")
            self._deliver(f"{name}.html", BytesIO(html(self._document).encode()))

    def _deliver(self, name: str, file: BinaryIO) -> None:
        # A browser ignores the folder. Naming one keeps Textual from looking up the host's own.
        self.app.deliver_binary(file, save_filename=name, save_directory=".")
        self.show_notice(f"Your browser is downloading {name}.", "dim")

    def action_choose(self) -> None:
        from atlabel.tui.screens.menu import MenuScreen
        from atlabel.tui.widgets.menu_list import MenuItem

        inspect = self.workbench.inspect
        items = [
            MenuItem(link.title, f"{len(link.ids):,}", partial(inspect, link.title, link.ids))
            for link in self._links
        ]
        self.app.push_screen(MenuScreen("Open, with their labels shown", {"": items}))

    def _show_report(self, report: "Document | OfferedFile | Sequence[RenderableType]") -> None:
        from atlabel.reports.rendering.document import Document
        from atlabel.reports.rendering.terminal import drawn

        if self._shows != "nothing hidden":
            self.workbench.session.look_at_report(shows_answers=self._shows == "answers")
        if isinstance(report, OfferedFile):
            self._deliver(report.name, report.file)
            report = [safe_text(line) for line in report.lines]
        elif isinstance(report, Document):
            self._document = report
            self._links = [link for link in report.links if link.ids]
            self.refresh_bindings()
            # The first line is the title, which the title bar shows already.
            report = list(drawn(report))[1:]
        self._show(report)

    def _show(self, renderables: Sequence[RenderableType]) -> None:
        self._renderables = renderables
        console = self.app.console
        options = console.options.update_width(max(self.app.size.width - 3, 10))
        lines = [
            Text.assemble(*((segment.text, segment.style or "") for segment in line))
            for renderable in renderables
            for line in console.render_lines(renderable, options, pad=False)
        ]
        self.text_view.show(lines)
