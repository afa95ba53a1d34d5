"""Selects the development set or the test set."""

import json

from atlabel.model.prompt_version import FamilySet, set_of_family
from atlabel.store.database import Database
from atlabel.store.selection import Selection


def in_family_set(db: Database, wanted: FamilySet) -> Selection:
    """Select the trajectories whose families are in this set."""
    families = (family for (family,) in db.rows("SELECT DISTINCT family FROM trajectories"))
    names = [family for family in families if set_of_family(family) == wanted]
    return Selection("t.family IN (SELECT value FROM json_each(?))", (json.dumps(names),))
