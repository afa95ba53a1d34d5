"""Works out the text of a trajectory that goes into the full-text index.

The index keeps no copy of the text. Any change to what `text_of` returns therefore needs a migration
that calls `rebuild` or `refile` in `word_index.py`.
"""

from collections.abc import Iterable, Sequence

from atlabel.model.text.search_words import indexable
from atlabel.model.trajectory import Step, Tool
from atlabel.query.searchable_text import texts_by_role

IndexedText = tuple[str, ...]
"""The text for each column of the index."""


def text_of(steps: Iterable[Step], tools: Sequence[Tool]) -> IndexedText:
    """Sort the text of a trajectory into the columns of the index."""
    columns: dict[str, list[str]] = {"system": [], "user": [], "agent": [], "tool": []}
    for step in steps:
        for role, texts in texts_by_role(step).items():
            columns[role] += texts
    definitions = [text for tool in tools for text in tool.texts()]
    return tuple(map(indexable, map("\n".join, (*columns.values(), definitions))))
