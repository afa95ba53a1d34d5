"""The part of `Project` that opens and closes the project file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Self

from atlabel.services.context import Context

if TYPE_CHECKING:
    from atlabel.model.taxonomy import Taxonomy
    from atlabel.store.database import Database


class ProjectBase:
    """An open project file, with the context that every method hands to its service."""

    def __init__(
        self,
        path: str | Path | None = None,
        *,
        annotator: str | None = None,
        taxonomy: str | Path | None = None,
        create: bool = True,
    ) -> None:
        """Open a project file, or start a new one.

        `path` defaults to `ATLABEL_PROJECT`, and then to `atlabel.db`. `annotator` defaults to
        `ATLABEL_ANNOTATOR`, and then to the login name. A `taxonomy` file becomes the project's
        label scheme. With `create=False`, a missing file is an error.
        """
        # `context` is how the app reaches the services. It is not part of the public API.
        self.context = Context(path, annotator=annotator, taxonomy=taxonomy, create=create)
        self.path = self.context.path
        self.context.open()

    @property
    def _db(self) -> Database:
        return self.context.db

    @property
    def annotator(self) -> str:
        """The name under which new labels are saved."""
        return self.context.annotator

    @property
    def taxonomy(self) -> Taxonomy:
        """The label scheme that the project uses."""
        return self.context.taxonomy

    def close(self) -> None:
        """Close the project file. Leaving a `with` block does this too."""
        self.context.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
