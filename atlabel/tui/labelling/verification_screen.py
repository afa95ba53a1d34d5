"""The screen on which a person answers one question, with one key, for each item of a sample."""

import re
from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType

from atlabel.model.identity import SHORT_ID
from atlabel.model.question import Answer, Question
from atlabel.model.taxonomy import LEAF_KEYS
from atlabel.reports.rendering.safe_text import safe_line, safe_text
from atlabel.review.verification.session import VerificationSession
from atlabel.tui.keys import ACTIONS, bind, bind_all
from atlabel.tui.labelling.label_bar import LabelBar
from atlabel.tui.labelling.question import AnswerOption, BarQuestion
from atlabel.tui.labelling.trajectory_screen import TrajectoryScreen
from atlabel.tui.role_actions import is_offered
from atlabel.tui.screens.report import ReportScreen
from atlabel.tui.widgets.button_row import ButtonRow
from atlabel.tui.widgets.text_lines import TextLines

_COLUMNS_AROUND_AN_ANSWER = 6
_COLUMNS_FOR_THE_STATE = 16
_DIGITS = "0123456789"
_TYPE_A_NUMBER = "="
_BUTTONS = {
    "previous": "‹ Previous",
    "skip": "Skip ›",
    "undo": "Undo",
    "codebook": "Guidance",
    "home": "Home",
    "palette": "More",
}


class VerificationScreen(TrajectoryScreen):
    """Shows the question below the transcript. Nothing on it can lead to the model's answer."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *bind_all("cannot_judge", "skip", "undo", "codebook"),
        # The app has these two keys on every screen, and both lead to answers.
        *(bind(name, "stay_blind") for name in ("ask", "agreement")),
    ]
    FOOTER: ClassVar[Mapping[str, str]] = {
        "undo": "undo",
        "next_step previous_step": "step",
        "codebook": "guidance",
        "previous skip": "item",
        "home": "home",
        "quit": "quit",
        "search": "search",
        "tag": "tag",
    }

    session: VerificationSession

    def __init__(self, session: VerificationSession) -> None:
        super().__init__(session)
        self._question_panel = TextLines(id="question")
        self._bar = LabelBar()
        self._own_answer: Answer | None = None
        self._has_just_finished = False
        """While this is set no key answers, so that one key too many changes nothing."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """Offer no more than an invited rater gets, since the other keys can show answers."""
        is_blind = action == "tag" or (is_offered("rater", action) and action != "list")
        return (is_blind or action not in ACTIONS) and super().check_action(action, parameters)

    # Drawing

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        yield self._question_panel
        yield self._bar
        if self.workbench.role != "owner":
            yield ButtonRow(_BUTTONS)

    def start_trajectory(self) -> None:
        super().start_trajectory()
        self._own_answer = self.session.own_answer()
        self._has_just_finished = False

    def redraw(self) -> None:
        super().redraw()
        self._question_panel.show(self._question_lines())
        options = self._options()
        state = Text()
        if self._own_answer is not None:
            state = safe_line(f"✓ {_words(self._own_answer)}", "bold green")
        needed = sum(Text(option.title).cell_len + _COLUMNS_AROUND_AN_ANSWER for option in options)
        if needed + _COLUMNS_FOR_THE_STATE <= self.app.size.width:
            self._bar.show_line(options, state, [])
        else:
            grid = BarQuestion("", options)
            # No answer is highlighted, since that would suggest it.
            grid.cursor = -1
            self._bar.show_grid(state, grid, [])

    def _question_lines(self) -> list[Text]:
        """Return the question, and as much of its guidance as leaves the transcript its room."""
        question = self.session.question
        width, height = self.app.size
        width = max(width - 2, 8)
        lines = list(
            safe_text(" ".join(question.text.split()), "bold").wrap(self.app.console, width)
        )
        # Each paragraph and each item of a list starts a line, and is wrapped afresh.
        for part in re.split(r"\n(?:\s*\n|(?=\s*[-*] ))", question.guidance.strip()):
            if part:
                lines += safe_text(" ".join(part.split())).wrap(self.app.console, width)
        rows = max(2, height // 5 + 1)
        if len(lines) > rows:
            more = Text(f"… {self.key_for('codebook')} shows all", "bold cyan")
            lines[rows - 1].truncate(max(0, width - more.cell_len))
            lines[rows - 1].append_text(more)
        return [Text.assemble(" ", line) for line in lines[:rows]]

    # Answering

    def _options(self) -> list[AnswerOption]:
        if self._has_just_finished:
            return self._options_at_the_end()
        question = self.session.question
        cannot_tell = self.key_for("cannot_judge")
        if question.type == "number":
            options = self._number_options()
        else:
            keys = iter("yn" if question.type == "yes_no" else LEAF_KEYS.replace(cannot_tell, ""))
            options = [
                AnswerOption(next(keys, ""), value, partial(self._answer, value))
                for value in question.options
            ]
        return [*options, AnswerOption(cannot_tell, "cannot tell", self.action_cannot_judge)]

    def _number_options(self) -> list[AnswerOption]:
        scale = _one_key_scale(self.session.question)
        options = [AnswerOption(digit, digit, partial(self._answer, digit)) for digit in scale]
        title = "another number" if scale else "a number (or just type it)"
        return [*options, AnswerOption(_TYPE_A_NUMBER, title, self._ask_for_a_number)]

    def _ask_for_a_number(self, start: str = "") -> None:
        self.ask("Your answer", self._answer, start, required=True)

    def _options_at_the_end(self) -> list[AnswerOption]:
        from atlabel.tui.forms import measuring

        options = [AnswerOption(self.key_for("undo"), "undo", self.action_undo)]
        if measuring.may_see_figures(self.service_context):
            show = partial(measuring.show_figures, self, self.session.question.name)
            options.insert(0, AnswerOption("enter", "see the corrected rates", show))
        return [*options, AnswerOption(self.key_for("home"), "home", self.workbench.action_home)]

    def on_key(self, event: events.Key) -> None:
        for option in self._options():
            if option.key and option.key in (event.key, event.character):
                # Stopping the key gives an answer precedence over a binding on the same key.
                event.stop()
                self.run_safely(option.pick)
                return
        takes_a_number = self.session.question.type == "number" and not self._has_just_finished
        if takes_a_number and event.character and event.character in f"-{_DIGITS}":
            event.stop()
            self.run_safely(partial(self._ask_for_a_number, event.character))

    def on_label_bar_picked(self, event: LabelBar.Picked) -> None:
        self.run_safely(event.option.pick)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self._question_panel:
            self.run_safely(self.action_codebook)

    def _answer(self, value: str | None) -> None:
        if self._has_just_finished:
            return
        short_id = self.session.current.id[:SHORT_ID]
        has_more = self.session.answer(value)
        self.follow_session()
        self._has_just_finished = not has_more
        if has_more:
            self.show_notice(f"Saved {short_id}: {value or 'cannot tell'}", "dim")
        else:
            self.show_notice("That was the last one. Every answer is saved.", "bold green")

    def action_cannot_judge(self) -> None:
        self._answer(None)

    def action_next(self) -> None:
        # Its usual key also means "no", and one of those too many must not leave the end.
        if not self._has_just_finished:
            super().action_next()

    def action_skip(self) -> None:
        super().action_next()

    def action_undo(self) -> None:
        undone = self.session.undo_answer()
        self.show_notice(f"Undid: {_words(undone)}" if undone else "There is nothing to undo.")

    def action_stay_blind(self) -> None:
        self.show_notice("That could show answers, so it is off during this task.")

    def action_codebook(self) -> None:
        from atlabel.reports.measurement.verification import guidance_document

        guidance = partial(guidance_document, self.session.question)
        self.app.push_screen(ReportScreen("Guidance", guidance, "nothing hidden"))


def _words(answer: Answer) -> str:
    return "cannot tell" if answer.value is None else answer.outcome


def _one_key_scale(question: Question) -> str:
    """Return the digits that answer at once, which are those of a scale such as 1 to 5.

    Elsewhere a digit may be the start of 12 or of 0.7, whose rest would answer for the next item.
    """
    lowest, highest = question.minimum, question.maximum
    if lowest is None or highest is None or lowest < 0 or highest > 9 or highest - lowest < 2:
        return ""
    return "".join(digit for digit in _DIGITS if lowest <= int(digit) <= highest)
