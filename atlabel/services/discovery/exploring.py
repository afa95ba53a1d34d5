"""Groups trajectories, notes or answers, and turns groups into tags and leaves."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, model_validator

from atlabel.discovery.groups.exploration import Exploration, GroupMember
from atlabel.model.errors import AtlabelError, InvalidRequestError
from atlabel.services.choices import Explored, LabelKind
from atlabel.services.context import Context
from atlabel.services.requests import Name, Seed, SelectionRequest, Text
from atlabel.services.roles import open_to
from atlabel.store.corpus import summaries
from atlabel.store.selection import Selection

if TYPE_CHECKING:
    from atlabel.discovery.groups.grouping import Collection

logger = logging.getLogger(__name__)

_FEWEST = 3
_KINDS_IN_TURN = ("human", "reference", "model", "check")


class ExploreRequest(SelectionRequest):
    """What to group, and into how many groups.

    Notes are those of one `kind`, by default the first that has any among human, reference, model
    and check. Answers are those to the question called `name`.
    """

    of: Explored = "trajectories"
    name: Name | None = None
    kind: LabelKind | None = None
    groups: Annotated[int, Field(ge=2, le=100)] | None = None
    seed: Seed = 0
    embeddings: bool = False
    cluster: Text | None = None

    @model_validator(mode="after")
    def _fits_what_is_grouped(self) -> Self:
        if self.name is not None and self.of != "answers":
            raise InvalidRequestError("`name` names a question, so it needs answers.", "name")
        if self.kind is not None and self.of != "notes":
            raise InvalidRequestError(
                "`kind` says whose notes to group, so it needs notes.", "kind"
            )
        if self.cluster is not None and self.of != "trajectories":
            raise InvalidRequestError("Only trajectories are read on a `cluster`.", "cluster")
        return self


@open_to("lead", never=("embeddings", "cluster"))
def explore(context: Context, request: ExploreRequest) -> Exploration:
    """Divide trajectories, notes or answers into named groups, and list the outliers."""
    selection = context.select(request.where)
    logger.info("Grouping %s with the seed %d.", request.of, request.seed)
    collection: Collection
    if request.of == "trajectories":
        _require_enough(summaries.count(context.db, selection), request)
        from atlabel.discovery.groups.runs import RunCollection

        collection = RunCollection(
            context.db, selection, embeddings=request.embeddings, cluster=request.cluster
        )
    else:
        read = _notes if request.of == "notes" else _answers
        texts = read(context, selection, request)
        _require_enough(len(texts), request)
        from atlabel.discovery.groups.texts import TextCollection

        collection = TextCollection(request.of, texts, embeddings=request.embeddings)
    from atlabel.discovery.groups import grouping

    return grouping.explore(collection, request.groups, request.seed)


@open_to("lead")
def revealed_by_groups(context: Context, request: ExploreRequest) -> list[str]:
    """Return what a blind rater learns from knowing a trajectory's group."""
    from atlabel.review.labelling.blindness import revealed_by_query

    by_grouping = "ranking" if request.of == "trajectories" else "labels"
    return sorted({by_grouping, *revealed_by_query(context.db, request.where)})


def _require_enough(count: int, request: ExploreRequest) -> None:
    if count < _FEWEST:
        scope = "the query has" if request.where else "this project has"
        advice = {
            "trajectories": "",
            "notes": " A note is written in the app, and counts once its label is saved.",
            "answers": " `atlabel ask` gets them.",
        }
        raise AtlabelError(
            f"Grouping needs at least {_FEWEST} {request.of}, and {scope} {count or 'none'}."
            f"{advice[request.of]}"
        )


def _notes(context: Context, selection: Selection, request: ExploreRequest) -> list[GroupMember]:
    from atlabel.store.discovery.notes import notes

    for kind in [request.kind] if request.kind else _KINDS_IN_TURN:
        if found := dict.fromkeys(notes(context.db, selection, kind)):
            logger.info("Found %d notes of the kind %s.", len(found), kind)
            return [GroupMember(id=id_, text=text) for id_, text in found]
    return []


def _answers(context: Context, selection: Selection, request: ExploreRequest) -> list[GroupMember]:
    """Return the model's answers if they are free text, and otherwise its reasons for them."""
    from atlabel.store.questions import answers, versions

    names = [request.name] if request.name else versions.names(context.db)
    if len(names) > 1:
        raise InvalidRequestError(f"Choose a question with `name`: {', '.join(names)}.", "name")
    if not names:
        return []
    asked = versions.get(context.db, names[0])
    is_text = asked.question.type == "text"
    texts = (
        (answer.trajectory, str(answer.value) if is_text else answer.reason)
        for answer in answers.of_model(context.db, asked, selection)
        if answer.status == "answered"
    )
    return [GroupMember(id=id_, text=text) for id_, text in sorted(texts) if text.strip()]
