"""Reads a record that holds a list of messages, such as a dataset row or a logged API call."""

from typing import Any, NamedTuple

from atlabel.formats.io.json_values import parse_if_json
from atlabel.formats.messages.content_blocks import first_given, read_content, read_tools
from atlabel.formats.messages.dialects import (
    are_messages,
    are_mostly_messages,
    read_messages,
)
from atlabel.formats.messages.reference_labels import LABEL_FIELDS, read_references
from atlabel.formats.messages.usage import UsageTally
from atlabel.formats.reader import Reading, Source, UnreadableError, without
from atlabel.model.trajectory import RunUsage, Step

MESSAGE_FIELDS = (
    *("messages", "traj", "conversations", "conversation", "trajectory", "history"),
    *("chat_history", "chat", "turns", "dialogue", "transcript", "input"),
)
"""The names under which records keep their messages, in the order in which they are tried."""

_PROMPT_FIELDS = ("system", "system_prompt", "instructions")
_REPLY_FIELDS = frozenset({"response", "choices", "output"})
_TOOL_FIELDS = ("tools", "functions")
_MAY_HOLD_USAGE = frozenset({"kwargs", "data", "usage", "usage_metadata"})
_ID_FIELDS = (
    *("id", "source_id", "conversation_id", "session_id"),
    *("instance_id", "task_id", "custom_id"),
)


class _Replies(NamedTuple):
    """The model's answers that a record keeps apart from its messages, and their field."""

    messages: list[Any]
    field: str | None


_NO_REPLIES = _Replies([], None)


def is_conversation(record: dict[str, Any]) -> bool:
    """Tell whether a record holds messages, or a model's reply, in a known dialect."""
    fields = _unwrap_request(record)
    field = _message_field(fields)
    if field is None:
        return bool(_replies(fields).messages)
    return fields[field] == [] or are_mostly_messages(fields[field])


def read_conversation(
    record: dict[str, Any], source: Source, *, message_field: str | None = None
) -> Reading:
    """Read a record's messages, system prompt, tools and label, and name its dialect.

    `message_field` names the list of messages, which then need not be in a known dialect.
    """
    fields = record if message_field else _unwrap_request(record)
    message_field = message_field or _message_field(fields)
    replies = _replies(fields)
    if message_field is None and not replies.messages:
        raise UnreadableError(f"it has no list of messages under {', '.join(MESSAGE_FIELDS[:4])}")
    messages = parse_if_json(fields[message_field]) if message_field else []
    if message_field is None and isinstance(fields.get("input"), str):
        message_field = "input"
        messages = [{"role": "user", "content": fields["input"]}]

    steps = [
        Step(role="system", text=read_content(prompt).text)
        for prompt in map(fields.get, _PROMPT_FIELDS)
        if prompt
    ]
    turns, dialect = read_messages([*messages, *replies.messages])

    labels = read_references(fields, "dataset")
    used = {message_field, replies.field, *_PROMPT_FIELDS, *_TOOL_FIELDS, "model"}
    if labels:
        used |= LABEL_FIELDS
    details = fields
    if isinstance(fields.get("metadata"), dict):
        details = fields["metadata"] | fields
    task = details.get("task_id")
    return Reading(
        identity=without(record, LABEL_FIELDS),
        steps=steps + turns,
        source_id=first_given(details, _ID_FIELDS),
        model=details.get("model") or details.get("model_name"),
        family=None if task is None else f"{source.dataset}/{task}",
        tools=[tool for key in _TOOL_FIELDS if key in fields for tool in read_tools(fields[key])],
        meta={key: value for key, value in fields.items() if key not in used},
        labels=labels,
        dialect=dialect or "openai",
        usage=_usage(fields, messages),
    )


def _usage(record: dict[str, Any], messages: list[Any]) -> RunUsage | None:
    """Return the usage that a record states for itself or, failing that, for its messages."""
    response = record.get("response")
    body = response.get("body", response) if isinstance(response, dict) else record
    if isinstance(body, dict) and "usage" in body:
        stated = [body["usage"]]
    else:
        stated = []
        for message in messages:
            if isinstance(message, dict) and not _MAY_HOLD_USAGE.isdisjoint(message):
                # LangChain nests a message's fields under one of these names.
                fields = message.get("kwargs") or message.get("data") or message
                if isinstance(fields, dict):
                    stated.append(fields.get("usage") or fields.get("usage_metadata"))
    if not stated:
        return None
    tally = UsageTally()
    for usage in stated:
        tally.add_api_usage(usage)
    return tally.total()


def _unwrap_request(record: dict[str, Any]) -> dict[str, Any]:
    """Lift the conversation out of a logged API call or a batch line, where it is nested."""
    for key in ("request", "body"):
        inner = record.get(key)
        if isinstance(inner, dict) and _message_field(record) is None:
            return _unwrap_request(without(record, (key,)) | inner)
    return record


def _message_field(record: dict[str, Any]) -> str | None:
    for key in MESSAGE_FIELDS:
        if key in record and are_messages(record[key]):
            return key
    return "messages" if record.get("messages") == [] else None


def _replies(record: dict[str, Any]) -> _Replies:
    if _REPLY_FIELDS.isdisjoint(record):
        return _NO_REPLIES
    response = record.get("response")
    if isinstance(response, str) and _message_field(record):
        return _Replies([{"role": "assistant", "content": response}], "response")
    body = response.get("body", response) if isinstance(response, dict) else record
    if not isinstance(body, dict):
        return _NO_REPLIES
    choices = body.get("choices")
    if isinstance(choices, list) and choices and all(isinstance(c, dict) for c in choices):
        field = "choices"
        messages = [choice.get("message") for choice in choices]
    else:
        field = "output"
        messages = body.get("output", [body] if body is response else [])
    if not are_messages(messages):
        return _NO_REPLIES
    return _Replies(messages, field if body is record else "response")
