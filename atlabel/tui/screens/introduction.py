"""The screen that tells a new rater how the work goes, with the project's own instructions."""

from collections.abc import Mapping
from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from atlabel.reports.rendering.safe_text import safe_line, safe_text
from atlabel.review.verification.session import VerificationSession
from atlabel.services.labels import instructions
from atlabel.tui.keys import bind
from atlabel.tui.screens.scrolling import ScrollingScreen
from atlabel.tui.widgets.button_row import ButtonRow
from atlabel.tui.widgets.text_view import TextView

_HEADING = "bold blue"
_WIDEST_TEXT = 100
_ROOM_FOR_VERDICTS = 24


class IntroductionScreen(ScrollingScreen):
    """Fits 80 columns by 24 rows. Once it is closed, it appears again only if it changes."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("introduction", "back")]
    FOOTER: ClassVar[Mapping[str, str]] = {"choose": "start", "codebook": "codebook"}

    def __init__(self) -> None:
        super().__init__("Introduction")
        self._text = TextView(id="report")
        self._instructions = instructions.read_instructions(self.service_context)
        self._is_for_a_question = isinstance(self.workbench.session, VerificationSession)

    def footer_actions(self) -> Mapping[str, str]:
        return {"choose": "start"} if self._is_for_a_question else self.FOOTER

    def compose_body(self) -> ComposeResult:
        yield self._text
        codebook = {} if self._is_for_a_question else {"codebook": "Read the codebook"}
        yield ButtonRow({"choose": "Start"} | codebook)

    def redraw(self) -> None:
        super().redraw()
        width = max(10, min(self.app.size.width - 3, _WIDEST_TEXT))
        lines = [line for text in self._paragraphs() for line in text.wrap(self.app.console, width)]
        self._text.show([Text.assemble(" ", line) for line in lines])

    def move_by(self, rows: int) -> None:
        self._text.scroll_rows(rows)

    def action_choose(self) -> None:
        self.action_back()

    def before_close(self) -> None:
        instructions.note_introduction(self.service_context, self._instructions)

    def _paragraphs(self) -> list[Text]:
        key = self.key_for
        guidance = "Guidance" if self._is_for_a_question else "Codebook"
        paragraphs = [
            Text("You will read what an AI agent did, one run at a time, and judge it.", "bold"),
            Text(),
            _step(1, "Read", "Scroll, or click a step. Click a long step again to unfold it."),
            *self._ways_to_answer(),
            Text(),
            safe_line(
                "The next run then opens. Everything is saved as you go, so you can stop at any "
                f"time. You can Skip ({key('skip')}) a run, or read the {guidance} "
                f"({key('codebook')}). Undo ({key('undo')}) takes an answer back. To see this page "
                f"again, press {key('introduction')} or go to Home."
            ),
        ]
        if self._instructions:
            heading = Text("Instructions for this project", _HEADING)
            paragraphs += [Text(), heading, safe_text(self._instructions)]
        return paragraphs

    def _ways_to_answer(self) -> list[Text]:
        if self._is_for_a_question:
            return [
                _step(
                    2,
                    "Answer",
                    "One question is below the steps. Click an answer, or press its key.",
                )
            ]
        verdicts = " or ".join(
            verdict.title for verdict in self.workbench.session.taxonomy.verdicts
        )
        if cell_len(verdicts) > _ROOM_FOR_VERDICTS:
            verdicts = "a verdict"
        return [
            _step(2, "Judge", f"Click {verdicts} below the steps, or press its key."),
            _step(
                3, "Explain", "Answer any further questions. Point at an answer for its meaning."
            ),
        ]


def _step(number: int, title: str, text: str) -> Text:
    return Text.assemble((f"{number} {title:<8}", _HEADING), safe_line(text))
