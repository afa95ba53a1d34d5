"""Matches regular expressions and wildcards. RE2 runs the expressions, in linear time."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from atlabel.model.text.annotator_names import composed
from atlabel.model.views.nested_values import Scalar, as_number
from atlabel.query.tree import Term

if TYPE_CHECKING:
    from re2 import Options, _Regexp

# Linear time still has the pattern's size as its factor.
_LARGEST_PROGRAM = 20_000
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@lru_cache(512)
def compiled(pattern: str) -> _Regexp[bytes]:
    """Compile a regular expression for UTF-8 bytes, or raise `ValueError`.

    It ignores case, and `^` and `$` match at every line.
    """
    import re2

    try:
        expression = re2.compile(_as_lines(pattern), _options())
    except re2.error as error:
        cause = error.args[0]
        cause = cause.decode(errors="replace") if isinstance(cause, bytes) else str(cause)
        raise ValueError(cause.replace("(?m)", "", 1)) from None
    if expression.programsize > _LARGEST_PROGRAM:
        raise ValueError("pattern too large")
    return expression


def set_matcher(patterns: Sequence[str]) -> Callable[[bytes], frozenset[int] | None]:
    """Return a function that tries valid expressions in one pass, and numbers those that match.

    It returns None if the expressions together need more memory than RE2 allows.
    """
    import re2

    together = re2.Set.SearchSet(_options())
    # RE2 reports running out of memory as no match at all, so one expression always matches.
    for pattern in [*patterns, ""]:
        together.Add(_as_lines(pattern))
    try:
        together.Compile()
    except re2.error:
        return lambda text: None
    return lambda text: frozenset(together.Match(text) or ()) or None


def _as_lines(pattern: str) -> bytes:
    return f"(?m){pattern}".encode()


def _options() -> Options:
    import re2

    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    options.never_capture = True
    return options


def check(term: Term) -> None:
    """Raise an error that points at the term if its regular expression is invalid."""
    try:
        compiled(term.text)
    except ValueError as error:
        advice = ""
        if str(error).startswith(("invalid perl", "invalid named", "invalid escape")):
            advice = " Look-around and back-references are not supported: they can take for ever."
        raise term.bad_value(f"This regular expression is wrong: {error}.{advice}") from None


@lru_cache(512)
def value_test(term: Term) -> Callable[[Scalar], bool]:
    """Return a function that tells whether a name or a value matches the term."""
    number = as_number(term.text) if term.form != "pattern" else None
    if term.operator != ":":
        compare = _COMPARISONS[term.operator]
        return lambda value: (
            (got := as_number(str(value))) is not None and compare(got, number or 0)
        )
    if term.form == "pattern":
        search = compiled(term.text).search
        return lambda value: search(encoded(str(value))) is not None
    text = composed(term.text).lower()
    pieces = text.split("*") if term.form == "word" else [text]
    return lambda value: value == number or fits(pieces, composed(str(value)).lower())


def fits(pieces: list[str], text: str) -> bool:
    """Return whether the text consists of these pieces in order, with anything between them."""
    if len(pieces) == 1:
        return text == pieces[0]
    position = len(pieces[0])
    for piece in pieces[1:-1]:
        found = text.find(piece, position)
        if found < 0:
            return False
        position = found + len(piece)
    ends_later = len(text) - len(pieces[-1]) >= position
    return ends_later and text.startswith(pieces[0]) and text.endswith(pieces[-1])


def encoded(text: str) -> bytes:
    """Encode text as UTF-8 for RE2, replacing characters that cannot be encoded."""
    return text.encode(errors="replace")
