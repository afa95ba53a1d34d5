"""Converting final labels to the form that files carry, with the taxonomies needed to read them."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from atlabel.formats.taxonomy_file import load_taxonomy
from atlabel.formats.writers.export_item import FinalLabel
from atlabel.model.annotation import Kind
from atlabel.model.errors import AtlabelError
from atlabel.model.taxonomy import Taxonomy
from atlabel.review.labels.final_labels import Final
from atlabel.store.database import Database
from atlabel.store.labels import taxonomies

DEFAULT_KINDS: tuple[Kind, ...] = ("human", "reference")
"""By default people's labels are used, and where they gave none, those of the dataset."""


def final_label(final: Final | None) -> FinalLabel | None:
    """Summarise a final label for a file, with the votes and reasons behind it."""
    if final is None:
        return None
    votes = Counter(rating.verdict or rating.status for rating in final.ratings)
    behind = [final.decision] if final.decision else final.ratings
    reasons = (e.reason or e.note for e in behind if e.verdict == final.verdict)
    return FinalLabel(
        verdict=final.verdict,
        labels=final.labels,
        kind=final.kind,
        basis=final.basis,
        raters=len(final.ratings),
        votes=dict(sorted(votes.items())),
        tied=final.tied,
        check=" ".join(sorted({r.check for r in final.ratings if r.check})) or None,
        reason="\n".join(dict.fromkeys(filter(None, reasons))),
    )


def known_kinds(kinds: Sequence[str]) -> list[Kind]:
    """Check that each name is a kind of label."""
    known: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}
    for kind in kinds:
        if kind not in known:
            raise AtlabelError(f'"{kind}" is not a kind of label. Choose from: {", ".join(known)}.')
    return [known[kind] for kind in kinds]


def schemes_to_carry(db: Database) -> list[Taxonomy]:
    """List the project's taxonomies, or none if it has only the default, which every atlabel has."""
    schemes = taxonomies.list_versions(db)
    return [] if schemes == [load_taxonomy()] else schemes
