"""The label bar, which asks for the verdict and then for each leaf."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.message import Message

from atlabel.reports.rendering.safe_text import safe_line
from atlabel.tui.labelling.question import AnswerOption, BarQuestion
from atlabel.tui.widgets.text_lines import TextLines

_WIDEST_CELL = 26
_SHORT_SCREEN_ROWS = 32
_KEY_STYLE = "bold cyan"


class LabelBar(TextLines):
    """Shows the answers in one line, or in a grid with guidance. Each can be clicked."""

    @dataclass
    class Picked(Message):
        """An answer was clicked."""

        option: AnswerOption

    @dataclass
    class PointedAt(Message):
        """The mouse has come to rest on an answer of the grid, whose guidance is then wanted."""

        option: AnswerOption

    @dataclass
    class Scrolled(Message):
        """The wheel was turned, to move through the answers."""

        places: int

    def __init__(self) -> None:
        super().__init__(id="bar")
        self.answers_per_row = 1
        self._targets: list[tuple[int, range, AnswerOption]] = []
        """The row and the columns of each answer that is on the screen."""
        self._pointed_at: AnswerOption | None = None
        self._first_shown = 0
        self._grid_of: BarQuestion | None = None

    def show_line(
        self, answers: Sequence[AnswerOption], state: Text, extras: Sequence[AnswerOption]
    ) -> None:
        """Show the verdicts and the state of the label in one line, with extra keys if they fit."""
        self._targets = []
        line = Text(" ")
        for option in answers:
            self._add_target(line, 0, option, _button(option))
            line.append(" ")
        line.append(" ").append_text(state)
        self._add_at_the_right(line, 0, extras)
        self.show([line])

    def show_grid(self, lead: Text, question: BarQuestion, extras: Sequence[AnswerOption]) -> None:
        """Show a question in full: its title, its answers, and guidance on the current one."""
        self._targets = []
        lines = [Text.assemble(" ", lead), *self._grid(question)]
        needed = sum(_extra_key(option).cell_len for option in extras)
        if lines[0].cell_len + needed <= self.app.size.width:
            self._add_at_the_right(lines[0], 0, extras)
        else:
            lines.append(Text())
            self._add_at_the_right(lines[-1], len(lines) - 1, extras)
        self.show([*lines, *self._guidance(question)])

    def on_click(self, event: events.Click) -> None:
        # The second half of a double click would answer the next question, unread.
        if event.chain > 1:
            return
        if option := self._option_under(event):
            self.post_message(self.Picked(option))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        option = self._option_under(event)
        if option is not None and option is not self._pointed_at:
            self.post_message(self.PointedAt(option))
        self._pointed_at = option

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Scrolled(self.answers_per_row))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Scrolled(-self.answers_per_row))

    def _option_under(self, event: events.MouseEvent) -> AnswerOption | None:
        for row, columns, option in self._targets:
            if row == event.y and event.x in columns:
                return option
        return None

    def _add_target(self, line: Text, row: int, option: AnswerOption, text: Text) -> None:
        self._targets.append((row, range(line.cell_len, line.cell_len + text.cell_len), option))
        line.append_text(text)

    def _add_at_the_right(self, line: Text, row: int, extras: Sequence[AnswerOption]) -> None:
        room = self.app.size.width - line.cell_len
        fitting = []
        for option in extras:
            text = _extra_key(option)
            if text.cell_len > room:
                break
            room -= text.cell_len
            fitting.append((option, text))
        line.append(" " * room)
        for option, text in fitting:
            self._add_target(line, row, option, text)

    def _grid(self, question: BarQuestion) -> list[Text]:
        width, height = self.app.size
        widest = max((cell_len(option.title) for option in question.options), default=0)
        per_row = self.answers_per_row = max(1, width // min(widest + 4, _WIDEST_CELL))
        cell_width = min(widest + 4, width // per_row)
        most_rows = max(1, height // 4)
        # The grid scrolls only when the cursor leaves it, so that it holds still under the mouse.
        cursor_row = question.cursor // per_row
        first_row = self._first_shown // per_row if question is self._grid_of else 0
        first = min(cursor_row, max(first_row, cursor_row + 1 - most_rows)) * per_row
        self._first_shown = first
        self._grid_of = question
        lines: list[Text] = []
        for index in range(first, min(len(question.shown), first + most_rows * per_row)):
            if index % per_row == 0:
                lines.append(Text())
            option = question.shown[index]
            cell = Text.assemble(" ", safe_line(option.key or " ", _KEY_STYLE))
            if index == question.cursor:
                cell.append("▸").append_text(safe_line(option.title, "bold reverse"))
            else:
                cell.append(" ").append_text(safe_line(option.title))
            cell.truncate(cell_width, overflow="ellipsis", pad=True)
            self._add_target(lines[-1], len(lines), option, cell)
        return lines

    def _guidance(self, question: BarQuestion) -> list[Text]:
        """Return a fixed number of rows, so that the screen holds still as the cursor moves."""
        if not any(option.guidance for option in question.options):
            return []
        width, height = self.app.size
        rows = min(max(1, height // 8), 3) if height < _SHORT_SCREEN_ROWS else 4
        width = max(width - 2, 8)
        guidance = question.current.guidance if question.current else [("", "Nothing matches.")]
        paragraphs = [
            Text.assemble((f"{heading} ", "bold"), safe_line(text))
            for heading, text in guidance
            if text
        ]
        lines = [line for text in paragraphs for line in text.wrap(self.app.console, width)]
        if len(lines) > rows:
            lines = list(Text(" ").join(paragraphs).wrap(self.app.console, width))
        if len(lines) > rows:
            lines[rows - 1].append(" …")
        while len(lines) < rows:
            lines.append(Text())
        return [Text.assemble(" ", line) for line in lines[:rows]]


def _extra_key(option: AnswerOption) -> Text:
    key = safe_line(option.key, _KEY_STYLE)
    return Text.assemble(" ", key, " ", safe_line(option.title, "dim"), " ")


def _button(option: AnswerOption) -> Text:
    key = safe_line(option.key, "bold reverse cyan")
    padding = (" ", "reverse cyan")
    return Text.assemble(padding, key, padding, " ", safe_line(option.title, "bold"), " ")
