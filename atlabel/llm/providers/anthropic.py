"""Calls Anthropic's Messages API."""

import os
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any, ClassVar

from atlabel.formats.writers.conversation import full_text, with_call_ids
from atlabel.llm.model import (
    Json,
    ModelRequest,
    ProviderFactory,
    ReasoningState,
    Reply,
    ReplyStatus,
)
from atlabel.llm.providers.sdk import SdkProvider, agent_step, reply_status, with_usage
from atlabel.llm.settings import ModelSettings
from atlabel.model.errors import AtlabelError
from atlabel.model.trajectory import Step, ToolCall

_THINKING_TYPES = ("thinking", "redacted_thinking")


class AnthropicProvider(SdkProvider):
    """A model at Anthropic, or at the address in the settings or in `ANTHROPIC_BASE_URL`."""

    sdk_name = "anthropic"
    variable_prefix = "ANTHROPIC_"
    key_variables = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
    native_paths: ClassVar[Mapping[str, str]] = {"anthropic": "/v1/messages"}
    statuses: ClassVar[Mapping[str, ReplyStatus]] = {
        "end_turn": "complete",
        "stop_sequence": "complete",
        "tool_use": "complete",
        "max_tokens": "cut off",
        "model_context_window_exceeded": "context full",
        "refusal": "refused",
        "pause_turn": "unfinished",
        "schema_enforcement_failed": "unfinished",
    }

    def __init__(self, model_name: str, settings: ModelSettings | None = None) -> None:
        super().__init__(model_name, settings)
        key = self._own_key()
        if not key and not any(os.environ.get(variable) for variable in self.key_variables):
            raise AtlabelError("Set ANTHROPIC_API_KEY.")
        # Which of these two headers carries the key depends on the version of the SDK.
        arguments = self._client_arguments(
            {"x-api-key": key or "", "authorization": f"Bearer {key}"}
        )
        self._client = self._sdk.Anthropic(api_key=key, **arguments)
        if key:
            # Older versions of the SDK send the token in the environment as well as the key.
            self._client.auth_token = None
        self.address = str(self._client.base_url)

    def reply(self, request: ModelRequest) -> Reply:
        """Send the request and read the response."""
        response = self._send("anthropic", _required(request), _optional(request))
        try:
            return with_usage(self._read(response), request, response)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise self._error() from error

    def _read(self, response: Json) -> Reply:
        blocks = response["content"]
        has_thinking = any(block.get("type") in _THINKING_TYPES for block in blocks)
        details = response.get("stop_details") or {}
        return Reply(
            step=agent_step({"content": blocks}),
            status=reply_status(response.get("stop_reason"), self.statuses),
            stop_reason=response.get("stop_reason"),
            stop_details=details.get("explanation") or details.get("category") or "",
            reasoning_state=blocks if has_thinking else [],
        )

    def _effort_fields(self, api: str, effort: str) -> Json:
        return {"output_config": {"effort": effort}}


def _required(request: ModelRequest) -> dict[str, Any]:
    arguments: dict[str, Any] = {
        "messages": list(_turns(request)),
        "max_tokens": request.max_tokens,
    }
    if system := "\n\n".join(step.text for step in request.steps if step.role == "system"):
        arguments["system"] = system
    if request.tools:
        arguments["tools"] = [
            {
                "name": tool.name,
                "description": tool.description,
                "input_schema": tool.parameters or {"type": "object"},
            }
            for tool in request.tools
        ]
    return arguments


def _optional(request: ModelRequest) -> dict[str, Any]:
    if not request.schema:
        return {}
    output_format = {"type": "json_schema", "schema": _without_list_limits(request.schema)}
    return {"output_config": {"format": output_format}}


def _without_list_limits(schema: dict[str, Any]) -> dict[str, Any]:
    """Copy a schema without `maxItems`, for which Anthropic rejects the whole request."""
    return {
        key: _without_list_limits(value) if isinstance(value, dict) else value
        for key, value in schema.items()
        if key != "maxItems"
    }


def _turns(request: ModelRequest) -> Iterator[dict[str, Any]]:
    """Merge the steps into alternating turns, none of which the API allows to be empty."""
    conversation = [
        (step.role == "agent", _step_blocks(step, request.reasoning_states.get(index)))
        for index, step in enumerate(with_call_ids(request.steps))
        if step.role != "system"
    ]
    for is_agent, turn in groupby(conversation, lambda entry: entry[0]):
        blocks = [block for _, step_blocks in turn for block in step_blocks]
        yield {
            "role": "assistant" if is_agent else "user",
            "content": blocks or [{"type": "text", "text": "…"}],
        }


def _step_blocks(step: Step, state: ReasoningState | None) -> Iterator[Json]:
    """Yield a step's blocks. Those of a reply with thinking go back unchanged and in order."""
    if not state:
        yield from _blocks(step)
        return
    calls = iter(step.tool_calls)
    for block in state:
        if block.get("type") == "tool_use":
            if call := next(calls, None):
                yield _call_block(call)
        elif block.get("type") != "text" or block["text"].strip():
            yield block


def _blocks(step: Step) -> Iterator[dict[str, Any]]:
    if step.role == "tool":
        yield {
            "type": "tool_result",
            "tool_use_id": step.tool_call_id,
            "content": full_text(step),
            "is_error": bool(step.error),
        }
    elif step.text.strip():
        yield {"type": "text", "text": step.text}
    yield from map(_call_block, step.tool_calls)


def _call_block(call: ToolCall) -> Json:
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments}


PROVIDER: ProviderFactory = AnthropicProvider
