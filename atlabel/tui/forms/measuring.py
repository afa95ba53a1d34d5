"""The forms that count the matches of a query, and that verify a model's answers."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from textual.app import ComposeResult

from atlabel.model.errors import AtlabelError, respell_parameters
from atlabel.services import labelling
from atlabel.services.context import Context
from atlabel.services.measurement import verification
from atlabel.services.measurement.prompts import ComparePromptsRequest, compare_prompts
from atlabel.services.measurement.rates import SharesRequest, estimate_shares
from atlabel.services.measurement.verification import VerifiedQuestionRequest, VerifyRequest
from atlabel.tui.forms.spec import SEED, WHERE, FieldSpec, FormSpec, OwnScreen
from atlabel.tui.screens.base import BaseScreen
from atlabel.tui.screens.report import ReportScreen
from atlabel.tui.widgets.text_view import TextView

if TYPE_CHECKING:
    from atlabel.reports.rendering.document import Document
    from atlabel.review.verification.session import VerificationSession


def may_see_figures(context: Context) -> bool:
    """Say whether the person can be shown the corrected rates."""
    return context.role != "rater" and not labelling.is_bundle(context)


def show_figures(screen: BaseScreen, question: str) -> None:
    """Open the report on a question's sample."""
    screen.app.push_screen(_figures_screen(screen.service_context, question))


def _figures_screen(context: Context, question: str) -> ReportScreen:
    def make() -> "Document":
        from atlabel.reports.measurement.verification import verification_document
        from atlabel.reports.rendering.document import Paragraph

        request = VerifiedQuestionRequest(question=question)
        document = verification_document(verification.report_rates(context, request))
        labels = {field.name: f'"{field.label}"' for field in VERIFY.fields}
        blocks = [
            block._replace(text=respell_parameters(block.text, labels.get))
            if isinstance(block, Paragraph)
            else block
            for block in document.blocks
        ]
        return document._replace(blocks=blocks)

    return ReportScreen(f"Verify {question}", make, "answers")


class DrawingScreen(BaseScreen):
    """Draws the sample. It then gives way to the person's own items, or else to the figures."""

    def __init__(
        self, context: Context, request: VerifyRequest, on_refusal: Callable[[Exception], object]
    ) -> None:
        super().__init__(f"Verify {request.question}")
        self._service_context = context
        self._request = request
        self._report_refusal = on_refusal

    def compose_body(self) -> ComposeResult:
        yield TextView(id="report")

    def on_mount(self) -> None:
        self.run_job(self._draw, self._go_on)

    def show_job_failure(self, message: str) -> None:
        """Go back to the form, which shows the refusal."""
        self.workbench.close_screen()

    def _draw(self) -> "VerificationSession | None":
        context = self._service_context
        question = self._request.question
        try:
            verification.update_sample(context, self._request)
        except (AtlabelError, OSError) as error:
            self._report_refusal(error)
            raise
        if any(task.question == question and task.left for task in verification.own_tasks(context)):
            return verification.open_task(context, VerifiedQuestionRequest(question=question))
        return None

    def _go_on(self, session: "VerificationSession | None") -> None:
        if session is None:
            self.app.switch_screen(_figures_screen(self._service_context, self._request.question))
        else:
            self.workbench.start_session(session)


def _only_question(context: Context) -> Mapping[str, str]:
    names = verification.verifiable_questions(context)
    return {"question": names[0]} if len(names) == 1 else {}


def _shares(context: Context, request: SharesRequest) -> "Document":
    from atlabel.reports.measurement.query_rates import shares_document

    return shares_document(estimate_shares(context, request))


def _compare_prompts(context: Context, request: ComparePromptsRequest) -> "Document":
    from atlabel.reports.measurement.prompts import comparison_document

    return comparison_document(compare_prompts(context, request))


SHARES = FormSpec(
    "Rate of a query…",
    "The share of trajectories that match, for each model",
    SharesRequest,
    [
        FieldSpec("of", "Share that matches", "A query, such as tag:odd or answer.NAME:yes."),
        FieldSpec(
            "by", "For each", "A field, such as model or dataset.", "model", if_empty="no groups"
        ),
        WHERE,
    ],
    _shares,
    shows="answers",
    open_to="lead",
)

VERIFY = FormSpec(
    "Verify…",
    "Correct a model's answers with a blind sample",
    VerifyRequest,
    [
        FieldSpec("question", "Question", "The name of a question that a model has answered."),
        FieldSpec(
            "size",
            "Sample size",
            "The size of the whole sample. A larger number adds to one that exists.",
            if_empty="as before, or 100 or more",
        ),
        FieldSpec(
            "by", "For each", "Each value gets a corrected rate.", if_empty="as before, or model"
        ),
        FieldSpec(
            "at_least",
            "At least",
            "If the answers are numbers, those of this much or more are counted.",
            if_empty="as before; only for numbers",
        ),
        FieldSpec(
            "raters",
            "Raters",
            "Names, with commas. They share the unanswered items, and find them on their home screen.",
            if_empty="as before, or you",
        ),
        WHERE._replace(if_empty="as before, or all"),
        SEED._replace(if_empty="as before, or 0"),
        FieldSpec("redraw", "Draw anew", "Replace the sample. People's answers are kept."),
    ],
    OwnScreen(DrawingScreen),
    defaults=_only_question,
    open_to="lead",
)

COMPARE_PROMPTS = FormSpec(
    "Compare prompts…",
    "See whether a new version of a question or a judge is better",
    ComparePromptsRequest,
    [
        FieldSpec("name", "Name", "The name of a question or of a judge."),
        FieldSpec("old", "Old version", "Versions are numbered from 1.", if_empty="the one before"),
        FieldSpec("new", "New version", if_empty="the last"),
    ],
    _compare_prompts,
    shows="answers",
    open_to="lead",
)

FORMS = (SHARES, VERIFY, COMPARE_PROMPTS)
