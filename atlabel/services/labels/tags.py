"""Puts tags on trajectories, takes them off, and counts them."""

import logging
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator

from atlabel.model.errors import InvalidRequestError, NotFoundError, did_you_mean
from atlabel.model.tags import checked_tag_name
from atlabel.services.context import Context
from atlabel.services.requests import Name, SelectionRequest, Text, Texts
from atlabel.services.roles import open_to
from atlabel.store.corpus import summaries
from atlabel.store.labels import tags
from atlabel.store.labels.tags import TagAuthor, TagCount
from atlabel.store.selection import Selection, with_ids

logger = logging.getLogger(__name__)

_FULL_ID_LENGTH = 32


class TagListRequest(SelectionRequest):
    """The trajectories that match `where` and are among `ids`. Either may be left out."""

    ids: Texts | None = None


class TagRequest(TagListRequest):
    """A tag and its trajectories. `annotator` is its author, if that is not the person at work."""

    name: Annotated[Text, AfterValidator(checked_tag_name)]
    annotator: Name | None = None
    kind: Literal["human", "model"] = "human"


class TagChange(NamedTuple):
    """A tag, the trajectories that it was put on or taken off, and those that now have it."""

    name: str
    changed: int
    trajectories: int


class ToggledTag(NamedTuple):
    """A tag of the person's own, whether it was put on or taken off, and on how many."""

    name: str
    added: bool
    changed: int


def add_tag(context: Context, request: TagRequest) -> TagChange:
    """Put a tag on trajectories. Those on which the author has put it already stay as they are."""
    if request.ids is None and not (request.where or "").strip():
        raise InvalidRequestError("Choose the trajectories by their ids, or with `where`.", "where")
    name = _spelling(context, request.name)
    changed = tags.add(context.db, name, _selection(context, request), _author(context, request))
    logger.info("Put the tag %s on %d trajectories.", name, changed)
    return _change(context, name, changed)


def remove_tag(context: Context, request: TagRequest) -> TagChange:
    """Take a tag off trajectories, by default all. A model can take off only its own tags."""
    name = _spelling(context, request.name)
    known = tags.names(context.db)
    if name not in known:
        raise NotFoundError(f'No trajectory has the tag "{name}".{did_you_mean(name, known)}')
    author = _author(context, request)
    only = None if author.kind == "human" else author
    changed = tags.remove(context.db, name, _selection(context, request), author.annotator, only)
    logger.info("Took the tag %s off %d trajectories.", name, changed)
    return _change(context, name, changed)


def list_tags(context: Context, request: TagListRequest) -> list[TagCount]:
    """Count the trajectories that have each tag, whoever put it on."""
    return tags.counts(context.db, _selection(context, request))


@open_to("lead")
def toggle_own_tag(context: Context, request: TagRequest) -> ToggledTag:
    """Put the person's tag on trajectories, or take it off if all of them have it.

    Other people's tags make no difference to the result, so it tells a blind rater nothing.
    """
    db = context.db
    name = _spelling(context, request.name)
    author = TagAuthor(context.annotator, "human")
    selection = _selection(context, request)
    if added := tags.add(db, name, selection, author):
        return ToggledTag(name, True, added)
    return ToggledTag(name, False, tags.remove(db, name, selection, author.annotator, author))


def _selection(context: Context, request: TagListRequest) -> Selection:
    selection = context.select(request.where)
    if request.ids is None:
        return selection
    # Whole ids are looked up together, because a group can have many thousands.
    whole = [id_ for id_ in request.ids if len(id_) == _FULL_ID_LENGTH]
    known = summaries.datasets_of(context.db, whole)
    return selection & with_ids(
        id_ if id_ in known else context.resolve(id_) for id_ in request.ids
    )


def _author(context: Context, request: TagRequest) -> TagAuthor:
    if request.annotator is None:
        return TagAuthor(context.annotator, request.kind)
    return TagAuthor(context.spelling_of(request.annotator, request.kind), request.kind)


def _spelling(context: Context, name: str) -> str:
    """Return the project's spelling of a tag, since queries do not tell `Odd` from `odd`."""
    known = tags.names(context.db)
    if name in known:
        return name
    return next((other for other in known if other.casefold() == name.casefold()), name)


def _change(context: Context, name: str, changed: int) -> TagChange:
    return TagChange(name, changed, summaries.count(context.db, tags.with_tag(name)))
