"""The screen that sums up a question's answers, and leads to reading, counting and verifying them."""

from collections.abc import Callable
from functools import partial

from rich.text import Text
from textual.app import ComposeResult

from atlabel.judges.scripted.reader import NOTICE
from atlabel.model.errors import AtlabelError, respell_parameters
from atlabel.model.progress import Stage
from atlabel.query.tokens import quoted
from atlabel.reports.jobs import batch_summary
from atlabel.reports.measurement.answers import counts_line
from atlabel.reports.rendering.safe_text import safe_line, safe_text
from atlabel.review.labelling.answer_session import AnswerReadingSession
from atlabel.services.context import Context
from atlabel.services.questions import answers
from atlabel.services.questions.answers import AnswersRequest, QuestionSummary
from atlabel.services.questions.asking import AskedBatch, AskRequest, ask
from atlabel.services.requests import SelectionRequest
from atlabel.tui.screens.base import BaseScreen
from atlabel.tui.screens.menu import MenuScreen
from atlabel.tui.widgets.menu_list import MenuItem, offered_to
from atlabel.tui.widgets.text_lines import TextLines

Sections = dict[str, list[MenuItem]]


class QuestionScreen(MenuScreen):
    """Shows some lines about one or more questions, above a menu of what can be done next."""

    def __init__(self, heading: str, where: str | None = None) -> None:
        super().__init__(heading, {})
        self._where = where
        self._panel = TextLines(id="summary")
        self._texts: list[Text] = []

    def compose_body(self) -> ComposeResult:
        yield self._panel
        yield self.menu

    def redraw(self) -> None:
        super().redraw()
        width, height = self.app.size
        lines = [line for text in self._texts for line in text.wrap(self.app.console, width - 2)]
        self._panel.show([Text.assemble(" ", line) for line in [*lines[: height // 2], Text()]])

    def show_questions(self, summaries: list[QuestionSummary], remarks: list[str]) -> None:
        """Show the remarks, and the menu for each of these questions."""
        self._texts = [safe_text(summaries[0].text, "bold")] if len(summaries) == 1 else []
        self._texts += [safe_text(line, "yellow" if line == NOTICE else "") for line in remarks]
        sections: Sections = {}
        for summary in summaries:
            title = f"{summary.name}, answered by {summary.model}: {counts_line(summary)}"
            sections[title] = [*self._walks(summary), *self._next_steps(summary)]
        self.menu.show(offered_to(self.workbench.role, sections))

    def _walks(self, summary: QuestionSummary) -> list[MenuItem]:
        groups = {**summary.counts, "misquoted": summary.misquoted}
        details = {"misquoted": " with a quotation that is not in the transcript"}
        return [
            MenuItem(
                f"Read: {name.replace('_', ' ') if name == 'cannot_tell' else name}",
                f"{size:,}{details.get(name, '')}",
                partial(self._walk, summary.name, name),
                "lead",
            )
            for name, size in groups.items()
            if size
        ]

    def _next_steps(self, summary: QuestionSummary) -> list[MenuItem]:
        from atlabel.tui.forms import measuring
        from atlabel.tui.forms.asking import ASK
        from atlabel.tui.forms.exploring import EXPLORE
        from atlabel.tui.home_menu import open_form

        scope = {"where": self._where or ""}
        named = {"question": summary.name, **scope}
        counted = ">=1" if summary.type == "number" else f":{quoted(next(iter(summary.counts)))}"
        items = [
            MenuItem(
                "Ask again…",
                "Carry on, or change the model or the guidance",
                partial(open_form, self, ASK, named | {"model": summary.model or ""}),
            )
        ]
        if summary.type == "text":
            detail = "Free text has no rate to verify. Group it, and ask about a group"
            fields = {"of": "answers", "name": summary.name, **scope}
            group = partial(open_form, self, EXPLORE, fields)
            items.insert(0, MenuItem("Group…", detail, group, "lead"))
        else:
            of = {"of": f"answer.{summary.name}{counted}"}
            rate = partial(open_form, self, measuring.SHARES, of | scope)
            verify = partial(open_form, self, measuring.VERIFY, named)
            items[:0] = [
                MenuItem("Rate…", "For each model, by these answers alone", rate, "lead"),
                MenuItem("Verify…", measuring.VERIFY.detail, verify, "lead"),
            ]
        return items

    def _walk(self, name: str, group: str) -> None:
        from atlabel.tui.questions.walk_screen import AnswerWalkScreen

        def show(session: AnswerReadingSession) -> None:
            self.app.push_screen(AnswerWalkScreen(session))

        term = f"answer.{name}:{quoted(group)}"
        request = AnswersRequest(
            name=name, where=f"({self._where}) {term}" if self._where else term
        )
        self.run_job(partial(answers.open_answers, self.service_context, request), show)


class AskingScreen(QuestionScreen):
    """Asks a model, and shows how far it has got. Leaving stops it, and keeps what was answered."""

    def __init__(
        self, context: Context, request: AskRequest, on_refusal: Callable[[Exception], object]
    ) -> None:
        super().__init__("Ask", request.where)
        self._job_context = context
        self._request = request
        self._report_refusal = on_refusal
        self._texts = [Text("Asking…")]

    def on_mount(self) -> None:
        self.run_job(self._ask, self._show_batch, holds_input=False)

    def show_job_progress(self, stage: Stage) -> None:
        advice = "Go back to stop. What was answered is kept, and asking again carries on."
        self._texts = [safe_line(str(stage)), Text(advice, "dim")]

    def show_job_failure(self, message: str) -> None:
        """Go back to the form, which shows the refusal."""
        self.workbench.close_screen()

    def _ask(self) -> AskedBatch:
        try:
            return ask(self._job_context, self._request)
        except (AtlabelError, OSError) as error:
            self._report_refusal(error)
            raise

    def _show_batch(self, batch: AskedBatch) -> None:
        lines = batch_summary(batch, "answer")
        # The form has no field for some of the parameters that an error can name.
        self.show_questions(batch.questions, [respell_parameters(line, str) for line in lines])


def show_asked_questions(screen: BaseScreen) -> None:
    """Open the screen of every question that the project has answers to."""

    def show(summaries: list[QuestionSummary]) -> None:
        asked = [summary for summary in summaries if summary.model]
        remarks = [NOTICE] if any(summary.is_scripted for summary in asked) else []
        questions = QuestionScreen("Answers")
        screen.app.push_screen(questions)
        questions.show_questions(asked, remarks)

    screen.run_job(
        partial(answers.list_questions, screen.service_context, SelectionRequest()), show
    )
