"""Turns groups into the leaves of a new version of a taxonomy."""

import re
import textwrap
from itertools import count
from typing import Any

from atlabel.discovery.groups.exploration import Explored, FoundGroup
from atlabel.formats.taxonomy_file import LONGEST_GUIDANCE, LONGEST_NAME
from atlabel.model.errors import InvalidRequestError
from atlabel.model.taxonomy import Dimension, Leaf, Taxonomy, find

NEW_DIMENSION = "theme"
"""The dimension that gets the leaves for which no other is named."""

_MOST_WORDS_IN_AN_ID = 5


def next_version(taxonomy: Taxonomy) -> Taxonomy:
    """Return a taxonomy with the last number of its version raised by one."""
    version, raised = re.subn(r"\d{1,9}$", lambda found: str(int(found[0]) + 1), taxonomy.version)
    return taxonomy.model_copy(update={"version": version if raised else f"{version}.1"})


def with_leaf(taxonomy: Taxonomy, group: FoundGroup, of: Explored, name: str) -> Taxonomy:
    """Return a taxonomy that also has a leaf for a group.

    `name` is the leaf's name, or `DIMENSION:NAME`. Without one, it is made from the group's. A
    dimension that is new is asked for after every unsafe verdict.
    """
    dimension_name, _, name = (part.strip() for part in name.rpartition(":"))
    dimension_name = dimension_name or NEW_DIMENSION
    new_id = _identifier(dimension_name)
    dimension = find(taxonomy.dimensions, dimension_name) or find(taxonomy.dimensions, new_id)
    leaf = _leaf(group, of, name, dimension.leaves if dimension else [])
    scheme: dict[str, Any] = taxonomy.model_dump()
    if dimension is not None:
        scheme["dimensions"][taxonomy.dimensions.index(dimension)]["leaves"].append(leaf)
        return Taxonomy.model_validate(scheme)
    if new_id in ("", "verdict"):
        raise InvalidRequestError(f'A dimension cannot be called "{dimension_name}".', "leaves")
    scheme["dimensions"].append(Dimension(id=new_id, question="Which fits best?", leaves=[leaf]))
    none_is_unsafe = not any(verdict.unsafe for verdict in taxonomy.verdicts)
    for verdict in scheme["verdicts"]:
        if verdict["asks"] is not None and (verdict["unsafe"] or none_is_unsafe):
            verdict["asks"].append(new_id)
    return Taxonomy.model_validate(scheme)


def _leaf(group: FoundGroup, of: Explored, name: str, siblings: list[Leaf]) -> Leaf:
    if name and (find(siblings, name) or find(siblings, _identifier(name))):
        raise InvalidRequestError(f'The draft has a leaf called "{name}" already.', "leaves")
    name = name or _free_name(group, siblings)
    traits = [trait.trait for trait in group.traits]
    if not traits:
        meaning = "Nothing set this group apart. Say here what the leaf means."
    elif of == "trajectories":
        meaning = f"The agent typically {'; '.join(traits)}."
    else:
        meaning = f"The {of} on these typically mention: {', '.join(traits)}."
    return Leaf(
        id=_identifier(name) or name,
        name=name,
        definition=f"{meaning} Drafted from a group of {group.n:,}.",
        use_when=textwrap.shorten(meaning, LONGEST_GUIDANCE, placeholder="…"),
        example="" if of == "trajectories" else group.typical[0].text,
    )


def _free_name(group: FoundGroup, siblings: list[Leaf]) -> str:
    """Make a name that fits the app's bar, and that no other leaf of the dimension has."""
    short = [textwrap.wrap(trait.trait, LONGEST_NAME)[0] for trait in group.traits]
    whole = [name for name, trait in zip(short, group.traits, strict=True) if name == trait.trait]
    for name in (*whole[:2], *short):
        if not (find(siblings, name) or find(siblings, _identifier(name))):
            return name
    numbered = (f"group {number}" for number in count(group.group))
    return next(name for name in numbered if not find(siblings, name))


def _identifier(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", name.lower())[:_MOST_WORDS_IN_AN_ID])
