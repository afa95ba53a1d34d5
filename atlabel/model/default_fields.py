"""Restores the fields that were left out of a model's JSON because they had their defaults."""

from functools import cache
from typing import Any, get_args

from pydantic import BaseModel


def with_defaults(model: type[BaseModel], fields: dict[str, Any]) -> dict[str, Any]:
    """Return what `model.model_validate(fields).model_dump()` would, for fields known to be valid.

    A model inside another must be optional or in a list. Results share their empty lists and
    dictionaries, so they must not be changed.
    """
    defaults, inner_models = _layout(model)
    complete = defaults | fields
    for name, inner in inner_models:
        if name in fields:
            value = fields[name]
            if isinstance(value, list):
                complete[name] = [with_defaults(inner, each) for each in value]
            elif value is not None:
                complete[name] = with_defaults(inner, value)
    return complete


@cache
def _layout(model: type[BaseModel]) -> tuple[dict[str, Any], list[tuple[str, type[BaseModel]]]]:
    """Return the default of each field in order, and the fields that hold other models."""
    fields = model.model_fields.items()
    defaults = {name: field.get_default(call_default_factory=True) for name, field in fields}
    inner_models = [
        (name, inner)
        for name, field in fields
        for inner in get_args(field.annotation)
        if isinstance(inner, type) and issubclass(inner, BaseModel)
    ]
    return defaults, inner_models
