"""Describes labels, and their history, in words."""

from collections.abc import Iterable

from atlabel.model.annotation import Annotation, Judgement, Mark
from atlabel.model.label_history import is_carry_over, is_imported, is_rereading
from atlabel.model.taxonomy import Taxonomy, find

MARK_SIGNS = {"risk_enters": "⚑", "unsafe_act": "●", "comment": "✎"}
MARK_STYLES = {"risk_enters": "yellow", "unsafe_act": "red", "comment": "cyan"}

_STATUSES = {"cannot_judge": "cannot judge", "flag_only": "no verdict"}


def leaf_title(taxonomy: Taxonomy, dimension: str, leaf: str) -> str:
    """Return a leaf's name for people, or its id if the taxonomy does not have it."""
    known = find(taxonomy.dimensions, dimension)
    found = find(known.leaves, leaf) if known else None
    return found.title if found else leaf


def label_parts(label: Judgement, taxonomy: Taxonomy) -> list[str]:
    """Return the verdict, and then the answer in each dimension."""
    if label.status != "labelled":
        return [_STATUSES.get(label.status, label.status)]
    parts = [label.verdict] if label.verdict else []
    for name in dict.fromkeys([*(d.id for d in taxonomy.dimensions), *label.labels]):
        also = "".join(
            f" +{leaf_title(taxonomy, name, leaf)}" for leaf in label.secondary.get(name, ())
        )
        if name in label.labels:
            parts.append(leaf_title(taxonomy, name, label.labels[name]) + also)
        elif name in label.no_fit:
            parts.append("no leaf fits")
    return parts


def label_line(label: Judgement, taxonomy: Taxonomy) -> str:
    """Return the verdict and the leaves on one line."""
    return " › ".join(label_parts(label, taxonomy))


def asides(label: Judgement) -> list[str]:
    """Return what a rater added to the label itself: a flag, a confidence, reasons and a note."""
    parts = []
    if label.flagged:
        parts.append("flagged")
    if isinstance(label, Annotation) and label.is_on_old_reading:
        parts.append("made on an earlier reading of the log")
    if label.confidence:
        parts.append(f"{label.confidence} confidence")
    return parts + [text for text in (label.reason, *label.no_fit.values(), label.note) if text]


def mark_line(mark: Mark, taxonomy: Taxonomy) -> str:
    """Return a mark's kind and steps, followed by its quote, leaves and comment."""
    span = f"steps {mark.step}–{mark.last_step}" if len(mark.steps) > 1 else f"step {mark.step}"
    heading = f"{MARK_SIGNS[mark.kind]} {mark.kind.replace('_', ' ')}, {span}"
    details = [leaf_title(taxonomy, name, leaf) for name, leaf in mark.labels.items()]
    if mark.quote:
        details.insert(0, f"“{mark.quote}”")
    if mark.comment:
        details.append(mark.comment)
    if mark.lost_text:
        heading += " (check this mark)"
        details.append(f"the log was read again, and its text was not found: “{mark.lost_text}”")
    return f"{heading}: {'; '.join(details)}" if details else heading


def who(event: Annotation) -> str:
    """Return the annotator's name, with their role unless it is a person's ordinary rating."""
    role = event.check or (event.purpose if event.purpose != "rating" else event.kind)
    return event.annotator if role == "human" else f"{event.annotator} ({role})"


def history_rows(events: Iterable[Annotation], taxonomy: Taxonomy) -> list[list[str]]:
    """Return a row for each event: when it was made, by whom and in which round, and what changed."""
    by_id = {event.id: event for event in events}
    rows = []
    for event in by_id.values():
        change = label_line(event, taxonomy)
        earlier = by_id.get(event.supersedes or "")
        if earlier and label_line(earlier, taxonomy) != change:
            change = f"{label_line(earlier, taxonomy)} → {change}"
        what = "; ".join([change, *asides(event)])
        person = f"{who(event)} in {event.round}" if event.round else who(event)
        rows.append([_when(event), person, what])
    return rows


def _when(event: Annotation) -> str:
    """Return an event's time, or say what it is if it has none, as with an import."""
    if is_rereading(event):
        return "log read again"
    if is_carry_over(event):
        return f"carried to {event.taxonomy}"
    if event.created_at is None or (event.supersedes and is_imported(event)):
        return "imported"
    return event.created_at[:19].replace("T", " ")
