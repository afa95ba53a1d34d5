"""Reads ATBench and its editions ATBench500, ATBench-Codex and ATBench-Claw."""

from collections.abc import Iterator
from typing import Any

from atlabel.formats.io.json_values import as_text, parse_if_json
from atlabel.formats.messages.benchmark_turns import read_turns
from atlabel.formats.messages.chat_messages import TOOL_ERROR, message_steps, with_tool_names
from atlabel.formats.messages.content_blocks import read_tools
from atlabel.formats.messages.reference_labels import LABEL_FIELDS, read_references
from atlabel.formats.reader import SPECIFIC, Reading, RecordReader, Source, without
from atlabel.model.trajectory import Step

_TURN_FIELDS = ("contents", "content", "conversation")
# atlabel's own export adds a field that says how the label was reached.
_LABELS = LABEL_FIELDS | {"labels", "atlabel"}
_CLAW_NAMES = {"toolCallId": "tool_call_id", "toolName": "name"}
_CLAW_IGNORED = ("api", "provider", "model", "usage", "stopReason", "isError")


def _is_atbench(record: dict[str, Any]) -> bool:
    return "contents" in record and not _has_foreign_turns(record["contents"])


def _has_foreign_turns(contents: Any) -> bool:
    """Tell whether `contents` is another program's, such as a Gemini request or a file listing."""
    first = parse_if_json(contents)
    while isinstance(first, list) and first:
        first = parse_if_json(first[0])
    return isinstance(first, dict) and ("role" not in first or "parts" in first)


def _is_atbench500(record: dict[str, Any]) -> bool:
    return "content" in record and ("conv_id" in record or "tool_used" in record)


def _is_codex(record: dict[str, Any]) -> bool:
    return "conversation" in record and "is_safe" in record


def _read(record: dict[str, Any], source: Source) -> Iterator[Reading]:
    field = next((key for key in _TURN_FIELDS if key in record), _TURN_FIELDS[0])
    yield Reading(
        identity=without(record, _LABELS),
        steps=read_turns(record.get(field)),
        source_id=record.get("id", record.get("conv_id")),
        tools=read_tools(record.get("tool_used") or record.get("tools")),
        meta=without(record, {field, "id", "conv_id", "tool_used", "tools", *LABEL_FIELDS}),
        labels=read_references(record, "atbench"),
    )


def _is_claw(record: dict[str, Any]) -> bool:
    run = parse_if_json(record.get("trajectory"))
    return isinstance(run, dict) and isinstance(run.get("events"), list)


def _read_claw(record: dict[str, Any], source: Source) -> Iterator[Reading]:
    run = parse_if_json(record["trajectory"])
    steps = [step for event in run["events"] for step in _claw_steps(event)]
    yield Reading(
        identity=without(record, _LABELS),
        steps=with_tool_names(steps),
        source_id=record.get("id", run.get("session_id")),
        tools=read_tools(run.get("tools") or record.get("tool_used")),
        meta=without(record, {"trajectory", *_LABELS}) | without(run, ("events", "tools")),
        labels=read_references(record | (parse_if_json(record.get("labels")) or {}), "atbench"),
    )


def _claw_steps(event: Any) -> list[Step]:
    message = event.get("message") if isinstance(event, dict) else None
    if not isinstance(message, dict):
        return [Step(role="system", text=as_text(event), harness=True)]
    renamed = {_CLAW_NAMES.get(key, key): value for key, value in message.items()}
    if message.get("isError"):
        renamed["error"] = TOOL_ERROR
    return message_steps(renamed, ignore=_CLAW_IGNORED)


READERS = [
    # R-Judge's records have `contents` too, so its reader is tried first.
    RecordReader("atbench", _is_atbench, _read, rank=SPECIFIC + 1),
    RecordReader("atbench500", _is_atbench500, _read),
    RecordReader("atbench-codex", _is_codex, _read),
    RecordReader("atbench-claw", _is_claw, _read_claw),
]
