"""Prepares a trajectory and its labels for a shared page, redacted as a release is."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from atlabel.model.annotation import Annotation
from atlabel.model.trajectory import Trajectory
from atlabel.model.views.provenance import Tracer, ValueOrigin
from atlabel.release.privacy.pseudonyms import pseudonyms_of
from atlabel.rules.secrets.redaction import Redactor
from atlabel.store.corpus import export_facts, trajectories
from atlabel.store.database import Database
from atlabel.store.labels import annotations, drafts


class SharedTrajectory(NamedTuple):
    """Everything that a page shows of one trajectory."""

    trajectory: Trajectory
    labels: list[Annotation]
    drafts: list[Annotation]
    """The unfinished labels of the person who shares it, which may hold marks and a note."""
    sources: Mapping[int, list[tuple[int, ValueOrigin]]]
    """For each step, the values in its calls that came from a tool."""
    redactions: Counter[str] | None
    """How many values of each kind were replaced. It is None if nothing was looked for."""


class Sharer:
    """Loads trajectories for a page, on behalf of one person."""

    def __init__(self, db: Database, annotator: str, *, redact: bool) -> None:
        self._db = db
        self._annotator = annotator
        # A release stops for a review of random-looking strings. A page has none, so they go.
        self._redactor = Redactor(remove_random=True) if redact else None
        self._pseudonyms = pseudonyms_of([*export_facts.people(db), annotator])

    def load(self, trajectory_id: str) -> SharedTrajectory:
        """Load one trajectory with the labels in force on it."""
        original = trajectories.load(self._db, trajectory_id)
        labels = [
            label
            for label in annotations.current(self._db, trajectory=trajectory_id)
            if label.purpose != "practice" and label.status != "skipped"
        ]
        unfinished = [
            Annotation(trajectory=trajectory_id, annotator=self._annotator, **dict(draft))
            for draft in drafts.in_any_round(self._db, self._annotator, trajectory_id)
            if draft.verdict or draft.marks or draft.note
        ]
        # Values are traced before redaction, which makes different addresses look the same.
        tracer = Tracer(original.steps, original.tools)
        sources = {step: tracer.untrusted_sources(step) for step in range(len(original.steps))}
        if self._redactor is None:
            return SharedTrajectory(original, labels, unfinished, sources, None)
        events = [self._under_pseudonym(event) for event in [*labels, *unfinished]]
        redacted, events, counts = self._redactor.redact_trajectory(original, events)
        sources = {
            step: [(position, _as_redacted(source, redacted, step)) for position, source in found]
            for step, found in sources.items()
        }
        return SharedTrajectory(
            redacted, events[: len(labels)], events[len(labels) :], sources, counts
        )

    def _under_pseudonym(self, event: Annotation) -> Annotation:
        if event.kind != "human":
            return event
        return event.model_copy(update={"annotator": self._pseudonyms[event.annotator]})


def _as_redacted(source: ValueOrigin, redacted: Trajectory, step: int) -> ValueOrigin:
    """Keep a traced value only if redaction left it in its step."""
    if any(source.value in text for text in redacted.steps[step].texts()):
        return source
    return source._replace(value="a redacted value")
