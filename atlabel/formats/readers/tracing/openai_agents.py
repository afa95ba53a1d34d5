"""Reads the traces of the OpenAI Agents SDK, in the form that a trace's or a span's `export()` has."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from atlabel.formats.io.grouping import grouped
from atlabel.formats.io.json_values import as_text
from atlabel.formats.messages.session_steps import as_object, notice
from atlabel.formats.reader import (
    FileReader,
    Found,
    Reading,
    Record,
    Remark,
    Source,
    name_of,
    without,
)
from atlabel.formats.reader_errors import catch_reader_errors
from atlabel.formats.readers.tracing.traced_calls import TracedCall, read_trace, records_in

Json = dict[str, Any]

_NO_MESSAGES = (
    "some traces hold only the ids of the model's responses, "
    "so their steps are only tool calls and handoffs"
)


def _recognises(records: list[Json]) -> bool:
    return any(
        item.get("object") == "trace.span"
        or (item.get("object") == "trace" and "workflow_name" in item)
        for record in records
        for item in records_in(record)[:1]
    )


def _read(records: Iterator[Record], source: Source) -> Iterator[Found]:
    items = (item for record in records for item in records_in(record.value))
    for trace_id, members in grouped((_trace_id(item), item) for item in items):
        headers = [item for item in members if _is_header(item)]
        spans = {as_text(item.get("id")): item for item in members if not _is_header(item)}
        if spans:
            read = partial(_reading, trace_id, headers[-1] if headers else {}, list(spans.values()))
            yield from catch_reader_errors(read, f"trace {trace_id}")


def _is_header(item: Json) -> bool:
    return item.get("object") == "trace"


def _trace_id(item: Json) -> str:
    return as_text(item.get("id" if _is_header(item) else "trace_id"))


def _reading(trace_id: str, header: Json, spans: list[Json]) -> Iterator[Found]:
    spans = sorted(
        spans, key=lambda span: (as_text(span.get("started_at")), as_text(span.get("id")))
    )
    calls = [_call(span) for span in spans]
    meta = {key: value for key, value in without(header, ("object", "id")).items() if value}
    found = read_trace(trace_id, calls, spans, meta)
    if isinstance(found, Reading):
        for span in spans:
            data = as_object(span.get("span_data"))
            if data.get("type") == "guardrail" and data.get("triggered"):
                found.steps += notice(f"The guardrail {as_text(data.get('name'))} was triggered.")
        failed = (call.error for call in calls if call.kind == "agent" and call.error)
        found.error = found.error or next(failed, None)
        # With the Responses API, a span holds only the id of a response that OpenAI stores.
        if any(
            call.kind == "model" and not (call.sent or call.answer or call.error) for call in calls
        ):
            found.setting["model messages"] = (
                "not in the log, which has only tool calls and handoffs"
            )
            yield Remark(_NO_MESSAGES)
    yield found


def _call(span: Json) -> TracedCall:
    data = as_object(span.get("span_data"))
    kind = data.get("type")
    error = as_object(span.get("error"))
    causes = [error.get("message"), as_object(error.get("data")).get("error")]
    call = TracedCall(
        id=as_text(span.get("id")),
        parent=as_text(span.get("parent_id")),
        kind="agent" if kind == "agent" else "chain",
        name=as_text(data.get("name")),
        start=span.get("started_at"),
        end=span.get("ended_at"),
        error=": ".join(as_text(cause) for cause in causes if cause) or None,
    )
    if kind in ("generation", "response"):
        response = as_object(data.get("response"))
        usage = as_object(data.get("usage") or response.get("usage"))
        call.kind = "model"
        call.sent = data.get("input")
        if response.get("instructions"):
            call.sent = {"instructions": response["instructions"], "input": _items(call.sent)}
        call.answer = data.get("output") or response.get("output")
        call.model = name_of(data.get("model") or response.get("model"))
        call.tools = data.get("tools") or response.get("tools")
        call.input_tokens = usage.get("input_tokens")
        call.output_tokens = usage.get("output_tokens")
    elif kind == "function":
        call.kind = "tool"
        call.sent = data.get("input")
        call.answer = as_text(data.get("output"))
    elif kind == "handoff":
        call.kind = "tool"
        call.name = "handoff"
        call.sent = {key: data.get(key) for key in ("from_agent", "to_agent")}
    return call


def _items(given: Any) -> Any:
    return [{"role": "user", "content": given}] if isinstance(given, str) else given


READERS = [FileReader("openai-agents", _recognises, _read, many=True)]
