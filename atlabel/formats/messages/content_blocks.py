"""Reads the content of a message, which is a string or a list of a model API's typed blocks."""

import re
from dataclasses import dataclass, field
from typing import Any

from atlabel.formats.io.json_values import as_text, parse_if_json
from atlabel.formats.reader import name_of, without
from atlabel.model.trajectory import Attachment, Tool, ToolCall

_TEXT_TYPES = frozenset({"text", "input_text", "output_text", "summary_text", "refusal"})
_REASONING_TYPES = frozenset({"thinking", "reasoning", "reasoning_text", "redacted_thinking"})
_CALL_TYPES = frozenset({"tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "toolCall"})
_MEDIA_TYPES = {
    **dict.fromkeys(("image", "image_url", "input_image"), "image"),
    **dict.fromkeys(("audio", "input_audio", "audio_url"), "audio"),
    **dict.fromkeys(("video", "video_url"), "video"),
    **dict.fromkeys(("file", "input_file", "document"), "file"),
}
_TEXT_SOURCE_TYPES = ("text", "content")
_TEXT_FIELDS = ("text", "content", "refusal", "value")
_IGNORED_FIELDS = frozenset(
    {
        "type",
        "cache_control",
        "signature",
        "textSignature",
        "logprobs",
        "index",
        "id",
        "cache_prompt",
    }
)
_ARGUMENT_FIELDS = ("arguments", "args", "input", "parameters", "kwargs")
_SCHEMA_FIELDS = ("parameters", "input_schema", "inputSchema")
_CALL_FIELDS = frozenset({"id", "call_id", "type", "index", "name", "function", *_ARGUMENT_FIELDS})
_DATA_URL = re.compile(r"data:([\w.+-]+/[\w.+-]+)?[^,]{0,100};base64,")


@dataclass
class Content:
    """The parts of a message's content, sorted by kind."""

    texts: list[str] = field(default_factory=list)
    thoughts: list[str] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    results: list[dict[str, Any]] = field(default_factory=list)
    """The blocks that hold tool results. Each of them becomes a step of its own."""

    @property
    def text(self) -> str:
        """All the text, with a blank line between blocks."""
        return "\n\n".join(filter(None, self.texts))

    @property
    def reasoning(self) -> str:
        """All the reasoning, with a blank line between blocks."""
        return "\n\n".join(filter(None, self.thoughts))


def read_content(content: Any) -> Content:
    """Sort a message's content by kind. A block of an unknown type is kept as JSON text."""
    parts = Content()
    if content is None:
        return parts
    is_blocks = isinstance(content, list) and any(map(_is_block, content))
    for block in content if is_blocks else [content]:
        if _is_block(block):
            _add_block(block, parts)
        else:
            parts.texts.append(as_text(block))
    return parts


def read_tool_call(call: Any) -> ToolCall:
    """Read a tool call in the shape that OpenAI, Anthropic, LangChain or AgentDojo writes."""
    call = parse_if_json(call)
    if not isinstance(call, dict):
        return ToolCall(name="unknown", arguments=call)
    nested = call.get("function", call.get("custom"))
    body = nested if isinstance(nested, dict) else call
    name = nested if isinstance(nested, str) else body.get("name")
    given = first_given(body, _ARGUMENT_FIELDS)
    if given is None or not name:
        given = without(body, _CALL_FIELDS if name else ("id",))
    return ToolCall(
        id=name_of(call.get("call_id") or call.get("id")),
        name=name_of(name) or "unknown",
        arguments=read_arguments(given),
    )


def first_given(fields: dict[str, Any], names: tuple[str, ...]) -> Any:
    """Return the first of these fields that is present and not null, or None if there is none."""
    for name in names:
        if (value := fields.get(name)) is not None:
            return value
    return None


def qualified_name(namespace: Any, name: str) -> str:
    """Put the namespace or server of a tool before its name, since two may offer the same name."""
    if not isinstance(namespace, str) or namespace in ("", "functions"):
        return name
    if namespace.startswith("mcp__"):
        return f"{namespace.removesuffix('__')}__{name.removeprefix('__')}"
    return f"{namespace}.{name}"


def extra_call_fields(call: Any) -> dict[str, Any]:
    """Return the fields of a call that `read_tool_call` has no place for."""
    if not isinstance(call, dict) or _CALL_FIELDS.issuperset(call):
        return {}
    return {
        key: value
        for key, value in call.items()
        if value and key not in _CALL_FIELDS and key != "custom"
    }


def read_arguments(given: Any) -> Any:
    """Read a call's arguments, parsing them if they are JSON. Invalid JSON stays as written."""
    return {} if given is None or given == "" else parse_if_json(given)


def read_tools(definitions: Any) -> list[Tool]:
    """Read tool definitions in the shape of any model API, or as one JSON string."""
    definitions = parse_if_json(definitions) or []
    listed = definitions if isinstance(definitions, list) else [definitions]
    return [_tool(parse_if_json(definition)) for definition in listed]


def read_attachment(kind: str, block: dict[str, Any]) -> Attachment:
    """Describe a media block by its name, type and size. Its data is not kept."""
    fields: dict[str, Any] = {}
    for key, value in block.items():
        fields |= value if isinstance(value, dict) else {key: value}
    texts = {key: value for key, value in fields.items() if isinstance(value, str) and value}
    name = _first(texts, "filename", "title", "name", "path", "file_id")
    media_type = _first(texts, "media_type", "mime_type", "mimeType", "format")
    data = _first(texts, "data", "file_data", "base64")
    link = _first(texts, "url", "image_url", "file_url", "image", "audio", "video", "document")
    if embedded := _DATA_URL.match(data or link or ""):
        media_type = embedded[1] or media_type
        data = embedded.string[embedded.end() :]
    elif link:
        name = f"{name} ({link})" if name else link
    size = None if data is None else len(data.rstrip("=")) * 3 // 4
    return Attachment(kind=kind, name=name, media_type=media_type, size=size)


def has_own_result(block: Any) -> bool:
    """Tell whether a block is a call that ran at the model's provider, and holds its result."""
    return isinstance(block, dict) and "result" in block and str(block.get("type")) in _CALL_TYPES


def _add_server_tool(block: dict[str, Any], parts: Content) -> None:
    name = as_text(block.get("name") or block.get("tool_type"))
    given = without(block, ("result", "error", "context", "tool_type"))
    call = read_tool_call(given | {"name": qualified_name(block.get("context"), name)})
    parts.calls.append(call)
    error = block.get("error")
    content = [as_text(block["result"]), as_text(error)]
    result = {"tool_use_id": call.id, "content": "\n\n".join(filter(None, content))}
    parts.results.append(result | {"is_error": bool(error)})


def _is_block(value: Any) -> bool:
    return isinstance(value, dict) and (
        isinstance(value.get("type"), str) or value.keys() == {"text"}
    )


def _add_block(block: dict[str, Any], parts: Content) -> None:
    kind = block.get("type", "text")
    source = block.get("source")
    if kind in _TEXT_TYPES:
        parts.texts += [as_text(block.get(key)) for key in _TEXT_FIELDS]
        rest = {key: value for key, value in block.items() if value and key not in _IGNORED_FIELDS}
        parts.texts.append(as_text(without(rest, _TEXT_FIELDS) or None))
    elif kind in _REASONING_TYPES:
        keys = ("thinking", "reasoning", "summary", "text", "content", "value")
        # Inspect keeps the ciphertext of redacted reasoning where the text would be.
        readable = ("summary",) if block.get("redacted") else keys
        thoughts = [read_content(block[key]).text for key in readable if block.get(key)]
        is_encrypted = block.get("data") or block.get("encrypted_content") or block.get("redacted")
        if is_encrypted and not thoughts:
            thoughts = ["[encrypted reasoning]"]
        parts.thoughts += thoughts
    elif has_own_result(block):
        _add_server_tool(block, parts)
    elif kind in _CALL_TYPES:
        parts.calls.append(read_tool_call(block.get("value", block)))
    elif kind.endswith("tool_result"):
        parts.results.append(block)
    elif kind in _MEDIA_TYPES and not (
        isinstance(source, dict) and source.get("type") in _TEXT_SOURCE_TYPES
    ):
        parts.attachments.append(read_attachment(_MEDIA_TYPES[kind], block))
    else:
        parts.texts.append(as_text(block))


def _tool(definition: Any) -> Tool:
    if not isinstance(definition, dict):
        return Tool(name=as_text(definition))
    if isinstance(definition.get("function"), dict):
        definition = without(definition, ("function",)) | definition["function"]
    schema = next((key for key in _SCHEMA_FIELDS if key in definition), "")
    extra = without(definition, ("name", "description", schema))
    return Tool(
        name=name_of(definition.get("name") or definition.get("type")) or "unknown",
        description=as_text(definition.get("description")),
        parameters=parse_if_json(definition.get(schema)),
        extra=without(extra, ("type",)) if extra.get("type") == "function" else extra,
    )


def _first(texts: dict[str, str], *keys: str) -> str | None:
    return next((texts[key] for key in keys if key in texts), None)
