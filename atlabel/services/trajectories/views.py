"""Saves queries under a name. Any other query can then use one as `view:NAME`."""

import logging
from typing import Self

from pydantic import model_validator

from atlabel.model.errors import InvalidRequestError, NotFoundError, did_you_mean
from atlabel.services.context import Context
from atlabel.services.requests import Name, Request
from atlabel.services.roles import open_to
from atlabel.store.search import views

logger = logging.getLogger(__name__)


class ViewRequest(Request):
    """A view to save with this `query`, or to `delete`."""

    name: Name
    query: Name | None = None
    delete: bool = False

    @model_validator(mode="after")
    def _saves_or_deletes(self) -> Self:
        if (self.query is not None) == self.delete:
            raise InvalidRequestError("Give the view a `query`, or `delete` it.", "query")
        return self


def list_views(context: Context) -> dict[str, str]:
    """Return the saved queries by name."""
    return views.list_views(context.db)


@open_to("lead")
def change_view(context: Context, request: ViewRequest) -> None:
    """Save a view, replacing any of the same name, or delete one."""
    from atlabel.store.search import compiler, permitted_queries

    if request.query is not None:
        permitted_queries.check(context.db, context.role, request.query)
        compiler.save_view(context.db, request.name, request.query)
        logger.info("Saved the view %s as %r.", request.name, request.query)
    elif views.drop(context.db, request.name):
        logger.info("Deleted the view %s.", request.name)
    else:
        advice = did_you_mean(request.name, list_views(context))
        raise NotFoundError(f'There is no view "{request.name}".{advice}')
