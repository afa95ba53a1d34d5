"""Shows a taxonomy, checks a taxonomy file, and moves a project to a new version."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Annotated, NamedTuple

from atlabel.services.context import Context
from atlabel.services.labels.codebook import list_rulings
from atlabel.services.requests import PAIRS, FilePath, Names, Request, Text

if TYPE_CHECKING:
    from atlabel.model.ruling import Ruling
    from atlabel.model.taxonomy import Taxonomy
    from atlabel.review.taxonomy.carry_over import CarryOverReport

logger = logging.getLogger(__name__)


class TaxonomyRequest(Request):
    """A taxonomy file, or the name of a taxonomy that atlabel ships."""

    path: FilePath | None = None


class TaxonomyUpdateRequest(Request):
    """The new version of the taxonomy, and the leaves that each old leaf becomes.

    One new leaf is a rename or a merge, several are a split, and none drops the old leaf.
    """

    path: FilePath
    renames: Annotated[dict[Text, Names], PAIRS] = {}


class TaxonomyWithRulings(NamedTuple):
    """A taxonomy, and the project's rulings on it. A taxonomy from a file has no rulings."""

    taxonomy: Taxonomy
    rulings: list[Ruling]


class TaxonomyCheck(NamedTuple):
    """A taxonomy that can be used, and warnings about what in it would trouble raters."""

    taxonomy: Taxonomy
    warnings: list[str]


def show_taxonomy(context: Context, request: TaxonomyRequest) -> TaxonomyWithRulings:
    """Return the taxonomy that was named, or else the project's, or else the default."""
    from atlabel.formats.taxonomy_file import DEFAULT_TAXONOMY, load_taxonomy

    path = request.path or context.taxonomy_file
    if not path and context.path.exists():
        return TaxonomyWithRulings(context.taxonomy, list_rulings(context))
    return TaxonomyWithRulings(load_taxonomy(path or DEFAULT_TAXONOMY), [])


def check_taxonomy(context: Context, request: TaxonomyRequest) -> TaxonomyCheck:
    """Check a taxonomy file. A fault raises an error that names its line."""
    from atlabel.formats import taxonomy_file

    path = request.path or context.taxonomy_file or taxonomy_file.DEFAULT_TAXONOMY
    logger.info("Checking the taxonomy %s.", path)
    return TaxonomyCheck(*taxonomy_file.check_taxonomy(path))


def update_taxonomy(context: Context, request: TaxonomyUpdateRequest) -> CarryOverReport:
    """Move the project and its labels to a new version of the taxonomy."""
    from atlabel.formats.taxonomy_file import load_taxonomy
    from atlabel.review.taxonomy import taxonomy_update

    taxonomy = load_taxonomy(request.path)
    logger.info("Moving to the taxonomy %s, with the renames %s.", taxonomy.ref, request.renames)
    return taxonomy_update.update_taxonomy(context.db, taxonomy, request.renames)
