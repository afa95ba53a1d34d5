"""Gathers trajectories and their labels for a page that can be sent to somebody."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

from pydantic import model_validator

from atlabel.model.errors import InvalidRequestError, NotFoundError
from atlabel.model.progress import tracked
from atlabel.services.context import Context
from atlabel.services.requests import FilePath, SelectionRequest, Texts
from atlabel.services.roles import open_to
from atlabel.store.corpus import summaries

if TYPE_CHECKING:
    from atlabel.release.privacy.shared_trajectory import SharedTrajectory

MOST_SHARED = 200


class ShareRequest(SelectionRequest):
    """The `trajectories` to share, or a query for them, and whether to `redact` them."""

    trajectories: Texts = []
    redact: bool = True

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not self.trajectories and not self.where:
            raise InvalidRequestError(
                "Choose the trajectories by their ids, or with `where`.", "trajectories"
            )
        if self.trajectories and self.where:
            raise InvalidRequestError("Give ids or `where`, but not both.", "trajectories")
        return self


class PageFileRequest(ShareRequest):
    """What to share, and the `output` file for the page."""

    output: FilePath


@open_to("lead")
def gather_shared(context: Context, request: ShareRequest) -> list[SharedTrajectory]:
    """Load each trajectory with its labels and the person's own draft, ready to be shown."""
    from atlabel.release.privacy.shared_trajectory import Sharer

    ids = list(dict.fromkeys(map(context.resolve, request.trajectories)))
    if request.where:
        selection = context.select(request.where)
        ids = [row.id for row in summaries.list_summaries(context.db, selection, MOST_SHARED + 1)]
    if not ids:
        raise NotFoundError(f"No trajectory matches {request.where}")
    if len(ids) > MOST_SHARED:
        raise InvalidRequestError(
            f"A page holds at most {MOST_SHARED} trajectories. Choose fewer, or export them.",
            "trajectories",
        )
    sharer = Sharer(context.db, context.annotator, redact=request.redact)
    return [sharer.load(id_) for id_ in tracked(ids, "Preparing the page", len(ids))]


def stored_ids(context: Context, ids: Iterable[str]) -> set[str]:
    """Return those of the ids that name a trajectory of the project."""
    return set(summaries.keys_of(context.db, ids))
