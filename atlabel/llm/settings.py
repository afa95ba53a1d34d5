"""Defines the settings that say how one named model is called."""

import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, JsonValue, model_validator

from atlabel.llm.usage import Price
from atlabel.model.base import Frozen

_RESERVED_OPTIONS = {
    "atlabel writes it for each request": (
        *("model", "messages", "input", "system", "instructions", "tools", "stream"),
        *("previous_response_id", "conversation", "background"),
    ),
    "the limit on a reply is set with `reply_tokens`": (
        *("max_tokens", "max_completion_tokens", "max_output_tokens"),
    ),
    "options are stored with each run, so name the key's variable in key_variable": (
        *("api_key", "headers", "extra_headers"),
    ),
    "options already go into the body, so write its entries directly under options": (
        "extra_body",
    ),
}


def _checked_address(address: str) -> str:
    parts = urlsplit(address)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("it must start with http:// or https://, followed by a host")
    if parts.username or parts.password or parts.query:
        raise ValueError("it is stored with each run, so it may hold no password and no query")
    return address.rstrip("/")


def _checked_variable(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError(
            "it must be the name of an environment variable, in capitals and without $, "
            "and not the key itself"
        )
    return name


def _checked_options(options: dict[str, JsonValue]) -> dict[str, JsonValue]:
    for reason, names in _RESERVED_OPTIONS.items():
        for name in names:
            if name in options:
                raise ValueError(f"{name} cannot be set here, because {reason}")
    return options


class ModelSettings(Frozen):
    """Says which model is called, where, and with which options. It never holds a key."""

    model: str
    """The provider and its name for the model, as in `openai/NAME`."""
    base_url: Annotated[str, AfterValidator(_checked_address)] | None = None
    key_variable: Annotated[str, AfterValidator(_checked_variable)] | None = None
    """The name of the environment variable that holds the key."""
    api: Literal["chat", "responses"] | None = None
    """Which of OpenAI's two protocols is used. None chooses by the endpoint."""
    reasoning_effort: str | None = None
    temperature: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    options: Annotated[dict[str, JsonValue], AfterValidator(_checked_options)] = Field(
        default_factory=dict
    )
    """Other fields for the body of each request, in the provider's own words."""
    price: Price | None = None
    check_input_tokens: bool = True
    """Whether a reply is rejected if the server reports far fewer tokens than it was sent."""

    @model_validator(mode="before")
    @classmethod
    def _holds_no_key(cls, fields: object) -> object:
        if isinstance(fields, dict) and fields.keys() & {"api_key", "key"}:
            raise ValueError(
                "a key does not belong in this file. Put it in an environment variable, and "
                "give that variable's name as key_variable"
            )
        return fields

    @model_validator(mode="after")
    def _api_suits_provider(self) -> Self:
        if self.api and not self.model.startswith("openai/"):
            raise ValueError("api can only be chosen for a model that starts with openai/")
        return self

    @property
    def identity(self) -> dict[str, Any]:
        """The settings that shape replies. A new price or key does not make another model."""
        neutral = {"key_variable", "price", "check_input_tokens"}
        return self.model_dump(exclude=neutral, exclude_defaults=True)
