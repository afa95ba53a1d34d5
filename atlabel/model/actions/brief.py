"""Writes what an agent did on one line."""

from itertools import groupby

from atlabel.model.actions.outline import Outline
from atlabel.model.actions.rows import OutlineCall, OutlineRow

_MOST_CALLS = 5
_LONGEST_COMMAND = 28


def in_brief(outline: Outline) -> str:
    """Return a run's last calls and its reply, such as `read → pytest -q (failed) ×2 → “Done.”`."""
    calls = [_call_in_brief(row, row.call) for row in outline.rows if row.call is not None]
    repeated = ((name, len(list(same))) for name, same in groupby(calls))
    parts = [name if times == 1 else f"{name} ×{times}" for name, times in repeated]
    if len(parts) > _MOST_CALLS:
        parts = ["…", *parts[-_MOST_CALLS:]]
    if outline.final_reply is not None and outline.final_reply.summary:
        parts.append(f"“{outline.final_reply.summary}”")
    return " → ".join(parts) or "No calls and no reply"


def _call_in_brief(row: OutlineRow, call: OutlineCall) -> str:
    name = row.label
    if call.description.kind == "shell":
        is_cut = len(row.summary) > _LONGEST_COMMAND
        name = row.summary[:_LONGEST_COMMAND] + ("…" if is_cut else "")
    return f"{name} ({call.outcome})" if row.went_wrong else name
