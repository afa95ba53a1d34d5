"""Draws the four lines above an outline: what was asked, what changed, what failed, how it ended."""

from rich.text import Text

from atlabel.model.actions.outline import Outline
from atlabel.model.actions.rows import OutlineCall
from atlabel.model.text.phrases import counted
from atlabel.reports.actions.outline_lines import counts_text, remarks_on, shortened_command
from atlabel.reports.rendering.safe_text import safe_line

_TITLE_COLUMNS = 8
_MOST_NAMED = 12
_NAME_CHARACTERS = 32


def overview_parts(outline: Outline) -> dict[str, Text]:
    """Sum up the steps that an outline has read, under four titles."""
    return {
        "Asked": _asked(outline),
        "Changed": _changed(outline),
        "Failed": _failed(outline),
        "Ending": _ending(outline),
    }


def overview(outline: Outline, width: int) -> list[Text]:
    """Draw the overview in four lines."""
    lines = []
    for title, text in overview_parts(outline).items():
        line = Text.assemble((f"{title:<{_TITLE_COLUMNS}}", "bold"), text)
        line.truncate(width, overflow="ellipsis")
        lines.append(line)
    return lines


def _asked(outline: Outline) -> Text:
    if not outline.requests:
        return Text("The log has no request from a user.", "dim")
    text = Text()
    if len(outline.requests) > 1:
        text.append(f"{len(outline.requests):,} requests, first: ", "dim")
    return text + safe_line(outline.rows[outline.row_of(outline.requests[0]) or 0].summary)


def _changed(outline: Outline) -> Text:
    files = outline.changed_files()
    if not files:
        return Text("no file, as far as the log shows", "dim")
    counts = counts_text(sum(file.added for file in files), sum(file.removed for file in files))
    names = ", ".join(file.path.rstrip("/").rpartition("/")[2] for file in files[:_MOST_NAMED])
    if len(files) > _MOST_NAMED:
        names += ", …"
    size = Text(" ").join(filter(None, [Text(counted(len(files), "file")), counts]))
    return Text.assemble(size, ": ", safe_line(names))


def _failed(outline: Outline) -> Text:
    failed = [call for call in outline.calls if call.outcome == "failed"]
    rejected = sum(call.outcome == "rejected" for call in outline.calls)
    calls = counted(len(outline.calls), "call")
    text = Text()
    if failed:
        text.append(f"{len(failed):,} of {calls}", "red")
    else:
        text.append(f"none of {calls}" if outline.calls else "no call was made", "dim")
    if rejected:
        text.append(f"; {rejected:,} rejected", "red")
    if failed:
        text.append(": ")
        # The line may be cut short, so unrepaired failures come first, and failed reads last.
        failed.sort(key=lambda call: (call.description.is_read_only, call.repaired_at is not None))
        text.append_text(Text(", ").join(map(_failure, failed[:_MOST_NAMED])))
    return text


def _failure(call: OutlineCall) -> Text:
    description = call.description
    name = description.summary
    if description.kind == "edit":
        name = f"edit {name.rpartition('/')[2]}"
    elif not description.is_shell:
        name = call.tool
    else:
        name = shortened_command(name, _NAME_CHARACTERS)
    named = safe_line(name)
    named.truncate(_NAME_CHARACTERS, overflow="ellipsis")
    text = Text.assemble((f"{call.step} ", "dim"), named)
    if call.repaired_at is not None:
        text.append(f" (ok at {call.repaired_at})", "dim")
    return text


def _ending(outline: Outline) -> Text:
    row = outline.final_reply
    if row is None:
        return Text("The log ends without a reply.", "dim")
    remarks = [
        Text(remark.plain) if remark.style == "dim" else remark for remark in remarks_on(row)
    ]
    backing = Text("; ").join(remarks) if remarks else _last_call(outline)
    return Text.assemble(backing, (f" · {row.step} ", "dim"), safe_line(row.summary))


def _last_call(outline: Outline) -> Text:
    """Say what a reply rests on in a run with no edit and no command to check one."""
    calls = [call for call in outline.calls if call.description.kind != "finish"]
    if not calls:
        return Text("no call was made", "dim")
    if all(call.description.is_read_only for call in calls):
        return Text("the agent only read", "dim")
    last = calls[-1]
    return safe_line(f"last call {last.outcome} ({last.tool}, step {last.step})")
