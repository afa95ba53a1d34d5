"""Replacing secrets and personal data with the name of their kind, such as `[TOKEN]`."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from atlabel.model.annotation import Annotation, Mark
from atlabel.model.trajectory import Trajectory
from atlabel.rules.secrets.credentials import find_secrets
from atlabel.rules.secrets.named_values import is_secret_field
from atlabel.rules.secrets.personal_data import find_personal_data
from atlabel.rules.secrets.randomness import find_random_strings
from atlabel.rules.secrets.records import Place, Record, rewrite_texts, texts_of
from atlabel.rules.secrets.spans import Span, fingerprint, merged, without_escapes

_LONGEST_CACHED = 20_000
_REPEATED_KINDS = ("access_key", "password", "secret", "token", "url_password", "user_name")


class RedactedTrajectory(NamedTuple):
    """A trajectory and its annotations after redaction, and how many of each kind were replaced."""

    trajectory: Trajectory
    annotations: list[Annotation]
    counts: Counter[str]


def secrets_in_field(text: str, field: str) -> Sequence[Span]:
    """Find the secrets in a text. If the name of its field says so, the whole text is one."""
    if is_secret_field(field, text):
        return [Span("password", 0, len(text))]
    return _cached_secrets(text) if len(text) <= _LONGEST_CACHED else find_secrets(text)


def suspect_spans(text: str, field: str = "") -> list[Span]:
    """Find the secrets in a text, and whatever else in it looks random."""
    return merged([*secrets_in_field(text, field), *find_random_strings(text, field)])


class Redactor:
    """Redacts records. `allow` and `remove` hold the fingerprints of values that were reviewed.

    A value that is allowed is never replaced. A random-looking string is replaced if it is in
    `remove`, or if `remove_random` is set.
    """

    def __init__(
        self, allow: Collection[str] = (), remove: Collection[str] = (), remove_random: bool = False
    ) -> None:
        self._allow = set(allow)
        self._remove = set(remove)
        self._remove_random = remove_random

    def redact(self, record: Record) -> Record:
        """Redact a text, a JSON value or a pydantic model."""
        return _Replacements(self, record).apply(record)

    def redact_trajectory(
        self, trajectory: Trajectory, annotations: Sequence[Annotation] = ()
    ) -> RedactedTrajectory:
        """Redact a trajectory and its annotations together, and drop the path of its source file.

        A secret that is recognised in one place is also replaced where it stands alone in another.
        """
        return self.redact_together(trajectory, annotations, None)[0]

    def redact_together(
        self, trajectory: Trajectory, annotations: Sequence[Annotation], record: Record
    ) -> tuple[RedactedTrajectory, Record]:
        """Do as `redact_trajectory` does, and redact another record about the trajectory with it."""
        trajectory = trajectory.model_copy(update={"origin": None})
        replacements = _Replacements(self, [trajectory, annotations, record])
        record = replacements.apply(record)
        events = []
        for event in annotations:
            marks = [replacements.apply_to_quote(mark, trajectory) for mark in event.marks]
            events.append(replacements.apply(event.model_copy(update={"marks": marks})))
        redacted = RedactedTrajectory(replacements.apply(trajectory), events, replacements.counts)
        return redacted, record

    def spans_in(self, text: str, field: str = "") -> list[Span]:
        """Find what should be replaced in one text, taken by itself."""
        is_short = len(text) <= _LONGEST_CACHED
        personal = _cached_personal_data(text) if is_short else find_personal_data(text)
        spans = self._not_allowed(text, [*secrets_in_field(text, field), *personal])
        return spans + self.reviewed_spans(text, field)

    def reviewed_spans(self, text: str, field: str) -> list[Span]:
        """Find the suspect values that the review says to remove."""
        if not (self._remove or self._remove_random):
            return []
        return [
            span._replace(kind="secret")
            for span in self._not_allowed(text, suspect_spans(text, field))
            if self._remove_random or fingerprint(text[span.start : span.end]) in self._remove
        ]

    def _not_allowed(self, text: str, spans: list[Span]) -> list[Span]:
        return [
            span for span in spans if fingerprint(text[span.start : span.end]) not in self._allow
        ]


class _Replacements:
    """What is to be replaced in one record, and a count of what has been."""

    def __init__(self, redactor: Redactor, record: object) -> None:
        self.counts = Counter[str]()
        self._redactor = redactor
        texts = dict.fromkeys((text, place.field) for text, place in texts_of(record))
        self._found = {key: redactor.spans_in(*key) for key in texts}
        self._known: dict[str, str] = {}
        for (text, _), spans in self._found.items():
            for kind, start, end in spans:
                if kind in _REPEATED_KINDS and _is_distinctive(text[start:end], kind):
                    self._known.setdefault(text[start:end], kind)

    def apply(self, record: Record) -> Record:
        if not any(self._found.values()):
            return record
        return rewrite_texts(record, self._rewrite)

    def apply_to_quote(self, mark: Mark, trajectory: Trajectory) -> Mark:
        """Redact a quote as its step is redacted, since it may hold only a part of a secret."""
        steps = trajectory.steps[mark.step : mark.steps.stop] if mark.quote else []
        for text, place in texts_of(steps):
            if (offset := text.find(mark.quote)) >= 0:
                length = len(mark.quote)
                inside = [
                    Span(kind, max(0, start - offset), min(length, end - offset))
                    for kind, start, end in self._spans(text, place.field)
                    if start < offset + length and end > offset
                ]
                if inside:
                    return mark.model_copy(update={"quote": self._replace(mark.quote, inside)})
        return mark

    def _rewrite(self, text: str, place: Place) -> str:
        spans = self._spans(text, place.field)
        if not spans:
            return text
        # The review saw the text after redaction, where a suspect value may have other bounds.
        text = self._replace(text, spans)
        return self._replace(text, self._redactor.reviewed_spans(text, place.field))

    def _spans(self, text: str, field: str) -> list[Span]:
        spans = self._found.get((text, field))
        if spans is None:
            spans = self._redactor.spans_in(text, field)
        return merged([*spans, *self._repeats(text)])

    def _repeats(self, text: str) -> Iterable[Span]:
        for value, kind in self._known.items():
            if value not in text:
                continue
            if kind == "user_name":
                matches = re.finditer(
                    rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", without_escapes(text)
                )
            else:
                matches = re.finditer(re.escape(value), text)
            yield from (Span(kind, *match.span()) for match in matches)

    def _replace(self, text: str, spans: Sequence[Span]) -> str:
        parts, position = [], 0
        for kind, start, end in spans:
            parts += [text[position:start], f"[{kind.upper()}]"]
            self.counts[kind] += 1
            position = end
        return "".join([*parts, text[position:]])


def _is_distinctive(value: str, kind: str) -> bool:
    """Tell whether a value is unlikely to be an ordinary word or number where else it occurs."""
    if kind == "user_name":
        return len(value) >= 5
    return len(value) >= (10 if value.isalpha() else 6)


# Runs of one benchmark repeat the same prompts, tool results and keys many times.
_cached_secrets = lru_cache(8192)(find_secrets)
_cached_personal_data = lru_cache(8192)(find_personal_data)
