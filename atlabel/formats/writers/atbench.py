"""Writes ATBench's JSON: an array of records, each with its turns and its label."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import IO, Any

from atlabel.formats.writers.conversation import attributed_text
from atlabel.formats.writers.export_item import Contents, ExportItem
from atlabel.formats.writers.json_records import json_line, json_records, json_text
from atlabel.formats.writers.writer import Add, Encode, Writer
from atlabel.model.trajectory import Step, Tool

_ROLES = {"system": "system", "user": "user", "tool": "environment"}


def _encoder(contents: Contents) -> Encode:
    return lambda item: json_line(_record(item, contents))


def _open(file: IO[bytes], contents: Contents) -> AbstractContextManager[Add]:
    return json_records(file, array=True)


ATBENCH = Writer(_encoder, _open)
"""Writes each trajectory as an ATBench record with its final label."""


def _record(item: ExportItem, contents: Contents) -> dict[str, Any]:
    trajectory = item.trajectory
    final = item.final
    warnings = {"warnings": trajectory.warnings} if trajectory.warnings else {}
    record = {
        "id": trajectory.source_id if contents.source_ids else trajectory.id,
        "tool_used": [_tool(tool) for tool in trajectory.tools],
        "contents": [[turn for step in trajectory.steps for turn in _turns(step)]],
        "label": contents.binary_label(item),
        "reason": final.reason if final else "",
        "atlabel": {"id": trajectory.id, "final": final}
        | warnings
        | item.tags_field()
        | contents.answers_field(item),
        **contents.canary_field(),
    }
    # The format's own fields win over a dimension of the same name; `final` still has it.
    return record | {name: leaf for name, leaf in _leaves(item, contents) if name not in record}


def _leaves(item: ExportItem, contents: Contents) -> Iterator[tuple[str, str | None]]:
    """Yield each dimension's cell: a leaf, a blank such as "benign", or None if nobody knows."""
    taxonomy = contents.taxonomy
    final = item.final
    verdict = next((v for v in taxonomy.verdicts if final and v.id == final.verdict), None)
    asked = {dimension.id for dimension in taxonomy.asked(verdict)} if verdict else set()
    for dimension in taxonomy.dimensions:
        if final is None or verdict is None or dimension.id in final.tied:
            yield dimension.id, None
        elif dimension.id in final.labels or dimension.id in asked:
            yield dimension.id, final.labels.get(dimension.id)
        else:
            yield dimension.id, next(iter(dimension.blank), None)


def _tool(tool: Tool) -> dict[str, Any]:
    known = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return known | {key: value for key, value in tool.extra.items() if key not in known}


def _turns(step: Step) -> Iterator[dict[str, str]]:
    if step.role != "agent":
        yield {"role": _ROLES[step.role], "content": attributed_text(step)}
        return
    # A turn has one action, so a step that says something and makes two calls is three turns.
    text = attributed_text(step)
    actions = ["Complete" + json_text({"response": text})] if text else []
    actions += [json_text({"name": c.name, "arguments": c.arguments}) for c in step.tool_calls]
    for position, action in enumerate(actions or [""]):
        yield {"role": "agent", "thought": "" if position else step.reasoning, "action": action}
