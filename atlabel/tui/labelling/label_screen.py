"""The main screen: a trajectory, and below it the questions that make its label.

The `LabellingSession` decides what each choice leads to and stores it. This screen only turns
keys and clicks into calls on the session, and shows what came of them.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType

from atlabel.model.annotation import Annotation
from atlabel.model.identity import SHORT_ID
from atlabel.model.ruling import Ruling
from atlabel.model.taxonomy import LEAF_KEYS, Dimension, Verdict
from atlabel.model.text.phrases import counted
from atlabel.reports.labels.annotations import label_line
from atlabel.reports.rendering.safe_text import safe_line
from atlabel.reports.transcript.passage import Passage, Section
from atlabel.review.labelling.session import (
    ChoiceOutcome,
    LabellingSession,
    LabelSaved,
    PracticeFeedback,
    ReasonNeeded,
)
from atlabel.services.teams.own_progress import own_progress
from atlabel.tui.keys import bind_all
from atlabel.tui.labelling.label_bar import LabelBar
from atlabel.tui.labelling.label_texts import label_state, question_line
from atlabel.tui.labelling.mark_editor import MarkEditor
from atlabel.tui.labelling.question import AnswerOption, BarQuestion, guidance_for, leaf_options
from atlabel.tui.labelling.trajectory_screen import TrajectoryScreen
from atlabel.tui.labelling.trajectory_view import ShownMark
from atlabel.tui.screens.report import ReportScreen
from atlabel.tui.screens.sections import SectionsScreen
from atlabel.tui.widgets.button_row import ButtonRow

_NOTE_PROMPT = "Note:"


class LabelScreen(TrajectoryScreen):
    """Labels the session's current trajectory."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *bind_all("left", "right", "with_optional", "secondary", "no_fit", "accept"),
        *bind_all("cannot_judge", "skip", "flag", "note", "confidence", "undo"),
        *bind_all("mark", "edit_mark", "range", "help"),
    ]
    FOOTER: ClassVar[Mapping[str, str]] = {
        "next_step previous_step": "step",
        "next previous": "trajectory",
        "mark": "mark",
        "note": "note",
        "undo": "undo",
        "list": "list",
        "home": "home",
        "flag": "flag",
        "skip": "skip",
        "cannot_judge": "cannot judge",
        "search": "search",
        "palette": "commands",
        "quit": "quit",
    }
    BUTTONS: ClassVar[Mapping[str, str]] = {
        "previous": "‹ Previous",
        "next": "Next ›",
        "mark": "Mark",
        "note": "Note",
        "undo": "Undo",
        "skip": "Skip",
        "codebook": "Codebook",
        "home": "Home",
        "palette": "More",
        "cannot_judge": "Cannot judge",
        "flag": "Flag",
        "list": "List",
    }
    """The buttons that people in a browser get, as many as fit."""

    def __init__(self, session: LabellingSession) -> None:
        super().__init__(session)
        self.rulings: list[Ruling] = []
        self.side_question: BarQuestion | None = None
        """A question that is shown in place of the label's own, such as a mark's kind."""
        self._bar = LabelBar()
        self._mark_editor = MarkEditor(self)
        self._label_question: tuple[Dimension | None, BarQuestion] | None = None
        self._is_browsing_verdicts = False
        self._next_leaf_is_secondary = False
        self._practice_answer: Annotation | None = None

    @property
    def question(self) -> BarQuestion:
        """The question that the label bar is asking."""
        if self.side_question is not None:
            return self.side_question
        dimension = self.session.dimension
        if self._label_question is None or self._label_question[0] is not dimension:
            question = self._leaf_question(dimension) if dimension else self._verdict_question()
            self._label_question = (dimension, question)
        return self._label_question[1]

    @property
    def is_asking(self) -> bool:
        """Whether answers are laid out in a grid. The arrows, Enter and search are then theirs."""
        return bool(self.side_question or self.session.dimension or self._is_browsing_verdicts)

    @property
    def can_take_new_steps(self) -> bool:
        is_marking = self.side_question is not None or self._mark_editor.range_start is not None
        return super().can_take_new_steps and not is_marking

    def rulings_on(self, leaf: str) -> list[str]:
        """Return the texts of the rulings about a verdict or leaf."""
        return [ruling.text for ruling in self.rulings if ruling.leaf == leaf]

    # Drawing

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        yield self._bar
        if self.workbench.role != "owner":
            yield ButtonRow(self.BUTTONS)

    def on_mount(self) -> None:
        self.call_after_refresh(self.run_safely, self._reopen_unsent_note)

    def start_trajectory(self) -> None:
        super().start_trajectory()
        self.rulings = self.session.rulings()
        self._close_questions()
        self._label_question = None
        self._practice_answer = None
        self._mark_editor.range_start = None

    def marks_to_show(self) -> list[ShownMark]:
        marks = super().marks_to_show()
        if self._practice_answer is not None:
            marks += [ShownMark(mark, "the answer") for mark in self._practice_answer.marks]
        return marks

    def redraw(self) -> None:
        super().redraw()
        if self.is_asking:
            self._bar.show_grid(self._question_line(), self.question, self._grid_extras())
        else:
            self._bar.show_line(
                self.quick_answers(), label_state(self.session), self._line_extras()
            )
        is_marking = self._mark_editor.range_start is not None
        marked_range = self._mark_editor.chosen_steps() if is_marking else range(0)
        if marked_range != self.transcript.marked_range:
            self.transcript.marked_range = marked_range
            self.transcript.refresh()

    def quick_answers(self) -> list[AnswerOption]:
        """Return the answers that one key gives while no grid is shown."""
        answers = list(self.question.options)
        accept_key = self.key_for("accept")
        if self.session.current.proposal is not None:
            answers.append(AnswerOption(accept_key, "accept", self.action_accept))
        return answers

    # Answers, whose keys come from the taxonomy and so cannot be bindings

    def on_key(self, event: events.Key) -> None:
        for option in self.question.options if self.is_asking else self.quick_answers():
            if option.key and option.key in (event.key, event.character):
                # Stopping the key gives an answer precedence over a binding on the same key.
                event.stop()
                self.run_safely(partial(self._pick, option))
                return

    def on_label_bar_picked(self, event: LabelBar.Picked) -> None:
        if event.option in self.question.options:
            self.run_safely(partial(self._pick, event.option))
        else:
            self.run_safely(event.option.pick)

    def on_label_bar_pointed_at(self, event: LabelBar.PointedAt) -> None:
        question = self.question
        if self.is_asking and event.option in question.shown:
            question.cursor = question.shown.index(event.option)
            self.run_safely(self.redraw)

    def on_label_bar_scrolled(self, event: LabelBar.Scrolled) -> None:
        if self.is_asking:
            self.question.move(event.places)
            self.run_safely(self.redraw)

    def show_outcome(self, outcome: ChoiceOutcome) -> None:
        """Show what followed from a choice."""
        self.follow_session()
        if isinstance(outcome, LabelSaved):
            label = outcome.label
            if outcome.was_last:
                self._show_end_of_queue()
            else:
                words = label_line(label, self.session.taxonomy)
                self.show_notice(f"Saved {label.trajectory[:SHORT_ID]}: {words}", "dim")
        elif isinstance(outcome, PracticeFeedback):
            self._show_feedback(outcome)
        elif isinstance(outcome, ReasonNeeded):
            self.ask_reason("Why this label?", partial(self.session.finish, outcome.label))

    def ask_reason(self, title: str, choose: Callable[[str], ChoiceOutcome]) -> None:
        """Ask for a reason, and then make the choice that needs it."""
        self.ask_and_keep(title, lambda reason: self.show_outcome(choose(reason)), required=True)

    def ask_and_keep(
        self,
        title: str,
        on_answer: Callable[[str], object],
        text: str = "",
        *,
        required: bool = False,
        multiline: bool = False,
    ) -> None:
        """Ask for text that belongs to the label. It is kept until it is saved or cancelled."""
        unsent = self.session.unsent_text(title)

        def answer(typed: str) -> None:
            on_answer(typed)
            unsent.keep("")

        def keep(typed: str) -> None:
            unsent.keep("" if typed == text else typed)

        start = unsent.text if multiline else unsent.text.replace("\n", " ")
        self.ask(title, answer, start or text, required=required, multiline=multiline, on_edit=keep)

    def action_left(self) -> None:
        self._move_sideways(-1)

    def action_right(self) -> None:
        self._move_sideways(1)

    def action_down(self) -> None:
        if self.is_asking:
            self.question.move(self._bar.answers_per_row)
        else:
            super().action_down()

    def action_up(self) -> None:
        if self.is_asking:
            self.question.move(-self._bar.answers_per_row)
        else:
            super().action_up()

    def action_choose(self) -> None:
        if self.is_asking:
            self._pick(self.question.current)
        else:
            super().action_choose()

    def action_search(self) -> None:
        if self.is_asking:
            question = self.question
            self.ask("Find:", lambda _: self._pick(question.current), on_edit=question.search)
        else:
            super().action_search()

    def action_back(self) -> None:
        if self.side_question or self._is_browsing_verdicts or self._next_leaf_is_secondary:
            self._close_questions()
        elif self.session.current.draft.verdict:
            self.session.go_back()
        else:
            self._mark_editor.range_start = None
            self.transcript.highlight("")

    def action_help(self) -> None:
        """Show all the guidance for the dimension that is being asked about, or else the keys."""
        from atlabel.reports.labels.taxonomy import codebook

        if (dimension := self.session.dimension) is None:
            self.workbench.action_help()
            return
        guidance = partial(codebook, self.session.taxonomy, self.rulings, dimension.id)
        self.app.push_screen(ReportScreen("Guidance", guidance, "nothing hidden"))

    def action_with_optional(self) -> None:
        if verdict := self.session.verdict_with_optional_leaves:
            self._close_questions()
            self.session.choose_verdict(verdict, ask_optional=True)

    def action_secondary(self) -> None:
        if self.session.dimension is None:
            key = self.key_for("secondary")
            self.show_notice(
                f"Give the verdict first. Then {key} and a leaf's key add a secondary leaf."
            )
        else:
            self._next_leaf_is_secondary = not self._next_leaf_is_secondary

    def action_no_fit(self) -> None:
        if (dimension := self.session.dimension) is None:
            self.show_notice('Give the verdict first. "No leaf fits" is said of one dimension.')
        else:
            title = f"Why does no {dimension.title.lower()} fit?"
            self.ask_reason(title, self.session.choose_no_fit)

    def action_cannot_judge(self) -> None:
        self.ask_reason("Why can it not be judged?", self.session.cannot_judge)

    def action_accept(self) -> None:
        if (proposal := self.session.current.proposal) is not None:
            self.show_outcome(self.session.adopt(proposal))

    def action_skip(self) -> None:
        self.show_outcome(self.session.skip())

    def action_flag(self) -> None:
        self.session.toggle_flag()

    def action_note(self) -> None:
        note = self.session.current.draft.note
        self.ask_and_keep(_NOTE_PROMPT, self.session.set_note, note, multiline=True)

    def action_confidence(self) -> None:
        self.session.cycle_confidence()

    def action_undo(self) -> None:
        self._close_questions()
        undone = self.session.undo()
        if undone is None:
            self.show_notice("There is nothing to undo.")
        elif isinstance(undone, Annotation):
            self.show_notice(f"Undid: {label_line(undone, self.session.taxonomy)}")

    def action_mark(self) -> None:
        self._mark_editor.toggle_mark()

    def action_edit_mark(self) -> None:
        self._mark_editor.edit_mark()

    def action_range(self) -> None:
        self._mark_editor.toggle_range()

    def _reopen_unsent_note(self) -> None:
        if self.is_active and self.session.unsent_text(_NOTE_PROMPT).text:
            self.action_note()

    def _pick(self, option: AnswerOption | None) -> None:
        self.question.search("")
        if option is not None:
            self.side_question = None
            option.pick()

    def _close_questions(self) -> None:
        self.side_question = None
        self._is_browsing_verdicts = False
        self._next_leaf_is_secondary = False

    def _move_sideways(self, places: int) -> None:
        if self.is_asking:
            self.question.move(places)
        else:
            self._is_browsing_verdicts = True

    def _verdict_question(self) -> BarQuestion:
        verdicts = self.session.taxonomy.verdicts
        taken = {verdict.key for verdict in verdicts}
        free_keys = (key for key in LEAF_KEYS if key not in taken)
        options = []
        for verdict in verdicts:
            default_key = verdict.key or next(free_keys, "")
            options.append(
                AnswerOption(
                    self.workbench.user_keys.verdict_key(verdict.id, default_key),
                    verdict.title,
                    partial(self._choose_verdict, verdict),
                    guidance_for(verdict, self.rulings_on(verdict.id)),
                )
            )
        return BarQuestion("Verdict?", options)

    def _leaf_question(self, dimension: Dimension) -> BarQuestion:
        options = leaf_options(dimension, self._choose_leaf, self.rulings_on)
        return BarQuestion(dimension.question or f"{dimension.title}?", options)

    def _choose_verdict(self, verdict: Verdict) -> None:
        self._is_browsing_verdicts = False
        self.show_outcome(self.session.choose_verdict(verdict))

    def _choose_leaf(self, leaf: str) -> None:
        if self._next_leaf_is_secondary:
            self._next_leaf_is_secondary = False
            self.session.toggle_secondary(leaf)
        else:
            self.show_outcome(self.session.choose_leaf(leaf))

    def _show_feedback(self, feedback: PracticeFeedback) -> None:
        def advance() -> None:
            if not self.session.advance():
                self._show_end_of_queue()

        def read() -> None:
            self._show_feedback(feedback)
            section = Section(label, "", "cyan", [Passage(answer.note)])
            self.app.push_screen(SectionsScreen("The answer", [section]))

        answer = self._practice_answer = feedback.answer
        label = label_line(answer, self.session.taxonomy)
        guidance = [("The answer:", f"{label}."), ("Why:", answer.note)]
        title = "✓ Right." if feedback.is_right else "✗ Not the expected label."
        onwards = AnswerOption(self.key_for("next"), "Next", advance, guidance)
        options = [onwards]
        if answer.note:
            options.append(AnswerOption(self.key_for("help"), "Read all of it", read, guidance))
        self.side_question = BarQuestion(title, options)

    def _show_end_of_queue(self) -> None:
        sentences = ["That was the last one."]
        if self.counter.progress and self.counter.progress.skipped:
            skipped = self.counter.progress.skipped
            sentences.append(f"{self.key_for('next_open')} returns to the {skipped:,} skipped.")
        home = self.key_for("home")
        if waiting := self._other_round_with_work():
            sentences.append(f"Your round {waiting} is next. Open it from Home ({home}).")
        else:
            sentences.append(
                f"Press {home} for what comes next, or {self.key_for('quit')} to quit."
            )
        self.show_notice(" ".join(sentences), "bold green")

    def _other_round_with_work(self) -> str | None:
        for found in own_progress(self.service_context):
            progress = found.progress
            if found.name != self.session.queue.round and progress.done < progress.total:
                return found.name
        return None

    def _question_line(self) -> Text:
        if self.side_question is not None:
            return safe_line(self.side_question.title, "bold")
        if self._next_leaf_is_secondary:
            return question_line(self.session, "Which leaf, as a secondary label?")
        return question_line(self.session, self.question.title)

    def _line_extras(self) -> list[AnswerOption]:
        """Return the keys that matter for this trajectory in particular."""
        current = self.session.current
        extras = []
        if current.heading.tools:
            tools = counted(len(current.heading.tools), "tool")
            extras.append(AnswerOption(self.key_for("tools"), tools, self.action_tools))
        if current.heading.changes:
            key = self.key_for("final_state")
            extras.append(AnswerOption(key, "final state", self.action_final_state))
        if verdict := self.session.verdict_with_optional_leaves:
            title = f"{verdict.title} + {self.session.taxonomy.allowed(verdict)[0].title.lower()}"
            key = self.key_for("with_optional")
            extras.append(AnswerOption(key, title, self.action_with_optional))
        return extras

    def _grid_extras(self) -> list[AnswerOption]:
        extras = [
            AnswerOption(self.key_for("back").replace("escape", "esc"), "back", self.action_back),
            AnswerOption(self.key_for("search"), "find", self.action_search),
        ]
        if self.session.dimension and not self.side_question:
            extras.append(AnswerOption(self.key_for("no_fit"), "no fit", self.action_no_fit))
            key = self.key_for("secondary")
            extras.append(AnswerOption(key, "secondary", self.action_secondary))
        return extras
