"""Finds a quotation in a step as that step is laid out, so that it can be highlighted.

A model quotes the plain text of a prompt, where a call is one line of JSON. On the screen the same
call is a column of fields, so a quotation may have to be highlighted piece by piece.
"""

import re
from collections.abc import Iterable, Iterator

from atlabel.reports.transcript.passage import Passage
from atlabel.reports.transcript.wrapping import shown_text

_SHORTEST_PIECE = 3
_BREAKS_IN_JSON = re.compile(r'^calls |"[\w.-]+": |\\[nrt]|\\?"|[{}\[\]\n]')
_WORD = re.compile(r"\w+")
_BETWEEN_WORDS = r"(?:\\[nrt]|\W)++"


def passages_to_highlight(quotation: str, passages: Iterable[Passage]) -> list[str]:
    """Return the pieces of shown text that make up a quotation, exactly as they are shown."""
    texts = [shown_text(passage) for passage in passages]
    if whole := list(_occurrences(quotation, texts)):
        return whole
    pieces = (piece.strip(" ,:") for piece in _BREAKS_IN_JSON.split(quotation))
    long_enough = (piece for piece in pieces if len(piece) >= _SHORTEST_PIECE)
    return [found for piece in long_enough for found in _occurrences(piece, texts)]


def _occurrences(wanted: str, texts: list[str]) -> Iterator[str]:
    """Yield, for each text that has them, the stretch that holds the same words in order."""
    words = _WORD.findall(wanted)
    pattern = re.compile(_BETWEEN_WORDS.join(map(re.escape, words)), re.IGNORECASE)
    for text in texts if words else ():
        if wanted in text:
            yield wanted
        elif match := pattern.search(text):
            yield match[0]
