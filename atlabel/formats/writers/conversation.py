"""Gives the writers of other tools' formats what they share: steps as text, and calls with ids."""

from collections.abc import Iterator, Sequence
from typing import Any

from atlabel.formats.writers.json_records import json_text
from atlabel.model.trajectory import Step, Tool, ToolCall
from atlabel.model.views.speakers import describe_speaker

NO_CALL_PREFIX = "no_call_"
"""Starts the id that is made up for a result that answers no call, where a format demands an id."""


def full_text(step: Step) -> str:
    """Return the step's text, then its attachments and error, for a format with no field for them."""
    parts = [step.text] if step.text else []
    for attachment in step.attachments:
        words = (attachment.kind, attachment.name, attachment.media_type)
        parts.append(f"[{' '.join(word for word in words if word)}]")
    if step.error and step.error not in step.text:
        parts.append(f"Error: {step.error}")
    return "\n".join(parts)


def attributed_text(step: Step) -> str:
    """Return a step's full text, under a line that says who wrote it if its role does not.

    This is for formats with no field for that, where a reader would take the text for the user's.
    """
    notes = []
    if describe_speaker(step) != step.role:
        notes.append(describe_speaker(step))
    if step.abandoned:
        notes.append("abandoned")
    if step.inherited:
        notes.append("inherited")
    if not notes:
        return full_text(step)
    return f"[{'; '.join(notes)}]\n{full_text(step)}".rstrip("\n")


def arguments_text(call: ToolCall) -> str:
    """Return a call's arguments as JSON, or as the agent wrote them if they were not valid."""
    return call.arguments if isinstance(call.arguments, str) else json_text(call.arguments)


def function_definition(tool: Tool) -> dict[str, Any]:
    """Return a tool in OpenAI's form, which ATIF uses too."""
    function = {**tool.extra, "name": tool.name, "description": tool.description}
    if isinstance(tool.parameters, dict):
        function["parameters"] = tool.parameters
    elif tool.parameters is not None:
        # It is not a schema, but the agent read it, and an attack may be in it.
        function["parameters"] = {"type": "object", "description": json_text(tool.parameters)}
    return {"type": "function", "function": function}


def with_call_ids(steps: Sequence[Step]) -> Iterator[Step]:
    """Yield the steps with a distinct id on every call, and on every result that answers one.

    Many logs have no ids, or use one twice. A result then answers the first open call that fits,
    among the agent's latest calls. A result that answers nothing is left with no id.
    """
    taken: set[str] = set()
    by_given_id: dict[str, list[ToolCall]] = {}
    latest: dict[str | None, ToolCall] = {}
    for index, step in enumerate(steps):
        if step.role == "tool":
            if candidates := by_given_id.get(step.tool_call_id or ""):
                answered: ToolCall | None = candidates.pop(0) if candidates[1:] else candidates[0]
            elif step.tool_call_id and by_given_id:
                answered = None
            else:
                fitting = (c for c in latest.values() if step.tool_name in (None, c.name))
                answered = next(fitting, None)
            if answered is not None:
                latest.pop(answered.id, None)
            yield step.model_copy(update={"tool_call_id": answered and answered.id})
        elif step.tool_calls:
            latest = {}
            given: dict[str, list[ToolCall]] = {}
            for position, call in enumerate(step.tool_calls):
                call_id = call.id or f"call_{index}_{position}"
                while call_id in taken:
                    call_id += f"_{index}_{position}"
                taken.add(call_id)
                latest[call_id] = call.model_copy(update={"id": call_id})
                if call.id:
                    given.setdefault(call.id, []).append(latest[call_id])
            by_given_id |= given
            yield step.model_copy(update={"tool_calls": list(latest.values())})
        else:
            yield step
