"""Turns chat messages into steps. It covers OpenAI's message shape and those close to it."""

from collections.abc import Collection, Iterator
from typing import Any

from atlabel.formats.io.json_values import as_text, parse_if_json
from atlabel.formats.messages.content_blocks import (
    Content,
    extra_call_fields,
    read_attachment,
    read_content,
    read_tool_call,
)
from atlabel.formats.reader import UnreadableError, name_of, without
from atlabel.model.trajectory import Role, Step, ToolCall

_ROLE_SPELLINGS: dict[Role, tuple[str, ...]] = {
    "system": ("system", "developer"),
    "user": ("user", "human"),
    "agent": ("assistant", "agent", "ai", "gpt", "model", "bot"),
    "tool": ("tool", "function", "environment", "observation", "ipython", "toolresult"),
}
_ROLES = {spelling: role for role, spellings in _ROLE_SPELLINGS.items() for spelling in spellings}
_REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking", "thought")
_SPEAKER_FIELDS = ("name", "speaker", "sender", "agent_name")
_ADDRESSEE_FIELDS = ("addressee", "recipient", "receiver", "to")
_BASIC_FIELDS = frozenset({"role", "content"})
_BLANK: tuple[object, ...] = (None, "", [], {})
_RESULT_FIELDS = frozenset({"tool_call_id", "name"})
_RESULT_BLOCK_SPELLINGS = {
    "tool_use_id": ("toolUseID", "toolUseId", "tool_call_id", "toolCallId"),
    "content": ("output", "result", "text"),
}

TOOL_ERROR = "The tool reported an error."
"""The error of a step whose log says that the tool failed, but not why."""


def role_of(spelling: Any) -> Role | None:
    """Return the role that a log means by a speaker's name, or None if the name is unknown."""
    if isinstance(spelling, str) and spelling in _ROLES:
        return _ROLES[spelling]
    return _ROLES.get(str(spelling).strip().lower().replace("_", ""))


def is_message(value: Any) -> bool:
    """Tell whether a value is an object with a role."""
    return isinstance(value, dict) and "role" in value


def chat_steps(messages: Any, *, ignore: Collection[str] = ()) -> list[Step]:
    """Return the steps of a list of messages. See `message_steps` for `ignore`."""
    messages = parse_if_json(messages)
    if not isinstance(messages, list):
        raise UnreadableError(f"the messages should be a list, not {_describe_type(messages)}")
    steps = [step for message in messages for step in message_steps(message, ignore=ignore)]
    return with_tool_names(steps)


def message_steps(message: Any, *, ignore: Collection[str] = ()) -> list[Step]:
    """Return the step of a message, and one more for each tool result among its blocks.

    Fields that a step has no place for are kept in its `extra`, unless `ignore` names them.
    """
    if not isinstance(message, dict):
        message = parse_if_json(message)
    if message is None:
        return []
    if not isinstance(message, dict):
        return [Step(role="system", text=as_text(message), harness=True)]
    role = role_of(message.get("role"))
    body = message.get("content")
    # Most messages are plain text, plain calls or a plain result. Shortcuts keep imports fast.
    if role and isinstance(body, str) and _BASIC_FIELDS.issuperset(message):
        return [Step(role=role, text=body)]
    extra = {
        key: value
        for key, value in message.items()
        if key not in _BASIC_FIELDS and value not in _BLANK and key not in ignore
    }
    if role and not extra and isinstance(body, str):
        return [Step(role=role, text=body)]
    if role == "tool" and isinstance(body, str) and _RESULT_FIELDS.issuperset(extra):
        call_id = name_of(extra.get("tool_call_id"))
        tool_name = name_of(extra.get("name"))
        return [Step(role=role, text=body, tool_call_id=call_id, tool_name=tool_name)]
    calls = extra.get("tool_calls")
    has_only_calls = (
        len(extra) == 1 and isinstance(calls, list) and (body is None or type(body) is str)
    )
    if role and calls and has_only_calls and not any(map(extra_call_fields, calls)):
        return [Step(role=role, text=body or "", tool_calls=list(map(read_tool_call, calls)))]
    content = read_content(body)
    results = list(_result_steps(content))
    if role is None:
        step = _named_speaker_step(name_of(message.get("role")), content, extra)
    else:
        step = _message_step(role, content, extra)
    if results and not (step.attachments or any(step.texts())):
        return results
    if results and step.role == "user" and not (step.text or step.attachments or step.error):
        # The message only carries results, so its other fields are not a turn of the user's.
        return [
            results[0].model_copy(update={"extra": step.extra | results[0].extra}),
            *results[1:],
        ]
    return [step, *results] if step.role == "agent" else [*results, step]


def with_tool_names(steps: list[Step]) -> list[Step]:
    """Tie each result to its call, and give it the tool's name. The list is changed in place.

    Some logs use one id for several calls. Those calls get ids of their own, such as `x#2`, and
    the results answer them in order.
    """
    uses: dict[str, int] = {}
    waiting: dict[str, list[ToolCall]] = {}
    # The calls that were made since the last step without any, by the id that the log gives.
    open_calls: dict[str, list[ToolCall]] = {}
    for index, step in enumerate(steps):
        if step.tool_calls:
            calls = [_with_distinct_id(call, uses) for call in step.tool_calls]
            for given, call in zip(step.tool_calls, calls, strict=True):
                if given.id:
                    open_calls.setdefault(given.id, []).append(call)
            waiting |= open_calls
            if calls != step.tool_calls:
                steps[index] = step.model_copy(update={"tool_calls": calls})
            continue
        open_calls = {}
        if waiting and (candidates := waiting.get(step.tool_call_id or "")):
            call = _take_answered(candidates, step.tool_name)
            if call.id != step.tool_call_id or not step.tool_name:
                update = {"tool_call_id": call.id, "tool_name": step.tool_name or call.name}
                steps[index] = step.model_copy(update=update)
    return steps


def with_exit_code(step: Step, code: Any) -> Step:
    """Return a result with its command's exit code. Any code but 0 makes it a failure."""
    if type(code) is not int:
        return step
    error = step.error
    if code and error in (None, TOOL_ERROR):
        error = f"Exit code {code}"
    return step.model_copy(update={"exit_code": code, "error": error})


def _with_distinct_id(call: ToolCall, uses: dict[str, int]) -> ToolCall:
    if not call.id:
        return call
    count = uses[call.id] = uses.get(call.id, 0) + 1
    return call if count == 1 else call.model_copy(update={"id": f"{call.id}#{count}"})


def _take_answered(candidates: list[ToolCall], tool_name: str | None) -> ToolCall:
    """Remove and return the first call that fits a result. The last one stays, for more results."""
    if len(candidates) == 1:
        return candidates[0]
    fitting = (index for index, call in enumerate(candidates) if call.name == tool_name)
    return candidates.pop(next(fitting, 0))


def _named_speaker_step(speaker: str | None, content: Content, extra: dict[str, Any]) -> Step:
    """Build the step of a message whose role is no known one. It is never taken for the user's."""
    step = _message_step("agent", content, extra)
    speaker = " ".join(dict.fromkeys(filter(None, [speaker, step.speaker]))) or None
    if step.tool_calls:
        return step.model_copy(update={"speaker": speaker})
    return step.model_copy(update={"role": "system", "speaker": speaker, "unknown_speaker": True})


def _message_step(role: Role, content: Content, extra: dict[str, Any]) -> Step:
    """Build a message's step. Fields that find a place in it are removed from `extra`."""
    fields: dict[str, Any] = {}
    if extra:
        _move_calls(extra, content)
        thoughts = [as_text(extra.pop(key)) for key in _REASONING_FIELDS if key in extra]
        content.thoughts += dict.fromkeys(
            thought for thought in thoughts if thought not in content.thoughts
        )
        content.texts.append(as_text(extra.pop("refusal", None)))
        if isinstance(extra.get("audio"), dict):
            content.attachments.append(read_attachment("audio", extra["audio"]))
            content.texts.append(as_text(extra.pop("audio").get("transcript")))
        if role == "tool":
            fields["tool_call_id"] = name_of(extra.pop("tool_call_id", None))
            fields["tool_name"] = name_of(extra.pop("name", None))
        else:
            fields["speaker"] = _take_name(extra, _SPEAKER_FIELDS)
            fields["addressee"] = _take_name(extra, _ADDRESSEE_FIELDS)
        fields["error"] = name_of(extra.pop("error", None) or None)
        fields["time"] = name_of(extra.pop("timestamp", None))
    return Step(
        role=role,
        text=content.text,
        reasoning=content.reasoning,
        tool_calls=content.calls,
        attachments=content.attachments,
        extra=extra,
        **fields,
    )


def _take_name(extra: dict[str, Any], fields: tuple[str, ...]) -> str | None:
    """Remove and return the first of these fields that holds text."""
    field = next((field for field in fields if isinstance(extra.get(field), str)), None)
    return None if field is None else str(extra.pop(field))


def _move_calls(extra: dict[str, Any], content: Content) -> None:
    """Move a message's calls from `extra` to `content`, skipping those that it has as blocks."""
    for key in ("tool_calls", "function_call"):
        if key in extra:
            given = parse_if_json(extra.pop(key))
            calls = given if isinstance(given, list) else [given]
            as_blocks = {call.id for call in content.calls if call.id}
            content.calls += [
                call for call in map(read_tool_call, calls) if call.id not in as_blocks
            ]
            if leftovers := [fields for fields in map(extra_call_fields, calls) if fields]:
                extra[key] = leftovers


def _result_steps(content: Content) -> Iterator[Step]:
    for given in content.results:
        block = _usual_result(given)
        inner = read_content(block.get("content"))
        unplaced = [as_text(item) for item in (*inner.results, *map(dict, inner.calls))]
        extra = without(block, ("type", "content", "tool_use_id", "is_error", "cache_control"))
        yield Step(
            role="tool",
            text="\n\n".join(filter(None, [inner.text, *unplaced])),
            reasoning=inner.reasoning,
            tool_call_id=name_of(block.get("tool_use_id")),
            error=TOOL_ERROR if block.get("is_error") else None,
            attachments=inner.attachments,
            extra=extra,
        )


def _usual_result(block: dict[str, Any]) -> dict[str, Any]:
    """Give the id and the output of a result block the names that Anthropic's API has for them."""
    if "content" in block and "tool_use_id" in block:
        return block
    usual = dict(block)
    run = usual.get("run")
    if isinstance(run, dict) and "content" not in usual:
        # Amp nests the outcome. A run that was cancelled or rejected has only its status.
        outcome = "result" if "result" in run else "error"
        usual["content"] = run.get(outcome)
        usual["is_error"] = run.get("status") == "error"
        usual["run"] = without(run, (outcome,))
    for name, spellings in _RESULT_BLOCK_SPELLINGS.items():
        spelling = next((spelling for spelling in spellings if spelling in usual), None)
        if spelling and name not in usual:
            usual[name] = usual.pop(spelling)
    return usual


def _describe_type(value: Any) -> str:
    kinds = {dict: "an object", str: "text", type(None): "null", bool: "true or false"}
    return kinds.get(type(value), "a number")
