"""The reasons for which real providers answer 400, as their SDKs, docs and errors give them.

Each function yields the faults of one request. A `dialect` adds one provider's own rules.
"""

import re

CHAT_FIELDS = {
    *("model", "messages", "tools", "tool_choice", "parallel_tool_calls", "response_format"),
    *("max_tokens", "max_completion_tokens", "temperature", "top_p", "stop", "seed", "verbosity"),
    *("logprobs", "top_logprobs", "reasoning_effort", "frequency_penalty", "presence_penalty"),
    *("prompt_cache_key", "stream", "stream_options", "user", "n", "store", "metadata"),
}
RESPONSES_FIELDS = {
    *("model", "input", "instructions", "tools", "tool_choice", "parallel_tool_calls", "text"),
    *("max_output_tokens", "temperature", "top_p", "top_logprobs", "reasoning", "include"),
    *("store", "truncation", "prompt_cache_key", "stream", "metadata"),
}
MESSAGES_FIELDS = {
    *("model", "messages", "system", "tools", "tool_choice", "max_tokens", "stop_sequences"),
    *("temperature", "top_p", "top_k", "thinking", "output_config", "context_management"),
    *("cache_control", "stream", "metadata"),
}
MESSAGE_FIELDS = {"role", "content", "name", "tool_calls", "tool_call_id", "refusal"}
STATE_FIELDS = {"deepseek": {"reasoning_content"}, "openrouter": {"reasoning_details"}}


def seal(results_before):
    """Return the opaque state of the reply that follows this many tool results."""
    return f"sealed-{results_before}-"


def chat_faults(request, dialect):
    yield from _unknown(request, CHAT_FIELDS)
    if dialect == "azure" and "max_tokens" in request:
        yield "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    if dialect == "newest" and request.get("tools"):
        yield "Function tools are not supported in /v1/chat/completions. Use /v1/responses."
    yield from _tool_name_faults(tool["function"] for tool in request.get("tools", []))
    yield from _format_faults(request.get("response_format", {}).get("json_schema", {}))
    waiting = set()
    results = 0
    for message in request["messages"]:
        if dialect:
            yield from _unknown(message, MESSAGE_FIELDS | STATE_FIELDS.get(dialect, set()))
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                yield "A message with role 'tool' must answer a preceding call."
            waiting.discard(message["tool_call_id"])
            results += 1
        elif waiting:
            break
        elif calls := message.get("tool_calls"):
            waiting = {call["id"] for call in calls}
            yield from _chat_state_faults(message, dialect, seal(results))
    if waiting:
        yield "A message with 'tool_calls' must be followed by a result for each."


def _chat_state_faults(message, dialect, sealed):
    if dialect == "deepseek" and "reasoning_content" not in message:
        yield "The `reasoning_content` in the thinking mode must be passed back to the API."
    if dialect == "openrouter" and sealed not in str(message.get("reasoning_details")):
        yield "The reasoning blocks must be preserved."
    if dialect == "gemini":
        extra = message["tool_calls"][0].get("extra_content", {})
        signature = extra.get("google", {}).get("thought_signature")
        if signature is None:
            yield "Function call is missing a thought_signature in functionCall parts."
        elif signature not in (sealed, "skip_thought_signature_validator"):
            yield "Corrupted thought signature."


def responses_faults(request, dialect):
    yield from _unknown(request, RESPONSES_FIELDS)
    if request.get("max_output_tokens", 16) < 16:
        yield "Invalid 'max_output_tokens': integer below minimum value."
    functions = [tool for tool in request.get("tools", []) if tool["type"] == "function"]
    yield from _tool_name_faults(functions)
    yield from _format_faults(request.get("text", {}).get("format", {}))
    items = [] if isinstance(request["input"], str) else request["input"]
    ids = {
        kind: [item["call_id"] for item in items if item.get("type") == kind]
        for kind in ("function_call", "function_call_output")
    }
    if sorted(ids["function_call"]) != sorted(ids["function_call_output"]):
        yield "Each function call needs one output, and each output a call."
    results = 0
    for before, item in zip([{}, *items], items, strict=False):
        kind = item.get("type")
        if kind == "reasoning" and not item.get("encrypted_content"):
            yield "Items are not persisted when `store` is set to false."
        if kind == "function_call_output":
            results += 1
        needs_reasoning = dialect and kind == "function_call" and "id" in item
        if needs_reasoning and before.get("encrypted_content") != seal(results):
            yield "An item of type 'function_call' was provided without its 'reasoning' item."


def messages_faults(request, dialect):
    yield from _unknown(request, MESSAGES_FIELDS)
    if "max_tokens" not in request:
        yield "max_tokens: Field required"
    yield from _tool_name_faults(request.get("tools", []))
    if output_format := request.get("output_config", {}).get("format"):
        yield from _schema_faults(output_format["schema"], all_required=False)
        if "'maxItems'" in str(output_format):
            yield "For 'array' type, property 'maxItems' is not supported."
    waiting = set()
    results = 0
    for turn in request["messages"]:
        blocks = turn["content"]
        if isinstance(blocks, str):
            blocks = [{"type": "text", "text": blocks}]
        if not blocks or any(b["type"] == "text" and not b["text"].strip() for b in blocks):
            yield "Content must not be empty."
        answered = {block["tool_use_id"] for block in blocks if block["type"] == "tool_result"}
        if answered != waiting:
            yield "Each tool_use needs a tool_result in the next message."
        results += len(answered)
        waiting = {block["id"] for block in blocks if block["type"] == "tool_use"}
        if dialect == "claude" and waiting and blocks[:2] != thinking_blocks(results):
            yield "Thinking blocks must be passed back unmodified and in their original order."
    if waiting:
        yield "Each tool_use needs a tool_result in the next message."


def thinking_blocks(results_before):
    return [
        {"type": "thinking", "thinking": "Let me see.", "signature": seal(results_before)},
        {"type": "redacted_thinking", "data": seal(results_before)},
    ]


def _unknown(fields, known):
    for name in sorted(fields.keys() - known):
        yield f"Unknown parameter: '{name}'."


def _tool_name_faults(tools):
    for tool in tools:
        if not re.fullmatch(r"[\w-]{1,128}", tool.get("name", ""), re.ASCII):
            yield "A tool's name may hold only letters, digits, underscores and hyphens."


def _format_faults(answer_format):
    if answer_format.get("strict"):
        yield from _schema_faults(answer_format["schema"], all_required=True)


def _schema_faults(schema, all_required):
    properties = schema.get("properties", {})
    if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
        yield "Invalid schema: 'additionalProperties' must be false."
    if all_required and set(schema.get("required", [])) != set(properties):
        yield "Invalid schema: 'required' must include every key in properties."
    for inner in filter(None, [*properties.values(), schema.get("items")]):
        yield from _schema_faults(inner, all_required)
