"""Reads OpenTelemetry traces. Each trace becomes one trajectory.

Every model span repeats the history so far, and each message is shown only once.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

from atlabel.formats.io.grouping import grouped
from atlabel.formats.messages.chat_messages import with_tool_names
from atlabel.formats.messages.content_blocks import read_tools
from atlabel.formats.messages.prompt_templates import split_templates
from atlabel.formats.messages.usage import UsageTally
from atlabel.formats.reader import FileReader, Found, Reading, Record, Remark, Source
from atlabel.formats.reader_errors import catch_reader_errors
from atlabel.formats.readers.tracing.otel_spans import TraceSpan, spans_in, tools_of
from atlabel.formats.readers.tracing.otel_trace import Trace
from atlabel.model.trajectory import RunUsage, Step

_SEVERAL_CONVERSATIONS = (
    "The trace holds several conversations and does not say who started each, so later turns in "
    "the user's role may have been written by an agent or a program."
)
_INPUT_TOKENS = (
    "gen_ai.usage.input_tokens",
    "gen_ai.usage.prompt_tokens",
    "llm.token_count.prompt",
)
_OUTPUT_TOKENS = (
    *("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"),
    "llm.token_count.completion",
)


def _recognises(records: list[dict[str, Any]]) -> bool:
    return any(
        "resourceSpans" in record
        or "resource_spans" in record
        or (isinstance(record.get("context"), dict) and "trace_id" in record["context"])
        or ("traceId" in record and "attributes" in record)
        for record in records
    )


def _read(records: Iterator[Record], source: Source) -> Iterator[Found]:
    spans = ((span.trace, span) for record in records for span in spans_in(record.value))
    for trace, members in grouped(spans):
        distinct = {span.id: span for span in members}
        in_order = sorted(distinct.values(), key=lambda span: (span.start, span.id))
        yield from catch_reader_errors(partial(_read_trace, trace, in_order), f"trace {trace}")


def _read_trace(trace: str, spans: list[TraceSpan]) -> Iterator[Found]:
    recorded = Trace(spans)
    steps = recorded.steps()
    if not steps:
        yield Remark("some traces hold no messages. Was the capture of content switched on?")
        return
    models = (
        span.first("gen_ai.response.model", "gen_ai.request.model", "llm.model_name")
        for span in spans
    )
    tools = {tool.name: tool for span in spans for tool in read_tools(tools_of(span))}
    has_messages = any(step.text for step in steps if step.role != "tool")
    yield Reading(
        identity=[[span.id, span.attributes] for span in spans],
        steps=with_tool_names(split_templates(steps)),
        source_id=trace,
        model=next(filter(None, models), None),
        tools=list(tools.values()),
        setting={} if has_messages else {"messages": "not in the trace, which has only tools"},
        error=spans[0].error or spans[-1].error,
        meta={"spans": len(spans)},
        where=f"trace {trace}",
        usage=_usage(recorded.spans),
        warnings=[_SEVERAL_CONVERSATIONS] if _has_unplaced_request(steps) else [],
        session=True,
    )


def _has_unplaced_request(steps: list[Step]) -> bool:
    """Tell whether a new request follows a second system prompt, with no span to say whose it is."""
    prompts = set()
    for step in steps:
        if step.role == "system":
            prompts.add(step.text)
        elif step.is_from_user and len(prompts) > 1:
            return True
    return False


def _usage(spans: list[TraceSpan]) -> RunUsage | None:
    """Add up the model calls' tokens. Agent spans repeat them, so they count only if alone."""
    tally = UsageTally()
    counting = [span for span in spans if span.first(*_INPUT_TOKENS) is not None]
    for span in [span for span in counting if span.kind == "model"] or counting[:1]:
        tally.add(
            input_tokens=_number(span.first(*_INPUT_TOKENS)),
            output_tokens=_number(span.first(*_OUTPUT_TOKENS)),
            cost=_number(span.first("llm.cost.total", "gen_ai.usage.cost")),
        )
    tally.add_times(_number(time) or time for span in spans for time in (span.start, span.end))
    return tally.total()


def _number(value: Any) -> Any:
    """Return a number as a number. OTLP's JSON writes whole numbers as text."""
    if isinstance(value, str):
        return int(value) if value.isdecimal() else None
    return value


READERS = [FileReader("otel", _recognises, _read, many=True)]
