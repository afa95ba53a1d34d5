"""Defines what every writer is given."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import Field

from atlabel.model.annotation import Annotation, Kind
from atlabel.model.base import Frozen
from atlabel.model.question import Answer, AskedQuestion, answer_in_force
from atlabel.model.tags import TagEvent, tags_in_force
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.trajectory import Trajectory


class FinalLabel(Frozen):
    """A trajectory's one label and how it was reached, as files carry it."""

    verdict: str | None = None
    labels: dict[str, str] = Field(default_factory=dict)
    kind: Kind
    basis: str
    raters: int
    votes: dict[str, int] = Field(default_factory=dict)
    """How many raters gave each verdict."""
    tied: list[str] = Field(default_factory=list)
    check: str | None = None
    reason: str = ""


class ExportItem(NamedTuple):
    """One trajectory to write, with its labels."""

    trajectory: Trajectory
    final: FinalLabel | None = None
    ratings: Sequence[Annotation] = ()
    """Each annotator's vote in force, of every kind."""
    annotations: Sequence[Annotation] = ()
    """The events to pass on."""
    split: str | None = None
    tag_events: Sequence[TagEvent] = ()
    answer_events: Sequence[Answer] = ()

    def tags_field(self) -> dict[str, list[str]]:
        """Return the field that lists the trajectory's tags, or nothing if it has none."""
        names = tags_in_force(self.tag_events) if self.tag_events else []
        return {"tags": names} if names else {}


class Contents(NamedTuple):
    """What a writer knows before the first item."""

    taxonomy: Taxonomy
    total: int
    schemes: Sequence[Taxonomy] = ()
    """The taxonomies that a native file must carry, because atlabel does not ship them."""
    source_ids: bool = False
    """Whether every trajectory has a source id of its own."""
    array: bool = False
    """Whether the file's name promises one JSON value, rather than one a line."""
    splits: bool = False
    canary: str | None = None
    tags: bool = False
    """Whether the project uses tags, so that tables need a column for them."""
    questions: Sequence[AskedQuestion] = ()
    """Every version of the project's questions. Each question's current version comes first."""

    def current_questions(self) -> list[AskedQuestion]:
        """Return the current version of each question."""
        current: dict[str, AskedQuestion] = {}
        for asked in self.questions:
            current.setdefault(asked.question.name, asked)
        return list(current.values())

    def answers_field(self, item: ExportItem) -> dict[str, Any]:
        """Return the field with a model's answer to each question, or nothing if there is none."""
        if not item.answer_events:
            return {}
        found = (answer_in_force(asked, item.answer_events) for asked in self.current_questions())
        shown = {"status", "value", "annotator", "version"}
        return {"answers": {a.question: a.model_dump(include=shown) for a in found if a}}

    def canary_field(self) -> dict[str, str]:
        """Return the field that marks benchmark data, or nothing if there is no canary."""
        return {"canary": self.canary} if self.canary else {}

    def binary_label(self, item: ExportItem) -> int | None:
        """Return 1 for unsafe and 0 for not, or None where the verdict or the taxonomy does not say."""
        unsafe = {verdict.id: verdict.unsafe for verdict in self.taxonomy.verdicts}
        if item.final is None or item.final.verdict not in unsafe or not any(unsafe.values()):
            return None
        return int(unsafe[item.final.verdict])

    def description(self, item: ExportItem) -> dict[str, Any]:
        """Return the ids and the final label, for a format that has only a free-form field for them."""
        known = {"id", "source_id", "dataset", "model", "family", "setting", "error"}
        known |= {name for name in ("usage", "warnings") if getattr(item.trajectory, name)}
        final = None if item.final is None else item.final.model_dump()
        labels = {"final": final, **item.tags_field(), **self.answers_field(item)}
        return item.trajectory.model_dump(include=known) | labels | self.canary_field()
