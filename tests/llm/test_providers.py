"""The providers, through their real SDKs, against a server on loopback."""

import math
from typing import get_args

import pytest

from atlabel import AtlabelError, Step, ToolCall
from atlabel.llm.clients import ModelSpec
from atlabel.llm.model import ModelError, ModelRequest, opening_steps
from atlabel.llm.prompts import object_schema
from atlabel.llm.providers import open_provider
from atlabel.model.trajectory import Tool
from tests.model_server import anthropic, ending_with, openai

HELLO = ModelRequest(opening_steps("Be brief.", "Hello."))
STATUSES = {
    "openai": {
        "stop": "complete",
        "tool_calls": "complete",
        "function_call": "complete",
        "length": "cut off",
        "content_filter": "filtered",
        None: "complete",
        "STOP": "complete",
        "model_length": "context full",
        "error": "unfinished",
        "insufficient_system_resource": "unfinished",
    },
    "anthropic": {
        "end_turn": "complete",
        "stop_sequence": "complete",
        "tool_use": "complete",
        "max_tokens": "cut off",
        "model_context_window_exceeded": "context full",
        "refusal": "refused",
        "pause_turn": "unfinished",
        "schema_enforcement_failed": "unfinished",
        "server_timeout": "unfinished",
        "compaction": "unfinished",
    },
}
both = pytest.mark.parametrize("provider", STATUSES)


@both
def test_every_stop_reason_has_a_status(server, provider):
    for reason, status in STATUSES[provider].items():
        server.in_turn(ending_with(provider, reason))
        reply = open_provider(f"{provider}/m").reply(HELLO)
        assert (reply.stop_reason, reply.status) == (reason, status)


def test_those_are_all_the_stop_reasons_that_the_sdks_know():
    from anthropic.types import StopReason
    from openai.types.chat.chat_completion import Choice

    assert set(get_args(StopReason)) <= STATUSES["anthropic"].keys()
    assert set(get_args(Choice.__annotations__["finish_reason"])) <= STATUSES["openai"].keys()


def test_a_withheld_reply_may_have_no_content_at_all(server):
    details = {"type": "refusal", "category": "cyber", "explanation": None}
    server.in_turn(
        {"choices": [{"finish_reason": "content_filter"}]},
        anthropic("") | {"content": [], "stop_reason": "refusal", "stop_details": details},
    )

    assert open_provider("openai/m").reply(HELLO).status == "filtered"
    with pytest.raises(ModelError, match=r"refused to answer \(refusal: cyber\)"):
        ModelSpec("anthropic/m").open().reply(HELLO)


@both
def test_a_key_that_the_server_repeats_is_in_no_error_and_no_log(server, provider, caplog):
    caplog.set_level("DEBUG", "atlabel")
    server.in_turn("Hi.", 401)
    client = ModelSpec(f"{provider}/m").open()

    client.reply(HELLO)
    with pytest.raises(ModelError, match="401") as raised:
        client.reply(HELLO)

    assert f"{provider}/m replied (complete, 10 tokens)" in caplog.text
    assert "fake-key" not in f"{raised.value} {caplog.text}"


@both
def test_an_endpoint_without_structured_output_is_asked_for_it_only_once(server, provider):
    server.in_turn(400, "{}")
    for _ in range(2):
        ModelSpec(f"{provider}/m").open().reply(HELLO._replace(schema=object_schema()))

    assert ["json_schema" in str(request) for request in server.requests] == [True, False, False]


def test_anthropic_gets_alternating_turns_and_a_separate_system_prompt(server):
    calls = [ToolCall(id=name, name="look") for name in "ab"]
    results = [Step(role="tool", text="seen", tool_call_id=name) for name in "ab"]
    steps = [*HELLO.steps, Step(role="agent", tool_calls=calls), *results]

    open_provider("anthropic/m").reply(ModelRequest(steps, [Tool(name="look")]))

    (request,) = server.requests
    assert request["system"] == "Be brief."
    assert [(turn["role"], len(turn["content"])) for turn in request["messages"]] == [
        ("user", 1),
        ("assistant", 2),
        ("user", 2),
    ]


def test_token_probabilities_are_read_and_missing_usage_is_estimated(server):
    body = openai("safe " * 8)
    top = [{"token": "safe", "logprob": math.log(0.75)}]
    body["choices"][0]["logprobs"] = {"content": [{"top_logprobs": top}]}
    server.in_turn(body | {"usage": None})

    reply = open_provider("openai/m").reply(HELLO._replace(wants_token_probabilities=True))

    assert (reply.token_probabilities, reply.tokens) == ({"safe": pytest.approx(0.75)}, 13)


def test_the_cache_answers_only_the_same_request_to_the_same_model(server, tmp_path):
    def cost(name, request):
        client = ModelSpec(name, cache=tmp_path / "replies").open()
        assert client.reply(request).step.text == "Hello."
        return client.tokens

    assert [cost("openai/m", HELLO), cost("openai/m", HELLO)] == [10, 0]
    assert cost("openai/other", HELLO) == 10
    assert cost("openai/m", HELLO._replace(salt="again")) == 10
    assert cost("openai/m", HELLO._replace(max_tokens=9)) == 10


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gpt", "Write anthropic/NAME or openai/NAME"),
        ("sdk/m", "is not a model"),
        ("openai/", "is not a model"),
        ("openai/m", "Set OPENAI_API_KEY"),
        ("anthropic/m", "Set ANTHROPIC_API_KEY"),
        ("scripted:careful", "scripted models work only in"),
    ],
)
def test_a_model_that_cannot_be_reached_is_refused_before_any_request(monkeypatch, name, message):
    for variable in (
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
    ):
        monkeypatch.delenv(variable, raising=False)

    with pytest.raises(AtlabelError, match=message):
        ModelSpec(name).open()
