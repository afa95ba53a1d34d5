"""The conditions under which intervals are simulated: how rare a label is, and how items cluster."""

from typing import NamedTuple

PREVALENCES = (0.02, 0.1, 0.5)


class Structure(NamedTuple):
    """How items fall into families, and how strongly two items of one family are correlated."""

    name: str
    size: int
    correlation: float
    uneven: bool = False


INDEPENDENT = Structure("independent items", 1, 0)


STRUCTURES = (
    INDEPENDENT,
    Structure("families of 5, unrelated", 5, 0),
    Structure("families of 5, correlated 0.8", 5, 0.8),
    Structure("uneven families of about 10, correlated 0.3", 10, 0.3, uneven=True),
)
