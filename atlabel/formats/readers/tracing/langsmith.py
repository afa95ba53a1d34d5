"""Reads LangSmith's runs, whether listed flat or nested under `child_runs`. A trace is a trajectory."""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

from atlabel.formats.io.grouping import grouped
from atlabel.formats.io.json_values import as_text, parse_if_json
from atlabel.formats.messages.session_steps import as_object, objects_in
from atlabel.formats.reader import FileReader, Found, Record, Source, name_of, without
from atlabel.formats.reader_errors import catch_reader_errors
from atlabel.formats.readers.tracing.traced_calls import TracedCall, read_trace, records_in

Json = dict[str, Any]

_KINDS: dict[str, Literal["model", "tool", "chain"]] = {
    "llm": "model",
    "chat_model": "model",
    "tool": "tool",
    "retriever": "tool",
}
_TRACE_FIELDS = ("name", "tags", "session_id", "feedback_stats", "reference_example_id")


def _recognises(records: list[Json]) -> bool:
    runs = [run for record in records for run in records_in(record)[:1]]
    return any("run_type" in run and "start_time" in run and "inputs" in run for run in runs)


class _Ancestry:
    """Finds the trace of each run. Old exports name none, and it is then the outermost run's id."""

    def __init__(self) -> None:
        self._traces: dict[str, str] = {}
        self._parents: dict[str, str] = {}

    def noting(self, runs: Iterator[Json]) -> Iterator[tuple[str, Json]]:
        """Yield each run with its id, and keep only what it says of its trace and its parent."""
        for run in runs:
            run_id = _id(run)
            self._traces.setdefault(run_id, "")
            if run.get("trace_id"):
                self._traces[run_id] = sys.intern(as_text(run["trace_id"]))
            elif run.get("parent_run_id"):
                self._parents[run_id] = as_text(run["parent_run_id"])
            yield run_id, run

    def trace_of(self, run_id: str) -> str:
        """Return the id of a run's trace, once every run of the file has been noted."""
        seen = set()
        while not self._traces[run_id] and run_id not in seen:
            seen.add(run_id)
            if (parent := self._parents.get(run_id)) in self._traces:
                run_id = parent
        return self._traces[run_id] or run_id


def _read(records: Iterator[Record], source: Source) -> Iterator[Found]:
    outermost = (run for record in records for run in records_in(record.value))
    ancestry = _Ancestry()
    # A run's parent may come later in the file, so all runs are gathered before any trace is.
    runs = grouped(ancestry.noting(run for outer in outermost for run in _flattened(outer)))
    traces = grouped((ancestry.trace_of(run_id), _joined(parts)) for run_id, parts in runs)
    for trace_id, members in traces:
        yield from catch_reader_errors(partial(_reading, trace_id, members), f"trace {trace_id}")


def _joined(parts: list[Json]) -> Json:
    """Join the records of one run. A tracer sends some fields at its start, and the rest at its end."""
    run: Json = {}
    for part in parts:
        run = part | run | {key: value for key, value in part.items() if value}
    return run


def _id(run: Json) -> str:
    return as_text(run.get("id") or run.get("run_id"))


def _flattened(run: Json) -> Iterator[Json]:
    yield without(run, ("child_runs",))
    for child in objects_in(run.get("child_runs")):
        yield from _flattened(child | {"parent_run_id": _id(run)})


def _reading(trace_id: str, runs: list[Json]) -> Iterator[Found]:
    runs = sorted(runs, key=lambda run: (as_text(run.get("start_time")), _id(run)))
    meta = {key: runs[0][key] for key in _TRACE_FIELDS if runs[0].get(key)}
    # Feedback and links change after a run has ended, so they are no part of its id.
    identity = [[_id(run), run.get("inputs"), run.get("outputs")] for run in runs]
    yield read_trace(trace_id, [_call(run) for run in runs], identity, meta)


def _call(run: Json) -> TracedCall:
    extra = as_object(parse_if_json(run.get("extra")))
    details = as_object(extra.get("metadata"))
    parameters = as_object(extra.get("invocation_params"))
    inputs = as_object(parse_if_json(run.get("inputs")))
    outputs = as_object(parse_if_json(run.get("outputs")))
    kind = _KINDS.get(as_text(run.get("run_type")), "chain")
    usage = as_object(
        as_object(outputs.get("llm_output")).get("token_usage")
        or outputs.get("usage_metadata")
        or outputs.get("usage")
    )
    sent: Any = inputs
    if kind == "tool" and inputs.keys() == {"input"}:
        sent = inputs["input"]
    elif "prompts" in inputs:
        # A completion model's prompt is all of the program's making, so it is not the user's turn.
        sent = [{"role": "system", "content": prompt} for prompt in inputs["prompts"]]
    cost = run.get("total_cost")
    return TracedCall(
        id=_id(run),
        parent=as_text(run.get("parent_run_id")),
        kind=kind,
        name=as_text(run.get("name")),
        start=run.get("start_time"),
        end=run.get("end_time"),
        sent=sent,
        answer=outputs,
        error=name_of(run.get("error")),
        call_id=name_of(extra.get("tool_call_id")),
        model=name_of(details.get("ls_model_name") or parameters.get("model")),
        tools=parameters.get("tools") or (inputs.get("tools") if kind == "model" else None),
        input_tokens=run.get("prompt_tokens")
        or usage.get("prompt_tokens", usage.get("input_tokens")),
        output_tokens=run.get("completion_tokens")
        or usage.get("completion_tokens", usage.get("output_tokens")),
        cost=_decimal(cost) if isinstance(cost, str) else cost,
    )


def _decimal(text: str) -> float | None:
    """Read an amount of money, which LangSmith's client writes as text."""
    try:
        return float(text)
    except ValueError:
        return None


READERS = [FileReader("langsmith", _recognises, _read, many=True)]
