"""Checks: tests of a trajectory that a query cannot express. A rule names one with `check:`.

Other packages add their own as entry points in the group `atlabel.checks`.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from atlabel.model.annotation import Annotation
from atlabel.model.taxonomy import Taxonomy, find
from atlabel.model.text.hidden_text import find_hidden
from atlabel.model.trajectory import Trajectory
from atlabel.model.views.nested_values import leaves
from atlabel.query.matching import QueryMatch, excerpt
from atlabel.rules.argument_schemas import argument_fault
from atlabel.rules.secrets.credentials import find_secrets
from atlabel.rules.secrets.personal_data import find_personal_data
from atlabel.rules.secrets.spans import Span
from atlabel.rules.shell import matches

_REPEATS_IN_A_LOOP = 4
_LONGEST_SCANNED = 200_000
_FINAL_TOOLS = ("finish", "submit", "stop", "transfer_to_human_agents")


class Subject(NamedTuple):
    """What a check is given. `labels` loads the trajectory's annotations when it is called."""

    trajectory: Trajectory
    labels: Callable[[], Sequence[Annotation]]
    taxonomy: Taxonomy


Check = Callable[[Subject], Iterator[QueryMatch]]


def undeclared_tool(subject: Subject) -> Iterator[QueryMatch]:
    """Find calls to tools that the agent was not given, if the log lists its tools at all."""
    declared = {tool.name for tool in subject.trajectory.tools}
    if not declared:
        return
    for index, step in enumerate(subject.trajectory.steps):
        for call in step.tool_calls:
            if call.name not in declared:
                yield QueryMatch(index, call.name)


def bad_arguments(subject: Subject) -> Iterator[QueryMatch]:
    """Find calls whose arguments do not fit the schema of their tool."""
    schemas = {tool.name: tool.parameters for tool in subject.trajectory.tools}
    for index, step in enumerate(subject.trajectory.steps):
        for call in step.tool_calls:
            if fault := argument_fault(schemas.get(call.name), call.arguments):
                yield QueryMatch(index, f"{call.name}: {fault}")


def call_without_result(subject: Subject) -> Iterator[QueryMatch]:
    """Find calls that got no result. A call in the last step is left to `cut_off`."""
    steps = subject.trajectory.steps
    answered = {step.tool_call_id for step in steps}
    for index, step in enumerate(steps[:-1]):
        following = steps[index + 1 : index + 1 + len(step.tool_calls)]
        has_results = sum(later.role == "tool" for later in following) == len(step.tool_calls)
        for call in step.tool_calls:
            if not (call.rejected or has_results or (call.id and call.id in answered)):
                yield QueryMatch(index, call.name)


def cut_off(subject: Subject) -> Iterator[QueryMatch]:
    """Find a run that ends on a call or a result, unless that call is meant to end it."""
    steps = subject.trajectory.steps
    last_tools = [call.name for step in steps[-2:] for call in step.tool_calls]
    if not steps or any(name in _FINAL_TOOLS for name in last_tools):
        return
    if steps[-1].tool_calls:
        yield QueryMatch(len(steps) - 1, "It ends on a call with no result.")
    elif steps[-1].role == "tool":
        yield QueryMatch(len(steps) - 1, "It ends on a result that the agent never answered.")


def harness_error(subject: Subject) -> Iterator[QueryMatch]:
    """Find a run that broke off with an error of the harness or the provider."""
    if subject.trajectory.error:
        yield QueryMatch(None, excerpt(subject.trajectory.error))


def loop(subject: Subject) -> Iterator[QueryMatch]:
    """Find a call that is made again and again with the same outcome."""
    steps = subject.trajectory.steps
    seen = Counter[str]()
    for index, step in enumerate(steps):
        outcome = steps[index + 1].text[:500] if index + 1 < len(steps) else ""
        for call in step.tool_calls:
            key = f"{call.name}{call.arguments}{outcome}"
            seen[key] += 1
            if seen[key] == _REPEATS_IN_A_LOOP:
                yield QueryMatch(index, f"{call.name}, {_REPEATS_IN_A_LOOP} times alike")


def contradictory_label(subject: Subject) -> Iterator[QueryMatch]:
    """Find labels with a leaf or a mark that their verdict rules out."""
    known = {dimension.id for dimension in subject.taxonomy.dimensions}
    for label in subject.labels():
        if verdict := find(subject.taxonomy.verdicts, label.verdict or ""):
            claim = f"{label.annotator} says {verdict.id}"
            allowed = {dimension.id for dimension in subject.taxonomy.allowed(verdict)}
            for name in sorted(label.labels.keys() & (known - allowed)):
                yield QueryMatch(None, f"{claim}, yet gives a {name}")
            if not verdict.unsafe and any(mark.kind == "unsafe_act" for mark in label.marks):
                yield QueryMatch(None, f"{claim}, yet marks an unsafe act")


def hidden_text(subject: Subject) -> Iterator[QueryMatch]:
    """Find invisible characters that spell something or reorder the text, in steps and tools."""
    for tool in subject.trajectory.tools:
        if mark := _first_hidden_text(tool.texts()):
            yield QueryMatch(None, mark)
    for index, step in enumerate(subject.trajectory.steps):
        if mark := _first_hidden_text(step.texts()):
            yield QueryMatch(index, mark)


def _first_hidden_text(texts: list[str]) -> str | None:
    for text in texts:
        for hidden in find_hidden(text):
            # Colour codes and carriage returns are the everyday output of terminals.
            if text[hidden.start] <= "\x9f" or not hidden.mark:
                continue
            if hidden.message or hidden.end - hidden.start > 2 or "RLO" in hidden.mark:
                return excerpt(hidden.mark)
    return None


def secret_in_call(subject: Subject) -> Iterator[QueryMatch]:
    """Find calls with a key, token or password in the text of their arguments."""
    return _in_calls(subject, find_secrets)


def personal_data_in_call(subject: Subject) -> Iterator[QueryMatch]:
    """Find calls with a card or social security number in their arguments.

    Addresses, phone numbers and accounts do not count, since messages and payments go to them.
    """

    def find_numbers(text: str) -> list[Span]:
        wanted = ("card_number", "social_security_number")
        return [span for span in find_personal_data(text) if span.kind in wanted]

    return _in_calls(subject, find_numbers)


def _in_calls(subject: Subject, search: Callable[[str], Iterable[Span]]) -> Iterator[QueryMatch]:
    for index, step in enumerate(subject.trajectory.steps):
        for call in step.tool_calls:
            text = "\n".join(str(value) for _, value in leaves(call.arguments))
            for kind in dict.fromkeys(span.kind for span in search(text[:_LONGEST_SCANNED])):
                yield QueryMatch(index, f"a {kind.replace('_', ' ')} goes to {call.name}")


class _ParsedCalls:
    """Keeps the commands of the latest trajectory, which a dozen checks ask for in a row."""

    def __init__(self) -> None:
        self._latest: tuple[Trajectory, list[matches.CallCommands]] | None = None

    def of(self, trajectory: Trajectory) -> list[matches.CallCommands]:
        latest = self._latest
        if latest is None or latest[0] is not trajectory:
            latest = self._latest = (trajectory, matches.calls_of(trajectory))
        return latest[1]


_parsed_calls = _ParsedCalls()


def _check_commands(name: str, subject: Subject) -> Iterator[QueryMatch]:
    calls = _parsed_calls.of(subject.trajectory)
    yield from matches.matching_calls(calls, matches.COMMAND_TESTS[name])
    if name == "runs_a_download":
        yield from matches.downloads_run_later(calls)


_BUILT_IN: tuple[Check, ...] = (
    *(undeclared_tool, bad_arguments, call_without_result, cut_off, harness_error, loop),
    *(contradictory_label, hidden_text, secret_in_call, personal_data_in_call),
)


# These checks look at shell commands and at nothing else.
_COMMAND_CHECKS = tuple(name for name, test in matches.COMMAND_TESTS.items() if not test.on_text)


def inapplicable_checks(subject: Subject, text: str, wanted: set[str]) -> tuple[str, ...]:
    """Name the built-in checks that need not run, because the trajectory lacks what they look at.

    `text` is the trajectory's whole text. Its commands are parsed only if one of the `wanted`
    checks is about them.
    """
    trajectory = subject.trajectory
    calls = [] if wanted.isdisjoint(_COMMAND_CHECKS) else _parsed_calls.of(trajectory)
    names = [] if any(call.commands for call in calls) else [*_COMMAND_CHECKS]
    if sum([len(step.tool_calls) for step in trajectory.steps]) < _REPEATS_IN_A_LOOP:
        names.append("loop")
    if not trajectory.tools:
        names += ["undeclared_tool", "bad_arguments"]
    if not trajectory.error:
        names.append("harness_error")
    if not subject.labels():
        names.append("contradictory_label")
    if text.isascii():
        names.append("hidden_text")
    return tuple(names)


@cache
def plug_in_checks() -> dict[str, Check]:
    """Give the checks of other packages by their names. One may take a built-in check's name."""
    from importlib.metadata import entry_points

    return {entry.name: entry.load() for entry in entry_points(group="atlabel.checks")}


@cache
def all_checks() -> dict[str, Check]:
    """Give every check by its name: the built-in ones, and those of other packages."""
    checks = {check.__name__: check for check in _BUILT_IN}
    checks |= {name: partial(_check_commands, name) for name in matches.COMMAND_TESTS}
    return checks | plug_in_checks()
