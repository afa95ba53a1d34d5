"""The screen that shows a model's answer above each transcript, with its quotations highlighted."""

import re
from collections.abc import Mapping
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from atlabel.llm.scripted import PREFIX
from atlabel.model.annotation import Mark
from atlabel.model.question import Answer, Quotation
from atlabel.reports.measurement.answers import (
    NOT_FOUND_STYLE,
    answer_block,
    quotation_line,
)
from atlabel.reports.rendering.safe_text import safe_line, safe_text
from atlabel.reports.transcript import steps as step_text
from atlabel.reports.transcript.quoted_text import passages_to_highlight
from atlabel.review.labelling.answer_session import AnswerReadingSession
from atlabel.tui.keys import bind_all
from atlabel.tui.labelling.trajectory_screen import TrajectoryScreen
from atlabel.tui.labelling.trajectory_view import ShownMark
from atlabel.tui.screens.report import ReportScreen
from atlabel.tui.widgets.text_lines import TextLines

_LONGEST_REASON = 2000


class AnswerWalkScreen(TrajectoryScreen):
    """Walks through the answers. Each quotation that was found is a mark on its step."""

    BINDINGS: ClassVar[list[BindingType]] = bind_all("codebook")
    FOOTER: ClassVar[Mapping[str, str]] = {
        "quit": "back",
        "next previous": "answer",
        "next_mark": "quotation",
        "next_step previous_step": "step",
        "codebook": "whole answer",
        "tag": "tag",
        "list": "list",
    }

    session: AnswerReadingSession

    def __init__(self, session: AnswerReadingSession) -> None:
        super().__init__(session)
        self._answer_panel = TextLines(id="answer")
        self._answer: Answer | None = None
        self._marks: list[ShownMark] = []
        self._place_in_queue = (0, 0)

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        yield self._answer_panel

    def start_trajectory(self) -> None:
        super().start_trajectory()
        self._answer = self.session.look_at_answer()
        self._place_in_queue = self.session.place()
        self._marks = []
        self.view.highlights = {}
        for quotation in self._answer.quotations if self._answer else ():
            self._highlight(quotation)
        if self._marks:
            first = min(mark.step for mark, _ in self._marks)
            self.jump_to_step(first)
            self.transcript.show_with_context(first)

    def marks_to_show(self) -> list[ShownMark]:
        return self._marks

    def redraw(self) -> None:
        super().redraw()
        self._answer_panel.show([Text.assemble(" ", line) for line in self._answer_lines()])

    def footer_actions(self) -> Mapping[str, str]:
        if self.shows_full_outline:
            return super().footer_actions()
        return {**self.FOOTER, **super().footer_actions()}

    def title_status(self) -> Text:
        number, total = self._place_in_queue
        return Text(f" {number:,} of {total:,} ")

    def action_codebook(self) -> None:
        question = self.session.asked.question
        answer = [*answer_block(self._answer), Text()] if self._answer else []
        text = [*answer, safe_text(question.text, "bold"), Text(), safe_text(question.guidance)]
        heading = f"{question.name}, answered by {self.session.asked.model}"
        self.app.push_screen(ReportScreen(heading, lambda: text, "nothing hidden"))

    def _highlight(self, quotation: Quotation) -> None:
        step = quotation.step
        if not quotation.found or step is None or step >= len(self.view.steps):
            return
        passages = step_text.step_section(self.view.steps, step, {}, []).passages
        if pieces := passages_to_highlight(quotation.text, passages):
            self.view.highlights[step] = (*self.view.highlights.get(step, ()), *pieces)
        self._marks.append(ShownMark(Mark(step=step, comment="quoted by the model")))

    def _answer_lines(self) -> list[Text]:
        """Return the answer, with as much of its reason and quotations as there is room for."""
        asked = self.session.asked
        answer = self._answer
        if answer is None:
            return [safe_line(f"{asked.model} has not answered for this trajectory.", "dim")]
        width = max(self.app.size.width - 2, 8)
        rows = max(4, self.app.size.height // 3)
        heading = list(self._heading(answer).wrap(self.app.console, width))[: rows // 2]
        # Those that were not found go first, so that lack of room never hides them.
        ordered = sorted(answer.quotations, key=lambda quotation: quotation.found)
        quotations = [quotation_line(quotation) for quotation in ordered]
        for line in quotations:
            line.truncate(width, overflow="ellipsis")
        reason_text = safe_text(re.sub(r"\s+", " ", answer.reason[:_LONGEST_REASON]))
        reason = list(reason_text.wrap(self.app.console, width)) if answer.reason else []
        room_for_reason = max(1, rows // 3, rows - len(heading) - len(quotations))
        lines = [*heading, *reason[:room_for_reason], *quotations]
        if len(reason) > room_for_reason or len(lines) > rows:
            more = Text(f"… {self.key_for('codebook')} shows the whole answer", "bold cyan")
            return [*lines[:rows], more]
        return lines

    def _heading(self, answer: Answer) -> Text:
        asked = self.session.asked
        author = safe_line(f"by {asked.model}", "dim")
        if asked.model.startswith(PREFIX):
            author.append(" (fixed rules, not a model)")
        heading = Text.assemble(
            f"{asked.question.name}: ", safe_line(answer.words, "bold yellow"), "  ", author
        )
        if answer.parts > 1:
            heading.append(f" · read in {answer.parts} parts", "dim")
        if answer.is_misquoted:
            heading.append(" · misquoted", NOT_FOUND_STYLE)
        return heading
