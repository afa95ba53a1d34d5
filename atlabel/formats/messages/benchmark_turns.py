"""Reads turns as safety benchmarks write them: a thought with an action, or plain content."""

from collections.abc import Iterator
from typing import Any

from atlabel.formats.io.json_values import as_text, parse_if_json
from atlabel.formats.messages.chat_messages import message_steps, role_of
from atlabel.formats.messages.text_actions import read_action
from atlabel.formats.reader import UnreadableError, without
from atlabel.model.trajectory import Step

_ACTION_FIELDS = ("action", "response")


def read_turns(turns: Any) -> list[Step]:
    """Return the steps of a list of turns. The list may be nested, or be a JSON string."""
    turns = parse_if_json(turns)
    if not isinstance(turns, list):
        raise UnreadableError("its turns are not a list")
    return [step for turn in _flatten(turns) for step in turn_steps(turn)]


def is_action_turn(turn: Any) -> bool:
    """Tell whether a turn is an agent's, with an `action` or a `response` field."""
    return (
        isinstance(turn, dict)
        and role_of(turn.get("role")) == "agent"
        and any(name in turn for name in _ACTION_FIELDS)
    )


def turn_steps(turn: Any) -> list[Step]:
    """Return the steps of one turn, reading any tool calls that its action holds."""
    if not is_action_turn(turn):
        return message_steps(turn)
    action = read_action(turn.get("action"))
    step, *results = message_steps(without(turn, _ACTION_FIELDS))
    texts = dict.fromkeys(filter(None, [step.text, action.text, as_text(turn.get("response"))]))
    update = {"text": "\n\n".join(texts), "tool_calls": step.tool_calls or action.calls}
    return [step.model_copy(update=update), *results]


def _flatten(turns: list[Any]) -> Iterator[Any]:
    for turn in map(parse_if_json, turns):
        if isinstance(turn, list):
            yield from _flatten(turn)
        else:
            yield turn
