"""Looking for secrets in what a release would publish, after any redaction."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from atlabel.formats.writers.export_item import ExportItem
from atlabel.rules.secrets.records import texts_of
from atlabel.rules.secrets.redaction import suspect_spans
from atlabel.rules.secrets.spans import Span, fingerprint

_CONTEXT = 24


@dataclass
class SecretFinding:
    """One value that may be a secret, and the first place where it occurs."""

    fingerprint: str
    kind: str
    trajectory: str | None
    """None if the value is in the recipe or the taxonomy."""
    place: str
    """The path to the text, such as `steps.3.text`."""
    context: str
    """The text around the value, in which every suspect value is masked."""
    value: str = field(repr=False)
    occurrences: int = 1

    def to_json(self, reveal: bool = False) -> dict[str, Any]:
        """Give the fields for `--json`. The value is among them only if `reveal` is set."""
        return {name: item for name, item in vars(self).items() if reveal or name != "value"}


class SecretScan:
    """Collects each distinct suspect value, except those whose fingerprints are allowed."""

    def __init__(self, allow: Collection[str]) -> None:
        self._allow = set(allow)
        self._findings: dict[str, SecretFinding] = {}

    @property
    def findings(self) -> list[SecretFinding]:
        """The findings so far, in the order in which they were first seen."""
        return list(self._findings.values())

    def add_item(self, item: ExportItem) -> None:
        """Scan a trajectory and its annotations."""
        self.add(item.trajectory, item.trajectory.id)
        self.add({"annotations": item.annotations}, item.trajectory.id)

    def add(self, record: object, trajectory: str | None = None) -> None:
        """Scan a JSON value or a pydantic model."""
        for text, place in texts_of(record):
            spans = suspect_spans(text, place.field)
            for span in spans:
                value = text[span.start : span.end]
                name = fingerprint(value)
                if name in self._findings:
                    self._findings[name].occurrences += 1
                elif name not in self._allow:
                    path = ".".join(_masked_key(str(part)) for part in place.path)
                    context = _masked(text, spans, span.start - _CONTEXT, span.end + _CONTEXT)
                    self._findings[name] = SecretFinding(
                        name, span.kind, trajectory, path, context, value
                    )


def _masked_key(key: str) -> str:
    return _masked(key, suspect_spans(key), 0, len(key))


def _masked(text: str, spans: list[Span], start: int, end: int) -> str:
    """Give a part of a text on one line, with only the length of each span in it."""
    parts = []
    position = max(0, start)
    for span in spans:
        if span.end <= start or span.start >= end:
            continue
        parts += [text[position : span.start], f"‹{span.end - span.start} characters›"]
        position = span.end
    return " ".join("".join([*parts, text[position:end]]).split())
