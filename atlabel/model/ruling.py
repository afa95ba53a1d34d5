"""Defines a ruling of the codebook."""

from typing import NamedTuple


class Ruling(NamedTuple):
    """What an adjudicator decided about one verdict or leaf, for raters to follow."""

    id: str
    dimension: str
    leaf: str
    text: str
    author: str
    trajectory: str
    """The trajectory that prompted the ruling, or an empty string."""
    taxonomy: str
    created_at: str
