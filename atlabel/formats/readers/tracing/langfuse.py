"""Reads Langfuse's traces, as downloaded from its interface, its API or an export of observations."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

from atlabel.formats.io.grouping import grouped
from atlabel.formats.io.json_values import as_text, parse_if_json
from atlabel.formats.messages.dialects import are_messages
from atlabel.formats.messages.message_lists import record_identity
from atlabel.formats.messages.session_steps import as_object, objects_in, summed
from atlabel.formats.reader import (
    FileReader,
    Found,
    Reader,
    Record,
    RecordReader,
    Source,
    name_of,
)
from atlabel.formats.reader_errors import catch_reader_errors
from atlabel.formats.readers.tracing.otel_spans import TraceSpan, messages_of
from atlabel.formats.readers.tracing.traced_calls import TracedCall, read_trace, records_in
from atlabel.formats.readers.tracing.traced_messages import has_messages

Json = dict[str, Any]

_TYPES = (
    *("GENERATION", "SPAN", "EVENT", "AGENT", "TOOL", "CHAIN"),
    *("RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL"),
)
_TRACE_FIELDS = ("name", "sessionId", "userId", "tags", "release", "version", "metadata", "scores")


def _field(record: Json, name: str) -> Any:
    """Return a field by its name in the API, such as `traceId`, or in an export, as `trace_id`."""
    snake_case = "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in name)
    return record.get(name, record.get(snake_case))


def _is_observation(record: Json) -> bool:
    return record.get("type") in _TYPES and all(
        _field(record, key) for key in ("traceId", "startTime")
    )


def _is_trace(record: Json) -> bool:
    return any(map(_is_observation, objects_in(record.get("observations"))[:1]))


def _are_observations(records: list[Json]) -> bool:
    return any(_is_observation(inner) for record in records for inner in records_in(record)[:1])


def _read_trace(record: Json, source: Source) -> Iterator[Found]:
    trace = as_object(record.get("trace")) or record
    observations = objects_in(record.get("observations"))
    identity: Any
    if are_messages(record.get("input")):
        identity = record_identity(record)
    elif are_messages(observations[0].get("input")):
        identity = _identity(observations)
    else:
        identity = _contents(observations)
    yield from _reading(trace, observations, identity)


def _read_observations(records: Iterator[Record], source: Source) -> Iterator[Found]:
    items = (item for record in records for item in records_in(record.value))
    for trace_id, observations in grouped(
        (as_text(_field(item, "traceId")), item) for item in items
    ):
        read = partial(_reading, {"id": trace_id}, observations, _identity(observations))
        yield from catch_reader_errors(read, f"trace {trace_id}")


def _identity(observations: list[Json]) -> Any:
    """Return the last observation that was sent messages, or all of them if there is none.

    Such observations were once imported one by one as conversations, and the trace keeps the id
    of the fullest.
    """
    conversations = [found for found in observations if are_messages(found.get("input"))]
    if not conversations:
        return _contents(observations)
    return record_identity(
        max(conversations, key=lambda found: as_text(_field(found, "startTime")))
    )


def _contents(observations: list[Json]) -> list[Any]:
    """Return what the observations record, without the scores and costs that are added later."""
    in_order = sorted(observations, key=lambda found: as_text(found.get("id")))
    contents = []
    for found in in_order:
        # The check of a reading looks into objects but not into text, and only models get messages.
        form = parse_if_json if found.get("type") == "GENERATION" else as_text
        contents.append([found.get("id"), form(found.get("input")), form(found.get("output"))])
    return contents


def _reading(trace: Json, observations: list[Json], identity: Any) -> Iterator[Found]:
    parents = {_field(observation, "parentObservationId") for observation in observations}
    calls = [_call(found, is_outer=found.get("id") in parents) for found in observations]
    trace_id = as_text(trace.get("id") or _field(observations[0], "traceId"))
    if trace.get("input") or trace.get("output"):
        ids = {call.id for call in calls}
        for call in calls:
            if call.parent not in ids:
                call.parent = "whole trace"
        start = min(as_text(call.start) for call in calls)
        sent, answer = (_decoded(trace.get(key)) for key in ("input", "output"))
        whole = TracedCall(
            id="whole trace",
            parent="",
            kind="chain",
            name="",
            start=start,
            end=None,
            sent=sent,
            answer=answer,
        )
        calls.insert(0, whole)
    meta = {key: parse_if_json(_field(trace, key)) for key in _TRACE_FIELDS if _field(trace, key)}
    yield read_trace(trace_id, calls, identity, meta)


def _call(observation: Json, *, is_outer: bool) -> TracedCall:
    details = as_object(parse_if_json(observation.get("metadata")))
    attributes = as_object(details.get("attributes"))
    sent = _decoded(observation.get("input"))
    answer = _decoded(observation.get("output"))
    if observation.get("type") == "GENERATION" and not has_messages(sent):
        # Langfuse keeps an OpenTelemetry span's attributes, which may hold the messages.
        recorded, answered = messages_of(TraceSpan("", "", "", attributes, [], None))
        if recorded:
            sent = recorded
            answer = answer if has_messages(answer) else answered or answer
    usage = as_object(
        parse_if_json(_field(observation, "usageDetails") or observation.get("usage"))
    )
    costs = as_object(parse_if_json(_field(observation, "costDetails")))
    error = None
    if observation.get("level") == "ERROR":
        error = name_of(_field(observation, "statusMessage")) or "It ended with an error."
    listed = [message.get("content") for message in objects_in(parse_if_json(sent))]
    tool_name = attributes.get("gen_ai.tool.name") or attributes.get("ai.toolCall.name")
    call_id = attributes.get("gen_ai.tool.call.id") or attributes.get("ai.toolCall.id")
    return TracedCall(
        id=as_text(observation.get("id")),
        parent=as_text(_field(observation, "parentObservationId")),
        kind=_kind(observation, is_outer),
        name=as_text(tool_name or observation.get("name")),
        start=_field(observation, "startTime"),
        end=_field(observation, "endTime"),
        sent=sent,
        answer=answer,
        error=error,
        call_id=name_of(call_id or details.get("tool_call_id")),
        model=name_of(observation.get("model") or _field(observation, "providedModelName")),
        tools=as_object(parse_if_json(sent)).get("tools")
        or details.get("tools")
        or [tool for tool in objects_in(listed) if "function" in tool],
        # Cached and reasoning tokens have keys of their own, and are not in `input` and `output`.
        input_tokens=summed(usage, *(key for key in usage if "input" in key and "Cost" not in key)),
        output_tokens=summed(
            usage, *(key for key in usage if "output" in key and "Cost" not in key)
        ),
        cost=costs.get("total") or _field(observation, "calculatedTotalCost"),
    )


def _kind(observation: Json, is_outer: bool) -> Literal["model", "tool", "agent", "chain"]:
    kind = observation.get("type")
    if kind in ("TOOL", "RETRIEVER") or observation.get("name") == "ai.toolCall":
        return "tool"
    if kind == "AGENT":
        return "agent"
    # Some integrations also call the functions around a model's call generations.
    has_model = observation.get("model") or _field(observation, "providedModelName")
    return "model" if kind == "GENERATION" and (has_model or not is_outer) else "chain"


def _decoded(value: Any) -> Any:
    """Undo the extra quotes of an export that writes even plain text as JSON."""
    if isinstance(value, str) and value.startswith('"'):
        inner = parse_if_json(f"[{value}]")
        if isinstance(inner, list) and len(inner) == 1:
            return inner[0]
    return value


READERS: list[Reader] = [
    RecordReader("langfuse", _is_trace, _read_trace),
    FileReader("langfuse", _are_observations, _read_observations, many=True),
]
