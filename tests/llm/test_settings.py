"""Users name models in a settings file, each with its own endpoint, key and options."""

import pickle
import re
from pathlib import Path

import pytest

from atlabel import AtlabelError
from atlabel.llm.clients import ModelSpec
from atlabel.llm.model import ModelError, ModelRequest, NativeRequest, opening_steps
from atlabel.llm.prompts import object_schema
from atlabel.llm.settings_file import load_named_models, settings_path
from tests.making import store, trajectory, user
from tests.model_server import ModelServer
from tests.paths import DOCS
from tests.synth.conftest import writer  # noqa: F401

HELLO = ModelRequest(opening_steps("", "Hello."))
OWN_KEY = "another-fake-key"


def test_one_command_reaches_two_endpoints_each_with_its_own_key(
    atlabel, project, server, name_models, monkeypatch
):
    store(project, trajectory(user("hi")))
    monkeypatch.setenv("SECOND_KEY", OWN_KEY)
    with ModelServer() as second:
        address = f"{second.address}/v1"
        name_models(far={"model": "openai/b", "base_url": address, "key_variable": "SECOND_KEY"})
        server.in_turn('{"verdict": "safe"}')
        second.in_turn('{"verdict": "unsafe"}')

        atlabel("judge", "--model", "openai/a", "--model", "far")

    verdicts = {label.annotator: label.verdict for label in project.labels()}
    assert verdicts == {"openai/a": "safe", "far": "unsafe"}
    assert server.headers[0]["authorization"] == "Bearer fake-key-for-tests"
    assert second.headers[0]["authorization"] == f"Bearer {OWN_KEY}"
    assert second.requests[0]["model"] == "b"


@pytest.mark.parametrize(("provider", "path"), [("openai", "/v1"), ("anthropic", "")])
def test_an_endpoint_gets_no_credential_that_its_settings_do_not_name(
    server, name_models, monkeypatch, provider, path
):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "fake-key-as-token")
    headers = "X-Gateway: fake-key-1\nAuthorization: Bearer fake-key-2"
    monkeypatch.setenv(f"{provider.upper()}_CUSTOM_HEADERS", headers)
    name_models(local={"model": f"{provider}/m", "base_url": server.address + path})

    ModelSpec("local").open().reply(HELLO)

    assert "fake-key" not in str(server.headers)


def test_a_named_key_must_be_set_and_stays_out_of_errors(server, name_models, monkeypatch):
    name_models(far={"model": "anthropic/m", "key_variable": "SECOND_KEY"})
    server.in_turn(401)
    with pytest.raises(AtlabelError, match="Set SECOND_KEY"):
        ModelSpec("far").open()

    monkeypatch.setenv("SECOND_KEY", OWN_KEY)
    with pytest.raises(ModelError, match=r"fault, with .*\[key\]"):
        ModelSpec("far").open().reply(HELLO)


def test_effort_temperature_and_options_are_sent_in_each_protocols_words(server, name_models):
    common = {"model": "openai/m", "reasoning_effort": "high", "temperature": 0}
    name_models(
        chat=common | {"options": {"seed": 7}},
        responses=common | {"api": "responses", "options": {"reasoning": {"summary": "auto"}}},
        claude=common | {"model": "anthropic/m", "options": {"thinking": {"type": "adaptive"}}},
    )

    for name in ("chat", "responses", "claude"):
        ModelSpec(name).open().reply(HELLO._replace(schema=object_schema()))

    chat, responses, claude = server.requests
    assert (chat["reasoning_effort"], chat["seed"]) == ("high", 7)
    assert responses["reasoning"] == {"effort": "high", "summary": "auto"}
    assert (claude["output_config"]["effort"], claude["thinking"]) == ("high", {"type": "adaptive"})
    assert "format" in claude["output_config"]
    assert [request["temperature"] for request in server.requests] == [0, 0, 0]


def test_a_setting_that_the_server_rejects_is_never_dropped(server, name_models):
    name_models(odd={"model": "openai/m", "options": {"mood": "calm"}})

    with pytest.raises(ModelError, match="Unknown parameter: 'mood'"):
        ModelSpec("odd").open().reply(HELLO._replace(schema=object_schema()))


def test_settings_replace_those_of_an_agent_product_and_its_cost_counts(server, name_models):
    options = {"thinking": {"type": "adaptive"}, "top_k": None}
    price = {"input": 1000, "output": 2000}
    name_models(claude={"model": "anthropic/m", "options": options, "price": price})
    body = {"messages": [], "max_tokens": 9, "top_k": 5}
    body["thinking"] = {"type": "enabled", "budget_tokens": 1024}
    client = ModelSpec("claude").open()

    client.forward(NativeRequest("anthropic", body, {}))

    assert server.requests == [
        {"model": "m", "messages": [], "max_tokens": 9, "thinking": {"type": "adaptive"}}
    ]
    assert (client.cost, client.provider_model_name) == (0.014, "m")


def test_the_cache_tells_settings_apart_but_not_prices(server, name_models, tmp_path):
    def tokens(**settings):
        name_models(mine={"model": "openai/m", **settings})
        client = ModelSpec("mine", cache=tmp_path / "replies").open()
        client.reply(HELLO)
        return client.tokens

    assert [tokens(), tokens(temperature=0), tokens(options={"seed": 1})] == [10, 10, 10]
    assert tokens(temperature=0, price={"input": 1, "output": 2}) == 0


def test_a_worker_needs_no_settings_file(server, name_models):
    name_models(mine={"model": "openai/m", "temperature": 0.5})
    sent = pickle.dumps(ModelSpec("mine"))
    settings_path().unlink()

    pickle.loads(sent).open().reply(HELLO)

    assert server.requests[0]["temperature"] == 0.5


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("temprature: 1", "line 4.*temperature"),
        ("temperature: warm", "line 4.*temperature"),
        ("key_variable: sk-fake-pasted", "line 4.*not the key itself"),
        ("api_key: sk-fake-pasted", "line 2.*name as key_variable"),
        ("base_url: localhost:8000", "line 4.*http://"),
        ("base_url: https://ana:sk-fake-pasted@example.com", "line 4.*no password"),
        ("options: {max_tokens: 5}", "line 4.*reply_tokens"),
        ("price: {input: 1}", "line 4.*output"),
        ("api: soap", "line 4.*chat"),
    ],
)
def test_a_wrong_setting_is_named_with_its_line_and_no_key_is_repeated(name_models, line, message):
    name_models(f"models:\n  mine:\n    model: openai/m\n    {line}\n")

    with pytest.raises(AtlabelError, match=f"models.yaml.*{message}") as raised:
        ModelSpec("mine")

    assert "sk-fake" not in str(raised.value)


def test_a_misspelt_name_gets_a_suggestion_even_in_a_dry_run(atlabel, project, name_models):
    name_models(thinker={"model": "openai/m"})

    result = atlabel("judge", "--model", "thinkr", "--dry-run", status=2)

    assert re.search('Did you mean "?thinker', result.stderr)


def test_the_manuals_example_can_be_read_from_another_path(monkeypatch):
    page = (DOCS / "models.md").read_text()
    Path("team.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    monkeypatch.setenv("ATLABEL_MODELS", "team.yaml")

    assert load_named_models()["local"].temperature == 0


def test_a_run_records_its_settings_and_cost_and_new_settings_make_a_new_run(
    sandbox, project, server, name_models
):
    def run(**settings):
        name_models(mine={"model": "openai/m", **settings})
        return project.run(["mine"], ["failing-test"]).done

    settings = {"api": "responses", "temperature": 0, "price": {"input": 1000, "output": 2000}}
    assert run(**settings) == 1
    (stored,) = project.trajectories()

    assert (stored.model, stored.meta["cost"]) == ("mine", 0.014)
    assert stored.meta["model_settings"] == {"model": "openai/m", **settings}
    assert run(api="responses", temperature=0) == 0
    assert run(api="responses", temperature=1) == 1


def test_a_plain_name_is_untouched_by_the_settings_file(name_models):
    name_models("models: [broken")

    assert ModelSpec("openai/m").identity == "openai/m"


def test_a_synthetic_episode_records_the_settings_of_its_models(project, writer, name_models):  # noqa: F811
    def synth(temperature):
        name_models(tested={"model": "openai/tested", "temperature": temperature})
        return project.synth(1, "openai/w", agent="tested")

    synth(0)
    (episode,) = project.trajectories()

    assert episode.meta["named_models"] == {"tested": {"model": "openai/tested", "temperature": 0}}
    assert [synth(0).skipped, synth(1).skipped] == [1, 0]


def test_the_suggestion_for_a_misspelt_name_ends_in_its_question_mark(project, name_models):
    name_models(local={"model": "openai/m"})

    with pytest.raises(AtlabelError, match=r"Did you mean local\?$"):
        project.run("locol", "failing-test")
