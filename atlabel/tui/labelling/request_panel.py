"""The panel above the transcript, which keeps the user's request in view."""

from bisect import bisect_right

from rich.text import Text
from textual.geometry import Size

from atlabel.model.actions.outline import Outline
from atlabel.model.text.hidden_text import has_hidden, reveal_line
from atlabel.model.views.request_text import request_gist
from atlabel.reports.rendering.safe_text import HIDDEN_STYLE, safe_line
from atlabel.review.labelling.open_trajectory import OpenTrajectory
from atlabel.tui.widgets.text_lines import TextLines

_SHORT_SCREEN_ROWS = 32


class RequestPanel(TextLines):
    """Shows the request, and what else an auditor must know about the run."""

    def __init__(self) -> None:
        super().__init__(id="request")
        self._shown: object = None

    def show_request(
        self, trajectory: OpenTrajectory, outline: Outline, step: int, screen_size: Size
    ) -> None:
        """Show the request that the agent is working on at a step."""
        asked_at = outline.request_at(step)
        if outline.start > 0 and asked_at is not None and asked_at > step:
            asked_at = None
        wanted = (trajectory.id, asked_at, len(outline.requests), screen_size)
        if wanted == self._shown:
            return
        self._shown = wanted
        title = "Request "
        has_several = len(outline.requests) > 1 and asked_at is not None
        if has_several and outline.start == 0:
            title = (
                f"Request {bisect_right(outline.requests, asked_at or 0)}/{len(outline.requests)} "
            )
        request = (
            trajectory.summary.request if asked_at is None else trajectory.steps[asked_at].text
        )
        most_lines = 2 if has_several or screen_size.height < _SHORT_SCREEN_ROWS else 3
        gist = reveal_line(request_gist(request), most_lines * screen_size.width)
        text = Text.assemble((title, "bold green"), gist or "(none)")
        lines = list(text.wrap(self.app.console, max(screen_size.width - 3, 8)))
        if len(lines) > most_lines:
            lines = lines[:most_lines]
            lines[-1].append("…")
        # The height stays the same from turn to turn, so that the transcript does not jump.
        padding = [Text()] * (most_lines - len(lines)) if has_several else []
        if warnings := trajectory.heading.warnings:
            warning = safe_line(f"! Not fully understood. {' '.join(warnings)}", "bold yellow")
            lines += warning.wrap(self.app.console, max(screen_size.width - 3, 8))
        if facts := _facts(trajectory):
            lines.append(Text(" · ").join(facts))
        self.show([Text.assemble(" ", line) for line in lines + padding])


def _facts(trajectory: OpenTrajectory) -> list[Text]:
    heading = trajectory.heading
    facts = []
    if any(has_hidden(text) for tool in heading.tools for text in tool.texts()):
        facts.append(Text("‼ Hidden characters in the tool definitions", HIDDEN_STYLE))
    if heading.error:
        facts.append(safe_line(f"✗ The run broke off: {heading.error}", "red"))
    for name, value in heading.setting.items():
        facts.append(safe_line(f"{name}: {value}", "dim"))
    return facts
