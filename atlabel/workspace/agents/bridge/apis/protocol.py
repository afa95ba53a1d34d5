"""Defines what the bridge needs to know about a model API, and what all the APIs share."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol
from uuid import uuid4

from atlabel.llm.model import Reply
from atlabel.model.errors import AtlabelError
from atlabel.model.trajectory import Step, Tool

Json = dict[str, Any]

_WEB_FIELDS = ("mcp_servers", "web_search_options", "search_parameters", "plugins", "container")
_MEDIA_FIELDS = ("image_url", "file_url", "video_url", "audio_url", "source")
_REMOTE_ADDRESS = re.compile(r"(?i)(?!\s*data:)\s*[a-z][a-z0-9+.-]*://")
_ARGUMENT_FIELDS = ("input", "arguments")


class RefusedRequestError(AtlabelError):
    """The bridge will not send this request to any model."""


class Conversation(NamedTuple):
    """What one request showed to the model."""

    steps: list[Step]
    tools: list[Tool]


class ModelApi(Protocol):
    """Reads the requests of one protocol, and writes its responses."""

    def serves(self, path: str) -> bool:
        """Return whether a request to this path asks for a reply in this protocol."""

    def read_request(self, body: Json) -> Conversation:
        """Return the conversation, or raise `RefusedRequestError` if it could reach the web."""

    def replace_results(self, body: Json, texts: Mapping[str, str]) -> None:
        """Change the results of some calls in a request, given their new texts by call id."""

    def forwarded(self, body: Json, reply_tokens: int) -> Json:
        """Return the request for the provider: only the known fields, and within the limit."""

    def read_response(self, response: Json) -> Reply:
        """Return the reply in a provider's response. Tokens read from a cache do not count."""

    def write_response(self, reply: Reply, request: Json) -> Json:
        """Return a response that holds a reply that came from a provider of another kind."""

    def stream(self, response: Json) -> str:
        """Return a whole response as server-sent events."""


def new_id(prefix: str) -> str:
    """Return an id for a response, an item or a call."""
    return f"{prefix}_{uuid4().hex[:24]}"


def server_events(events: Iterable[Json]) -> str:
    """Write server-sent events. One that has a `type` is named after it."""
    lines = []
    for event in events:
        if "type" in event:
            lines.append(f"event: {event['type']}\n")
        lines.append(f"data: {json.dumps(event)}\n\n")
    return "".join(lines)


def only_fields(body: Json, names: Collection[str]) -> Json:
    """Return a request without the fields whose effect at the provider is unknown."""
    return {name: value for name, value in body.items() if name in names}


def refuse_web_access(body: Json, messages: Sequence[Any]) -> None:
    """Refuse the options and attachments that would make the provider contact another host."""
    for name in _WEB_FIELDS:
        if body.get(name) is not None and body[name] != []:
            raise refused_tool(name)
    pending = list(messages)
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            if any(_is_remote(value.get(name)) for name in _MEDIA_FIELDS):
                raise refused_attachment()
            if value.get("file_id") or value.get("type") == "item_reference":
                raise RefusedRequestError(
                    "The bridge refuses references to what is stored at the provider."
                )
            pending += [inner for name, inner in value.items() if name not in _ARGUMENT_FIELDS]


def refused_tool(name: object) -> RefusedRequestError:
    """Return the error for a tool that would run at the provider, outside the sandbox."""
    return RefusedRequestError(
        f"The bridge refuses {name}, which would run at the provider and could reach the web."
    )


def refused_attachment() -> RefusedRequestError:
    """Return the error for an attachment that is given by its address."""
    return RefusedRequestError(
        "The bridge refuses attachments by address, which the provider would fetch."
    )


def _is_remote(media: object) -> bool:
    address = media.get("url") if isinstance(media, Mapping) else media
    return isinstance(address, str) and bool(_REMOTE_ADDRESS.match(address))
