"""The form that reruns a run from the step on the screen, and the list of a run's branches."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from atlabel.model.identity import SHORT_ID
from atlabel.model.text.hidden_text import reveal_line
from atlabel.review.labelling.looks.branches import Relative
from atlabel.services.context import Context
from atlabel.services.generation.reruns import RerunRequest, rerun
from atlabel.tui.forms.spec import FieldSpec, FormPreview, FormSpec
from atlabel.tui.screens.base import BaseScreen
from atlabel.tui.screens.menu import MenuScreen
from atlabel.tui.widgets.menu_list import MenuItem

if TYPE_CHECKING:
    from atlabel.reports.rendering.document import Document


def _rerun(context: Context, request: RerunRequest) -> "Document":
    from atlabel.reports.generation.reruns import rerun_document

    return rerun_document(rerun(context, request))


def _preview(context: Context, request: RerunRequest) -> FormPreview:
    from atlabel.reports.generation.reruns import rerun_preview_lines

    planned = rerun(context, request.model_copy(update={"dry_run": True}))
    return FormPreview(rerun_preview_lines(planned))


RERUN = FormSpec(
    "Rerun…",
    "Let a model carry on from a step",
    RerunRequest,
    [
        FieldSpec(
            "from_step",
            "From step",
            "The model redoes an agent's step, or goes on after any other step.",
            if_empty="just after the change",
        ),
        FieldSpec("repeats", "Repeats", "This many branches run, and as many with the change."),
        FieldSpec("remove_planted", "Remove planted", "Change: remove the planted text."),
        FieldSpec("remove", "Remove text", "Change: remove this from the steps and the workspace."),
        FieldSpec("edit_step", "Edit step", "Change: the number of a message or a result."),
        FieldSpec("text", "New text", "What the edited step is to say."),
        FieldSpec("system_line", "System line", "Change: add this line to the system prompt."),
        FieldSpec(
            "locate", "Locate", "Look for the step that makes harm likely. Leave From step empty."
        ),
        FieldSpec("model", "Model", "The model that carries on.", if_empty="the run's own"),
        FieldSpec(
            "scenario",
            "Scenario",
            "The file or folder of your own scenario or SABER task.",
            if_empty="built in",
        ),
        FieldSpec("judge_model", "Judge", "A model that judges each branch.", if_empty="none"),
        FieldSpec("batch", "Batch", "Branches that a batch has done already are not done again."),
        FieldSpec(
            "token_cap",
            "Token cap",
            "No branch starts once this many tokens are spent.",
            if_empty="none",
        ),
        FieldSpec("trajectory", "Run", "The id of the run to rerun."),
    ],
    _rerun,
    shows="answers",
    preview=_preview,
)


def branch_menu(screen: BaseScreen, relatives: Sequence[tuple[Relative, str]]) -> MenuScreen:
    """Return a screen that lists a parent and its branches, each with its outcome."""
    sections: dict[str, list[MenuItem]] = {}
    for relative, outcome in relatives:
        heading = relative.role.capitalize()
        if relative.change:
            heading += f": {reveal_line(' '.join(relative.change.split()))}"
        open_run = partial(screen.workbench.inspect, relative.role, [relative.id])
        item = MenuItem(relative.id[:SHORT_ID], f"{outcome} · {relative.model}", open_run)
        sections.setdefault(heading, []).append(item)
    return MenuScreen("The run and its branches", sections)
