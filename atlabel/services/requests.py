"""The base of every request, and the types of field that requests share.

Every field also accepts its value as text, in the way that it is typed on a command line or in a
form: "200" for a number, "ana,ben" for a list of names, and "train=0.8,test=0.2" for a mapping.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, ValidationError

from atlabel.model.base import Frozen
from atlabel.services.arguments import check_path, check_text, names, pairs
from atlabel.services.choices import LabelKind
from atlabel.services.refusals import refusal

LARGEST_INTEGER = 2**63 - 1
"""The largest whole number that SQLite can store."""


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _as_list(value: object) -> list[Any]:
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        return [value]
    return list(value)


def _as_names(value: object) -> list[str]:
    if value is None:
        return []
    return names(check_text(item) for item in _as_list(value))


def _as_mapping(value: object) -> object:
    if isinstance(value, Mapping):
        return value
    if value is None:
        return {}
    return pairs(check_text(item) for item in _as_list(value))


def _as_mapping_between_commas(value: object) -> object:
    return value if isinstance(value, Mapping) else pairs(_as_names(value))


ONE_OR_MORE = BeforeValidator(_as_list)
"""Lets a list field take a single value."""
BETWEEN_COMMAS = BeforeValidator(_as_names)
"""Lets a list field take text with commas between the values."""
PAIRS = BeforeValidator(_as_mapping)
"""Lets a mapping field take a list of NAME=VALUE texts."""
PAIRS_BETWEEN_COMMAS = BeforeValidator(_as_mapping_between_commas)
"""Lets a mapping field take NAME=VALUE texts with commas between them."""

Text = Annotated[str, BeforeValidator(check_text)]
Name = Annotated[Text, AfterValidator(_not_blank)]
Names = Annotated[list[str], BETWEEN_COMMAS]
Texts = Annotated[list[Name], ONE_OR_MORE]
Kinds = Annotated[list[LabelKind], BETWEEN_COMMAS]
Leaves = Annotated[dict[Text, Text], PAIRS]

FilePath = Annotated[str | Path, PlainValidator(check_path)]
FilePaths = Annotated[list[FilePath], ONE_OR_MORE]

Count = Annotated[int, Field(ge=0, le=LARGEST_INTEGER)]
PositiveCount = Annotated[int, Field(ge=1, le=LARGEST_INTEGER)]
Seed = Annotated[int, Field(ge=-LARGEST_INTEGER - 1, le=LARGEST_INTEGER)]
Workers = Annotated[int, Field(ge=1, le=512)]
Number = Annotated[float, Field(allow_inf_nan=False)]
Amount = Annotated[Number, Field(gt=0, le=10**12)]


class Request(Frozen):
    """What a caller asks of a service. A bad value raises `InvalidRequestError`.

    A field has the name of the matching parameter of `Project`. A validator raises `ValueError`
    with words that follow the field's name, such as "must not be empty". A rule about several
    fields raises `InvalidRequestError` itself.
    """

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise refusal(error, type(self)) from None

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any], /, **more: Any) -> Self:
        """Build the request from a function's `locals()`, taking those that are its fields."""
        values = {name: arguments[name] for name in cls.model_fields if name in arguments}
        return cls(**values, **more)


class SelectionRequest(Request):
    """A request about the trajectories that match the query `where`, or about all of them."""

    where: Text | None = None


class LimitRequest(Request):
    """The greatest number of rows to list."""

    limit: Count
