"""Looks up how a project spells the names of its annotators."""

from collections.abc import Iterable

from atlabel.model.errors import AtlabelError
from atlabel.model.text.annotator_names import KnownNames, composed
from atlabel.store import settings
from atlabel.store.database import Database

# This steps through the index from one name to the next. DISTINCT would read every pattern.
_NAMES_WITH_LABELS = """
    WITH RECURSIVE names (name) AS (
        SELECT min(annotator) FROM label_patterns
        UNION ALL
        SELECT (SELECT min(annotator) FROM label_patterns WHERE annotator > name) FROM names
        WHERE name IS NOT NULL
    )
    SELECT name FROM names
    WHERE EXISTS (SELECT 1 FROM label_patterns WHERE annotator = name AND kind = coalesce(?1, kind))
"""


def names(db: Database, kind: str | None = "human") -> set[str]:
    """Return the names that have labels of this kind, or of any kind if `kind` is None.

    People also count if they are on a round or have a part in a sample, or if the file is their bundle.
    """
    found = {name for (name,) in db.rows(_NAMES_WITH_LABELS, (kind,))}
    if kind in ("human", None):
        found.update(name for (name,) in db.rows("SELECT annotator FROM round_members"))
        sampled = db.rows("SELECT DISTINCT annotator FROM verification_items")
        found.update(name for (name,) in sampled)
        if owner := settings.get(db, "bundle_for"):
            found.add(owner)
    return found


def spelling(db: Database, name: str, kind: str | None = "human") -> str:
    """Return the project's spelling of a name, so that `Ana` finds the labels of `ana`."""
    name = name.strip()
    matches = KnownNames(names(db, kind)).matches(name)
    if len(matches) > 1:
        choices = " and ".join(f'"{match}"' for match in matches)
        raise AtlabelError(
            f'This project has {choices} as separate annotators, so "{name}" could be either. '
            "Spell the name as one of them."
        )
    if not matches and kind == "human":
        # Someone who has saved nothing yet may still have a label half made.
        with_drafts = (drafter for (drafter,) in db.rows("SELECT DISTINCT annotator FROM drafts"))
        matches = KnownNames(with_drafts).matches(name)
    return matches[0] if matches else composed(name)


def spellings(db: Database, given: Iterable[str], kind: str | None = "human") -> list[str]:
    """Return the project's spelling of each name in a list, with each annotator named once."""
    known = KnownNames(names(db, kind))
    found = (known.add(spelling(db, name, kind)) for name in given if name.strip())
    return list(dict.fromkeys(found))
