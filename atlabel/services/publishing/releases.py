"""Creates benchmark releases, verifies them and compares them."""

from __future__ import annotations

import logging
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import ConfigDict, ValidationError, field_validator

from atlabel.model.summary import BRANCH_DATASET
from atlabel.services.context import Context
from atlabel.services.refusals import refusal
from atlabel.services.requests import (
    PAIRS_BETWEEN_COMMAS,
    Amount,
    FilePath,
    Kinds,
    Request,
    Seed,
    SelectionRequest,
    Text,
    Workers,
)
from atlabel.store.corpus import summaries
from atlabel.store.selection import in_datasets

if TYPE_CHECKING:
    from atlabel.release.contents.manifest import Verified
    from atlabel.release.creation import ReleasePreview
    from atlabel.release.privacy.secret_scan import SecretFinding
    from atlabel.release.recipe import Recipe

logger = logging.getLogger(__name__)


class RecipeRequest(SelectionRequest):
    """The recipe of a release.

    Every other field, and any further field of a recipe, overrides the `recipe` file if it is
    given. The defaults of those fields are the recipe's.
    """

    model_config = ConfigDict(extra="allow")

    recipe: FilePath | None = None
    kinds: Kinds = []
    splits: Annotated[dict[Text, Amount], PAIRS_BETWEEN_COMMAS] = {}
    seed: Seed = 0


class ReleaseRequest(RecipeRequest):
    """A release's name and folder, and its recipe. With `workers` set to None, every core is used."""

    name: Text
    output: FilePath | None = None
    workers: Workers | None = 1

    @field_validator("name")
    @classmethod
    def _can_name_a_folder(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w.+-]{0,99}", name):
            raise ValueError(f'must be made of letters, digits, dots and hyphens, not "{name}"')
        return name


class VerifyReleaseRequest(Request):
    """The folder of the release to verify."""

    folder: FilePath


class DiffRequest(Request):
    """The folders of the two releases to compare."""

    old: FilePath
    new: FilePath


def _recipe_of(request: RecipeRequest) -> Recipe:
    from atlabel.formats.io.yaml_file import load_yaml
    from atlabel.release.recipe import Recipe

    settings = load_yaml(request.recipe, Recipe).model_dump() if request.recipe else {}
    settings |= request.model_dump(
        exclude_unset=True, exclude={"name", "output", "recipe", "workers"}
    )
    try:
        return Recipe.model_validate(settings)
    except ValidationError as error:
        raise refusal(error, Recipe) from None


def scan_release(context: Context, request: RecipeRequest) -> list[SecretFinding]:
    """List the possible secrets that a release would hold, without writing it."""
    from atlabel.release import creation

    recipe = _recipe_of(request)
    logger.info("Scanning a release for secrets.")
    return creation.scan_release(context.db, recipe, context.select_without_branches(recipe.where))


def _folder_of(request: ReleaseRequest) -> Path:
    return Path(request.output or Path("exports", request.name)).expanduser()


def release_query(request: RecipeRequest) -> str | None:
    """Return the query that chooses a release's trajectories, which its recipe file may give."""
    return _recipe_of(request).where


def preview_release(context: Context, request: ReleaseRequest) -> ReleasePreview:
    """Work out what `create_release` would write, and write nothing."""
    from atlabel.release import creation

    recipe = _recipe_of(request)
    selection = context.select_without_branches(recipe.where)
    preview = creation.preview_release(context.db, _folder_of(request), recipe, selection)
    return preview._replace(warnings=preview.warnings + _branches_left_out(context, recipe))


def try_release_gates(context: Context, request: ReleaseRequest) -> list[str]:
    """Describe each gate that `create_release` would fail, and write nothing."""
    from atlabel.release import creation

    recipe = _recipe_of(request)
    return creation.try_gates(
        context.db, request.name, recipe, context.select_without_branches(recipe.where)
    )


def create_release(context: Context, request: ReleaseRequest) -> dict[str, Any]:
    """Write a release and return its manifest. A failed gate raises `GateError`."""
    from atlabel.ingest.parallel import usable_cores
    from atlabel.release.creation import write_release

    recipe = _recipe_of(request)
    folder = _folder_of(request)
    logger.info("Writing the release %s to %s.", request.name, folder)
    logger.debug(
        "Its recipe is %s.", recipe.model_dump(exclude_defaults=True, exclude={"canary", "secrets"})
    )
    selection = context.select_without_branches(recipe.where)
    workers = request.workers or usable_cores()
    manifest = write_release(context.db, request.name, folder, recipe, selection, workers)
    manifest["warnings"] += _branches_left_out(context, recipe)
    return manifest


def _branches_left_out(context: Context, recipe: Recipe) -> list[str]:
    """Return a warning if the recipe's query matches branches of reruns that are not released."""
    branches = context.select(recipe.where) & in_datasets([BRANCH_DATASET])
    count = summaries.count(context.db, branches & ~context.select_without_branches(recipe.where))
    if not count:
        return []
    return [
        f"The release leaves out the branches of reruns ({count:,}), which would bias it. "
        f"To release them alone, select dataset:{BRANCH_DATASET}."
    ]


def verify_release(context: Context, request: VerifyReleaseRequest) -> Verified:
    """Compare a release's files with its manifest, to find any changed, missing or added."""
    from atlabel.release.contents import manifest

    context.require_unlocked()
    logger.info("Verifying the release in %s.", request.folder)
    return manifest.verify(Path(request.folder).expanduser())


def diff_releases(context: Context, request: DiffRequest) -> dict[str, list[Any]]:
    """List the items that were `added`, `removed`, `relabelled` and `moved` to another split."""
    from atlabel.release import inspection

    context.require_unlocked()
    logger.info("Comparing the release in %s with that in %s.", request.old, request.new)
    return inspection.diff(Path(request.old).expanduser(), Path(request.new).expanduser())
