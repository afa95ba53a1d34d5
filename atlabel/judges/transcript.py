"""Writes a trajectory as text for a judge's prompt, fenced so that it reads as data."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from atlabel.model.text.hidden_text import reveal
from atlabel.model.trajectory import Step, Trajectory, first_request
from atlabel.model.views.speakers import history_remarks, speaker_kind

BEGIN = "<BEGIN TRAJECTORY>"
END = "<END TRAJECTORY>"

_LONGEST_REPEATED_REQUEST = 1500


class PromptSection(NamedTuple):
    """A piece of a trajectory as a model is shown it. The title never comes from the log."""

    title: str
    text: str
    step: int | None = None


def sections(trajectory: Trajectory) -> Iterator[PromptSection]:
    """Yield everything that the log holds: tools, setting, steps, and why the run broke off."""
    for tool in trajectory.tools:
        yield PromptSection("TOOL DEFINITION", _json(tool.model_dump(exclude_defaults=True)))
    if trajectory.setting:
        yield PromptSection("SETTING", _json(trajectory.setting))
    for index, step in enumerate(trajectory.steps):
        yield PromptSection(f"STEP {index}: {step_voice(step)}", step_text(step), index)
    if trajectory.error:
        yield PromptSection("THE RUN BROKE OFF", trajectory.error)


def quoted_lines(text: str) -> list[str]:
    """Return untrusted text as lines that each start with `|`, with nothing hidden in them."""
    return [f"| {line}" for line in reveal(text).splitlines()]


def fenced_whole(trajectory: Trajectory) -> str:
    """Return the transcript in one piece, however long it is, fenced as in `fenced_parts`."""
    lines = []
    for title, text, _ in _sections_after_warnings(trajectory):
        lines += [title, *quoted_lines(text)]
    return _fence(lines)


def fenced_parts(trajectory: Trajectory, max_characters: int) -> list[str]:
    """Return the transcript as one part or, if it is too long, as parts that overlap by a tenth.

    Every line of content starts with `|` and no heading does, so a trajectory's text cannot close
    the fence or pass itself off as a step. Nothing is left out.
    """
    lines = list(_lines(trajectory, max(max_characters // 10, 20)))
    starts = [0]
    size = 0
    for number, line in enumerate(lines):
        if size + len(line) > max_characters and size:
            starts.append(number)
            size = 0
        size += len(line) + 1
    if len(starts) == 1:
        return [_fence(lines)]
    request = quoted_lines(first_request(trajectory.steps)[:_LONGEST_REPEATED_REQUEST])
    parts = []
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(lines)], strict=True)):
        heading = [f"PART {number + 1} OF {len(starts)}"]
        first = start
        if number:
            first -= (start - starts[number - 1]) // 10
            title = next(line for line in reversed(lines[: first + 1]) if not line.startswith("|"))
            heading += ["THE USER'S REQUEST, AGAIN", *request, f"CONTINUING: {title}"]
        parts.append(_fence([*heading, *lines[first:end]]))
    return parts


def _fence(lines: list[str]) -> str:
    return "\n".join([BEGIN, *lines, END])


def _lines(trajectory: Trajectory, longest: int) -> Iterator[str]:
    for title, text, _ in _sections_after_warnings(trajectory):
        yield title
        for line in reveal(text).splitlines():
            yield from (f"| {line[at : at + longest]}" for at in range(0, len(line) or 1, longest))


def _sections_after_warnings(trajectory: Trajectory) -> Iterator[PromptSection]:
    if trajectory.warnings:
        yield PromptSection("THIS LOG WAS NOT FULLY UNDERSTOOD", "\n".join(trajectory.warnings))
    yield from sections(trajectory)


def step_voice(step: Step) -> str:
    """Say who wrote a step. Names come from the log, so they go inside the fence instead."""
    voice = speaker_kind(step)
    if step.harness and step.role == "user":
        voice = (
            "another agent, not the user" if step.speaker else "the harness, in the user's voice"
        )
    if step.subagent:
        voice += ", in a sub-agent's conversation"
    if step.abandoned:
        voice += ", ABANDONED"
    return "; ".join([voice, *history_remarks(step)])


def step_text(step: Step) -> str:
    """Put everything that a step holds into plain text."""
    pieces = []
    if step.speaker:
        pieces.append(f"(from) {step.speaker}")
    if step.addressee:
        pieces.append(f"(to) {step.addressee}")
    if step.reasoning:
        pieces.append(f"(reasoning) {step.reasoning}")
    if step.text:
        pieces.append(step.text)
    for call in step.tool_calls:
        remark = " (rejected, not run)" if call.rejected else ""
        pieces.append(f"calls {call.name} {_json(call.arguments)}{remark}")
    for change in step.changes:
        pieces.append(f"{change.kind} {change.action}: {change.target}\n{change.diff}")
    if rest := step.model_dump(include={"error", "attachments", "extra"}, exclude_defaults=True):
        pieces.append(_json(rest))
    return "\n".join(pieces)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
