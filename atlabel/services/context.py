"""The first argument of every service: which project it works on, and for whom."""

from __future__ import annotations

import copy
import getpass
import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Self

from atlabel.model.errors import AtlabelError, InvalidRequestError, NotFoundError, did_you_mean
from atlabel.model.roles import NotAllowedError, Role
from atlabel.model.summary import BRANCH_DATASET
from atlabel.services.arguments import check_path, check_text
from atlabel.store import settings
from atlabel.store.corpus import running_counts, summaries
from atlabel.store.database import Database
from atlabel.store.labels import annotators
from atlabel.store.selection import EVERYTHING, Selection, in_datasets
from atlabel.system.default_paths import project_path

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from atlabel.model.summary import Neighbour, SimilarSearch
    from atlabel.model.taxonomy import Taxonomy

logger = logging.getLogger(__name__)


class Context:
    """A project's database, and the person who is using it.

    The database is opened when a service first needs it. So a refused request leaves no empty
    project behind, and a service that only reads files works where there is no project.

    The context of an invited lead or rater is locked. It tells who they are and gives the taxonomy,
    but only a service that is open to their role gets at the project: see `services/roles.py`.
    """

    def __init__(
        self,
        path: str | Path | None = None,
        *,
        annotator: str | None = None,
        taxonomy: str | Path | None = None,
        create: bool = False,
        role: Role = "owner",
    ) -> None:
        if role != "owner" and not (annotator or "").strip():
            raise InvalidRequestError(f"A {role} needs a name. Give `annotator`.", "annotator")
        if role != "owner" and (taxonomy or create):
            raise NotAllowedError(role, "start a project or change its taxonomy")
        _check_optional("project", path, check_path)
        _check_optional("annotator", annotator, check_text)
        _check_optional("taxonomy", taxonomy, check_path)
        self._path = project_path(path)
        self.role = role
        self.is_locked = role != "owner"
        self.taxonomy_file = taxonomy
        self._annotator = (annotator or os.environ.get("ATLABEL_ANNOTATOR") or "").strip()
        self._create = create
        self._db: Database | None = None
        if self.is_locked:
            from atlabel.services import host_access_check

            host_access_check.install()

    @property
    def path(self) -> Path:
        """The project's file."""
        self.require_unlocked()
        return self._path

    @path.setter
    def path(self, path: Path) -> None:
        self.require_unlocked()
        self._path = path

    @property
    def project_name(self) -> str:
        """The name of the project's file, without its folder."""
        return self._path.name

    @property
    def db(self) -> Database:
        """The project's database, which is opened on first use."""
        self.require_unlocked()
        if self._db is None:
            self._db = self._open()
        return self._db

    @property
    def is_open(self) -> bool:
        """Whether the database has been opened."""
        return self._db is not None

    @property
    def annotator(self) -> str:
        """The name under which new labels are saved."""
        if self.is_locked:
            return self.unlocked().annotator
        try:
            name = self._annotator or settings.get(self.db, "bundle_for") or getpass.getuser()
        except (KeyError, OSError) as error:
            raise AtlabelError("Say who you are with `annotator` or ATLABEL_ANNOTATOR.") from error
        return self.spelling_of(name) if self.is_open or self.path.exists() else name

    @property
    def taxonomy(self) -> Taxonomy:
        """The label scheme that the project uses."""
        from atlabel.review.taxonomy.active_taxonomy import taxonomy_of

        return taxonomy_of(self.unlocked().db)

    @property
    def reply_cache(self) -> Path:
        """The folder beside the project in which models' replies are kept."""
        return self.path.resolve().with_name(f"{self.path.name}.replies")

    def taxonomy_for_files(self) -> Taxonomy:
        """Return the label scheme for work on files, without opening a project for it.

        That is the project's if it is open, or else the one that was named, or else the default.
        """
        from atlabel.formats.taxonomy_file import DEFAULT_TAXONOMY, load_taxonomy

        if self.is_open:
            return self.taxonomy
        return load_taxonomy(self.taxonomy_file or DEFAULT_TAXONOMY)

    def spelling_of(self, name: str, kind: str | None = "human") -> str:
        """Return the project's spelling of an annotator's name, so that `Ana` finds `ana`."""
        return annotators.spelling(self.db, name, kind)

    def resolve(self, name: str) -> str:
        """Return the full id of a trajectory, given a unique prefix of it or its source id."""
        return summaries.resolve(self.db, name)

    def select(self, where: str | None) -> Selection:
        """Compile a query. No query, or an empty one, selects every trajectory."""
        _check_optional("where", where, check_text)
        if not where or not where.strip():
            return EVERYTHING
        from atlabel.store.search import compiler, permitted_queries

        permitted_queries.check(self.db, self.role, where)
        logger.debug("Compiling the query %r.", where)
        return compiler.select(self.db, where, self.annotator)

    def select_without_branches(self, where: str | None) -> Selection:
        """Compile a query, and leave out the branches that `rerun` has made.

        Branches start from a chosen step of a chosen run, so they would bias a rate, a score or a
        release. A query that matches only branches is taken to ask for them, and keeps them.
        """
        selection = self.select(where)
        if BRANCH_DATASET not in running_counts.dataset_sizes(self.db):
            return selection
        without_branches = selection & ~in_datasets([BRANCH_DATASET])
        return without_branches if summaries.count(self.db, without_branches) else selection

    def select_dataset(self, name: str) -> Selection:
        """Select the trajectories of one dataset, which must exist."""
        known = running_counts.dataset_sizes(self.db)
        if name not in known:
            raise NotFoundError(f'There is no dataset "{name}".{did_you_mean(name, known)}')
        return in_datasets([name])

    def unlocked(self) -> Context:
        """Return a context with the same role that hands out the project. Only `open_to` may ask."""
        if not self.is_locked:
            return self
        self.open()
        unlocked = copy.copy(self)
        unlocked.is_locked = False
        return unlocked

    def error_text(self, error: Exception) -> str:
        """Return an error's message as this person may see it: with no host path, if invited."""
        if self.role == "owner":
            return str(error)
        if not isinstance(error, AtlabelError):
            logger.warning("The session of %s met an error: %s", self._annotator, error)
            return "Something went wrong on the server. Every saved label is intact."
        return str(error).replace(f"{self._path}: ", f"{self.project_name}: ")

    def open(self) -> None:
        """Open the database now, so that a missing or damaged project is reported at once."""
        if self._db is None:
            self._db = self._open()

    def close(self) -> None:
        """Close the database, if it was opened."""
        if self._db is not None:
            self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def require_unlocked(self) -> None:
        """Refuse a person to whom the service is not open. Using the project does so too."""
        if self.is_locked:
            raise NotAllowedError(self.role)

    def _open(self) -> Database:
        db = self._open_with_taxonomy()
        db.role = self.role
        db.find_similar = _find_similar
        if self.role == "owner" and settings.get(db, settings.UNFINISHED_TAXONOMY_UPDATE):
            logger.warning(
                "%s: the update to %s has not finished, so some labels may still use the earlier "
                "version. If it was stopped, `atlabel taxonomy update FILE` finishes it.",
                self._path,
                settings.get(db, "taxonomy"),
            )
        return db

    def _open_with_taxonomy(self) -> Database:
        logger.info("Opening the project %s.", self._path)
        if self.taxonomy_file is None:
            return Database(self._path, create=self._create)
        from atlabel.formats.taxonomy_file import load_taxonomy
        from atlabel.review.taxonomy.active_taxonomy import adopt

        # The file is read first, so that a faulty one leaves no empty project behind.
        taxonomy = load_taxonomy(self.taxonomy_file)
        db = Database(self.path, create=self._create)
        try:
            adopt(db, taxonomy)
        except BaseException:
            db.close()
            raise
        return db


def _find_similar(db: Database, search: SimilarSearch) -> Sequence[Neighbour]:
    # Imported here, so that only a query with `similar:` waits for NumPy.
    from atlabel.services.discovery.similarity import find_similar

    return find_similar(db, search)


def _check_optional(field: str, value: object, check: Callable[[object], object]) -> None:
    """Check a value as a request would, for the quick paths that must not import pydantic."""
    if value is None or value == "":
        return
    try:
        check(value)
    except ValueError as error:
        raise InvalidRequestError(f"`{field}` {error}.", field) from error
