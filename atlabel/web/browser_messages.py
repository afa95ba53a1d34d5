"""Declares what a browser may send over its socket. Anything else ends the connection."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, TypeAdapter

from atlabel.model.base import Frozen
from atlabel.web.limits import LARGEST_SCREEN, SMALLEST_SCREEN


def _between(low: int, high: int) -> AfterValidator:
    return AfterValidator(lambda number: max(low, min(number, high)))


class TerminalSize(Frozen):
    """The size of the screen in cells. One that is out of range is brought into it."""

    width: Annotated[int, _between(SMALLEST_SCREEN[0], LARGEST_SCREEN[0])] = 80
    height: Annotated[int, _between(SMALLEST_SCREEN[1], LARGEST_SCREEN[1])] = 24


BrowserMessage = (
    tuple[Literal["stdin"], str]
    | tuple[Literal["resize"], TerminalSize]
    | tuple[Literal["ping"], Annotated[str, Field(max_length=40)] | float]
    | tuple[Literal["focus", "blur"]]
)
BROWSER_MESSAGE: TypeAdapter[BrowserMessage] = TypeAdapter(BrowserMessage)
