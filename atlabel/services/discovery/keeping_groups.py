"""Keeps what `explore` found: as tags, as leaves of a draft taxonomy, or as a session to label."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from pydantic import AfterValidator, BeforeValidator

from atlabel.discovery.groups.exploration import Exploration
from atlabel.model.errors import AtlabelError
from atlabel.model.tags import checked_tag_name
from atlabel.services.context import Context
from atlabel.services.discovery.exploring import ExploreRequest, revealed_by_groups
from atlabel.services.labels.tags import TagChange, TagRequest, add_tag
from atlabel.services.requests import PAIRS, FilePath, PositiveCount, Request, Text
from atlabel.services.roles import open_to

if TYPE_CHECKING:
    from atlabel.model.taxonomy import Taxonomy
    from atlabel.review.labelling.session import LabellingSession

logger = logging.getLogger(__name__)

DEFAULT_DRAFT = "taxonomy-draft.yaml"


def _with_names_left_out(value: object) -> object:
    """Let a list name a group without naming its leaf, as in `3`."""
    given = [value] if isinstance(value, str | int) else value
    if not isinstance(given, list | tuple):
        return value
    return [text if "=" in text else f"{text}=" for text in map(str, given)]


class KeepGroupsRequest(Request):
    """Maps the numbers of groups to the tags, and to the leaves, that they are to become.

    The leaves go into the draft taxonomy `output`. If only that is given, every group is a leaf.
    """

    tags: Annotated[
        dict[PositiveCount, Annotated[Text, AfterValidator(checked_tag_name)]], PAIRS
    ] = {}
    leaves: Annotated[dict[PositiveCount, Text], PAIRS, BeforeValidator(_with_names_left_out)] = {}
    output: FilePath | None = None


class KeptGroups(NamedTuple):
    """The tags that were put on, and the draft that was written with the ids of its new leaves."""

    tags: list[TagChange]
    draft: Path | None
    leaves: list[str]


@open_to("lead", never=("leaves",))
def keep_groups(context: Context, found: Exploration, request: KeepGroupsRequest) -> KeptGroups:
    """Turn groups into tags and leaves. Nothing is changed unless the whole request is valid."""
    tagged = [(found.group(number, "tags"), name) for number, name in request.tags.items()]
    path = None
    leaves: list[str] = []
    if request.leaves or request.output:
        path = Path(request.output or DEFAULT_DRAFT)
        wanted = request.leaves or {group.group: "" for group in found.groups}
        leaves = _add_leaves(context, found, wanted, path)
    changes = [add_tag(context, TagRequest(name=name, ids=group.ids)) for group, name in tagged]
    return KeptGroups(changes, path, leaves)


@open_to("lead")
def open_group(
    context: Context, request: ExploreRequest, title: str, ids: Sequence[str]
) -> LabellingSession:
    """Open a session on some of the trajectories that were grouped, in the order given."""
    from atlabel.review.labelling.queue import Queue
    from atlabel.review.labelling.session import LabellingSession
    from atlabel.store.corpus import summaries
    from atlabel.store.teams import queue_order

    keys = summaries.keys_of(context.db, ids)
    order = queue_order.in_this_order_if_short([keys[id_] for id_ in ids])
    queue = Queue(context.db, context.annotator, order)
    return LabellingSession(queue, revealed_by_groups(context, request), title=title)


def _add_leaves(
    context: Context, found: Exploration, wanted: dict[int, str], path: Path
) -> list[str]:
    from atlabel.discovery.groups.draft_taxonomy import next_version, with_leaf
    from atlabel.formats.taxonomy_file import taxonomy_text
    from atlabel.system.atomic_files import atomic_file

    before = _existing_draft(path) if path.is_file() else context.taxonomy
    draft = next_version(before) if before.ref == context.taxonomy.ref else before
    for number, name in wanted.items():
        draft = with_leaf(draft, found.group(number, "leaves"), found.of, name)
    with atomic_file(path) as file:
        file.write(taxonomy_text(draft).encode())
    logger.info("Wrote %d leaves to the draft %s.", len(wanted), path)
    known = _leaf_names(before)
    return [name for name in _leaf_names(draft) if name not in known]


def _existing_draft(path: Path) -> Taxonomy:
    from atlabel.formats.taxonomy_file import load_taxonomy, taxonomy_text

    draft = load_taxonomy(path)
    if path.read_bytes().count(b"#") > taxonomy_text(draft).count("#"):
        raise AtlabelError(
            f"{path}: adding leaves would lose this file's comments. Name another `output`."
        )
    return draft


def _leaf_names(taxonomy: Taxonomy) -> list[str]:
    return [f"{d.id}:{leaf.id}" for d in taxonomy.dimensions for leaf in d.leaves]
