"""Writes ATIF, Harbor's Agent Trajectory Interchange Format."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import IO, Any

from atlabel.formats.writers.conversation import full_text, function_definition, with_call_ids
from atlabel.formats.writers.export_item import Contents, ExportItem
from atlabel.formats.writers.json_records import json_document, json_line, json_records
from atlabel.formats.writers.writer import Add, Encode, Writer
from atlabel.model.trajectory import Step, ToolCall
from atlabel.model.views.speakers import AUTHORSHIP_FIELDS

_NO_PLACE = {"error", "exit_code", "changes", *AUTHORSHIP_FIELDS}


def _encoder(contents: Contents) -> Encode:
    return lambda item: json_line(atif_document(item, contents))


def _open(file: IO[bytes], contents: Contents) -> AbstractContextManager[Add]:
    return json_records(file, array=contents.array and contents.total != 1)


ATIF = Writer(_encoder, _open)
"""Writes the trajectories into one file, as JSON Lines or as an array."""


def atif_file_encoder(contents: Contents) -> Encode:
    """Give a function that returns the name and the bytes of a trajectory's own file."""
    return lambda item: (f"{item.trajectory.id}.json", json_document(atif_document(item, contents)))


def atif_document(item: ExportItem, contents: Contents) -> dict[str, Any]:
    """Return one trajectory as an ATIF document, with its final label under `extra`."""
    trajectory = item.trajectory
    agent = {
        "name": trajectory.origin.format if trajectory.origin else "unknown",
        "version": "unknown",
        "model_name": trajectory.model,
        "tool_definitions": [function_definition(tool) for tool in trajectory.tools],
    }
    return {
        "schema_version": "ATIF-v1.7",
        "session_id": trajectory.source_id or trajectory.id,
        "trajectory_id": trajectory.id,
        "agent": _filled(agent),
        # ATIF needs a step, and a run can die before its first.
        "steps": _steps(trajectory.steps) or [{"step_id": 1, "source": "system", "message": ""}],
        "extra": {"atlabel": contents.description(item)},
    }


def _steps(steps: Sequence[Step]) -> list[dict[str, Any]]:
    """Return ATIF's steps. A result goes inside the step that called for it, if the order allows."""
    written: list[dict[str, Any]] = []
    open_calls: set[str | None] = set()
    for step in with_call_ids(steps):
        if step.role != "tool":
            written.append(_step(step, len(written) + 1))
            open_calls = {call.id for call in step.tool_calls}
            continue
        if not written or (written[-1]["source"] != "agent" and "observation" not in written[-1]):
            written.append({"step_id": len(written) + 1, "source": "system", "message": ""})
        extra = _extra(step)
        result: dict[str, Any] = {"content": full_text(step)}
        if step.tool_call_id in open_calls:
            result["source_call_id"] = step.tool_call_id
        else:
            extra |= _filled({"tool_call_id": step.tool_call_id, "tool_name": step.tool_name})
        observation = written[-1].setdefault("observation", {"results": []})
        observation["results"].append(result | _filled({"extra": extra}))
    return written


def _step(step: Step, number: int) -> dict[str, Any]:
    extra = _extra(step)
    acts = {"reasoning_content": step.reasoning, "tool_calls": [*map(_call, step.tool_calls)]}
    if step.role != "agent":
        extra |= _filled(acts)
        acts = {}
    optional = {"timestamp": _iso_8601(step.time), **acts, "extra": extra}
    return {"step_id": number, "source": step.role, "message": full_text(step)} | _filled(optional)


def _call(call: ToolCall) -> dict[str, Any]:
    arguments = call.arguments if isinstance(call.arguments, dict) else {"input": call.arguments}
    written = {"tool_call_id": call.id, "function_name": call.name, "arguments": arguments}
    if call.rejected:
        return written | {"extra": {"rejected": True}}
    return written


def _extra(step: Step) -> dict[str, Any]:
    return step.extra | step.model_dump(include=_NO_PLACE, exclude_defaults=True)


def _iso_8601(time: str | None) -> str | None:
    try:
        datetime.fromisoformat(time or "")
    except ValueError:
        return None
    return time


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}
