"""Defines the units that a transcript is laid out in: sections, and the passages in them."""

from typing import NamedTuple


class Passage(NamedTuple):
    """A piece of untrusted text and its layout. Drawing it reveals its hidden characters."""

    text: str
    indent: int = 0
    label: str = ""
    """Text for a column to the left of the passage, such as the name of an argument."""
    label_width: int = 0
    style: str = ""
    lexer: str | None = None
    note: str = ""
    """A remark that atlabel adds after the text."""
    note_style: str = ""
    is_diff: bool = False
    """Whether each line starts with the sign of a diff. A `lexer` then colours the code after it."""
    is_call: bool = False
    """Whether it is the first line of a tool call."""
    is_output: bool = False
    """Whether a tool printed it, so that its colour codes are drawn as colours."""


class Section(NamedTuple):
    """A title with passages under it. It shows a step, a tool definition or a change."""

    title: str
    detail: str
    colour: str
    passages: list[Passage]
    folds_after: int = 60
    """A section with more rows than this is folded, and shows half this many until it is opened."""
