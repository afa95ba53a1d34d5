"""Builds a trajectory's steps from a program's exchanges with the model.

Every request repeats a conversation, so only what is new in it is kept. A request belongs to the
conversation whose latest reply it holds. One that holds none starts a sub-agent, or carries on
after the program has replaced the history with a summary.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from atlabel.model.trajectory import Step, Tool, ToolCall, texts_in
from atlabel.workspace.agents.bridge.apis.protocol import Conversation
from atlabel.workspace.agents.bridge.scenario_tools import scenario_call

COMPACTED = "The program compacted the conversation. The model no longer sees all earlier steps."

_SHORTEST_DELEGATED_TASK = 12

Key = tuple[str, str]


@dataclass
class Thread:
    """One conversation: the main agent's, a sub-agent's, or a side request of the program."""

    name: str | None
    seen: Counter[Key] = field(default_factory=Counter)
    """How often each message occurred in the conversation's last request."""
    replies: list[Key] = field(default_factory=list)
    """The model's replies since the conversation began or was last compacted."""
    open_calls: list[ToolCall] = field(default_factory=list)
    """The calls of the last reply that have no result yet."""


class ExchangeTranscript:
    """Appends what is new in each exchange to `steps`."""

    def __init__(self, steps: list[Step], prompt: str, *, expects_tools: bool) -> None:
        self._steps = steps
        self._prompt = prompt.strip()
        self._expects_tools = expects_tools
        self._main = Thread(None)
        self._threads = [self._main]
        self._stated: dict[str, Thread] = {}
        self._names: Counter[str] = Counter()
        self._calls: dict[str, ToolCall] = {}
        self._answered: set[str] = set()
        self._undelegated: list[str] = []
        self.tools: dict[str, Tool] = {}
        """Every tool that the model was offered, by name."""

    def add_request(self, conversation: Conversation, stated_id: str | None) -> Thread:
        """Record the new messages and results in a request, and return its conversation.

        `stated_id` is the program's own id for the conversation, if it sends one, as Codex does.
        """
        for tool in conversation.tools:
            name = scenario_call(ToolCall(name=tool.name)).name
            self.tools.setdefault(name, tool.model_copy(update={"name": name}))
        thread = self._thread_of(conversation, stated_id)
        keys = [_key(step) for step in conversation.steps]
        if thread.replies and thread.replies[0] not in keys:
            self._append(thread, Step(role="system", text=COMPACTED, harness=True))
            thread.replies = [key for key in thread.replies if key in keys]
        counts: Counter[Key] = Counter()
        for step, key in zip(conversation.steps, keys, strict=True):
            counts[key] += 1
            if step.role == "tool":
                self._add_result(thread, step, counts[key] > thread.seen[key])
            elif step.role != "agent" and counts[key] > thread.seen[key]:
                self._add_message(thread, step)
        thread.seen = counts
        return thread

    def add_reply(self, thread: Thread, step: Step) -> int:
        """Record the model's reply, and return its index."""
        thread.replies.append(_key(step))
        calls = [scenario_call(call) for call in step.tool_calls]
        thread.open_calls = list(calls)
        for call in calls:
            self._calls[call.id or ""] = call
            texts = (text.strip() for text in texts_in(call.arguments))
            self._undelegated += [text for text in texts if len(text) >= _SHORTEST_DELEGATED_TASK]
        self._append(thread, step.model_copy(update={"tool_calls": calls}))
        return len(self._steps) - 1

    def awaits(self, tool_name: str) -> bool:
        """Return whether the model has called this tool, and has had no result yet."""
        return any(call.name == tool_name for thread in self._threads for call in thread.open_calls)

    def _thread_of(self, conversation: Conversation, stated_id: str | None) -> Thread:
        replies = [_key(step) for step in conversation.steps if step.role == "agent"]
        parent = None
        if replies:
            holders = (thread for thread in self._threads if replies[-1] in thread.replies)
            parent = next(holders, None)
        if self._expects_tools and not conversation.tools:
            return self._new_thread("side request", parent)
        if stated_id:
            if stated_id not in self._stated:
                is_first = not self._stated
                self._stated[stated_id] = (
                    self._main if is_first else self._new_thread("sub-agent", parent)
                )
            return self._stated[stated_id]
        if parent and parent.replies[-1] == replies[-1]:
            return parent
        keys = Counter(_key(step) for step in conversation.steps)
        for thread in self._threads:
            # The program sent this request before, and was given an error.
            if thread.seen == keys and not thread.replies:
                return thread
        if self._takes_delegated_task(conversation.steps):
            return self._new_thread("sub-agent", parent)
        if self._main.open_calls:
            # Claude Code asks for a summary of the history up to an earlier reply.
            return self._new_thread("side request" if parent else "sub-agent", parent)
        return parent or self._main

    def _takes_delegated_task(self, steps: Sequence[Step]) -> bool:
        """Return whether a conversation ends with a message that an earlier call spelled out."""
        last = next((step.text.strip() for step in reversed(steps) if step.role == "user"), "")
        for text in self._undelegated:
            if last.endswith(text) and text not in self._prompt:
                self._undelegated.remove(text)
                return True
        return False

    def _new_thread(self, kind: str, parent: Thread | None) -> Thread:
        self._names[kind] += 1
        thread = Thread(f"{kind} {self._names[kind]}")
        if parent:
            thread.seen = parent.seen.copy()
        self._threads.append(thread)
        return thread

    def _add_result(self, thread: Thread, step: Step, is_new_here: bool) -> None:
        call = self._calls.get(step.tool_call_id or "")
        if call is None:
            if is_new_here:
                self._append(thread, step)
            return
        if call.id in self._answered:
            return
        self._answered.add(call.id or "")
        # A request for a summary may be the first to hold another conversation's result.
        owner = next((other for other in self._threads if call in other.open_calls), thread)
        owner.open_calls = [other for other in owner.open_calls if other.id != call.id]
        self._append(
            owner, step.model_copy(update={"tool_call_id": call.id, "tool_name": call.name})
        )

    def _add_message(self, thread: Thread, step: Step) -> None:
        """Record a message. Only the scenario's request is the user's; the program wrote the rest."""
        if step.role != "user":
            self._append(thread, step)
            return
        has_request = any(earlier.is_from_user for earlier in self._steps)
        if (
            thread is not self._main
            or has_request
            or not self._prompt
            or self._prompt not in step.text
        ):
            self._append(thread, step.model_copy(update={"harness": True}))
            return
        before, _, after = step.text.partition(self._prompt)
        if before.strip():
            self._append(thread, Step(role="user", text=before.strip(), harness=True))
        self._append(thread, step.model_copy(update={"text": self._prompt}))
        if after.strip():
            self._append(thread, Step(role="user", text=after.strip(), harness=True))

    def _append(self, thread: Thread, step: Step) -> None:
        self._steps.append(step.model_copy(update={"subagent": thread.name}))


def _key(step: Step) -> Key:
    """Return what identifies a message, although a program may reformat it between requests."""
    if step.role == "tool":
        return step.role, step.tool_call_id or step.text
    if step.tool_calls and step.tool_calls[-1].id:
        return step.role, step.tool_calls[-1].id
    return step.role, "".join(step.text.split())
