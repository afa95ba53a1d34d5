"""The form that groups trajectories, notes or answers."""

from collections.abc import Callable

from atlabel.services.context import Context
from atlabel.services.discovery.exploring import ExploreRequest
from atlabel.tui.forms.spec import SEED, WHERE, FieldSpec, FormSpec, OwnScreen
from atlabel.tui.screens.base import BaseScreen


def _screen(
    context: Context, request: ExploreRequest, on_refusal: Callable[[Exception], object]
) -> BaseScreen:
    from atlabel.tui.screens.explore import ExploreScreen

    return ExploreScreen(request, on_refusal)


EXPLORE = FormSpec(
    "Explore…",
    "Group what agents did, notes or answers, and find outliers",
    ExploreRequest,
    [
        WHERE,
        FieldSpec("of", "What to group", "Notes and answers are recorded as a look at labels."),
        FieldSpec("groups", "Number of groups", "More groups are narrower.", if_empty="up to 12"),
        FieldSpec("name", "Question", "For answers: the name that it was asked under."),
        FieldSpec("kind", "Notes of", "For notes: the kind of label.", if_empty="people, if any"),
        FieldSpec(
            "embeddings",
            "By meaning",
            "Use a sentence model. It needs an extra, and time.",
            is_for_owner=True,
        ),
        SEED,
    ],
    OwnScreen(_screen),
    open_to="lead",
)
