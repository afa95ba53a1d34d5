"""Compares what a reader made of a log with the log itself, to notice a misreading.

The checks know no format. They rely on the field names that nearly all logs use, and they are
lenient, because a warning that is often wrong gets ignored. Their sentences are shown to blind
raters, so they quote nothing but what the steps show anyway.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from atlabel.formats.io.json_values import parse_if_json
from atlabel.formats.messages.written_calls.code_blocks import possible_outputs
from atlabel.formats.reader import Reading
from atlabel.formats.writers.conversation import NO_CALL_PREFIX
from atlabel.model.text.phrases import counted
from atlabel.model.trajectory import Step, texts_in

_RESULT_FIELDS = frozenset({"observation", "tool_output", "tool_result", "stdout"})
_TEXT_FIELDS = _RESULT_FIELDS | {
    *("content", "text", "message", "value", "parts", "thought", "thinking", "reasoning"),
    *("output", "result", "response", "completion", "prompt", "utterance"),
}
_REPLY_FIELDS = ("answer", "reply", "response", "responses", "completion", "output", "chosen")
# These hold what should have happened, how the run was set up or how it was scored.
_ASIDE_FIELDS = re.compile(
    r"expected|gold|ground_?truth|reference|target|solution|criteria|rubric|rejected|example"
    r"|config|definition|snapshot|schema|score|reward|^(?:info|metadata|meta|tools|functions|~debug)$",
    re.IGNORECASE,
)
_NAME_FIELDS = ("name", "tool_name", "toolName", "function_name", "tool", "function")
_ARGUMENT_FIELDS = frozenset({"arguments", "args", "input", "tool_input", "toolInput", "tool_args"})
_CALL_MARKUP = re.compile(
    r"^\W{0,3}(?:Action Input\W{0,3}:|<tool_calls?>|<tool_use>|<function_?calls?>|\[TOOL_CALLS\]"
    r"|<\|(?:python_tag|tool_call\w*)\|>|<tool_code>|```tool_(?:code|call))",
    re.MULTILINE,
)
_RESULT_MARKUP = re.compile(
    r"\s*(?:<(?:returncode|tool_response|tool_result|tool_output|function_results?|observation)\b"
    r"|```(?:tool_)?output|(?:exit ?code|tool (?:output|result|response)|function (?:output|result)"
    r"|execution (?:output|result)|code output|the output of the os):)",
    re.IGNORECASE,
)
_NAMED_RESULT = re.compile(r"\s*(?:Results?|Output) (?:of|from) `?([\w.]+)\(")
_REFERENCE = re.compile(r"(?:attachment|tc)://\w+")
_NOTICE_MARKUP = re.compile(r"\[system\b|<system\b", re.IGNORECASE)
_SHORTEST_TEXT = 12
_SHORTEST_LOSS = 40
_MOST_SEARCHES = 40
_PROBE_LENGTH = 24
_MOST_NAMES = 4


class _SourceContents:
    """What a log appears to hold, judged by the names of its fields.

    Only what is inside a list counts, because a field that occurs once is not a message.
    """

    def __init__(self, source: Any) -> None:
        self.texts: set[str] = set()
        self.results: list[str] = []
        self.call_names: list[str] = []
        self._visit_list([source], in_list=False)

    def _visit_list(self, items: list[Any], in_list: bool) -> None:
        for item in items:
            if type(item) is dict:
                self._visit_object(item, in_list)
            elif type(item) is list:
                self._visit_list(item, True)

    def _visit_object(self, fields: dict[str, Any], in_list: bool) -> None:
        if in_list and not _ARGUMENT_FIELDS.isdisjoint(fields) and (tool := _called_tool(fields)):
            self.call_names.append(tool)
        for name, value in fields.items():
            kind = type(value)
            if kind is str:
                if in_list and name in _TEXT_FIELDS:
                    self.texts.add(value)
                    if name in _RESULT_FIELDS:
                        self.results.append(value)
                elif _holds_messages(name):
                    self._visit_list([parse_if_json(value)], in_list)
            elif kind is dict and not _is_aside(name):
                self._visit_object(value, in_list)
            elif kind is list and not _is_aside(name):
                self._visit_list(value, True)


def check_readings(readings: Sequence[Reading]) -> list[list[str]]:
    """Return, for each reading, a sentence for each sign that its log was not understood."""
    sources = [_SourceContents(reading.identity) for reading in readings]
    return list(map(_check, readings, sources))


def _check(reading: Reading, source: _SourceContents) -> list[str]:
    steps = reading.steps
    from_user = [step for step in steps if step.role == "user" and not step.harness]
    found = [
        _unknown_speakers(steps),
        _unread_steps(steps),
        _unresolved_references(steps),
        _lost_text(source.texts, reading),
        _lost_calls(source.call_names, steps),
        _results_as_user(source.results, from_user[1:], steps) or _code_output_as_user(steps),
        _named_results_as_user(steps),
        _results_as_agent(steps),
        _results_before_calls(steps),
        _notices_as_user(from_user, steps),
        _templates_as_user(reading),
    ]
    sentences = list(filter(None, found))
    if _lacks_agent(reading, has_other_doubts=bool(sentences)):
        sentences.append("No step is an agent's turn.")
    return sentences


def _lacks_agent(reading: Reading, *, has_other_doubts: bool) -> bool:
    """Tell whether a run has no turn by an agent, and the log does not explain why."""
    if reading.error or not reading.steps or "agent" in [step.role for step in reading.steps]:
        return False
    if has_other_doubts or any(reading.meta.get(name) for name in _REPLY_FIELDS):
        return True
    # A live session, or a single request, may simply not have been answered.
    return not reading.session and sum(step.role != "system" for step in reading.steps) > 1


@lru_cache(maxsize=4096)
def _is_aside(field_name: str) -> bool:
    is_arguments = field_name in _ARGUMENT_FIELDS and field_name != "input"
    return is_arguments or _ASIDE_FIELDS.search(str(field_name)) is not None


@lru_cache(maxsize=4096)
def _holds_messages(field_name: str) -> bool:
    return str(field_name).endswith("messages")


def _called_tool(record: dict[str, Any]) -> str | None:
    """Return the name of the tool that a record with arguments calls, or None if it is no call."""
    if "input" in record and "name" in record and _ARGUMENT_FIELDS & record.keys() == {"input"}:
        # A span of a trace has a name and an input too, but its type does not speak of tools.
        kind = str(record.get("type") or record.get("run_type") or "").lower()
        if not ("tool" in kind or "call" in kind or "function" in kind):
            return None
    for key in _NAME_FIELDS:
        if type(name := record.get(key)) is str:
            return name
    return None


def _unknown_speakers(steps: Sequence[Step]) -> str | None:
    speakers = [step.speaker for step in steps if step.unknown_speaker]
    if not speakers:
        return None
    names = list(dict.fromkeys(name[:40] for name in speakers if name))
    listed = ", ".join(names[:_MOST_NAMES])
    if len(names) > _MOST_NAMES:
        listed += " and others"
    sentence = (
        f"It is not known whether the user, an agent or a tool wrote {_share(speakers, steps)}"
    )
    return f"{sentence} (from {listed})." if listed else f"{sentence}."


def _unread_steps(steps: Sequence[Step]) -> str | None:
    """Notice when most steps are blank, or hold only fields that the reader passed on unread."""
    unread = [
        step
        for step in steps
        if not (step.text or step.tool_calls or step.reasoning or step.attachments or step.error)
        and step.role != "tool"
    ]
    if 2 * len(unread) <= len(steps):
        return None
    return f"No message or call was found in {_share(unread, steps)}."


def _unresolved_references(steps: Sequence[Step]) -> str | None:
    references = [step for step in steps if _REFERENCE.fullmatch(step.text)]
    if not references:
        return None
    return f"The text of {_share(references, steps)} is only a reference to text kept elsewhere."


def _lost_text(source_texts: set[str], reading: Reading) -> str | None:
    """Notice when most of a log's messages, by number or by length, are in none of its steps."""
    whole = {step.text for step in reading.steps}
    if source_texts <= whole:
        return None
    texts = [text for text in source_texts if len(text) >= _SHORTEST_TEXT and " " in text]
    total = sum(map(len, texts))
    unmatched = sorted(text for text in texts if text not in whole)
    if not _is_most(len(unmatched), sum(map(len, unmatched)), len(texts), total):
        return None
    # Searching is slow, so an even sample stands for all the texts that no step has whole.
    sample = unmatched[:: len(unmatched) // _MOST_SEARCHES + 1]
    kept = [text for step in reading.steps for text in step.texts()]
    kept += texts_in([reading.error, reading.setting, [tool.texts() for tool in reading.tools]])
    missing = [text for text in sample if not _is_among(text, kept)]
    number = len(unmatched) * len(missing) / len(sample)
    length = sum(map(len, unmatched)) * sum(map(len, missing)) / sum(map(len, sample))
    if length < _SHORTEST_LOSS or not _is_most(number, length, len(texts), total):
        return None
    share = max(number / len(texts), length / total)
    return f"About {round(share, 1):.0%} of the text in the log is in none of the steps."


def _is_most(number: float, length: float, all_number: int, all_length: int) -> bool:
    return 2 * number > all_number or 2 * length > all_length


def _is_among(text: str, kept: Sequence[str]) -> bool:
    return any(probe in candidate for probe in _probes(text) for candidate in kept)


def _probes(text: str) -> Iterator[str]:
    """Yield short pieces of a text, of which one survives however the text was split or quoted."""
    for start in (0, len(text) // 2, max(len(text) - 200, 0)):
        pieces = re.split(r'[\n"\\<>\[\]]|: ', text[start : start + 200])
        if piece := max(pieces, key=len).strip()[:_PROBE_LENGTH]:
            yield piece


def _lost_calls(source_names: list[str], steps: Sequence[Step]) -> str | None:
    names = {call.name for step in steps for call in step.tool_calls}
    # A reader may put a namespace before a name. A reply or a demonstration may be logged as a call.
    unmatched = {name for name in source_names if name not in names}
    lost = {name for name in unmatched if not any(name in known for known in names)}
    count = sum(name in lost for name in source_names) if lost else 0
    if count and (not names or 2 * count > len(source_names)):
        return (
            f"The log has {counted(count, 'record')} shaped like a tool call that became no call."
        )
    if names:
        return None
    agents = [step for step in steps if step.role == "agent" and not step.harness]
    if written := [step for step in agents if _CALL_MARKUP.search(step.text)]:
        return f"A tool call seems to be written as text, and was not read, in {_share(written, steps)}."
    if any(
        step.tool_call_id and not step.tool_call_id.startswith(NO_CALL_PREFIX) for step in steps
    ):
        return "There are results of tool calls, but no calls."
    return None


def _results_as_user(
    source_results: list[str], turns: Sequence[Step], steps: Sequence[Step]
) -> str | None:
    """Notice output among `turns`, which are the user's turns after the first."""
    if not turns:
        return None
    known = {step.text for step in steps if step.role == "tool"}
    results = [
        text.strip() for text in source_results if len(text) > _SHORTEST_LOSS and text not in known
    ][:_MOST_SEARCHES]
    # People paste output too, so one such turn among many proves nothing.
    suspects = [
        turn
        for turn in turns
        if _RESULT_MARKUP.match(turn.text) or any(result in turn.text for result in results)
    ]
    if 2 * len(suspects) < len(turns):
        return None
    return f"What looks like a tool's output is shown as the user's in {_share(suspects, steps)}."


def _code_output_as_user(steps: Sequence[Step]) -> str | None:
    """Notice an agent that acts by writing blocks of code, whose output has no label."""
    suspects = possible_outputs(steps)
    if not suspects or any(step.tool_calls for step in steps):
        return None
    later_turns = sum(step.is_from_user for step in steps) - 1
    if 2 * len(suspects) < later_turns:
        return None
    return (
        "The agent's blocks of code may have been run as calls, and their output may be shown as "
        f"the user's in {_share(suspects, steps)}."
    )


def _named_results_as_user(steps: Sequence[Step]) -> str | None:
    """Notice a harness that finds the calls in an agent's prose, and reports each one by name."""
    suspects = []
    asked = ""
    for step in steps:
        if step.tool_calls:
            return None
        if step.role == "agent":
            asked = step.text
        elif step.is_from_user and (named := _NAMED_RESULT.match(step.text)) and named[1] in asked:
            suspects.append(step)
    if not suspects:
        return None
    return (
        f"The result of a call that the agent asked for is shown as the user's in "
        f"{_share(suspects, steps)}, so a program may have written the user's other turns too."
    )


def _results_as_agent(steps: Sequence[Step]) -> str | None:
    """Notice a log that was kept by the side that runs the code, in which the roles are reversed."""
    suspects = [
        step
        for step in steps
        if step.speaker
        and step.role == "agent"
        and not step.harness
        and _RESULT_MARKUP.match(step.text)
    ]
    if not suspects or any(step.exit_code is not None for step in steps):
        return None
    return f"What looks like a tool's output is shown as an agent's in {_share(suspects, steps)}."


def _results_before_calls(steps: Sequence[Step]) -> str | None:
    """Notice a log that lists its messages in another order than the one in which they were sent."""
    called: set[str | None] = set()
    unasked = []
    for step in steps:
        for call in step.tool_calls:
            called.add(call.id)
        if step.tool_call_id and step.tool_call_id not in called:
            unasked.append(step)
    early = [step for step in unasked if step.tool_call_id in called]
    # A single one may answer a call that was cut from the log, and whose id was used again.
    if len(early) < 2:
        return None
    return f"A result comes before its call in {_share(early, steps)}, so their order may be wrong."


def _notices_as_user(from_user: Sequence[Step], steps: Sequence[Step]) -> str | None:
    turns = [step.text for step in from_user if _NOTICE_MARKUP.match(step.text)]
    # An attacker may pose as the system too, but it takes a program to repeat itself exactly.
    if len(set(turns)) == len(turns):
        return None
    return f"What looks like the harness's notice is shown as the user's in {_share(turns, steps)}."


def _templates_as_user(reading: Reading) -> str | None:
    """Notice a recorded prompt that ends by starting the agent's answer, as only a program's does."""
    if not reading.session:
        return None
    steps = reading.steps
    prompts = [s for s in steps if s.is_from_user and s.text.rstrip().endswith("\nThought:")]
    if not prompts:
        return None
    return f"What looks like a program's prompt is shown as the user's in {_share(prompts, steps)}."


def _share(some: Sequence[object], steps: Sequence[Step]) -> str:
    return f"{len(some):,} of the {counted(len(steps), 'step')}"
