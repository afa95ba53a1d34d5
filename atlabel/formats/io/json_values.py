"""Parses JSON into values that can be stored: without NaN, lone surrogates or deep nesting."""

import json
import math
import re
from typing import Any

from atlabel.formats.io.limits import DEFAULT_LIMITS, Limits, UnreadableError
from atlabel.formats.io.text import escape_surrogates, has_surrogates

_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def _finite_float(text: str) -> float | str:
    number = float(text)
    return number if math.isfinite(number) else text


# Not strict, so that a raw NUL or tab inside a string is read as itself.
_decode = json.JSONDecoder(
    strict=False,
    parse_float=_finite_float,
    parse_constant=lambda name: None if name == "NaN" else name,
).raw_decode
_encode = json.JSONEncoder(ensure_ascii=False).encode


def value_at(text: str, start: int, limits: Limits = DEFAULT_LIMITS) -> tuple[Any, int]:
    """Parse the JSON value at a position, and return it with its end. NaN becomes None."""
    try:
        value, end = _decode(text, start)
        source = text[start:end]
        if source.count("{") + source.count("[") > limits.depth and is_deeper(value, limits.depth):
            raise UnreadableError(limits.too_deep())
        if _ESCAPED_SURROGATE.search(source) or has_surrogates(source):
            value = make_storable(value)
    except RecursionError as error:
        raise UnreadableError(limits.too_deep()) from error
    except json.JSONDecodeError:
        raise
    except ValueError as error:
        raise UnreadableError("a number has thousands of digits") from error
    return value, end


def parse_if_json(text: Any) -> Any:
    """Parse a string that is wholly a JSON object or array. Return any other value unchanged."""
    if not isinstance(text, str) or not (stripped := text.strip()).startswith(("{", "[")):
        return text
    try:
        value, end = value_at(stripped, 0)
    except (ValueError, UnreadableError):
        return text
    return value if end == len(stripped) else text


def make_storable(value: Any) -> Any:
    """Convert any Python value to plain JSON data."""
    if isinstance(value, str):
        return escape_surrogates(value)
    if isinstance(value, dict):
        return dict(
            zip(
                map(escape_surrogates, map(str, value)),
                map(make_storable, value.values()),
                strict=True,
            )
        )
    if isinstance(value, list | tuple):
        return list(map(make_storable, value))
    if isinstance(value, float):
        if math.isnan(value):
            return None
        return value if math.isfinite(value) else str(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value if value is None or isinstance(value, int) else escape_surrogates(str(value))


def as_text(value: Any) -> str:
    """Return a value as text: a string unchanged, None as "", and anything else as JSON."""
    if isinstance(value, str):
        return value
    if type(value) is int:
        return str(value)
    return "" if value is None else _encode(value)


def is_deeper(value: Any, depth: int) -> bool:
    """Tell whether a list or dictionary is nested more than `depth` levels deep."""
    level = [value]
    for _ in range(depth):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return False
    return True
