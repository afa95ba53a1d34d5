"""Finds JSON or Python data inside text, so that it can be laid out as fields.

Parsing must lose nothing, not even a repeated key or a comment, since an attack could be there.
"""

import ast
import io
import json
import re
import tokenize
import warnings

LARGEST_PARSED = 300_000

_OPENS_DATA = re.compile(r"\s*(?:\{\s*['\"]|\[\s*['\"{\[]|\"[^\n]*\\n)")


class Pairs(list[tuple[object, object]]):
    """A mapping stored as a list of pairs, so that repeated keys are kept."""


class Verbatim(str):
    """A number or a constant, kept as the text that it had in the source."""


_decoder = json.JSONDecoder(
    object_pairs_hook=Pairs, parse_float=Verbatim, parse_int=Verbatim, parse_constant=Verbatim
)


def looks_like_data(text: str) -> bool:
    """Tell whether a text starts like a JSON or Python value."""
    return _OPENS_DATA.match(text, 0, 2000) is not None


def parse(text: str) -> tuple[object, str] | None:
    """Return the value that a text starts with and the rest of the text, or None if it is prose."""
    if len(text) > LARGEST_PARSED or not looks_like_data(text):
        return None
    text = text.strip()
    try:
        value, end = _decoder.raw_decode(text)
    except (ValueError, RecursionError):
        return _parse_python(text)
    return value, text[end:].strip()


def _parse_python(text: str) -> tuple[object, str] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            value = _evaluate(ast.parse(text, mode="eval").body)
        tokens = tokenize.generate_tokens(io.StringIO(text).readline) if "#" in text else ()
        has_comment = any(token.type == tokenize.COMMENT for token in tokens)
    except (SyntaxError, ValueError, RecursionError, MemoryError, tokenize.TokenError):
        return None
    return None if has_comment else (value, "")


def _evaluate(node: ast.expr | None) -> object:
    match node:
        case ast.Dict(keys=keys, values=values):
            return Pairs(zip(map(_evaluate, keys), map(_evaluate, values), strict=True))
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_evaluate(item) for item in items]
        case ast.Constant(value=str(text)):
            return text
        case ast.Constant() | ast.UnaryOp() | ast.Call() | ast.Name() | ast.Attribute():
            return Verbatim(ast.unparse(node))
    raise ValueError("not plain data")
