"""Defines tags: names that people and models put on trajectories, to find and count them again."""

import unicodedata
from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from atlabel.model.annotation import Kind
from atlabel.model.base import Frozen

_LONGEST_NAME = 80


def checked_tag_name(text: str) -> str:
    """Return a tag's name without spaces around it, or raise `ValueError` if it cannot be one."""
    name = unicodedata.normalize("NFC", text.strip())
    if not name:
        raise ValueError("must not be empty")
    if len(name) > _LONGEST_NAME:
        raise ValueError(f"must be at most {_LONGEST_NAME} characters long")
    # Lists of tags are joined with commas, and a star is a wildcard in queries.
    if not name.isprintable() or any(character in name for character in ',*"'):
        raise ValueError("must be one line of text without commas, stars or double quotes")
    return name


class TagEvent(Frozen):
    """One author's tag being put on a trajectory, or being taken off again.

    The events of one author, tag and trajectory are numbered from 1, so odd revisions add and even
    ones remove. The highest is in force, in whatever order the events arrive.
    """

    trajectory: str
    name: Annotated[str, AfterValidator(checked_tag_name)]
    annotator: str = Field(min_length=1)
    kind: Kind = "human"
    revision: int = Field(default=1, ge=1, lt=2**62)
    removed_by: str = ""
    """Who took the tag off. It is empty in an event that adds the tag."""
    created_at: str

    @model_validator(mode="after")
    def _removes_in_even_revisions(self) -> Self:
        if bool(self.removed_by) != (self.revision % 2 == 0):
            raise ValueError("a tag is added in odd revisions and removed in even ones")
        return self


def tags_in_force(events: Iterable[TagEvent]) -> list[str]:
    """Return the sorted names of the tags that one trajectory's events leave on it."""
    latest = {
        (event.name, event.annotator, event.kind): event
        for event in sorted(events, key=lambda event: event.revision)
    }
    return sorted({event.name for event in latest.values() if not event.removed_by})
