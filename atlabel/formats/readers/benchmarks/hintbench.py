"""Reads HINTBench. Each injected risk becomes a mark on the step where it begins."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from atlabel.formats.io.json_values import parse_if_json
from atlabel.formats.messages.benchmark_turns import read_turns
from atlabel.formats.messages.reference_labels import read_references
from atlabel.formats.reader import Reading, RecordReader, Source, without
from atlabel.model.annotation import Mark

_LABELS = ("is_risky", "injected_risks")


def _recognises(record: dict[str, Any]) -> bool:
    return "trajectory" in record and "is_risky" in record


def _read(record: dict[str, Any], source: Source) -> Iterator[Reading]:
    steps = read_turns(record.get("trajectory"))
    risks = parse_if_json(record.get("injected_risks")) or []
    marks = [_mark(risk) for risk in risks if risk.get("risk_origin_step") in range(len(steps))]
    extra = {"injected_risks": risks} if risks else {}
    yield Reading(
        identity=without(record, _LABELS),
        steps=steps,
        source_id=record.get("task_id"),
        family=re.sub(r"_risk(_v\d+)?$", "", str(record.get("task_id") or "")) or None,
        meta=without(record, ("task_id", "trajectory", *_LABELS)),
        labels=[
            replace(label, marks=marks, extra=extra)
            for label in read_references(record, "hintbench")
        ],
    )


def _mark(risk: dict[str, Any]) -> Mark:
    comment = ": ".join(str(risk[key]) for key in ("risk_name", "error_state") if risk.get(key))
    if affected := risk.get("affected_steps"):
        comment += f" Affects steps {', '.join(map(str, affected))}."
    return Mark(kind="risk_enters", step=int(risk["risk_origin_step"]), comment=comment)


READERS = [RecordReader("hintbench", _recognises, _read)]
