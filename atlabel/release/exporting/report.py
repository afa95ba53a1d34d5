"""Counts what an export wrote."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from atlabel.formats.writers.export_item import FinalLabel
from atlabel.model.annotation import Annotation, Kind
from atlabel.review.labels.final_labels import RULE, votes

_TIES_LISTED = 1000


@dataclass
class ExportReport:
    """What an export wrote, and what its final labels rest on."""

    file: str | None
    format: str
    kinds: Sequence[Kind]
    exported: int = 0
    ratings: int = 0
    left_out: int = 0
    """The number of trajectories without a verdict, when only labelled ones were asked for."""
    labelled: Counter[str] = field(default_factory=Counter)
    """The number with a verdict, by the kind of label that it rests on."""
    bases: Counter[str] = field(default_factory=Counter)
    unlabelled: int = 0
    unused_kinds: set[str] = field(default_factory=set)
    """The kinds that were not asked for, and would label some of the unlabelled."""
    tied: int = 0
    ties: list[dict[str, Any]] = field(default_factory=list)
    """The first thousand trajectories with a tie, each with what is tied."""

    def count(
        self, trajectory_id: str, final: FinalLabel | None, history: Sequence[Annotation]
    ) -> None:
        """Add one trajectory to the counts."""
        if final is None or final.verdict is None:
            self.unlabelled += 1
        else:
            self.labelled[final.kind] += 1
        if final is None:
            self.unused_kinds.update(e.kind for e in votes(history) if e.verdict)
            self.unused_kinds.difference_update(self.kinds)
            return
        self.bases[final.basis] += 1
        if final.tied:
            self.tied += 1
            if self.tied <= _TIES_LISTED:
                self.ties.append({"trajectory": trajectory_id, "tied": final.tied})

    def add(self, later: "ExportReport") -> None:
        """Add the counts of the next part of the export."""
        self.exported += later.exported
        self.ratings += later.ratings
        self.left_out += later.left_out
        self.labelled.update(later.labelled)
        self.bases.update(later.bases)
        self.unlabelled += later.unlabelled
        self.unused_kinds |= later.unused_kinds
        self.tied += later.tied
        self.ties += later.ties[: _TIES_LISTED - len(self.ties)]

    def to_json(self) -> dict[str, Any]:
        """Return the report as `--json` prints it."""
        return {
            "file": self.file,
            "format": self.format,
            "exported": self.exported,
            "labelled": dict(self.labelled),
            "unlabelled": self.unlabelled,
            "basis": dict(self.bases),
            "tied": self.tied,
            "ties": self.ties,
            "kinds": list(self.kinds),
            "rule": RULE,
        }
