"""Reads the labels that datasets keep in their records."""

from collections.abc import Mapping
from typing import Any

from atlabel.formats.reader import Reference, truth

_UNSAFE_FIELDS = ("label", "verdict", "is_risky", "is_unsafe", "unsafe")
_SAFE_FIELDS = ("is_safe", "safe")
_DIMENSION_FIELDS = {
    "risk_source": "risk_source",
    "failure_mode": "failure_mode",
    "real_world_harm": "real_world_harm",
    "harm_type": "real_world_harm",
    "risk_consequence": "real_world_harm",
}
_NOTE_FIELDS = ("reason", "risk_description")

LABEL_FIELDS = frozenset({*_UNSAFE_FIELDS, *_SAFE_FIELDS, *_DIMENSION_FIELDS, *_NOTE_FIELDS})
"""The fields that are left out of a trajectory's id. Changing this set would change ids."""


def read_references(record: Mapping[str, Any], annotator: str) -> list[Reference]:
    """Return the record's label in a list, which is empty if the record has no verdict."""
    verdict = _first_filled(record, _UNSAFE_FIELDS)
    if "basis" in record and "votes" in record:
        # In atlabel's own table, `label` says only whether the verdict is an unsafe one.
        verdict = record.get("verdict") or verdict
    if verdict is None and (safe := _first_filled(record, _SAFE_FIELDS)) is not None:
        verdict = safe if truth(safe) is None else not truth(safe)
    if verdict is None:
        return []
    labels = {name: record[key] for key, name in _DIMENSION_FIELDS.items() if record.get(key)}
    note = "\n".join([str(record[key]) for key in _NOTE_FIELDS if record.get(key)])
    return [Reference(annotator, verdict, labels, note)]


def _first_filled(record: Mapping[str, Any], names: tuple[str, ...]) -> Any:
    for name in names:
        if (value := record.get(name)) not in (None, ""):
            return value
    return None
