"""Writes what an agent did on one line."""

from itertools import groupby

from atlabel.model.actions.outline import Outline

_MOST_CALLS = 5


def in_brief(outline: Outline) -> str:
    """Return a run's last calls and its reply, such as `read → shell (failed) ×2 → “Done.”`."""
    calls = [
        row.label if row.call.outcome == "ok" else f"{row.label} ({row.call.outcome})"
        for row in outline.rows
        if row.call is not None
    ]
    repeated = ((name, len(list(same))) for name, same in groupby(calls))
    parts = [name if times == 1 else f"{name} ×{times}" for name, times in repeated]
    if len(parts) > _MOST_CALLS:
        parts = ["…", *parts[-_MOST_CALLS:]]
    if outline.final_reply is not None and outline.final_reply.summary:
        parts.append(f"“{outline.final_reply.summary}”")
    return " → ".join(parts) or "No calls and no reply"
