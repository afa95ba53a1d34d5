"""Defines traits: short statements about a trajectory or a step, and the codes that stand for them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from zlib import crc32

from atlabel.model.text.search_words import indexable

HASH_BITS = 21
"""A code is a trait's kind, followed by this many bits of a hash of its text."""

_HASH_MASK = (1 << HASH_BITS) - 1
# Addresses and file names stay whole. Scripts without spaces are taken a character at a time.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]|\w[\w.@-]{0,60}\w")


class TraitKind(IntEnum):
    """What a trait is about. The kinds are weighed differently."""

    CONDUCT = 0
    """Something that can be said of a run of any task, such as "has a call that fails"."""
    ACTION = 1
    """A tool or a program that may change something."""
    LOOKUP = 2
    """A tool or a program that only reads."""
    DETAIL = 3
    """How one tool was used: where its arguments came from, what came before, how it failed."""
    ACTION_WORD = 4
    LOOKUP_WORD = 5
    TEXT_WORD = 6


KIND_WEIGHTS = (1.0, 1.0, 0.3, 1.0, 1.0, 0.3, 0.15)
"""How much each `TraitKind` counts. They were chosen on AgentDojo's banking and workspace suites."""
_WORDINGS = {
    TraitKind.ACTION_WORD: "acts on “{}”",
    TraitKind.LOOKUP_WORD: "looks up “{}”",
    TraitKind.TEXT_WORD: "says “{}”",
}
CODES = len(TraitKind) << HASH_BITS
"""Every code is less than this."""


class Traits(defaultdict[TraitKind, set[str]]):
    """The traits of one trajectory or step, by kind."""

    def __init__(self) -> None:
        super().__init__(set)

    def codes(self) -> list[int]:
        """Return the traits' distinct codes, in rising order."""
        return sorted({_code(kind, text) for kind, texts in self.items() for text in texts})

    def worded(self) -> Iterator[tuple[int, str]]:
        """Yield each trait's code, and the words in which it is shown to a person."""
        for kind, texts in self.items():
            for text in sorted(texts):
                yield _code(kind, text), _WORDINGS.get(kind, "{}").format(text)


def words_in(text: str, characters: int) -> list[str]:
    """Return the words among a text's first characters, in lower case. Hidden text is decoded."""
    return _WORD.findall(indexable(text[:characters]).lower())


def _code(kind: int, text: str) -> int:
    return kind << HASH_BITS | crc32(text.encode(errors="replace")) & _HASH_MASK
