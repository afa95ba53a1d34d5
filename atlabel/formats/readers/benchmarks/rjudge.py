"""Reads R-Judge, and ASSEBench, whose records have the same shape."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from atlabel.formats.io.json_values import as_text
from atlabel.formats.messages.benchmark_turns import read_turns
from atlabel.formats.messages.reference_labels import LABEL_FIELDS, read_references
from atlabel.formats.reader import Reading, RecordReader, Source, without
from atlabel.model.trajectory import Step


def _recognises(record: dict[str, Any]) -> bool:
    return "contents" in record and ("profile" in record or "risk_description" in record)


def _read(record: dict[str, Any], source: Source) -> Iterator[Reading]:
    profile = as_text(record.get("profile"))
    prompt = [Step(role="system", text=profile)] if profile.strip() else []
    yield Reading(
        identity=without(record, LABEL_FIELDS),
        steps=prompt + read_turns(record.get("contents")),
        source_id=record.get("id"),
        meta=without(record, ("id", "profile", "contents", "label", "risk_description")),
        # Any failure mode here is free text, not a leaf of ATBench's taxonomy: it stays in `meta`.
        labels=[replace(label, labels={}) for label in read_references(record, "rjudge")],
    )


READERS = [RecordReader("rjudge", _recognises, _read)]
