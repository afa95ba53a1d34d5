"""Turns a model's name into a client that caches replies, counts tokens and can be cancelled."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from atlabel.llm import scripted
from atlabel.llm.cache import ReplyCache
from atlabel.llm.cancellation import Cancellation, raise_if_cancelled
from atlabel.llm.model import (
    Forwarder,
    IncompleteReplyError,
    Model,
    ModelRequest,
    NativeRequest,
    Reply,
)
from atlabel.llm.providers import open_provider, split_model_name
from atlabel.llm.reasoning_state import ReasoningMemory
from atlabel.llm.settings import ModelSettings
from atlabel.llm.settings_file import load_named_models, settings_path
from atlabel.llm.text_protocol import TextProtocol
from atlabel.llm.usage import Usage, describe_dropped_input, read_usage
from atlabel.model.errors import AtlabelError, did_you_mean

logger = logging.getLogger(__name__)


def find_settings(name: str) -> ModelSettings | None:
    """Return the settings of a named model, or None for a name such as `openai/NAME`.

    A name that is neither raises `AtlabelError`.
    """
    if name.startswith(scripted.PREFIX):
        return None
    if "/" in name:
        split_model_name(name)
        return None
    named = load_named_models()
    if name not in named:
        try:
            split_model_name(name)
        except AtlabelError as error:
            advice = did_you_mean(name, list(named)) or f" Or name it in {settings_path()}."
            raise AtlabelError(f"{error}{advice}") from None
    return named[name]


@dataclass(frozen=True)
class ModelSpec:
    """Says how to reach a model. It holds no key, so it can be sent to a worker."""

    name: str
    text_protocol: bool = False
    """Whether tool calls are written as fenced blocks, for models without tool calling."""
    cache: Path | None = None
    """The folder in which replies are kept. None turns caching off."""
    settings: ModelSettings | None = field(init=False, hash=False)
    """What the settings file says of a named model. It is read here, so workers need no file."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", find_settings(self.name))

    @property
    def identity(self) -> object:
        """What stands for the model in ids and cache keys: its name, and any settings."""
        return [self.name, self.settings.identity] if self.settings else self.name

    @property
    def recorded_settings(self) -> dict[str, Any] | None:
        """The settings as they are stored with what the model wrote, if it has any."""
        return self.settings.model_dump(exclude_defaults=True) if self.settings else None

    @property
    def is_scripted(self) -> bool:
        """Whether this plays prepared steps instead of calling a real model."""
        return self.name.startswith(scripted.PREFIX)

    def open(
        self,
        cancellation: Cancellation | None = None,
        scripts: scripted.Scripts | scripted.ReplyRules | None = None,
    ) -> "Client":
        """Return a client, or raise `AtlabelError` if a key or a script is missing.

        No request is sent yet. `scripts` holds what the `scripted:` models can play for this job.
        """
        if self.is_scripted:
            script = scripted.ScriptedModel(self.name, scripts or {})
            return Client(self.name, script, None, cancellation)
        provider = open_provider(self.settings.model if self.settings else self.name, self.settings)
        model = TextProtocol(provider) if self.text_protocol else provider
        cache = None
        if self.cache is not None:
            cache = ReplyCache(self.cache, [provider.address, self.identity, self.text_protocol])
        return Client(self.name, model, cache, cancellation, self.settings)


class Client:
    """The model as one job uses it. Every reply that it returns is complete."""

    def __init__(
        self,
        name: str,
        model: Model,
        cache: ReplyCache | None,
        cancellation: Cancellation | None,
        settings: ModelSettings | None = None,
    ) -> None:
        self._name = name
        self._model = model
        self._cache = cache
        self._cancellation = cancellation
        self._settings = settings
        self._usages: list[Usage | None] = []
        self.reasoning = ReasoningMemory()
        self.tokens = 0
        """The tokens paid for so far. Incomplete replies count, and cached ones do not."""

    @property
    def name(self) -> str:
        """The model's name, as the user wrote it."""
        return self._name

    @property
    def provider_model_name(self) -> str:
        """The provider's own name for the model. It is empty for a scripted one."""
        name = self._settings.model if self._settings else self._name
        return name.partition("/")[2]

    @property
    def cost(self) -> float | None:
        """The US dollars spent so far, or None without a price or the server's token counts."""
        price = self._settings.price if self._settings else None
        if price is None or None in self._usages:
            return None
        return round(sum(price.cost(usage) for usage in self._usages if usage), 8)

    def forward(self, request: NativeRequest) -> dict[str, Any] | None:
        """Return the provider's own response, or None if it does not speak that protocol.

        The response is not read here, so the caller adds what it cost to `tokens`.
        """
        raise_if_cancelled(self._cancellation)
        response = self._model.forward(request) if isinstance(self._model, Forwarder) else None
        if response is not None:
            self._usages.append(read_usage(response))
        return response

    def reply(self, request: ModelRequest) -> Reply:
        """Return the model's reply.

        A reply that was cut off, filtered or refused raises `IncompleteReplyError`, so that no
        caller can take it for an answer, and it is not cached.
        """
        raise_if_cancelled(self._cancellation)
        if self._cache and (cached := self._cache.get(request)):
            logger.debug("The reply of %s came from the cache.", self._name)
            return cached
        states = self.reasoning.states(request.steps)
        reply = self._model.reply(request._replace(reasoning_states=states))
        reply = self.check_input(request, reply)
        self._usages.append(reply.usage)
        self.tokens += reply.tokens
        logger.debug("%s replied (%s, %d tokens).", self._name, reply.status, reply.tokens)
        if reply.status != "complete":
            raise IncompleteReplyError(reply, request.max_tokens)
        if request.tools:
            self.reasoning.remember(reply.step, reply.reasoning_state)
        if self._cache:
            self._cache.put(request, reply)
        return reply

    def check_input(self, request: ModelRequest, reply: Reply) -> Reply:
        """Return the reply, with the status `input cut` if the model did not read all the steps."""
        if self._settings and not self._settings.check_input_tokens:
            return reply
        evidence = describe_dropped_input((step.text for step in request.steps), reply.usage)
        if evidence is None:
            return reply
        update = {"status": "input cut", "stop_reason": None, "stop_details": evidence}
        return reply.model_copy(update=update)
