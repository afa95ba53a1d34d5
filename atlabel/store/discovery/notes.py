"""Reads the free text that annotators wrote beside their labels."""

from collections.abc import Iterator

from atlabel.store.database import Database
from atlabel.store.selection import Selection

# A note, the reason for a decision or for giving none, why no leaf fits, and the marks' comments.
_TEXTS = """
SELECT t.id, part.atom FROM current_annotations a JOIN trajectories t ON t.id = a.trajectory,
json_tree(a.details) part
WHERE a.kind = ? AND a.purpose != 'practice' AND part.type = 'text' AND trim(part.atom) != ''
AND (part.path = '$' AND part.key IN ('note', 'reason')
    OR part.path IN ('$.no_fit', '$."no_fit"')
    OR part.path GLOB '$.marks[[]*]' AND part.key = 'comment')
AND ({}) ORDER BY t.id, a.annotator, a.round, a.check_name, part.id
"""


def notes(db: Database, selection: Selection, kind: str) -> Iterator[tuple[str, str]]:
    """Yield each text in the labels in force of one kind, after the id of its trajectory."""
    return db.rows(_TEXTS.format(selection.sql), (kind, *selection.parameters))
