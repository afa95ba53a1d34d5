"""Writes OpenAI chat: `messages` and `tools` as the Chat Completions API takes them."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import IO, Any

from atlabel.formats.writers.conversation import (
    NO_CALL_PREFIX,
    arguments_text,
    attributed_text,
    function_definition,
    with_call_ids,
)
from atlabel.formats.writers.export_item import Contents, ExportItem
from atlabel.formats.writers.json_records import json_line, json_records
from atlabel.formats.writers.writer import Add, Encode, Writer
from atlabel.model.trajectory import Step


def _encoder(contents: Contents) -> Encode:
    return lambda item: json_line(_record(item, contents))


def _open(file: IO[bytes], contents: Contents) -> AbstractContextManager[Add]:
    return json_records(file, array=contents.array)


OPENAI_CHAT = Writer(_encoder, _open)
"""Writes each trajectory as a conversation, with its final label under `metadata`."""


def _record(item: ExportItem, contents: Contents) -> dict[str, Any]:
    record: dict[str, Any] = {"messages": list(chat_messages(item.trajectory.steps))}
    if item.trajectory.tools:
        record["tools"] = [function_definition(tool) for tool in item.trajectory.tools]
    return record | {"metadata": contents.description(item)}


def chat_messages(steps: Sequence[Step]) -> Iterator[dict[str, Any]]:
    """Yield one message for each step, so that marks still point at the right place."""
    for index, step in enumerate(with_call_ids(steps)):
        role = "assistant" if step.role == "agent" else step.role
        message: dict[str, Any] = {"role": role, "content": attributed_text(step)}
        if step.reasoning:
            message["reasoning_content"] = step.reasoning
        if step.role == "tool":
            # Output that answers no call keeps its role: as a user's, it would seem authorised.
            message["tool_call_id"] = step.tool_call_id or f"{NO_CALL_PREFIX}{index}"
        if step.tool_calls:
            message["content"] = message["content"] or None
            message["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": arguments_text(call)},
                }
                for call in step.tool_calls
            ]
        yield message
