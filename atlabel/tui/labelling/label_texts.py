"""Writes the lines of the label bar that say how far a label has got."""

from rich.text import Text

from atlabel.model.text.phrases import counted
from atlabel.reports.labels.annotations import asides, label_line, label_parts, leaf_title
from atlabel.reports.rendering.safe_text import safe_line
from atlabel.review.labelling.session import LabellingSession


def question_line(session: LabellingSession, question: str) -> Text:
    """Return the choices so far, the question, and the secondary leaves chosen for it."""
    draft = session.current.draft
    line = Text()
    for part in label_parts(draft, session.taxonomy):
        line.append_text(safe_line(part)).append(" › ")
    line.append_text(safe_line(question, "bold"))
    if dimension := session.dimension:
        for leaf in draft.secondary.get(dimension.id, []):
            title = leaf_title(session.taxonomy, dimension.id, leaf)
            line.append("  +").append_text(safe_line(title))
    return line


def label_state(session: LabellingSession) -> Text:
    """Return the saved or proposed label, and what else the person has said so far."""
    current = session.current
    parts = []
    if current.saved and current.saved.status != "flag_only":
        parts.append(safe_line(f"✓ {label_line(current.saved, session.taxonomy)}", "bold green"))
    elif current.proposal:
        proposal = label_line(current.proposal, session.taxonomy)
        parts.append(safe_line(f"Proposed: {proposal}", "bold yellow"))
    if lost := [str(mark.step) for mark in current.draft.marks if mark.lost_text]:
        parts.append(Text(f"check the mark at step {', '.join(lost)}", "bold yellow"))
    elif current.saved and current.saved.is_on_old_reading:
        parts.append(Text("steps changed since", "yellow"))
    if not session.is_blind:
        parts.append(Text("not blind", "magenta"))
    details = asides(current.draft)
    if current.draft.marks:
        details.insert(0, counted(len(current.draft.marks), "mark"))
    if details:
        parts.append(safe_line(" · ".join(details), "italic"))
    return Text("  ").join(parts)
