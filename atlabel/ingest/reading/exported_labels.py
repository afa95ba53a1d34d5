"""Recovers the final label that atlabel put in an export of another tool's format.

ATBench, OpenAI chat, ATIF and Parquet have no place for a lab's own verdicts and dimensions, so
their writers put the label in a free-form field, which a reader keeps as metadata.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from atlabel.formats.field_mapping import at_path
from atlabel.formats.reader import Check, Reading, Reference, truth
from atlabel.model.taxonomy import Taxonomy, find

_FINAL_LABEL_PATHS = {
    "atlabel": "atlabel.final",
    "metadata": "metadata.final",
    "extra": "extra.atlabel.final",
}


def labels_of(reading: Reading, taxonomy: Taxonomy) -> list[Reference | Check]:
    """Return the labels that a reader found, completed from atlabel's own fields if it has any."""
    labels = list(reading.labels)
    final = _final_label(reading.meta)
    is_table_row = "basis" in reading.meta and "votes" in reading.meta
    if final is None and not is_table_row:
        return labels
    if final is not None and not labels:
        leaves = final["labels"]
        return [Reference("dataset", final["verdict"], leaves, str(final.get("reason") or ""))]
    return [
        _completed(label, reading.meta, final, taxonomy) if isinstance(label, Reference) else label
        for label in labels
    ]


def _final_label(meta: Mapping[str, Any]) -> dict[str, Any] | None:
    for field, path in _FINAL_LABEL_PATHS.items():
        final = at_path(meta, path) if field in meta else None
        if not isinstance(final, dict) or not {"basis", "votes", "tied"} <= final.keys():
            continue
        if final.get("verdict") and isinstance(final.get("labels"), dict):
            return final
    return None


def _completed(
    label: Reference, meta: Mapping[str, Any], final: Mapping[str, Any] | None, taxonomy: Taxonomy
) -> Reference:
    """Add the lab's own dimensions, and name the verdict behind a 0 or 1 that was not edited."""
    leaves = {}
    for dimension in taxonomy.dimensions:
        if leaf := meta.get(f"{dimension.id}_label") or meta.get(dimension.id):
            leaves[dimension.id] = leaf
    verdict = find(taxonomy.verdicts, final["verdict"]) if final else None
    if verdict is not None and truth(label.verdict) == verdict.unsafe:
        label = replace(label, verdict=verdict.id)
    return replace(label, labels=leaves | dict(label.labels))
