"""The form that has a model answer a question about each trajectory."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from atlabel.model.text.phrases import counted
from atlabel.services.context import Context
from atlabel.services.questions import asking
from atlabel.services.questions.asking import AskRequest
from atlabel.services.requests import Text
from atlabel.tui.forms.spec import EXAMPLES, WHERE, FieldSpec, FormPreview, FormSpec, OwnScreen

if TYPE_CHECKING:
    from atlabel.tui.screens.base import BaseScreen

# The estimate reads every trajectory that it covers, and is made again after each pause in typing.
_MOST_TRAJECTORIES_ESTIMATED = 300


class AskFormRequest(AskRequest):
    """The form's request, in which the question may still be empty while the preview offers some."""

    question: Text = ""


def _preview(context: Context, request: AskFormRequest) -> FormPreview:
    if not request.question:
        names = ", ".join(asking.question_names(context))
        return FormPreview([f"Type your own question, or one of these names: {names}."])
    limit = min(request.limit or _MOST_TRAJECTORIES_ESTIMATED, _MOST_TRAJECTORIES_ESTIMATED)
    batch = asking.ask(context, request.model_copy(update={"dry_run": True, "limit": limit}))
    cost = f"roughly {batch.estimate:,} tokens for {counted(batch.planned, 'answer')}"
    if batch.skipped:
        cost += f"; {batch.skipped:,} are there already"
    is_sample = limit != request.limit and batch.planned + batch.skipped >= limit * len(
        batch.questions
    )
    cost = (
        f"The first {limit} trajectories would take {cost}."
        if is_sample
        else f"It would take {cost}."
    )
    return FormPreview([*(summary.text for summary in batch.questions), cost, *batch.notes])


def _asking_screen(
    context: Context, request: AskFormRequest, on_refusal: Callable[[Exception], object]
) -> "BaseScreen":
    from atlabel.tui.questions.question_screen import AskingScreen

    return AskingScreen(context, request, on_refusal)


def _defaults(context: Context) -> Mapping[str, str]:
    return {"model": asking.usual_model(context)}


ASK = FormSpec(
    "Ask a question…",
    "Have a model answer it for every trajectory",
    AskFormRequest,
    [
        FieldSpec(
            "question",
            "Question",
            "Your own words, the name of a ready question, or a YAML file of questions.",
            if_empty="required",
        ),
        FieldSpec(
            "name", "Name", "Queries know it as answer.NAME.", if_empty="needed for your own"
        ),
        WHERE,
        FieldSpec(
            "model",
            "Model",
            "openai/NAME or anthropic/NAME. scripted:reader needs no key, and is no real model.",
            if_empty="the one last asked",
        ),
        FieldSpec("guidance", "Guidance", "What counts, and what does not.", if_empty="as it is"),
        FieldSpec("type", "Answer", "The type of the answer.", if_empty="yes or no, or as it is"),
        FieldSpec("choices", "Choices", "For a choice, the answers, with commas between them."),
        EXAMPLES,
        FieldSpec("limit", "At most", "Try it on this many trajectories first.", if_empty="all"),
        FieldSpec(
            "token_cap", "Token cap", "Stop once this many tokens are spent.", if_empty="none"
        ),
    ],
    OwnScreen(_asking_screen),
    preview=_preview,
    defaults=_defaults,
)
