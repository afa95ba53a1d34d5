"""Turns an exception in a reader into a fault with a place, so that the import can go on."""

from collections.abc import Callable, Iterable, Iterator

from pydantic import ValidationError

from atlabel.formats.reader import Fault, Found, UnreadableError
from atlabel.model.base import explain

# Readers assume that each field has its documented type, so a wrong type surfaces as one of these.
_WRONG_TYPE = (AttributeError, IndexError, TypeError, ValueError)
BAD_INPUT = (UnreadableError, ValidationError, RecursionError, KeyError, *_WRONG_TYPE)
"""The errors that bad input causes while it is read."""


def catch_reader_errors(read: Callable[[], Iterable[Found]], where: str) -> Iterator[Found]:
    """Yield what `read` yields. If bad input makes it fail, end with a fault at `where`."""
    try:
        yield from read()
    except BAD_INPUT as error:
        yield fault_of(error, where)


def fault_of(error: Exception, where: str) -> Fault:
    """Word one of the errors in `BAD_INPUT` as a fault at `where`."""
    if isinstance(error, UnreadableError):
        return Fault(where, str(error))
    if isinstance(error, ValidationError):
        return Fault(where, explain(error))
    if isinstance(error, RecursionError):
        return Fault(where, "it is nested too deeply")
    if isinstance(error, KeyError):
        return Fault(where, f"the field {error} is missing")
    return Fault(where, f"a field is not of the type that this format has ({error})")
