"""Writes requests for OpenAI's Responses API, and reads its responses.

Nothing is stored at the provider. Each request holds the whole conversation, with the model's
earlier reasoning in the encrypted form in which it came.
"""

from collections.abc import Iterator, Mapping

from atlabel.formats.messages.responses_items import item_steps
from atlabel.formats.writers.conversation import (
    NO_CALL_PREFIX,
    arguments_text,
    attributed_text,
    function_definition,
    with_call_ids,
)
from atlabel.llm.model import Json, ModelRequest, ReasoningState, Reply, ReplyStatus
from atlabel.llm.providers.openai_chat import TOP_TOKENS, answer_format, first_token_probabilities
from atlabel.llm.providers.sdk import reply_status
from atlabel.model.trajectory import Step, Tool, ToolCall

STATUSES: Mapping[str, ReplyStatus] = {
    "completed": "complete",
    "max_output_tokens": "cut off",
    "content_filter": "filtered",
    "refusal": "refused",
}
_LOWEST_LIMIT = 16


def required_fields(request: ModelRequest) -> Json:
    """Return the conversation, the tools and the limit."""
    fields: Json = {
        "input": list(_items(request)),
        "max_output_tokens": max(request.max_tokens, _LOWEST_LIMIT),
        "store": False,
    }
    if request.tools:
        fields["tools"] = [_tool(tool) for tool in request.tools]
    return fields


def optional_fields(request: ModelRequest) -> Json:
    """Return the fields that some models refuse. Only those that reason have state to include."""
    fields: Json = {}
    if request.tools:
        fields["include"] = ["reasoning.encrypted_content"]
    if request.wants_token_probabilities:
        fields.setdefault("include", []).append("message.output_text.logprobs")
        fields["top_logprobs"] = TOP_TOKENS
    if request.schema:
        fields["text"] = {"format": {"type": "json_schema", **answer_format(request.schema)}}
    return fields


def read_response(response: Json) -> Reply:
    """Read the items of a response as one step. Another shape raises `LookupError`."""
    items = response["output"]
    steps = [step for item in items for step in item_steps(item)]
    parts = [part for item in items if item.get("type") == "message" for part in item["content"]]
    stop_reason = (response.get("incomplete_details") or {}).get("reason") or response.get("status")
    details = (response.get("error") or {}).get("message") or ""
    if refusals := [part["refusal"] for part in parts if part.get("type") == "refusal"]:
        stop_reason = "refusal"
        details = " ".join(refusals)
    step = Step(
        role="agent",
        text="\n\n".join(step.text for step in steps if step.text),
        reasoning="\n\n".join(step.reasoning for step in steps if step.reasoning),
        tool_calls=[call for step in steps for call in step.tool_calls],
    )
    return Reply(
        step=step,
        status=reply_status(stop_reason, STATUSES),
        stop_reason=stop_reason,
        stop_details=details,
        token_probabilities=first_token_probabilities(parts[0].get("logprobs") if parts else None),
        reasoning_state=items,
    )


def _tool(tool: Tool) -> Json:
    # Unless it is told otherwise, this API makes a tool strict, and so every argument required.
    defaults = {"type": "function", "parameters": {"type": "object", "properties": {}}}
    return {**defaults, "strict": False, **function_definition(tool)["function"]}


def _items(request: ModelRequest) -> Iterator[Json]:
    for index, step in enumerate(with_call_ids(request.steps)):
        if step.role == "tool":
            yield {
                "type": "function_call_output",
                "call_id": step.tool_call_id or f"{NO_CALL_PREFIX}{index}",
                "output": attributed_text(step),
            }
        elif state := request.reasoning_states.get(index):
            yield from _original_items(step, state)
        else:
            text = attributed_text(step)
            if text or not step.tool_calls:
                yield {"role": "assistant" if step.role == "agent" else step.role, "content": text}
            yield from map(_call_item, step.tool_calls)


def _original_items(step: Step, items: ReasoningState) -> Iterator[Json]:
    """Yield the items as the model wrote them, but with the ids by which results name the calls."""
    calls = iter(step.tool_calls)
    for item in items:
        if item.get("type") != "function_call":
            yield item
        elif call := next(calls, None):
            yield item | _call_item(call)


def _call_item(call: ToolCall) -> Json:
    return {
        "type": "function_call",
        "call_id": call.id,
        "name": call.name,
        "arguments": arguments_text(call),
    }
