"""Keeps the project's own instructions, which raters read in their introduction."""

import logging
import textwrap
import unicodedata
from typing import Annotated

from pydantic import AfterValidator

from atlabel.services.context import Context
from atlabel.services.requests import Request, Text
from atlabel.services.roles import open_to
from atlabel.store.labels import instructions, preferences

logger = logging.getLogger(__name__)

# This is the room that the introduction leaves on a screen of 80 columns by 24 rows.
_COLUMNS = 76
_MOST_LINES = 10


def _fitting_the_introduction(text: str) -> str:
    lines = text.strip().splitlines()
    measured = ["".join(map(_columns_of, line.expandtabs())) for line in lines]
    needed = sum(max(1, len(textwrap.wrap(line, _COLUMNS))) for line in measured)
    if needed > _MOST_LINES:
        raise ValueError(
            f"must fit {_MOST_LINES} lines of {_COLUMNS} characters, and takes {needed}. "
            "Put the details in the codebook"
        )
    return "\n".join(lines)


def _columns_of(character: str) -> str:
    """Return a character once for each column that it takes on the screen."""
    return character * 2 if unicodedata.east_asian_width(character) in "WF" else character


class InstructionsRequest(Request):
    """The new instructions. An empty `text` removes them."""

    text: Annotated[Text, AfterValidator(_fitting_the_introduction)] = ""


@open_to("rater")
def read_instructions(context: Context) -> str:
    """Return the project's instructions, which are empty if it has none."""
    return instructions.get(context.db)


@open_to("lead")
def set_instructions(context: Context, request: InstructionsRequest) -> str:
    """Replace the instructions, and return them. Each rater sees them when they next start."""
    instructions.put(context.db, request.text)
    logger.info("%s changed the instructions.", context.annotator)
    return request.text


@open_to("rater")
def needs_introduction(context: Context) -> bool:
    """Say whether the person has yet to read the introduction with the present instructions."""
    last_read = preferences.instructions_read(context.db, context.annotator)
    return last_read != read_instructions(context)


@open_to("rater")
def note_introduction(context: Context, text: str) -> None:
    """Remember that the person has read the introduction, with these instructions in it."""
    preferences.set_instructions_read(context.db, context.annotator, text)
