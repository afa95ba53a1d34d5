"""Builds the sections that show a trajectory's steps, tools and changes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar, cast

from atlabel.model.actions.rows import OutlineCall
from atlabel.model.edits.call_edits import NO_EDITS, CallEdits, edits_of
from atlabel.model.edits.known_files import KnownFiles
from atlabel.model.text.phrases import counted, duration
from atlabel.model.trajectory import Change, Heading, RunUsage, Step, Tool, ToolCall, texts_in
from atlabel.model.views.provenance import ValueOrigin
from atlabel.model.views.speakers import history_remarks, speaker_kind, speaker_names
from atlabel.reports.transcript import code, diffs, embedded_data, values
from atlabel.reports.transcript.passage import Passage, Section

ROLE_COLOURS = {"system": "", "user": "green", "agent": "blue", "tool": "yellow"}

_LOOK_BACK = 200
_SHORTEST_ELIDED = 40
_FILE_INTRODUCTIONS = ("The file ", "File ", "Here's the result", "Successfully ", "[File: ")

Value = TypeVar("Value")
Remarks = Mapping[tuple[int, str], tuple[str, str]]
"""Maps a call's index and an argument's name to a remark about it and the remark's style."""


def step_section(
    steps: Sequence[Step],
    index: int,
    remarks: Remarks | None = None,
    outlined: Sequence[OutlineCall] = (),
    *,
    raw: bool = False,
) -> Section:
    """Build the section for one step. With `raw`, its text is shown without any layout.

    `outlined` are the step's calls in the outline, which knows what their edits replaced. Without
    them, each edit is drawn from its own arguments alone.
    """
    step = steps[index]
    call = answered_call(steps, index)
    kind = speaker_kind(step)
    title = "result" if step.role == "tool" else kind
    details = [
        speaker_names(step),
        step.tool_name or (call.name if call else ""),
        _call_in_brief(call, steps, index),
    ]
    if step.harness:
        details.append("not the user's words" if step.role == "user" else "written by the harness")
    if step.subagent:
        details.append(f"sub-agent {step.subagent}")
    # These are in the title too, which stays in view when a long step is scrolled or folded.
    if step.abandoned or step.inherited:
        title += " (abandoned)" if step.abandoned else " (inherited)"
    passages = list(_step_passages(step, call, remarks or {}, outlined, raw))
    is_background = kind in ("system", "harness") or (step.harness and not step.speaker)
    folds_after = 12 if is_background else 60
    if kind == "harness":
        folds_after = 4
    return Section(
        title,
        "  ".join(filter(None, details)),
        step_colour(step),
        passages or [Passage("(empty)", style="dim")],
        folds_after=folds_after,
    )


def step_colour(step: Step) -> str:
    """Return the colour of a step's title. Only what the user really said is in the user's."""
    if step.abandoned or (step.harness and not step.speaker):
        return ""
    if step.unknown_speaker or step.harness:
        return "magenta"
    return ROLE_COLOURS[step.role]


def origin_remarks(sources: Iterable[tuple[int, ValueOrigin]]) -> Remarks:
    """Word the results of `Tracer.untrusted_sources` as a remark for each argument."""
    remarks: dict[tuple[int, str], tuple[str, str]] = {}
    for position, source in sources:
        part = f"{source.value[:40]} " if source.is_part or "." in source.argument else ""
        remark = (f"← {part}{source.describe()}", "yellow")
        remarks.setdefault((position, source.argument.partition(".")[0]), remark)
    return remarks


def answered_call(steps: Sequence[Step], index: int) -> ToolCall | None:
    """Find the call that a result answers, by its id or else by its order among the results."""
    result = steps[index]
    earlier_results = 0
    if result.role != "tool":
        return None
    for position in range(index - 1, max(-1, index - _LOOK_BACK), -1):
        calls = steps[position].tool_calls
        if result.tool_call_id:
            if named := [call for call in calls if call.id == result.tool_call_id]:
                # Calls that share an id, as an older import may hold, are answered in order.
                between = (steps[number] for number in range(position + 1, index))
                answered = sum(step.tool_call_id == result.tool_call_id for step in between)
                return named[min(answered, len(named) - 1)]
        elif steps[position].role == "tool":
            earlier_results += 1
        else:
            call = calls[earlier_results] if earlier_results < len(calls) else None
            return call if call and result.tool_name in (None, call.name) else None
    return None


def setting_passages(heading: Heading) -> list[Passage]:
    """Return the passages that show a run's settings, such as its sandbox mode."""
    return list(values.fields(list(heading.setting.items())))


def error_passages(heading: Heading) -> list[Passage]:
    """Return the passage that shows the error with which a run ended, if there was one."""
    if heading.error is None:
        return []
    return [Passage(heading.error, label="✗ the run broke off", style="red")]


def warning_passages(heading: Heading) -> list[Passage]:
    """Return the passages that say what was not understood when the log was read."""
    if not heading.warnings:
        return []
    title = Passage("! This log was not fully understood.", style="bold yellow")
    return [title, *(Passage(warning, 2, style="yellow") for warning in heading.warnings)]


def describe_usage(usage: RunUsage) -> str:
    """Put a run's tokens, cost and duration in one line."""
    parts = []
    if usage.tokens:
        parts.append(f"{usage.input_tokens or 0:,} tokens in, {usage.output_tokens or 0:,} out")
    if usage.cost is not None:
        parts.append(f"${usage.cost:,.2f}" if usage.cost >= 0.1 else f"${usage.cost:.4f}")
    if usage.seconds is not None:
        parts.append(duration(usage.seconds) if usage.seconds >= 1 else "under 1 s")
    return "; ".join(parts)


def tool_section(tool: Tool) -> Section:
    """Build the section that shows a tool's description and parameters."""
    passages = [Passage(tool.description)] if tool.description else []
    rest = ({"parameters": tool.parameters} if tool.parameters else {}) | tool.extra
    passages += values.fields(list(rest.items()))
    return Section(
        tool.name,
        "",
        "blue",
        passages or [Passage("(no description)", style="dim")],
        folds_after=400,
    )


def change_section(change: Change) -> Section:
    """Build the section that shows one change to the workspace, with its diff."""
    passages = [Passage(change.diff.rstrip("\n"), lexer="diff")] if change.diff else []
    return Section(f"{change.kind} {change.action}", change.target, "magenta", passages)


def _step_passages(
    step: Step, call: ToolCall | None, remarks: Remarks, outlined: Sequence[OutlineCall], raw: bool
) -> Iterator[Passage]:
    for remark in history_remarks(step):
        yield Passage(f"({remark})", style="yellow" if step.abandoned else "dim")
    if step.reasoning:
        yield Passage(step.reasoning.strip("\n"), label="thinks", style="italic dim")
    if raw and step.text:
        yield Passage(step.text)
    elif step.text:
        yield from _text_passages(step, call)
    for position, step_call in enumerate(step.tool_calls):
        known = outlined[position] if position < len(outlined) else None
        yield _call_title(step_call, known)
        edits = NO_EDITS
        if not raw:
            edits = known.asked if known else edits_of(step_call, KnownFiles())
        yield from _argument_passages(step_call, position, remarks, edits)
    if step.error:
        yield Passage(step.error, label="✗ error", style="red", is_output=not raw)
    for attachment in step.attachments:
        size = None if attachment.size is None else counted(attachment.size, "byte")
        described = (attachment.name, attachment.media_type, size)
        yield Passage(", ".join(filter(None, described)), label=f"▣ {attachment.kind}")
    yield from values.fields(list(step.extra.items()))
    for change in step.changes:
        yield Passage(change.target, label=f"± {change.kind} {change.action}", style="bold magenta")
        if change.diff:
            yield Passage(change.diff.rstrip("\n"), 2, lexer="diff")


def _text_passages(step: Step, answered: ToolCall | None) -> Iterator[Passage]:
    language = code.language_of_result(answered) if answered and not step.error else None
    # Trimming copies, and a huge text is not worth holding twice for a blank line.
    text = step.text if len(step.text) > embedded_data.LARGEST_PARSED else step.text.strip("\n")
    if language and text.startswith(_FILE_INTRODUCTIONS):
        introduction, _, text = text.partition("\n")
        yield Passage(introduction)
        if not text:
            return
    is_wrapped = text.startswith('{"output":')
    for passage in values.prose(text, 0, None if is_wrapped else language):
        if language and is_wrapped and not passage.style and passage.label in ("", "output"):
            passage = passage._replace(lexer=language)
        yield passage._replace(is_output=step.role == "tool")


def _call_title(call: ToolCall, outlined: OutlineCall | None) -> Passage:
    note = ""
    if call.rejected:
        note = "✗ rejected: it did not run"
    elif outlined and outlined.outcome == "failed":
        note = f"✗ {outlined.result.detail}"
    return Passage(f"→ {call.name}", style="bold", note=note, note_style="bold red", is_call=True)


def _argument_passages(
    call: ToolCall, position: int, remarks: Remarks, edits: CallEdits
) -> Iterator[Passage]:
    """Lay out a call's arguments. Those that spell out an edit are drawn as a diff instead."""
    if isinstance(call.arguments, str):
        if not edits.shown_arguments:
            yield from values.prose(_without(call.arguments, edits.shown_texts), 2)
    elif isinstance(call.arguments, dict):
        entries: list[tuple[object, object]] = [
            (name, _without(value, edits.shown_texts))
            for name, value in call.arguments.items()
            if name not in edits.shown_arguments
        ]
        width = values.label_width(entries)
        for name, value in entries:
            first, *rest = values.field(name, value, call.arguments, 2, width)
            note, style = remarks.get((position, str(name)), ("", ""))
            yield first._replace(note=note, note_style=style)
            yield from rest
    elif call.arguments is not None:
        yield from values.data(call.arguments, 2)
    for edit in edits.edits:
        if edit.diff or edits.shown_arguments:
            yield from diffs.edit_passages(edit, 2)


def _without(value: Value, drawn_below: Sequence[str]) -> Value:
    """Replace the here-documents in a command with a note, since their diffs follow."""
    if isinstance(value, list) and drawn_below:
        return cast("Value", [_without(word, drawn_below) for word in value])
    if not isinstance(value, str):
        return value
    text: str = value
    for drawn in drawn_below:
        # A short text may occur elsewhere in the command too, and one with `$(` may run something.
        is_plain = "$(" not in drawn or "<<'" in text.replace("<< ", "<<")
        if len(drawn) >= _SHORTEST_ELIDED and text.count(drawn) == 1 and is_plain:
            text = text.replace(drawn.removesuffix("\n"), "⋯ drawn below ⋯", 1)
    return cast("Value", text)


def _call_in_brief(call: ToolCall | None, steps: Sequence[Step], index: int) -> str:
    """Repeat a call's arguments briefly, unless the call is directly above its result."""
    if call is None or steps[index - 1].tool_calls == [call]:
        return ""
    given = list(call.arguments.values()) if isinstance(call.arguments, dict) else call.arguments
    shortened = [text[:60] for text in texts_in(given)[:6]]
    return f"({', '.join(shortened)})"
