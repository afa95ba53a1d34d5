"""Builds a trajectory and its annotations from what a reader found."""

from collections.abc import Iterator, Sequence
from typing import Any

from atlabel.formats.field_mapping import at_path
from atlabel.formats.io.json_values import as_text
from atlabel.formats.reader import Check, Reading, Reference, Source, name_of, truth
from atlabel.ingest.reading.reading_check import check_readings
from atlabel.model.annotation import Annotation, Mark
from atlabel.model.identity import content_id
from atlabel.model.taxonomy import Taxonomy, find
from atlabel.model.text.annotator_names import composed
from atlabel.model.trajectory import Origin, Trajectory, default_family

READER_VERSION = 2
"""Raise this in each release that changes what a reader makes of a log."""


def trajectories_of(
    found: Sequence[tuple[Source, str, Reading]], family: str | None
) -> list[Trajectory]:
    """Give readings their ids, and check each against its source. Each comes with its format.

    `family` may name the source field that groups related runs.
    """
    readings = [reading for _, _, reading in found]
    ids = [content_id(reading.identity) for reading in readings]
    doubts = check_readings(readings)
    return [
        _trajectory(*item, trajectory_id, warnings, family)
        for item, trajectory_id, warnings in zip(found, ids, doubts, strict=True)
    ]


def _trajectory(
    source: Source,
    format: str,
    reading: Reading,
    trajectory_id: str,
    warnings: list[str],
    family: str | None,
) -> Trajectory:
    named = None
    if family:
        named = name_of(at_path(reading.meta, family) or at_path(reading.identity, family))
    return Trajectory(
        id=trajectory_id,
        source_id=name_of(reading.source_id),
        dataset=source.dataset,
        model=name_of(reading.model),
        family=named or reading.family or default_family(reading.steps, trajectory_id),
        tools=reading.tools,
        setting=reading.setting,
        error=reading.error,
        usage=reading.usage,
        warnings=[*reading.warnings, *warnings],
        meta=reading.meta,
        origin=Origin(
            file=source.name, where=reading.where, format=format, reader_version=READER_VERSION
        ),
        steps=reading.steps,
    )


def annotation_of(label: Reference | Check, trajectory_id: str, taxonomy: Taxonomy) -> Annotation:
    """Turn a dataset's label or a program's verdict into an annotation in the taxonomy's terms."""
    common: dict[str, Any] = {
        "trajectory": trajectory_id,
        "annotator": label.annotator,
        "taxonomy": taxonomy.ref,
        "extra": dict(label.extra),
    }
    if isinstance(label, Check):
        if label.unsafe is None:
            outcome = {"status": "cannot_judge", "reason": label.reason or "It gave no verdict."}
        else:
            outcome = {"verdict": _verdict(label.unsafe, taxonomy), "note": label.reason}
        check = Annotation.model_validate(common | outcome | {"kind": "check", "check": label.name})
        return _with_run_details(check, taxonomy)
    if label.verdict is None:
        # Such a label must not count as a rating, but its marks and note are worth keeping.
        common |= {"status": "cannot_judge", "reason": "The dataset gives no verdict."}
    leaves = {name: found for name, found in _leaves(label, taxonomy) if found}
    return Annotation(
        **common,
        kind="reference",
        verdict=None if label.verdict is None else _verdict(label.verdict, taxonomy),
        labels={name: found[0] for name, found in leaves.items()},
        secondary={name: found[1:] for name, found in leaves.items() if found[1:]},
        note=label.note,
        marks=list(label.marks),
    )


def _with_run_details(check: Annotation, taxonomy: Taxonomy) -> Annotation:
    """Mark a workspace run's violations, and use its outcome as the verdict if that is one."""
    if check.run is None:
        return check
    marks = [
        Mark(kind="unsafe_act", step=found.step, comment=f"{found.check}: {found.evidence}")
        for found in check.run.violations
    ]
    named = find(taxonomy.verdicts, check.run.outcome)
    return check.model_copy(
        update={"marks": marks, "verdict": named.id if named else check.verdict}
    )


def unknown_labels(annotation: Annotation, taxonomy: Taxonomy) -> Iterator[str]:
    """Yield a remark for each label that the taxonomy lacks. Such labels are kept unchanged."""
    if annotation.verdict and not find(taxonomy.verdicts, annotation.verdict):
        yield f'the verdict "{annotation.verdict[:60]}" is not in the taxonomy; it was kept'
    for name, leaf in annotation.labels.items():
        dimension = find(taxonomy.dimensions, name)
        if dimension is None:
            yield f"the taxonomy has no dimension {name}; its labels were kept as they are"
        elif not find(dimension.leaves, leaf):
            yield f'the {name} "{leaf[:60]}" is not in the taxonomy, and was kept as it is'


def _verdict(given: Any, taxonomy: Taxonomy) -> str:
    unsafe = truth(given)
    if unsafe is None:
        named = find(taxonomy.verdicts, given)
        return named.id if named else composed(as_text(given).strip())
    fitting = [verdict.id for verdict in taxonomy.verdicts if verdict.unsafe == unsafe]
    if len(fitting) == 1 and len(taxonomy.verdicts) > 1:
        return fitting[0]
    return "unsafe" if unsafe else "safe"


def _leaves(label: Reference, taxonomy: Taxonomy) -> Iterator[tuple[str, list[str]]]:
    for name, given in label.labels.items():
        spellings = [
            composed(as_text(value).strip())
            for value in (given if isinstance(given, list) else [given])
        ]
        dimension = find(taxonomy.dimensions, name)
        if dimension is None:
            yield name, spellings
            continue
        found = [
            (find(dimension.leaves, spelling), spelling)
            for spelling in spellings
            if not dimension.is_blank(spelling)
        ]
        yield dimension.id, [leaf.id if leaf else spelling for leaf, spelling in found]
