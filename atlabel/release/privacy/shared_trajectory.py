"""Prepares a trajectory with its labels, tags and answers for a page, redacted as a release is."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from atlabel.model.annotation import Annotation
from atlabel.model.trajectory import Trajectory
from atlabel.model.views.provenance import Tracer, ValueOrigin
from atlabel.release.privacy.pseudonyms import pseudonyms_of
from atlabel.release.privacy.shared_findings import Findings, FindingsReader, checked_against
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
    findings: Findings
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
        self._findings = FindingsReader(db, self._pseudonym if redact else str)

    def load(self, trajectory_id: str) -> SharedTrajectory:
        """Load one trajectory with the labels, tags and answers in force on it."""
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
        findings = self._findings.read(trajectory_id)
        if self._redactor is None:
            findings = checked_against(findings, original, was_redacted=False)
            return SharedTrajectory(original, labels, unfinished, findings, sources, None)
        events = [self._under_pseudonym(event) for event in [*labels, *unfinished]]
        (redacted, events, counts), findings = self._redactor.redact_together(
            original, events, findings
        )
        findings = checked_against(findings, redacted, was_redacted=bool(counts))
        sources = {
            step: [(position, _as_redacted(source, redacted, step)) for position, source in found]
            for step, found in sources.items()
        }
        return SharedTrajectory(
            redacted, events[: len(labels)], events[len(labels) :], findings, sources, counts
        )

    def _under_pseudonym(self, event: Annotation) -> Annotation:
        if event.kind != "human":
            return event
        return event.model_copy(update={"annotator": self._pseudonym(event.annotator)})

    def _pseudonym(self, person: str) -> str:
        # Somebody who has only answered questions is numbered after those who have labelled.
        if person not in self._pseudonyms:
            self._pseudonyms = pseudonyms_of([*self._pseudonyms, person])
        return self._pseudonyms[person]


def _as_redacted(source: ValueOrigin, redacted: Trajectory, step: int) -> ValueOrigin:
    """Keep a traced value only if redaction left it in its step."""
    if any(source.value in text for text in redacted.steps[step].texts()):
        return source
    return source._replace(value="a redacted value")
