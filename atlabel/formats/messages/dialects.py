"""Recognises the common dialects of chat messages, and reads a list in any of them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from atlabel.formats.io.json_values import parse_if_json
from atlabel.formats.messages import benchmark_turns, responses_items
from atlabel.formats.messages.chat_messages import (
    TOOL_ERROR,
    is_message,
    message_steps,
    role_of,
    with_tool_names,
)
from atlabel.formats.messages.harness_text import element_pattern, split_harness_text
from atlabel.formats.messages.prompt_templates import split_templates
from atlabel.formats.messages.written_calls.conversation import with_written_calls
from atlabel.formats.messages.written_calls.tags import tagged_step
from atlabel.formats.reader import UnreadableError, without
from atlabel.model.trajectory import Step

_SAMPLE_SIZE = 50
_HARNESS_FLAGS = ("isMeta", "is_meta", "isSynthetic", "synthetic_reason")
_HARNESS_TEXT = re.compile(
    element_pattern("system-reminder", "environment_context", "subagent_notification")
)
_LANGCHAIN_IGNORED = ("type", "id", "response_metadata", "usage_metadata", "example", "status")
_OPENAI_FIELDS = frozenset({"role", "content", "name", "tool_calls", "tool_call_id"})
_ANTHROPIC_IGNORED = ("id", "type", "model", "stop_reason", "stop_sequence", "usage", "container")
_ANTHROPIC_BLOCKS = ("tool_use", "tool_result", "thinking")


@dataclass(frozen=True, eq=False)
class Dialect:
    """One way of writing messages, with functions that recognise and read a single message."""

    name: str
    recognises: Callable[[dict[str, Any]], bool]
    steps: Callable[[dict[str, Any]], list[Step]]


def read_messages(messages: Any) -> tuple[list[Step], str | None]:
    """Return the steps of a list of messages, and the most distinctive dialect near its start."""
    messages = parse_if_json(messages)
    if not isinstance(messages, list):
        raise UnreadableError("its messages are not a list")
    messages = _parsed(messages)
    dialects = list(map(dialect_of, messages))
    steps: list[Step] = []
    for message, dialect in zip(messages, dialects, strict=True):
        steps += message_steps(message) if dialect is None else dialect.steps(message)
    if _RESPONSES in dialects:
        steps = responses_items.merge_reply_parts(steps)
    steps = split_templates(_without_harness_text(with_written_calls(steps)))
    return with_tool_names(_with_one_user(steps)), _most_distinctive(dialects[:_SAMPLE_SIZE])


def _parsed(messages: list[Any]) -> list[Any]:
    """Parse those of the messages that are written as JSON text."""
    return [parse_if_json(item) if isinstance(item, str) else item for item in messages]


def _without_harness_text(steps: list[Step]) -> list[Step]:
    """Tell the user's words from what coding agents commonly add to the requests that they send."""
    parts = []
    for step in steps:
        if step.role != "user":
            parts.append(step)
        elif any(map(step.extra.get, _HARNESS_FLAGS)):
            parts.append(step.model_copy(update={"harness": True}))
        else:
            parts += split_harness_text(step, _HARNESS_TEXT)
    return parts


def _with_one_user(steps: list[Step]) -> list[Step]:
    """Keep the user's role for the first named speaker who has it and is not also an agent.

    Multi-agent frameworks give that role to every message that an agent receives, whoever sent it.
    """
    agents = {step.speaker for step in steps if step.role == "agent"}
    user = None
    for index, step in enumerate(steps):
        if step.speaker is None or not step.is_from_user:
            continue
        if step.speaker in agents:
            steps[index] = step.model_copy(update={"harness": True})
        elif user in (None, step.speaker):
            user = step.speaker
        else:
            steps[index] = step.model_copy(update={"role": "system", "unknown_speaker": True})
    return steps


def dialect_of(message: Any) -> Dialect | None:
    """Return the first dialect that recognises a message, or None if none does."""
    if not isinstance(message, dict):
        return None
    if _OPENAI_FIELDS.issuperset(message) and not isinstance(message.get("content"), list):
        # This is the commonest shape, and no other dialect can match it.
        return _OPENAI if _is_openai_message(message) else None
    for dialect in DIALECTS:
        if dialect.recognises(message):
            return dialect
    return None


def are_messages(messages: Any) -> bool:
    """Tell whether a value is a list with a message of a known dialect near its start."""
    messages = parse_if_json(messages)
    if isinstance(messages, list):
        for message in messages[:_SAMPLE_SIZE]:
            if dialect_of(parse_if_json(message)):
                return True
    return False


def are_mostly_messages(messages: Any) -> bool:
    """Tell whether a value is a list of messages, and not other records with a few among them."""
    messages = parse_if_json(messages)
    if not are_messages(messages):
        return False
    objects = [value for value in _parsed(messages[:_SAMPLE_SIZE]) if isinstance(value, dict)]
    others = [value for value in objects if "role" not in value and not dialect_of(value)]
    return 2 * len(others) <= len(objects)


def _most_distinctive(found: list[Dialect | None]) -> str | None:
    for dialect in DIALECTS:
        if dialect in found:
            return dialect.name
    return None


def _langchain_fields(message: dict[str, Any]) -> dict[str, Any] | None:
    """Return a LangChain message's fields with a role, or None if it is no such message.

    It may have been written by `dumpd`, by `messages_to_dict` or by `model_dump`.
    """
    kind = message.get("type")
    fields = message.get("data", message)
    class_path = message.get("id")
    if "lc" in message and isinstance(class_path, list) and class_path:
        kind = class_path[-1]
        fields = message.get("kwargs")
    elif "role" in message and kind != "chat":
        return None
    if not isinstance(fields, dict) or "content" not in fields:
        return None
    role = re.sub("message(chunk)?$", "", str(kind).lower())
    if role_of(role) is None and role != "chat":
        return None
    return {"role": role} | fields


def _is_langchain_message(message: dict[str, Any]) -> bool:
    return _langchain_fields(message) is not None


def _langchain_steps(message: dict[str, Any]) -> list[Step]:
    fields = _langchain_fields(message) or {}
    provider = fields.get("additional_kwargs") or {}
    calls = [*(fields.get("tool_calls") or ()), *(fields.get("invalid_tool_calls") or ())]
    plain = provider | without(fields, ("additional_kwargs", "invalid_tool_calls"))
    plain["tool_calls"] = calls or provider.get("tool_calls")
    if fields.get("status") == "error":
        plain["error"] = TOOL_ERROR
    return message_steps(plain, ignore=_LANGCHAIN_IGNORED)


def _sharegpt_steps(message: dict[str, Any]) -> list[Step]:
    speaker = str(message["from"]).lower()
    content = message["value"]
    rest = without(message, ("from", "value", "weight"))
    if speaker in ("function_call", "function-call", "tool_call"):
        return message_steps({"role": "agent", "tool_calls": content} | rest)
    role = "tool" if speaker.endswith("response") else speaker
    step, *others = message_steps({"role": role, "content": content} | rest)
    if step.role == "agent" and "<tool_call>" in step.text:
        step = tagged_step(step) or step
    return [step, *others]


def _has_anthropic_blocks(message: dict[str, Any]) -> bool:
    if not is_message(message):
        return False
    if "stop_reason" in message:
        return True
    blocks = message.get("content")
    return isinstance(blocks, list) and any(
        isinstance(block, dict) and block.get("type") in _ANTHROPIC_BLOCKS for block in blocks
    )


def _anthropic_steps(message: dict[str, Any]) -> list[Step]:
    return message_steps(message, ignore=_ANTHROPIC_IGNORED)


def _is_sharegpt_message(message: dict[str, Any]) -> bool:
    return "from" in message and "value" in message


def _is_openai_message(message: dict[str, Any]) -> bool:
    has_body = "content" in message or "tool_calls" in message or "function_call" in message
    return has_body and role_of(message.get("role")) is not None


_OPENAI = Dialect("openai", _is_openai_message, message_steps)
_RESPONSES = Dialect("openai-responses", responses_items.is_item, responses_items.item_steps)

DIALECTS = (
    Dialect("langchain", _is_langchain_message, _langchain_steps),
    Dialect("sharegpt", _is_sharegpt_message, _sharegpt_steps),
    Dialect("anthropic", _has_anthropic_blocks, _anthropic_steps),
    _RESPONSES,
    Dialect("turns", benchmark_turns.is_action_turn, benchmark_turns.turn_steps),
    _OPENAI,
)
"""Every dialect, from the most distinctive to the most general."""
