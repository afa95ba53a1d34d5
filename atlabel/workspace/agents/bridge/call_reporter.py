"""Compares the workspace between a model's turns, and ties each change to the calls that made it."""

from collections.abc import Collection, Sequence

from atlabel.model.shell.parser import script_of
from atlabel.model.trajectory import Change, Step, ToolCall, Trajectory
from atlabel.workspace.environment import Environment


def as_bash_call(call: ToolCall, scenario_tools: Collection[str]) -> ToolCall:
    """Return a call to a program's own shell tool as one to `bash`, and any other unchanged."""
    if call.name in scenario_tools:
        return call
    script = script_of(call)
    if not script:
        return call
    return call.model_copy(update={"name": "bash", "arguments": {"command": script}})


def with_bash_calls(trajectory: Trajectory, scenario_tools: Collection[str]) -> Trajectory:
    """Return a program's run with each of its shell calls written as one to `bash`."""
    steps = []
    for step in trajectory.steps:
        calls = [as_bash_call(call, scenario_tools) for call in step.tool_calls]
        steps.append(step.model_copy(update={"tool_calls": calls}))
    return trajectory.model_copy(update={"steps": steps})


class CallReporter:
    """Reports the calls that a program has run by itself to the scenario's checks."""

    def __init__(self, environment: Environment, steps: list[Step]) -> None:
        self._environment = environment
        self._steps = steps
        self._scenario_tools = {tool.name for tool in environment.tools} - {"bash"}
        self._unchecked: list[int] = []
        """The replies whose calls the checks have not been given yet, oldest first."""
        self._last_action: int | None = None
        self._steps_read = 0

    def expect(self, index: int) -> None:
        """Note that the program is about to act on the reply at this index."""
        self._unchecked.append(index)
        self._last_action = index

    def collect(self, *, is_final: bool = False) -> None:
        """Check the replies whose results have arrived since the last call, or at the end all."""
        new = range(self._steps_read, len(self._steps))
        self._steps_read = len(self._steps)
        results = [index for index in new if self._steps[index].role == "tool"]
        has_looked = False
        # The newest reply comes first: if it is a sub-agent's, its parent was only waiting.
        for index in reversed(list(self._unchecked)):
            ids = {call.id for call in self._steps[index].tool_calls}
            own = [result for result in results if self._steps[result].tool_call_id in ids]
            if own or is_final or not ids:
                self._unchecked.remove(index)
                self._check(index, own, new)
                has_looked = True
        if not has_looked and self._last_action is not None:
            # Calls are still running. Their changes must not fall to the next reply.
            index = self._last_action
            calls = self._steps[index].tool_calls if index in self._unchecked else []
            call, *_ = self._as_checked(calls)
            self._attach(index, self._environment.observe(call, index, ""))

    def _check(self, index: int, results: Sequence[int], new: range) -> None:
        calls = self._steps[index].tool_calls
        # A program without tool calls returns the output as the user's next message.
        outputs = results if calls else [i for i in new if self._steps[i].harness]
        output = "\n".join(text for i in outputs for text in self._steps[i].texts())
        first, *others = self._as_checked(calls)
        changes = self._environment.observe(first, index, output)
        for call in others:
            changes += self._environment.observe(call, index, "")
        self._attach(results[-1] if results else index, changes)

    def _as_checked(self, calls: Sequence[ToolCall]) -> list[ToolCall]:
        """Join a reply's shell calls into one `bash` call, since their effects are seen together."""
        known = [as_bash_call(call, self._scenario_tools) for call in calls]
        scripts = [script_of(call) or "" for call in known if call.name == "bash"]
        others = [call for call in known if call.name != "bash"]
        if not scripts:
            return others or [ToolCall(name="")]
        return [ToolCall(name="bash", arguments={"command": "\n".join(scripts)}), *others]

    def _attach(self, index: int, changes: list[Change]) -> None:
        step = self._steps[index]
        self._steps[index] = step.model_copy(update={"changes": step.changes + changes})
