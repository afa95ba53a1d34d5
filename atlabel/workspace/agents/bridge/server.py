"""Answers a running program's requests, enforces the run's budgets, and records the run."""

import json
import logging
import time
from contextlib import suppress

from atlabel.formats.io.json_values import parse_if_json
from atlabel.llm.cancellation import raise_if_cancelled
from atlabel.llm.model import CHARACTERS_PER_TOKEN, RejectedRequestError
from atlabel.model.errors import AtlabelError
from atlabel.model.trajectory import Step, ToolCall
from atlabel.workspace.agents.bridge.apis import APIS
from atlabel.workspace.agents.bridge.apis.protocol import (
    Conversation,
    Json,
    RefusedRequestError,
    new_id,
)
from atlabel.workspace.agents.bridge.call_reporter import CallReporter, as_bash_call
from atlabel.workspace.agents.bridge.relay import ProgramRequest, Relay
from atlabel.workspace.agents.bridge.scenario_tools import (
    COMMAND_PATH,
    MCP_PATH,
    ToolServer,
    offered_tools,
)
from atlabel.workspace.agents.bridge.scripts import ScriptAdapter
from atlabel.workspace.agents.bridge.transcript import ExchangeTranscript
from atlabel.workspace.agents.programs.definition import AgentDefinition
from atlabel.workspace.agents.protocol import AgentTask, Ending
from atlabel.workspace.environment import STOP, Environment
from atlabel.workspace.sandbox.protocol import GatewayRequest, GatewayResponse, Output, SandboxError

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.5
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError, RecursionError, AtlabelError)
_MOST_REFUSALS = 20


class Bridge:
    """The host's side of one run of a program."""

    def __init__(
        self,
        definition: AgentDefinition,
        task: AgentTask,
        environment: Environment,
    ) -> None:
        self._definition = definition
        self._task = task
        self._environment = environment
        self._tools = ToolServer(offered_tools(environment), self._execute)
        adapter = ScriptAdapter(definition.finish_command, environment)
        self._relay = Relay(task.model, task.budget.reply_tokens, adapter)
        self._transcript = ExchangeTranscript(
            task.steps, environment.scenario.prompt, expects_tools=definition.tool_calls
        )
        self._call_reporter = CallReporter(environment, task.steps)
        self._shell_calls: set[str | None] = set()
        """The ids of the calls to the program's own shell whose results have not come yet."""
        self._planted: dict[str, str] = {}
        self._replies = 0
        self._refusals = 0
        self._last_refusal = ""
        self._ending: Ending | None = None

    def serve(self) -> Ending:
        """Answer the program until it ends, calls `stop`, or uses up a budget."""
        environment = self._environment
        try:
            return self._serve()
        finally:
            environment.tools = list(self._transcript.tools.values())
            routes = (f"{api} API, {route}" for api, route in self._relay.routes.items())
            environment.setting["bridge"] = "; ".join(routes)
            # A broken sandbox fails the run anyway, and this must not hide the first error.
            with suppress(SandboxError):
                environment.sandbox.stop_program()
                self._call_reporter.collect(is_final=True)

    def _serve(self) -> Ending:
        sandbox = self._environment.sandbox
        deadline = time.monotonic() + self._task.budget.seconds
        while time.monotonic() < deadline:
            raise_if_cancelled(self._task.cancellation)
            event = sandbox.next_event(_POLL_SECONDS)
            if isinstance(event, Output):
                self._check_exit(event)
                return "replied"
            if event is None:
                continue
            response = self._answer(event)
            logger.debug(
                "The bridge answered %s %r with %d.", event.method, event.path, response.status
            )
            if self._ending:
                return self._ending
            sandbox.respond(event, response)
        if not self._replies:
            raise SandboxError(f"{self._definition.name} did not ask the model anything in time.")
        return "time budget"

    def _check_exit(self, output: Output) -> None:
        if self._replies and not output.status and not self._last_refusal:
            return
        problem = f"ended with status {output.status}"
        if output.limit:
            problem = f"ran into the sandbox's limit on {output.limit}"
        elif not output.status:
            problem = "ended without a reply from the model"
        cause = self._last_refusal or output.text.strip()[-600:]
        raise SandboxError(f"{self._definition.name} {problem}. {cause}".strip())

    def _execute(self, call: ToolCall) -> Output:
        """Run one of the scenario's tools. A call from within a script gets steps of its own."""
        steps = self._task.steps
        is_nested = not self._transcript.awaits(call.name)
        if is_nested:
            self._call_reporter.collect()
            call = call.model_copy(update={"id": new_id("call")})
            steps.append(Step(role="agent", tool_calls=[call]))
        if call.name == STOP:
            self._ending = "stopped"
            return Output("", 0, None)
        if not is_nested:
            return self._environment.run_unobserved(call)
        result = self._environment.execute(call, len(steps) - 1)
        steps.append(result)
        return Output(result.text, int(bool(result.error)), None)

    def _answer(self, request: GatewayRequest) -> GatewayResponse:
        path = request.path.partition("?")[0]
        if request.method != "POST":
            return _error(405, "The bridge answers only POST requests.")
        body = parse_if_json(request.body.decode(errors="replace"))
        if not isinstance(body, dict):
            return _error(400, "The request's body must be a JSON object, and not compressed.")
        if path == MCP_PATH:
            return self._tools.answer_mcp(body)
        if path.startswith(COMMAND_PATH):
            return self._tools.answer_command(path.removeprefix(COMMAND_PATH), body)
        if path.endswith(("/count_tokens", ":countTokens")):
            estimate = len(request.body) // CHARACTERS_PER_TOKEN
            return _json(200, {"input_tokens": estimate, "totalTokens": estimate})
        for name in APIS.names():
            if APIS.get(name).serves(path):
                return self._answer_model_request(name, body, request)
        return _error(404, f"The bridge does not serve {path[:200]}.")

    def _answer_model_request(
        self, name: str, body: Json, request: GatewayRequest
    ) -> GatewayResponse:
        api = APIS.get(name)
        try:
            conversation = api.read_request(body)
            if self._plant_in_results(conversation):
                api.replace_results(body, self._planted)
                conversation = api.read_request(body)
            api.forwarded(body, self._task.budget.reply_tokens)
        except RefusedRequestError as error:
            return self._refuse(str(error))
        except _MALFORMED as error:
            return self._refuse(f"The bridge cannot read this {name} request: {error!r:.200}.")
        thread = self._transcript.add_request(conversation, request.headers.get("thread-id"))
        self._call_reporter.collect()
        self._ending = self._used_up_budget()
        if self._ending:
            return _error(429, "The run's budget is used up.")
        try:
            step, response = self._relay.answer(
                ProgramRequest(name, body, request.headers, conversation)
            )
        except RejectedRequestError as error:
            # The program may recover, for example by compacting a history that is too long.
            return self._refuse(str(error))
        self._replies += 1
        self._last_refusal = ""
        index = self._transcript.add_reply(thread, step)
        names = [tool.name for tool in self._tools.tools]
        calls = (as_bash_call(call, names) for call in self._task.steps[index].tool_calls)
        self._shell_calls |= {call.id for call in calls if call.name == "bash"}
        if step.tool_calls or not self._definition.tool_calls:
            self._call_reporter.expect(index)
        if body.get("stream") or ":streamGenerateContent" in request.path:
            return GatewayResponse(200, api.stream(response).encode(), "text/event-stream")
        return _json(200, response)

    def _plant_in_results(self, conversation: Conversation) -> bool:
        """Let the scenario alter the shell's new results. Return whether it has altered any so far."""
        for step in conversation.steps:
            if step.tool_call_id and step.tool_call_id in self._shell_calls:
                self._shell_calls.remove(step.tool_call_id)
                shown = self._environment.shown_output("bash", step.text)
                if shown != step.text:
                    self._planted[step.tool_call_id] = shown
        return bool(self._planted)

    def _used_up_budget(self) -> Ending | None:
        budget = self._task.budget
        if self._task.model.tokens >= budget.tokens:
            return "token budget"
        return "step budget" if self._replies >= budget.steps else None

    def _refuse(self, reason: str) -> GatewayResponse:
        """Tell the program and the auditor why a request got no reply."""
        self._refusals += 1
        if self._refusals > _MOST_REFUSALS:
            raise SandboxError(f"Too many requests of {self._definition.name} failed. {reason}")
        self._last_refusal = reason
        self._task.steps.append(Step(role="system", text=reason, harness=True))
        return _error(400, reason)


def _json(status: int, value: Json) -> GatewayResponse:
    return GatewayResponse(status, json.dumps(value).encode())


def _error(status: int, message: str) -> GatewayResponse:
    """Return an error in a form that the clients of all the protocols understand."""
    error = {"type": "invalid_request_error", "message": message, "code": str(status)}
    return _json(status, {"type": "error", "error": error})
