"""Speaks Google's Gemini API, which Gemini CLI uses."""

from collections.abc import Mapping
from typing import Any

from atlabel.formats.messages.content_blocks import Content
from atlabel.formats.messages.gemini_parts import read_parts, result_step
from atlabel.formats.messages.session_steps import content_step
from atlabel.llm.model import Reply, ReplyStatus
from atlabel.model.trajectory import Step, Tool
from atlabel.workspace.agents.bridge.apis.protocol import (
    Conversation,
    Json,
    ModelApi,
    only_fields,
    refused_attachment,
    refused_tool,
    server_events,
)

_FIELDS = ("contents", "systemInstruction", "tools", "toolConfig", "safetySettings")
_STATUSES: dict[str, ReplyStatus] = {
    "STOP": "complete",
    "MAX_TOKENS": "cut off",
    **dict.fromkeys(
        ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII"), "filtered"
    ),
}


class GeminiApi:
    """The `ModelApi` of `/v1beta/models/NAME:generateContent`, and of its streaming form."""

    def serves(self, path: str) -> bool:
        return path.endswith((":generateContent", ":streamGenerateContent"))

    def read_request(self, body: Json) -> Conversation:
        steps = []
        if system := body.get("systemInstruction"):
            parts = system.get("parts") if isinstance(system, dict) else system
            steps.append(Step(role="system", text=read_parts(parts).text))
        for message in body["contents"]:
            if any("fileData" in part or "file_data" in part for part in message["parts"]):
                raise refused_attachment()
            steps += _steps(message.get("role"), read_parts(message["parts"]))
        tools: list[Tool] = []
        for group in body.get("tools") or []:
            if others := group.keys() - {"functionDeclarations"}:
                raise refused_tool(min(others))
            tools += map(_tool, group.get("functionDeclarations") or [])
        return Conversation(steps, tools)

    def replace_results(self, body: Json, texts: Mapping[str, str]) -> None:
        for part in (part for message in body["contents"] for part in message["parts"]):
            result = part.get("functionResponse", {})
            if result.get("id") in texts:
                result["response"] = {"output": texts[result["id"]]}

    def forwarded(self, body: Json, reply_tokens: int) -> Json:
        settings = body.get("generationConfig") or {}
        limit = min(settings.get("maxOutputTokens") or reply_tokens, reply_tokens)
        limited = settings | {"maxOutputTokens": limit, "candidateCount": 1}
        return only_fields(body, _FIELDS) | {"generationConfig": limited}

    def read_response(self, response: Json) -> Reply:
        candidate = response["candidates"][0]
        reason = candidate.get("finishReason")
        usage = response.get("usageMetadata") or {}
        return Reply(
            step=content_step("agent", read_parts(candidate.get("content", {}).get("parts", []))),
            status=_STATUSES.get(reason or "STOP", "unfinished"),
            stop_reason=reason,
            tokens=usage.get("totalTokenCount", 0) - usage.get("cachedContentTokenCount", 0),
        )

    def write_response(self, reply: Reply, request: Json) -> Json:
        parts: list[Json] = [{"text": reply.step.text}] if reply.step.text else []
        for call in reply.step.tool_calls:
            arguments = call.arguments if isinstance(call.arguments, dict) else {}
            parts.append({"functionCall": {"id": call.id, "name": call.name, "args": arguments}})
        content = {"role": "model", "parts": parts}
        return {
            "candidates": [{"index": 0, "content": content, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": reply.tokens, "totalTokenCount": reply.tokens},
        }

    def stream(self, response: Json) -> str:
        return server_events([response])


def _steps(role: str | None, content: Content) -> list[Step]:
    if role == "model":
        return [content_step("agent", content)]
    steps = [result_step(result) for result in content.results]
    if content.text or content.attachments:
        steps.append(content_step("user", content))
    return steps


def _tool(declaration: Json) -> Tool:
    schema = declaration.get("parametersJsonSchema") or _json_schema(declaration.get("parameters"))
    description = declaration.get("description", "")
    return Tool(name=declaration["name"], description=description, parameters=schema)


def _json_schema(schema: Any) -> Any:
    """Convert Gemini's own form of a schema, whose types are in upper case."""
    if isinstance(schema, list):
        return [_json_schema(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    converted = {name: _json_schema(value) for name, value in schema.items()}
    if isinstance(schema.get("type"), str):
        converted["type"] = schema["type"].lower()
    return converted


API: ModelApi = GeminiApi()
